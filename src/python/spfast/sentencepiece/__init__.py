"""The public names of sentencepiece 0.2.3, running on spfast: `import spfast.sentencepiece as spm`."""

from typing import NoReturn as _NoReturn

from ._install import VERSION as _VERSION
from ._install import install
from ._missing import ConvertToFlatbuffer, convert_to_flatbuffer
from ._missing import no_such_name as _no_such_name
from ._normalizer import SentencePieceNormalizer
from ._processor import SentencePieceProcessor
from ._settings import (
    SetDataDir,
    SetMinLogLevel,
    SetNBestTimeout,
    SetRandomGeneratorSeed,
    ThreadPool,
    set_data_dir,
    set_min_log_level,
    set_nbest_timeout,
    set_random_generator_seed,
)
from ._trainer import SentencePieceTrainer

__version__: str = _VERSION

__all__ = [
    "ConvertToFlatbuffer",
    "SentencePieceNormalizer",
    "SentencePieceProcessor",
    "SentencePieceTrainer",
    "SetDataDir",
    "SetMinLogLevel",
    "SetNBestTimeout",
    "SetRandomGeneratorSeed",
    "ThreadPool",
    "convert_to_flatbuffer",
    "install",
    "set_data_dir",
    "set_min_log_level",
    "set_nbest_timeout",
    "set_random_generator_seed",
]

# Stored pickles name these classes, so they must not name the files that hold them.
SentencePieceProcessor.__module__ = __name__
SentencePieceNormalizer.__module__ = __name__


def __getattr__(name: str) -> _NoReturn:
    raise _no_such_name(name)
