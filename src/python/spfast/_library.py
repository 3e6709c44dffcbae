"""Finds and opens the shared library."""

import ctypes
import os
import sys
from pathlib import Path

_FILE_NAME = {"darwin": "libspfast.dylib", "win32": "spfast.dll"}.get(sys.platform, "libspfast.so")

library = ctypes.CDLL(os.environ.get("SPFAST_LIBRARY") or str(Path(__file__).with_name(_FILE_NAME)))
