"""Keeps the daemon small. Left alone, glibc holds on to all that each short-lived index thread has freed."""

import ctypes
import gc
import platform

_M_MMAP_THRESHOLD, _M_ARENA_MAX = -3, -8
_GLIBC = ctypes.CDLL(None) if platform.libc_ver()[0] == "glibc" else None


def settle_in() -> None:
    """Call it once the imports are done, and before any thread starts."""
    # What is loaded by now stays for good, and garbage must not pile up over months.
    gc.freeze()
    gc.set_threshold(700)
    if _GLIBC:
        _GLIBC.mallopt(_M_ARENA_MAX, 1)
        _GLIBC.mallopt(_M_MMAP_THRESHOLD, 2**19)


def give_back() -> None:
    if _GLIBC:
        _GLIBC.malloc_trim(0)
