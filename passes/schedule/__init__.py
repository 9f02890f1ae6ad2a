"""From legal npu ops to the tile dialect, and the passes that decide its steps, offsets and transfers."""
