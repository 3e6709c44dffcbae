"""spfast-verify: checks a tokenizer.json against the real sentencepiece and tokenizers."""

from ._command import main

__all__ = ["main"]
