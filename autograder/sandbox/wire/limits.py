"""The limits on what may cross, and the error for a value or a message that breaks them."""

MAX_BYTES = 32 << 20
MAX_INT_BYTES = 1 << 16
MAX_DEPTH = 100
MAX_ITEMS = 300_000
# Counting a shared item each time it is met, as any loop over the value would.
MAX_REPEATED_ITEMS = 30_000_000

MALFORMED = "is malformed"
TOO_DEEP = f"is nested over {MAX_DEPTH} deep"
TOO_LARGE = f"is over {MAX_BYTES >> 20} MB or {MAX_ITEMS:,} items"


class CodecError(Exception):
    """A value cannot cross, or some bytes are not a value."""
