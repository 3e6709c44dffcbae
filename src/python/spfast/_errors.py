"""The exceptions and the warning that the package raises."""


class Error(Exception):
    """Base of everything that the library raises."""


class InvalidError(Error, ValueError):
    """The source is damaged or not a tokenizer, or an argument cannot be right."""


class UnsupportedError(Error, ValueError):
    """The source is sound, but not of the SentencePiece kind."""


class LimitError(Error, ValueError):
    """A documented limit is exceeded."""


class IdError(Error, IndexError, ValueError):
    """An id is out of range."""


class InexactError(Error):
    """A strict conversion would change ids."""


class FileError(Error, OSError):
    """Reading or writing failed."""


class NotFoundError(FileError, FileNotFoundError):
    """No such file or folder."""


class ExistsError(FileError, FileExistsError):
    """The output is there already."""


class OutOfMemoryError(Error, MemoryError):
    """An allocation failed."""


class SpfastWarning(UserWarning):
    """Loading had to guess, or a conversion changes some ids."""
