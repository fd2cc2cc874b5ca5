"""Giving freed memory back to the system."""

import ctypes

WORTH_RETURNING = 16 * 2**20
# Only glibc has these calls, and needs them: it keeps what threads have freed.
_LIBC = ctypes.CDLL(None)
_IS_GLIBC = hasattr(_LIBC, "malloc_trim")
_M_TRIM_THRESHOLD, _M_MMAP_THRESHOLD, _M_ARENA_MAX = -1, -3, -8


def return_freed_memory() -> None:
    if _IS_GLIBC:
        _LIBC.malloc_trim(0)


def share_one_heap() -> None:
    """`malloc_trim` spares the end of each thread's own heap, which grows to 64 MiB."""
    if _IS_GLIBC:
        _LIBC.mallopt(_M_ARENA_MAX, 1)
        # Blocks of an everyday size are reused: fresh pages would slow a large window by a third.
        _LIBC.mallopt(_M_MMAP_THRESHOLD, WORTH_RETURNING)
        _LIBC.mallopt(_M_TRIM_THRESHOLD, 2 * WORTH_RETURNING)
