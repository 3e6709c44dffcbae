#include "engine/model/emit.h"

#include <assert.h>

enum { STRIDE = 32 }; /* pieces that are searched at once */

/* Returns how many pieces it kept. Without branches, since unknown text comes and goes at random. */
static size_t fuse_unknowns(const int32_t *pieces, size_t count, int32_t unknown, bool after_unknown,
                            int32_t *out) {
  size_t kept = 0;
  for (size_t i = 0; i < count; i++) {
    bool is_unknown = pieces[i] == unknown;
    out[kept] = pieces[i];
    kept += !(is_unknown & after_unknown);
    after_unknown = is_unknown;
  }
  return kept;
}

/* Whether one of the STRIDE pieces after the first is unknown, like the one before it. */
static bool repeats_unknown(const int32_t *pieces, int32_t unknown) {
  int32_t repeats = 0;
  for (size_t i = 0; i < STRIDE; i++) repeats |= -(pieces[i] == unknown) & -(pieces[i + 1] == unknown);
  return repeats;
}

/* The same, but most strides are simply copied. `count` is not 0. */
static size_t copy_fusing(const int32_t *pieces, size_t count, int32_t unknown, bool after_unknown,
                          int32_t *out) {
  size_t kept = fuse_unknowns(pieces, 1, unknown, after_unknown, out);
  size_t at = 1;
  for (; count - at >= STRIDE; at += STRIDE) {
    if (repeats_unknown(pieces + at - 1, unknown)) {
      kept += fuse_unknowns(pieces + at, STRIDE, unknown, pieces[at - 1] == unknown, out + kept);
    } else {
      memcpy(out + kept, pieces + at, STRIDE * sizeof *out);
      kept += STRIDE;
    }
  }
  return kept + fuse_unknowns(pieces + at, count - at, unknown, pieces[at - 1] == unknown, out + kept);
}

static void emit_ids(spf_emitter *emitter, const int32_t *pieces, size_t count) {
  const spf_spec *spec = emitter->model->spec;
  spfast_id *out = emitter->sink->ids + emitter->sink->count;
  size_t kept = count;
  if (spec->byte_fallback || spec->hf.splits_unknown)
    memcpy(out, pieces, count * sizeof *out);
  else
    kept = copy_fusing(pieces, count, spec->unknown_piece, emitter->state->after_unknown, out);
  emitter->state->after_unknown = pieces[count - 1] == spec->unknown_piece;
  for (size_t i = 0; spec->piece_ids && i < kept; i++) out[i] = spec->piece_ids[out[i]];
  emitter->sink->count += kept;
}

/* Where a byte of the normalized text stood in the caller's. */
static inline size_t origin(const spf_emitter *emitter, size_t at) {
  return spf_origin(&emitter->raw, SPF_ITEMS(const uint32_t, emitter->normalized->origins)[at]);
}

/* A byte piece other than its character's last has a `size` of 0. */
static spfast_span covering_span(const spf_emitter *emitter, size_t at, size_t size) {
  size_t first = origin(emitter, at);
  if (emitter->normalized->text.data[at] == ' ') {
    size_t next = origin(emitter, at + 1);
    /* Of white space that was collapsed, the last counts. */
    first = emitter->sink->span_rule == SPF_SPANS_COVER_WORDS || next == first ? next : next - 1;
  }
  return (spfast_span){first, spf_max(first, origin(emitter, at + spf_max(size, 1) - 1)) + 1};
}

/* Passes the next `size` bytes of the normalized text. */
static inline spfast_span take_span(spf_emitter *emitter, size_t size) {
  size_t at = emitter->at;
  emitter->at += size;
  if (emitter->sink->kind != SPF_SPANS) return (spfast_span){0};
  if (emitter->sink->span_rule != SPF_SPANS_TILE) return covering_span(emitter, at, size);
  return (spfast_span){origin(emitter, at), origin(emitter, at + size)};
}

/* A piece that the family has no id for is unknown too, and keeps its text. */
static inline spfast_status emit_piece(spf_emitter *emitter, int32_t piece, size_t size) {
  const spf_spec *spec = emitter->model->spec;
  spf_sink *sink = emitter->sink;
  spfast_id id = spf_piece_id(spec, piece);
  spf_sink_set(sink, sink->count, id, (spf_detail){.span = take_span(emitter, size)});
  sink->count++;
  bool has_no_id = spec->piece_ids && id == spf_unknown_id(spec);
  return has_no_id ? spf_sink_spell(sink, spf_piece_text(spec, piece)) : SPFAST_OK;
}

static spfast_status emit_unknown(spf_emitter *emitter) {
  const spf_model *model = emitter->model;
  spf_sink *sink = emitter->sink;
  const char *start = emitter->normalized->text.data + emitter->at;
  spf_text character = {start, spf_utf8_size(*start)};
  SPF_TRY(spf_sink_push(sink, spf_unknown_id(model->spec), take_span(emitter, character.size)));
  SPF_TRY(spf_sink_spell(sink, spf_escape_character(model, character)));
  if (emitter->state->after_unknown && !model->spec->hf.splits_unknown) spf_sink_join(sink, sink->count - 1);
  return SPFAST_OK;
}

/* Takes the `*count` byte pieces of the next character or word. The last of them has the whole span. */
static spfast_status emit_bytes(spf_emitter *emitter, const int32_t *pieces, size_t *count) {
  spf_text text = emitter->normalized->text;
  size_t size = spf_unit_size(emitter->model, spf_text_slice(text, emitter->at, text.size));
  *count = size - 1 + spf_escape_character(emitter->model, (spf_text){text.data + emitter->at, 1}).size;
  for (size_t i = 0; i < *count; i++) SPF_TRY(emit_piece(emitter, pieces[i], i + 1 == *count ? size : 0));
  return SPFAST_OK;
}

spfast_status spf_emit_pieces(spf_emitter *emitter, const int32_t *pieces, size_t count) {
  if (count == 0) return SPFAST_OK;
  if (!spf_sink_reserve(emitter->sink, count)) return SPFAST_ERROR_MEMORY;
  if (emitter->sink->kind == SPF_IDS) {
    emit_ids(emitter, pieces, count);
    return SPFAST_OK;
  }
  for (size_t i = 0, taken; i < count; i += taken) {
    spf_vocabulary_piece piece = emitter->model->vocabulary.pieces[pieces[i]];
    bool is_unknown = pieces[i] == emitter->model->spec->unknown_piece;
    taken = 1;
    if (is_unknown)
      SPF_TRY(emit_unknown(emitter));
    else if (piece.type == SPFAST_TOKEN_BYTE)
      SPF_TRY(emit_bytes(emitter, pieces + i, &taken));
    else
      SPF_TRY(emit_piece(emitter, pieces[i], piece.size));
    emitter->state->after_unknown = is_unknown;
  }
  return SPFAST_OK;
}

spfast_status spf_emit_sized(spf_emitter *emitter, spf_text text, const spf_sized_piece *pieces, size_t count,
                             spf_buffer *scratch) {
  const spf_model *model = emitter->model;
  int32_t *numbers =
      spf_buffer_scratch(scratch, spf_bytes_for(spf_most_pieces(model->spec, text.size), sizeof *numbers));
  if (!numbers) return SPFAST_ERROR_MEMORY;
  return spf_emit_pieces(emitter, numbers, spf_list_pieces(model, text, pieces, count, numbers));
}

spfast_status spf_emit_segmented(spf_emitter *emitter, spf_text text, spf_scratch *scratch) {
  assert(spf_is_padded(emitter->normalized));
  const spf_model *model = emitter->model;
  spf_path path = {.score = emitter->state->score};
  size_t count = spf_segment(model, text, scratch, &path);
  if (count == 0) return SPFAST_ERROR_MEMORY;
  emitter->state->score = path.score;
  return spf_emit_sized(emitter, text, SPF_ITEMS(spf_sized_piece, scratch->pieces), count, &scratch->work);
}

spfast_status spf_encode_plainly(const spf_model *model, spf_aligned_text stretch, uint32_t flags,
                                 spf_sink *sink) {
  if (stretch.text.size > SPF_MAX_DOCUMENT_SIZE) return SPFAST_ERROR_LIMIT;
  spf_normalized normalized = spf_normalized_empty(&model->spec->allocator);
  spf_scratch scratch = spf_scratch_empty(&model->spec->allocator);
  spf_emitter emitter = {model, sink, &(spf_stretch_state){0}, stretch, &normalized, 0};
  flags |= spf_flags_for_sink(sink);
  spfast_status status =
      spf_normalize(spf_normalizer_for(model, flags), NULL, stretch.text, flags, &normalized);
  if (status == SPFAST_OK && normalized.text.size > 0)
    status = spf_emit_segmented(&emitter, normalized.text, &scratch);
  spf_normalized_shrink(&normalized, 0);
  spf_scratch_shrink(&scratch, 0);
  return status;
}

spf_text spf_result_piece(const spf_spec *spec, const spf_sink *sink, size_t index) {
  spf_text unknown = spf_sink_spelling(sink, index);
  return unknown.size ? unknown : spf_piece_text(spec, spec->id_sources[sink->ids[index]].piece);
}
