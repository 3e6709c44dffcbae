"""What is not offered. The names of 0.2.3 exist, so that a package that only imports them keeps working."""

from __future__ import annotations

from typing import NoReturn


def not_offered(what: str) -> NotImplementedError:
    return NotImplementedError(
        f"spfast.sentencepiece does not offer {what}; use the real sentencepiece for that"
    )


def no_such_name(name: str) -> AttributeError:
    return AttributeError(
        f"spfast.sentencepiece does not offer {name}: it has only the public names of sentencepiece 0.2.3"
    )


class ExplainsMissingNames:
    def __getattr__(self, name: str) -> NoReturn:
        raise no_such_name(f"{type(self).__name__}.{name}")


def ConvertToFlatbuffer(*args: object, **kwargs: object) -> NoReturn:
    raise not_offered("conversion to FlatBuffers")


convert_to_flatbuffer = ConvertToFlatbuffer
