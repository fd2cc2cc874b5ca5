"""Texts as numbers that never change."""

from hashlib import blake2b

SEPARATOR = "\x1f"


def stable_hash(*parts: str) -> int:
    """A positive 63-bit number that is the same in every process and version."""
    digest = blake2b(SEPARATOR.join(parts).encode(errors="replace"), digest_size=8).digest()
    return int.from_bytes(digest) >> 1 or 1
