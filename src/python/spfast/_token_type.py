"""Apart from the look-ups, because importing enum takes as long as importing all the rest."""

from enum import IntEnum


class TokenType(IntEnum):
    """Numbered as in the model format and in GGUF."""

    NORMAL = 1
    UNKNOWN = 2
    CONTROL = 3
    USER_DEFINED = 4
    UNUSED = 5
    BYTE = 6
