"""What the user could change, and what each change would gain."""
