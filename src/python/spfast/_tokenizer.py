"""The Tokenizer: loading and pickling. Its other methods come from one module each."""

from __future__ import annotations

import ctypes
import warnings
from collections.abc import Iterable

from . import _errors, _hints
from ._buffers import Borrowed
from ._conversion import Conversions, convert_and_save, convert_file
from ._decoding import Decoding
from ._encoding import Encoding
from ._inputs import Inputs
from ._native import AnyPath, Handle, Pointer, Size, Status, bind, call, lines, to_c_string
from ._normalizing import Normalizing
from ._sampling import Sampling
from ._vocabulary import Vocabulary

_PREFIX_SPACES = {None: 0, "every": 1, "first": 2, "never": 3}

_load_file = bind("load_file", Status, ctypes.c_char_p, Pointer, Pointer, Pointer)
_load_memory = bind("load_memory", Status, Pointer, Size, Pointer, Pointer, Pointer)
_load_snapshot = bind("load_snapshot", Status, Pointer, Size, Pointer, Pointer, Pointer)
_snapshot = bind("snapshot", Status, Pointer, Pointer, Size, Pointer, Pointer)
_free = bind("free", None, Pointer)
_load_warning = bind("load_warning", ctypes.c_char_p, Pointer, Size)


class _LoadOptions(ctypes.Structure):
    _fields_ = (
        ("struct_size", Size),
        ("allocator", Pointer),
        ("family", ctypes.c_char_p),
        ("language", ctypes.c_char_p),
        ("prefix_space", ctypes.c_int),
        ("add_bos", ctypes.c_bool),
        ("add_eos", ctypes.c_bool),
        ("target", ctypes.c_bool),
        ("special_tokens", ctypes.POINTER(ctypes.c_char_p)),
        ("special_token_count", Size),
        ("pad_token", ctypes.c_char_p),
        ("no_bos", ctypes.c_bool),
        ("no_eos", ctypes.c_bool),
        ("reserved", ctypes.c_uint8 * 6),
    )


def _load_options(
    family: str | None = None,
    prefix_space: str | None = None,
    lang: str | None = None,
    bos: bool = False,
    eos: bool = False,
    target: bool = False,
    special_tokens: Iterable[str] = (),
    pad_token: str | None = None,
    no_bos: bool = False,
    no_eos: bool = False,
) -> _LoadOptions:
    if prefix_space not in _PREFIX_SPACES:
        raise _errors.InvalidError(f"prefix_space must be 'every', 'first' or 'never', not {prefix_space!r}")
    if isinstance(special_tokens, (str, bytes)):
        raise TypeError("special_tokens is a list of tokens")
    specials = [to_c_string(token) for token in special_tokens]
    family_name, language, pad = (
        None if name is None else to_c_string(name) for name in (family, lang, pad_token)
    )
    return _LoadOptions(
        struct_size=ctypes.sizeof(_LoadOptions),
        family=family_name,
        language=language,
        prefix_space=_PREFIX_SPACES[prefix_space],
        add_bos=bos,
        add_eos=eos,
        target=target,
        special_tokens=(ctypes.c_char_p * len(specials))(*specials),
        special_token_count=len(specials),
        pad_token=pad,
        no_bos=no_bos,
        no_eos=no_eos,
    )


class Tokenizer(Encoding, Sampling, Decoding, Normalizing, Vocabulary, Inputs, Conversions):
    """A SentencePiece tokenizer. Any number of threads may share one."""

    @classmethod
    def from_file(
        cls,
        source: AnyPath,
        family: str | None = None,
        prefix_space: str | None = None,
        *,
        lang: str | None = None,
        bos: bool = False,
        eos: bool = False,
        no_bos: bool = False,
        no_eos: bool = False,
        target: bool = False,
        cache_bytes: int | None = None,
        special_tokens: Iterable[str] = (),
        pad_token: str | None = None,
    ) -> Tokenizer:
        """Loads a SentencePiece model, a Hugging Face folder, a tokenizer.json or a GGUF file.

        `bos` and `eos` put those tokens in the template, and `no_bos` and `no_eos` take them out.
        `lang` and `target` choose the language and side of a translation family; `cache_bytes` bounds each
        thread's word cache, and 0 turns it off.
        `special_tokens` makes further pieces special, and `pad_token` chooses the one that pads.
        """
        options = _load_options(
            family, prefix_space, lang, bos, eos, target, special_tokens, pad_token, no_bos, no_eos
        )
        return cls._load(_load_file, (to_c_string(source),), options, cache_bytes)

    @classmethod
    def from_pretrained(
        cls,
        name_or_path: AnyPath,
        revision: str | None = None,
        subfolder: str | None = None,
        **options: _hints.Any,
    ) -> Tokenizer:
        """Loads a local source, or downloads the tokenizer files of a model on the Hugging Face Hub.

        `options` are those of from_file, and huggingface_hub's `cache_dir`, `token`, `force_download` and
        `local_files_only`. A name on the Hub needs the `hub` extra.
        """
        from . import _hub

        hub_options = _hub.take_options(options)
        return cls.from_file(_hub.locate(name_or_path, revision, subfolder, **hub_options), **options)

    @classmethod
    def from_bytes(
        cls,
        data: bytes,
        family: str | None = None,
        prefix_space: str | None = None,
        *,
        lang: str | None = None,
        bos: bool = False,
        eos: bool = False,
        no_bos: bool = False,
        no_eos: bool = False,
        target: bool = False,
        cache_bytes: int | None = None,
        special_tokens: Iterable[str] = (),
        pad_token: str | None = None,
    ) -> Tokenizer:
        """As from_file, for the contents of a model, a tokenizer.json or a GGUF file."""
        options = _load_options(
            family, prefix_space, lang, bos, eos, target, special_tokens, pad_token, no_bos, no_eos
        )
        with Borrowed(data) as contents:
            return cls._load(_load_memory, contents, options, cache_bytes)

    @classmethod
    def _load(
        cls, load: _hints.Any, source: tuple[_hints.Any, ...], options: _LoadOptions, cache_bytes: int | None
    ) -> Tokenizer:
        if cache_bytes is not None and cache_bytes < 0:
            raise _errors.InvalidError(f"cache_bytes must not be negative, as {cache_bytes} is")
        pointer = Pointer()
        call(load, *source, ctypes.byref(options), ctypes.byref(pointer))
        # In C, 0 is the default, 1 is too little for any cache, and none grows past 1 GiB.
        tokenizer = cls(
            Handle(pointer, _free), 0 if cache_bytes is None else min(max(cache_bytes, 1), 1 << 30)
        )
        for line in lines(_load_warning, tokenizer._handle):
            warnings.warn(line, _errors.SpfastWarning, stacklevel=3)
        return tokenizer

    def __reduce__(self) -> tuple[_hints.Any, ...]:
        """By content, so that a worker on another machine needs no file."""
        size = Size()
        _snapshot(self._handle, None, 0, ctypes.byref(size), None)
        snapshot = ctypes.create_string_buffer(size.value)
        call(_snapshot, self._handle, snapshot, size, ctypes.byref(size))
        return _unpickle_snapshot, (type(self), snapshot.raw, self._cache_bytes)

    def __copy__(self) -> Tokenizer:
        return type(self)(self._handle, self._cache_bytes)

    def __deepcopy__(self, _memo: object) -> Tokenizer:
        return self.__copy__()

    def __repr__(self) -> str:
        return f"<spfast.Tokenizer with {self.vocab_size} ids>"


def _unpickle_snapshot(cls: type[Tokenizer], snapshot: bytes, cache_bytes: int) -> Tokenizer:
    """Stored pickles name this function, so its name and arguments stay."""
    pointer = Pointer()
    call(_load_snapshot, snapshot, len(snapshot), None, ctypes.byref(pointer))
    return cls(Handle(pointer, _free), cache_bytes)


def _unpickle(cls: type[Tokenizer], json: bytes, prefix_space: str | None, cache_bytes: int) -> Tokenizer:
    """Pickles of version 1 name this one."""
    return cls.from_bytes(json, prefix_space=prefix_space, cache_bytes=cache_bytes or None)


def convert(
    source: AnyPath,
    out: _hints.OptionalPath = None,
    *,
    to: _hints.OptionalFormat = None,
    force: bool = False,
    style: _hints.Style = "exact",
    strict: bool = False,
    **load_options: _hints.Any,
) -> None:
    """Loads as from_file does with `load_options`, and saves: by default as tokenizer.json or .model."""
    if out is None and to == "folder":
        raise _errors.InvalidError("to='folder' needs the name of a folder")
    if out is None:
        out = "tokenizer.model" if to == "model" else "tokenizer.json"
    load_options.pop("cache_bytes", None)  # nothing is encoded
    options = _load_options(**load_options)
    convert_and_save(lambda chosen: convert_file(source, options, style, strict, chosen), out, force, to)
