"""A tokenizer of transformers 5 that encodes and decodes with spfast."""

try:
    from transformers import TokenizersBackend as _TokenizersBackend  # noqa: F401
except ImportError as error:
    raise ImportError("spfast.transformers needs transformers 5: pip install 'transformers>=5'") from error

from ._tokenizer import AutoTokenizer, SpfastTokenizer

__all__ = ["AutoTokenizer", "SpfastTokenizer"]
