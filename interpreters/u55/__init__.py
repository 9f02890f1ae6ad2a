"""The simulator of the Ethos-U55 and U65, with its checks and its timing."""
