"""Spending time to hold less, where the scheduler alone cannot."""
