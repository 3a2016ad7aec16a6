"""Handing freed memory back to the system."""

import ctypes
import sys


def release_freed_memory() -> None:
    """Ask glibc to give back what setting up and a software driver have freed, which can be 100 MB."""
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
