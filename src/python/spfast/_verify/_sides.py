"""The two sides of the comparison: what the source should give, and what `tokenizers` gives."""

from __future__ import annotations

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Callable, TypeVar

from .._errors import InvalidError
from .._tokenizer import Tokenizer
from ._causes import Judge, Tokens

Result = TypeVar("Result")


def attempt(action: Callable[[], Result], on_failure: Callable[[str], Result]) -> Result:
    try:
        return action()
    except KeyboardInterrupt:
        raise
    except BaseException as error:  # a Rust panic is no Exception
        return on_failure(str(error) or type(error).__name__)


def read_json(path: Path) -> str:
    path = path / "tokenizer.json" if path.is_dir() else path
    try:
        return path.read_text(encoding="utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidError(f"{str(path)!r} is not UTF-8, so it is not a tokenizer.json") from None


def _is_model(path: Path) -> bool:
    """Of a file that spfast has loaded: whether it is neither JSON nor GGUF."""
    with path.open("rb") as file:
        head = file.read(125)
    # A model can start with a newline and a brace too, but then the tag of a score follows.
    is_json = head.lstrip(b"\xef\xbb\xbf \t\r\n").startswith(b"{") and b"\x15" not in head
    return not is_json and not head.startswith(b"GGUF")


def _find_model(source: Path) -> Path | None:
    if not source.is_dir():
        return source if _is_model(source) else None
    patterns = (
        "tokenizer.model",
        "spiece.model",
        "sentencepiece*.model",
        "source.spm",
        "[!.]*.model",
        "[!.]*.spm",
    )
    return next((path for pattern in patterns for path in sorted(source.glob(pattern))), None)


class Reference:
    """sentencepiece on the source's model.

    It knows nothing of folders, families or tokenizer.json. For those spfast gives the expected ids, and is
    itself held against sentencepiece on the bare model, if there is one.
    """

    def __init__(self, source: Path, native: Tokenizer, has_options: bool) -> None:
        import sentencepiece

        self.native = native
        self.model_path = _find_model(source)
        self.is_bare = self.model_path == source and not has_options
        self.model: Any = None
        if self.model_path is None:
            return
        self._bare = native if self.is_bare else Tokenizer.from_file(self.model_path)
        try:
            self.model = sentencepiece.SentencePieceProcessor(model_proto=self.model_path.read_bytes())
        except (RuntimeError, OSError, ValueError) as error:
            raise InvalidError(
                f"this sentencepiece refuses the model; try another version: {error}"
            ) from None

    def _spell(self, ids: list[int]) -> Tokens:
        return Tokens(ids, [self.model.id_to_piece(i) for i in ids])

    def encode(self, text: str, add_special: bool = False) -> Tokens:
        if self.is_bare:
            return self._spell(self.model.encode(text))
        ids = self.native.encode(text, add_special_tokens=add_special, parse_special=True)
        return Tokens(ids, [self.native.id_to_token(i) or "" for i in ids])

    def native_fault(self, text: str) -> tuple[Tokens, Tokens] | None:
        """sentencepiece's tokens and spfast's on the bare model, if they differ."""
        if self.model_path is None:
            return None
        expected, actual = self.model.encode(text), self._bare.encode(text)
        return None if expected == actual else (self._spell(expected), self._spell(actual))

    def scores(self) -> dict[str, float] | None:
        if self.model_path is None:
            return None
        return {
            self.model.id_to_piece(i): self.model.get_score(i) for i in range(self.model.get_piece_size())
        }


class Candidate:
    """`tokenizers` on a tokenizer.json."""

    def __init__(self, text: str) -> None:
        import tokenizers

        try:
            file: dict[str, Any] = json.loads(text)
            if file.get("truncation") or file.get("padding"):
                text = json.dumps({**file, "truncation": None, "padding": None})
            loaded = tokenizers.Tokenizer.from_str(text)
            self._tokenizer = loaded.compile() if hasattr(loaded, "compile") else loaded  # from version 1.0
        except Exception as error:  # before 1.0, tokenizers raises plain Exception
            raise InvalidError(f"tokenizers cannot load the tokenizer.json: {error}") from None
        vocabulary = file["model"].get("vocab")
        self.unigram_scores: dict[str, float] | None = (
            dict(vocabulary) if isinstance(vocabulary, list) else None
        )
        added = file.get("added_tokens") or []
        self.special_tokens: list[str] = [token["content"] for token in added if token.get("special")]
        self.ordinary_pieces: set[str] = set(dict(vocabulary or {})) - {token["content"] for token in added}

    def encode(self, text: str, add_special: bool = False) -> Tokens:
        def encode() -> Tokens:
            ids = list(self._tokenizer.encode(text, add_special_tokens=add_special).ids)
            return Tokens(ids, [self._tokenizer.id_to_token(i) or "" for i in ids])

        return attempt(encode, lambda failure: Tokens([], [], failure))

    def decode(self, pieces: Sequence[str]) -> str:
        return str(self._tokenizer.decode([self._tokenizer.token_to_id(piece) for piece in pieces]))


def judge_for(reference: Reference, candidate: Candidate) -> Judge:
    native = reference.native
    scores = candidate.unigram_scores and (reference.scores() or candidate.unigram_scores)
    return Judge(native.id_to_token(native.unk_id or 0) or "", scores)
