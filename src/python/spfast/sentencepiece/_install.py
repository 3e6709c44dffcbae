"""Puts this package in the place of sentencepiece, for code that one cannot edit."""

from __future__ import annotations

import importlib
import sys

VERSION = "0.2.3"  # the release that is imitated, for callers that check it

_SUBMODULES = ("sentencepiece_model_pb2", "sentencepiece_pb2")


def install() -> None:
    """From now on, in this process, `import sentencepiece` gives this package.

    Call it before importing the packages that use sentencepiece, since many look for it only once.
    """
    package = sys.modules[__package__]
    present = sys.modules.get("sentencepiece")
    if present is package:
        return
    if present is not None:
        raise RuntimeError(
            "the real sentencepiece is already imported, and what has imported it would keep using it; "
            "call spfast.sentencepiece.install() before any import that needs sentencepiece"
        )
    from ._distribution import Finder  # importlib.metadata is slow to import

    for name in _SUBMODULES:
        sys.modules[f"sentencepiece.{name}"] = importlib.import_module(f".{name}", __package__)
    sys.modules["sentencepiece"] = package
    sys.meta_path.insert(0, Finder(VERSION))
