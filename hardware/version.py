"""The release's number, and that of the format in which it prints IR."""

VERSION = "0.2.0"
IR_FORMAT = 2
"""It rises when an earlier release could not read what this one prints. Text without a mark is in format 1."""
