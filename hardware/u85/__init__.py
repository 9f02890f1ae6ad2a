"""The Ethos-U85, as plain data."""
