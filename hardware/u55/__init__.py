"""The Ethos-U55 and U65: their commands, buffers, hazards, weight order and costs."""
