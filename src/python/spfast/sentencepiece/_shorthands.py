"""Makes the methods that fix the return_type of another, such as EncodeAsIds.

Each goes through the general method, so a subclass that overrides that one changes them all.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, TypeVar

_Class = TypeVar("_Class", bound=type)


def encode_as(return_type: Any) -> Callable[..., Any]:
    def method(self: Any, input: Any, **kwargs: Any) -> Any:
        return self.Encode(input=input, return_type=return_type, **kwargs)

    return method


def sample_as(return_type: Any) -> Callable[..., Any]:
    def method(
        self: Any, input: Any, nbest_size: int | None = None, alpha: float | None = None, **kwargs: Any
    ) -> Any:
        sampling = {"enable_sampling": True, "nbest_size": nbest_size, "alpha": alpha}
        return self.Encode(input=input, return_type=return_type, **sampling, **kwargs)

    return method


def nbest_as(return_type: Any) -> Callable[..., Any]:
    def method(self: Any, input: Any, nbest_size: int | None = None, **kwargs: Any) -> Any:
        return self.NBestEncode(input=input, return_type=return_type, nbest_size=nbest_size, **kwargs)

    return method


def parallel_as(return_type: Any) -> Callable[..., Any]:
    def method(self: Any, input: Any, **kwargs: Any) -> Any:
        return self.ParallelEncode(input=input, return_type=return_type, **kwargs)

    return method


def named(cls: _Class) -> _Class:
    """Gives the methods made here their names, by which Python pickles a bound method for a worker."""
    for name, method in vars(cls).items():
        if getattr(method, "__module__", None) == __name__:
            method.__name__, method.__qualname__ = name, f"{cls.__name__}.{name}"
    return cls
