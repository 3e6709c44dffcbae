/* The last step: hands a word, or many joined, to the model. */
#include "engine/hf/steps.h"

#define MARK SPF_LITERAL(SPF_SPACE_MARK)

/* A piece that the model did not choose. */
static spfast_status push_piece(spf_hf_encoder *encoder, int32_t piece, const spf_hf_text *word,
                                spfast_span span) {
  const spf_spec *spec = encoder->spec;
  spfast_id id = spf_piece_id(spec, piece);
  SPF_TRY(spf_sink_push(encoder->sink, id, spf_original_span(&word->aligned, span.begin, span.end)));
  return id == spf_unknown_id(spec) ? spf_sink_spell(encoder->sink, spf_id_text(spec, id)) : SPFAST_OK;
}

bool spf_has_character(const spf_spec *spec, spf_text character) {
  bool is_escaped = spec->normalizer.escape_whitespace && character.data[0] == ' ';
  int32_t piece = spf_find_piece(spec, is_escaped ? MARK : character);
  return piece >= 0 && spf_piece_at(spec, piece)->type == SPFAST_TOKEN_NORMAL;
}

static spfast_status drop_unknown(spf_hf_encoder *encoder, spf_hf_text *word) {
  spf_text text = word->aligned.text;
  spf_editor editor = spf_edit_start(&word->aligned, &encoder->scratch->texts[3],
                                     spf_needs_origins(&encoder->trust, encoder->sink));
  for (size_t at = 0, size; at < text.size; at += size) {
    int32_t c;
    size = spf_character_at(text, at, &c);
    if (c != SPF_BAD_BYTE && spf_has_character(encoder->spec, spf_text_slice(text, at, at + size))) continue;
    if (encoder->spec->algorithm != SPFAST_BPE) return SPFAST_ERROR_INVALID;
    spf_edit_replace(&editor, at, at + size, SPF_LITERAL(""));
  }
  return spf_edit_finish(&editor);
}

static spfast_status call_model(spf_hf_encoder *encoder, spf_hf_text word) {
  if (encoder->spec->hf.lacks_unknown) SPF_TRY(drop_unknown(encoder, &word));
  if (word.aligned.text.size > 0)
    return spf_encode_stretch(encoder->stretches, &word.aligned,
                              SPF_VERBATIM | (word.owes_prefix ? SPF_DUMMY_PREFIX : 0), encoder->sink);
  if (!word.owes_prefix) return SPFAST_OK;
  /* The model puts no prefix on an empty text. */
  uint32_t origin = (uint32_t)spf_origin(&word.aligned, 0);
  spf_aligned_text prefix = {SPF_LITERAL(" "), .origins = (const uint32_t[]){origin, origin}};
  return spf_encode_stretch(encoder->stretches, &prefix, SPF_VERBATIM, encoder->sink);
}

/* The piece that the whole word spells, if text may give it; else -1. */
static int32_t whole_piece(const spf_hf_encoder *encoder, const spf_hf_text *word, bool is_trusted) {
  char spelling[SPF_MAX_PIECE_SIZE + 2 * sizeof SPF_SPACE_MARK];
  spf_text text = word->aligned.text;
  if (text.size > SPF_MAX_PIECE_SIZE) return -1;
  spf_text space = encoder->spec->normalizer.escape_whitespace ? MARK : SPF_LITERAL(" ");
  size_t size = word->owes_prefix ? space.size : 0;
  memcpy(spelling, space.data, space.size);
  for (size_t at = 0; at < text.size && size <= SPF_MAX_PIECE_SIZE; at++) {
    spf_text part = text.data[at] == ' ' ? space : spf_text_slice(text, at, at + 1);
    memcpy(spelling + size, part.data, part.size);
    size += part.size;
  }
  int32_t piece = spf_find_piece(encoder->spec, (spf_text){spelling, size});
  if (piece < 0 || is_trusted) return piece;
  uint8_t type = spf_piece_at(encoder->spec, piece)->type;
  return type == SPFAST_TOKEN_NORMAL || type == SPFAST_TOKEN_BYTE ? piece : -1;
}

/* The unknown piece's own spelling is one with unknown text beside it, within the word whose first result is
 * number `first`. Returns the count of results. */
static size_t fuse_unknown(spf_hf_encoder *encoder, size_t first, size_t junction) {
  spf_sink *sink = encoder->sink;
  spfast_id unknown = spf_unknown_id(encoder->spec);
  bool is_inside = junction > first && junction < sink->count;
  if (is_inside && sink->ids[junction - 1] == unknown && sink->ids[junction] == unknown)
    spf_sink_join(sink, junction);
  return sink->count;
}

static spfast_status encode_word(spf_hf_encoder *encoder, spf_hf_text word, bool is_trusted) {
  spf_text text = word.aligned.text;
  /* Dropout needs the merges, and `tokenizers` then makes them too. */
  bool ignores_merges =
      encoder->spec->hf.ignores_merges && encoder->stretches->sampler.mode == SPF_SAMPLER_OFF;
  int32_t whole = ignores_merges ? whole_piece(encoder, &word, is_trusted) : -1;
  if (whole < 0 && encoder->spec->algorithm == SPFAST_WORD) whole = encoder->spec->unknown_piece;
  if (whole >= 0) return push_piece(encoder, whole, &word, (spfast_span){0, text.size});
  size_t first = encoder->sink->count;
  size_t junction = first;
  for (size_t at = 0;;) {
    spfast_span found = {text.size, text.size};
    int32_t piece = spf_matcher_find(&encoder->tables->matchers[is_trusted].spelled, text, at, &found);
    SPF_TRY(call_model(encoder, spf_hf_slice(&word, at, found.begin)));
    junction = fuse_unknown(encoder, first, junction);
    if (piece < 0) return SPFAST_OK;
    SPF_TRY(push_piece(encoder, piece, &word, found));
    junction = fuse_unknown(encoder, first, junction);
    at = found.end;
  }
}

spfast_status spf_encode_word(spf_hf_encoder *encoder, spf_hf_text word) {
  size_t from = encoder->sink->count;
  bool is_trusted = spf_is_trusted(&encoder->trust, &word.aligned, 0, word.aligned.text.size);
  SPF_TRY(encode_word(encoder, word, is_trusted));
  if (is_trusted) return SPFAST_OK;
  return spf_rewrite(encoder->unparsed_specials, encoder->spec, &encoder->trust, encoder->sink, from);
}
