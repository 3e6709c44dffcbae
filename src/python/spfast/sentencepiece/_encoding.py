"""A processor's calls that encode. Each takes one text, or a list of them."""

from __future__ import annotations

from typing import Any

from .._binding import IDS, PIECES
from .._errors import Error
from . import _paths
from ._base import ProcessorBase, chosen_type
from ._model import translated
from ._results import Form, check_form
from ._settings import ThreadPool, threads_for
from ._shorthands import encode_as, named, nbest_as, parallel_as, sample_as


def _form(
    processor: ProcessorBase,
    return_type: Any,
    add_bos: bool | None,
    add_eos: bool | None,
    reverse: bool | None,
    emit_unk_piece: bool | None,
    in_bytes: bool = False,
) -> Form:
    form = Form(
        return_type,
        processor._add_bos if add_bos is None else add_bos,
        processor._add_eos if add_eos is None else add_eos,
        processor._reverse if reverse is None else reverse,
        processor._emit_unk_piece if emit_unk_piece is None else emit_unk_piece,
        in_bytes,
    )
    check_form(processor._processor, form)
    return form


def _threads(processor: ProcessorBase, num_threads: int | None, pool: ThreadPool | None) -> int:
    return threads_for(processor._num_threads if num_threads is None else num_threads, pool)


def _refuse_offset_mapping(return_type: Any) -> None:
    if return_type == "offset_mapping":
        raise ValueError("only encode and decode give an offset mapping")


@named
class Encoding(ProcessorBase):
    def Encode(
        self,
        input: Any,
        add_bos: bool | None = None,
        add_eos: bool | None = None,
        reverse: bool | None = None,
        emit_unk_piece: bool | None = None,
        enable_sampling: bool | None = None,
        nbest_size: int | None = None,
        alpha: float | None = None,
        num_threads: int | None = None,
        thread_pool: ThreadPool | None = None,
        return_type: Any = None,
        out_type: Any = None,
        return_bytes: bool | None = None,
    ) -> Any:
        """Ids, or what `return_type` names. A keyword left at None takes the constructor's value."""
        model = self._processor
        return_type = chosen_type(return_type, out_type, self._return_type, return_bytes)
        samples = self._enable_sampling if enable_sampling is None else enable_sampling
        is_batch = isinstance(input, list)
        try:
            # The commonest calls skip the rest, which would take as long as encoding a line does.
            edits = add_bos or add_eos or reverse or self._add_bos or self._add_eos or self._reverse
            if not (is_batch or samples or edits or num_threads):
                if return_type is int:
                    return model.tokenizer._text_result(input, 0, None, IDS)
                if return_type is str and not (emit_unk_piece or self._emit_unk_piece):
                    return model.tokenizer._text_result(input, 0, None, PIECES)
            if return_bytes is None:
                return_bytes = isinstance(input[0] if is_batch and input else input, bytes)
            form = _form(self, return_type, add_bos, add_eos, reverse, emit_unk_piece, return_bytes)
            threads = _threads(self, num_threads, thread_pool) if is_batch or num_threads is not None else 1
            if not samples:
                if is_batch:
                    return _paths.best_of_each(model, form, input, threads)
                return _paths.best(model, form, input)
            nbest_size = self._nbest_size if nbest_size is None else nbest_size
            alpha = self._alpha if alpha is None else alpha
            _paths.check_sampling(nbest_size, alpha)
            if is_batch:
                return _paths.sample_of_each(model, form, input, nbest_size, alpha, threads)
            return _paths.sample(model, form, input, nbest_size, alpha)
        except Error as error:
            raise translated(error) from None

    def NBestEncode(
        self,
        input: Any,
        add_bos: bool | None = None,
        add_eos: bool | None = None,
        reverse: bool | None = None,
        emit_unk_piece: bool | None = None,
        nbest_size: int | None = None,
        return_type: Any = None,
        out_type: Any = None,
    ) -> Any:
        """The best ways to divide the text, best first. Only for a Unigram model."""
        return_type = chosen_type(return_type, out_type, self._return_type)
        _refuse_offset_mapping(return_type)
        form = _form(self, return_type, add_bos, add_eos, reverse, emit_unk_piece)
        count = self._nbest_size if nbest_size is None else nbest_size
        try:
            if isinstance(input, list):
                return [_paths.nbest(self._processor, form, text, count) for text in input]
            return _paths.nbest(self._processor, form, input, count)
        except Error as error:
            raise translated(error) from None

    def ParallelEncode(
        self,
        input: Any,
        add_bos: bool | None = None,
        add_eos: bool | None = None,
        reverse: bool | None = None,
        emit_unk_piece: bool | None = None,
        chunk_len: int | None = None,
        num_threads: int | None = None,
        thread_pool: ThreadPool | None = None,
        return_type: Any = None,
        out_type: Any = None,
    ) -> Any:
        """What Encode gives, with threads sharing each long text. spfast chooses the chunks itself."""
        return_type = chosen_type(return_type, out_type, self._return_type)
        _refuse_offset_mapping(return_type)
        threads = _threads(self, num_threads, thread_pool)
        if not isinstance(chunk_len, int) or chunk_len < 1:
            raise ValueError(f"chunk_len must be at least 1, not {chunk_len}")
        form = _form(self, return_type, add_bos, add_eos, reverse, emit_unk_piece)
        texts = input if isinstance(input, list) else [input]
        try:
            results = _paths.best_of_each(self._processor, form, texts, threads)
        except Error as error:
            raise translated(error) from None
        return results if isinstance(input, list) else results[0]

    encode = Tokenize = tokenize = Encode
    nbest_encode = NBestEncode
    parallel_encode = ParallelEncode

    EncodeAsIds = encode_as_ids = encode_as(int)
    EncodeAsPieces = encode_as_pieces = encode_as(str)
    EncodeAsNumpy = encode_as_numpy = encode_as("numpy")
    EncodeAsProto = encode_as_proto = encode_as("proto")
    EncodeAsOffsetMapping = encode_as_offset_mapping = encode_as("offset_mapping")

    SampleEncodeAsIds = sample_encode_as_ids = sample_as(int)
    SampleEncodeAsPieces = sample_encode_as_pieces = sample_as(str)
    SampleEncodeAsNumpy = sample_encode_as_numpy = sample_as("numpy")
    SampleEncodeAsProto = sample_encode_as_proto = sample_as("proto")

    NBestEncodeAsIds = nbest_encode_as_ids = nbest_as(int)
    NBestEncodeAsPieces = nbest_encode_as_pieces = nbest_as(str)
    NBestEncodeAsNumpy = nbest_encode_as_numpy = nbest_as("numpy")
    NBestEncodeAsProto = nbest_encode_as_proto = nbest_as("proto")

    ParallelEncodeAsIds = parallel_encode_as_ids = parallel_as(int)
    ParallelEncodeAsPieces = parallel_encode_as_pieces = parallel_as(str)
    ParallelEncodeAsNumpy = parallel_encode_as_numpy = parallel_as("numpy")
    ParallelEncodeAsProto = parallel_encode_as_proto = parallel_as("proto")
