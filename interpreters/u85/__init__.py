"""The simulator of the Ethos-U85, with its checks and its timing."""
