"""Digests, by which stored results are told apart."""

import hashlib

import msgspec


def digest(value: object) -> str:
    """Give the SHA-256 of bytes, or of any other value's JSON."""
    data = value if isinstance(value, bytes) else msgspec.json.encode(value)
    return hashlib.sha256(data).hexdigest()
