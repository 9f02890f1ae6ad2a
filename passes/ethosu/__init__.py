"""From the tile dialect to programs of commands, for every family."""
