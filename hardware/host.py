"""What work costs on the CPU beside the NPU: a Cortex-M55 that runs TFLite Micro with CMSIS-NN.

All figures are estimates in cycles. docs/cycle-model.md says which are fitted to measurements and which are assumed.
"""

HOST_NAME = "Cortex-M55"

HANDOVER_CYCLES = 20_000
"""Stopping the NPU for a CPU operator and starting it again: an interrupt, the driver and cache maintenance."""
MACS_PER_CYCLE = 4
"""In CMSIS-NN's kernels."""
RESCALE_CYCLES = 10
"""For each sum that CMSIS-NN scales and stores."""
CONVERSION_CYCLES = 30
"""For each element that a reference kernel takes to or from float."""
COPIED_BYTES_PER_CYCLE = 2
COPIED_RUN_CYCLES = 8
"""For each contiguous run that a copy starts."""
CALL_CYCLES = 200
"""The interpreter's dispatch, and a kernel's set-up."""
SUM_CYCLES = 16
"""For each result of a layer with weights, besides its MACs."""
DEPTHWISE_MAC_CYCLES = 2
REFERENCE_MAC_CYCLES = 8
"""In the scalar kernels, which take what CMSIS-NN lacks: float and uint8."""
TAP_CYCLES = 1
"""For each element of a pool's window in CMSIS-NN."""
ARITHMETIC_CYCLES = 10
INDEXED_CYCLES = 40
"""For each element whose place a reference kernel works out, axis by axis."""
FUNCTION_CYCLES = 100
"""For each element that goes through the C library, or through a series in fixed point."""
