"""What the simulator knows of addresses, hazards, buffers and weight order.

The compiler has code for the same things in `hardware/`. None of it may be imported here, so that a fault in one
cannot hide in the other; a test enforces that.
"""
