"""What the simulators know of addresses, hazards and bitstreams. Each chip's own `checker` adds the rest.

The compiler has code for the same things in `hardware/`. None of it may be imported here, so that a fault in one
cannot hide in the other; a test enforces that.
"""
