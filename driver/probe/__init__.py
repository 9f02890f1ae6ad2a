"""Tiny programs with which a board proves the commands that we rely on."""
