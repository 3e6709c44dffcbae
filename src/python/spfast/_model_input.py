"""The result of calling a tokenizer."""

from __future__ import annotations

from collections.abc import Callable

from . import _hints


class ModelInput(dict[str, "_hints.Any"]):
    """A dict of a model's inputs, which also tells where each id came from. It pickles as a plain dict."""

    __slots__ = ("_columns", "_compute")

    def __init__(
        self,
        items: _hints.Any = (),
        compute: Callable[[str], list[_hints.Any]] | None = None,
        /,
        **more: _hints.Any,
    ) -> None:
        super().__init__(items, **more)
        self._compute = compute
        self._columns: dict[str, list[_hints.Any]] = {}

    def sequence_ids(self, batch_index: int = 0) -> list[int | None]:
        """For each id of a row: 0 in the first text, 1 in the second, None for the template and padding."""
        return list(self._column("sequence_ids")[batch_index])

    def word_ids(self, batch_index: int = 0) -> list[int | None]:
        """For each id of a row: the number of its word in its text, None for the template and padding."""
        return list(self._column("word_ids")[batch_index])

    def to(self, device: _hints.Any, *, non_blocking: bool = False) -> ModelInput:
        """Moves the torch tensors to a device, in place."""
        for name, value in self.items():
            if hasattr(value, "to"):
                self[name] = value.to(device=device, non_blocking=non_blocking)
        return self

    def _column(self, name: str) -> list[_hints.Any]:
        """Any column, as lists. Few callers need one, so the texts are encoded again when they do."""
        if name not in self._columns:
            if self._compute is None:
                raise ValueError(f"only the result of calling a tokenizer has {name}")
            self._columns[name] = self._compute(name)
        return self._columns[name]

    def __getattr__(self, name: str) -> _hints.Any:
        try:
            return self[name]
        except KeyError:
            raise AttributeError(f"this model input has no {name!r}") from None

    def __reduce__(self) -> tuple[_hints.Any, ...]:
        return dict, (dict(self),)
