"""The rewrites that only the Ethos-U55 and U65 need, and the way to their commands."""
