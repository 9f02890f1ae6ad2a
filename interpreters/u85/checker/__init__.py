"""What the simulator knows of this chip's hazards, buffers and weight order, apart from the compiler."""
