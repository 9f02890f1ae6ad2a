"""What only the Ethos-U85 needs."""
