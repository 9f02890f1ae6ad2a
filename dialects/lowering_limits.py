"""How far the exact forms of long sums and searches reach. Support rules state these, and the composites keep them."""

from ..hardware.operations import Element

MAX_LOW = Element.I32.max - (1 << 17)
"""The largest magnitude of the low part of a wide integer, which leaves room for carrying."""
MAX_PRODUCT_DEPTH = 32767
"""The longest K for which every chip has a product: the sums of 8-bit products stay within 32 bits."""
MAX_SEARCHED_EXTENT = 1 << 28
"""The longest axis along which every chip has a search."""
