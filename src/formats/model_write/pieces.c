/* Gives each id a piece. A model has no ids apart from the places of its pieces, no tokens and no gaps, and
 * SentencePiece refuses some spellings. */
#include <stdio.h>

#include "formats/hf_write/steps/texts.h"
#include "formats/model_write/plan.h"
#include "spec/characters.h"

/* ---- One id ---- */

static spfast_token_type type_of_token(const spf_spec *spec, const spf_token *token,
                                       const spf_planned_piece *piece) {
  if (piece->type == SPFAST_TOKEN_UNKNOWN || piece->type == SPFAST_TOKEN_BYTE) return piece->type;
  if (!token->special) return token->match == SPF_MATCH_NEVER ? piece->type : SPFAST_TOKEN_USER_DEFINED;
  /* Except in Unigram, SentencePiece fails on a text with a character that is a control piece. */
  bool can_be_control = spec->algorithm == SPFAST_UNIGRAM || !spf_is_one_character(token->text);
  if (can_be_control) return SPFAST_TOKEN_CONTROL;
  return piece->source >= 0 ? piece->type : SPFAST_TOKEN_USER_DEFINED;
}

/* A model finds a user-defined piece after it has escaped the spaces. */
static spfast_status escape_spaces(spf_model_plan *plan, spf_text *text) {
  if (!plan->spec->normalizer.escape_whitespace || !memchr(text->data, ' ', text->size)) return SPFAST_OK;
  spf_text escaped = spf_with_space_marks(&plan->arena, *text);
  if (!escaped.data) return spf_out_of_memory(plan->error);
  if (escaped.size <= SPF_MAX_PIECE_SIZE && spf_find_id(plan->spec, escaped) < 0) *text = escaped;
  return SPFAST_OK;
}

static bool splits_before_marks(const spf_spec *spec) {
  for (size_t i = 0; i < spec->hf.pre_tokenizer_count; i++)
    if (spec->hf.pre_tokenizers[i].starts_words) return true;
  return false;
}

/* A gap is left without a text. */
static spfast_status plan_piece(spf_model_plan *plan, spfast_id id) {
  const spf_spec *spec = plan->spec;
  spf_id_source source = spec->id_sources[id];
  spf_planned_piece *piece = &plan->pieces[id];
  *piece = (spf_planned_piece){spf_id_text(spec, id), .source = -1};
  if (source.piece >= 0 && (source.piece == spec->unknown_piece ||
                            spf_text_equal(piece->text, spf_piece_text(spec, source.piece)))) {
    const spf_piece *from = spf_piece_at(spec, source.piece);
    *piece = (spf_planned_piece){piece->text, from->score, from->type, source.piece};
  } else if (source.token < 0 || spf_token_at(spec, (size_t)source.token)->match == SPF_MATCH_NEVER) {
    spf_plan_as_unused(plan, piece);
  }
  if (source.token >= 0) {
    piece->type = type_of_token(spec, spf_token_at(spec, (size_t)source.token), piece);
    if (piece->type == SPFAST_TOKEN_USER_DEFINED) SPF_TRY(escape_spaces(plan, &piece->text));
  }
  if (piece->type == SPFAST_TOKEN_NORMAL && splits_before_marks(spec) &&
      spf_find_space_mark(piece->text, 1) < piece->text.size)
    spf_plan_as_unused(plan, piece);
  return SPFAST_OK;
}

/* ---- Byte pieces ---- */

/* Gemma's tokenizer.json has a tab in place of <0x09>. As a byte piece again it gives the same id, and BPE
 * still merges the character. */
static spfast_status plan_byte_piece(spf_model_plan *plan, unsigned byte) {
  const spf_spec *spec = plan->spec;
  int32_t source = spec->byte_pieces[byte];
  if (plan->pieces[spf_piece_id(spec, source)].source == source) return SPFAST_OK;
  spfast_id id = byte < 0x80 ? spf_find_id(spec, (spf_text){&(char){(char)byte}, 1}) : SPFAST_NO_ID;
  spf_text spelling = spf_piece_text(spec, source);
  if (id < 0 || id == spf_unknown_id(spec))
    return spf_fail(plan->error, SPFAST_ERROR_UNSUPPORTED,
                    "a model needs all 256 byte pieces, but %s has no id of its own here; convert the bare "
                    "model, or to json",
                    spf_quote(spelling).text);
  bool is_exact = spec->algorithm == SPFAST_BPE && plan->pieces[id].type == SPFAST_TOKEN_NORMAL;
  plan->pieces[id] =
      (spf_planned_piece){spelling, 0, SPFAST_TOKEN_BYTE, is_exact ? plan->pieces[id].source : -1};
  return SPFAST_OK;
}

/* ---- Spellings ---- */

typedef struct spellings {
  spf_model_plan *plan;
  spf_index indexes[2]; /* except in BPE, reserved pieces have their own */
  bool has_warned;
} spellings;

static inline spf_text planned_key(const void *pieces, int32_t id) {
  return ((const spf_planned_piece *)pieces)[id].text;
}

static bool claim_spelling(const spellings *self, spfast_id id) {
  const spf_planned_piece *pieces = self->plan->pieces;
  bool is_apart = self->plan->spec->algorithm != SPFAST_BPE && spf_is_reserved((int)pieces[id].type);
  spfast_id holder = spf_index_enter(&self->indexes[is_apart], planned_key, pieces, pieces[id].text, id);
  return holder < 0 || holder == id;
}

/* Of ids with one spelling, the one that comes first by this keeps it. */
typedef enum claim { MODEL_NEEDS_IT, TEXT_GIVES_IT, IS_SHADOWED, IS_UNUSED, CLAIM_COUNT } claim;

static claim claim_of(const spf_model_plan *plan, spfast_id id) {
  const spf_planned_piece *piece = &plan->pieces[id];
  if (piece->type == SPFAST_TOKEN_UNKNOWN || piece->type == SPFAST_TOKEN_BYTE) return MODEL_NEEDS_IT;
  if (piece->type == SPFAST_TOKEN_UNUSED) return IS_UNUSED;
  return spf_find_id(plan->spec, piece->text) == id ? TEXT_GIVES_IT : IS_SHADOWED;
}

static void warn_once(spellings *self, const char *cause, spf_text example) {
  if (!self->has_warned) spf_warn_with_example(self->plan, cause, example);
  self->has_warned = true;
}

/* sentencepiece 0.2.3 takes a NUL only as a whole piece that is unused. A model for earlier releases keeps
 * its own, since its ids depend on them. False if the spelling must go. */
static bool settle_nul(spellings *self, spf_planned_piece *piece) {
  bool is_alone = piece->text.size == 1;
  if (!memchr(piece->text.data, '\0', piece->text.size) || (is_alone && piece->type == SPFAST_TOKEN_UNUSED))
    return true;
  if (!self->plan->spec->keeps_nul_piece) {
    warn_once(self, "spfast and sentencepiece 0.2.1 load a model with a NUL in a piece, but 0.2.3 refuses it",
              piece->text);
    return true;
  }
  if (!is_alone || piece->type == SPFAST_TOKEN_UNKNOWN) return false;
  warn_once(self, "a model cannot give a piece that is a NUL", piece->text);
  piece->type = SPFAST_TOKEN_UNUSED;
  return true;
}

static spfast_status settle_spelling(spellings *self, spfast_id id) {
  spf_model_plan *plan = self->plan;
  spf_planned_piece *piece = &plan->pieces[id];
  if (settle_nul(self, piece) && claim_spelling(self, id)) return SPFAST_OK;
  if (claim_of(plan, id) == MODEL_NEEDS_IT)
    return spf_fail(plan->error, SPFAST_ERROR_UNSUPPORTED,
                    "a model cannot spell its unknown piece as %s; convert to json",
                    spf_quote(spf_id_text(plan->spec, spf_unknown_id(plan->spec))).text);
  warn_once(self, "a model cannot hold a spelling twice or with a NUL in it, so an unused piece takes the id",
            piece->text);
  piece->text.size = 0;
  return SPFAST_OK;
}

/* GGUF converters name the ids that nothing has in this way too. */
static spfast_status fill_gap(const spellings *self, spfast_id id) {
  enum { ROOM = 32 };
  spf_model_plan *plan = self->plan;
  spf_planned_piece *piece = &plan->pieces[id];
  char *name = spf_arena_allocate(&plan->arena, ROOM, 1);
  if (!name) return spf_out_of_memory(plan->error);
  *piece = (spf_planned_piece){.source = -1};
  spf_plan_as_unused(plan, piece);
  for (uint64_t number = (uint64_t)id;; number += plan->spec->id_count) {
    piece->text = (spf_text){name, (size_t)snprintf(name, ROOM, "[PAD%llu]", (unsigned long long)number)};
    if (claim_spelling(self, id)) return SPFAST_OK;
  }
}

static spfast_status settle_spellings(spf_model_plan *plan) {
  spfast_id count = (spfast_id)plan->spec->id_count;
  spellings self = {plan};
  for (size_t i = 0; i < SPF_COUNT(self.indexes); i++)
    if (!spf_index_init(&self.indexes[i], &plan->arena, (size_t)count)) return spf_out_of_memory(plan->error);
  for (claim turn = 0; turn < CLAIM_COUNT; turn++)
    for (spfast_id id = 0; id < count; id++)
      if (plan->pieces[id].text.size && claim_of(plan, id) == turn) SPF_TRY(settle_spelling(&self, id));
  for (spfast_id id = 0; id < count; id++)
    if (plan->pieces[id].text.size == 0) SPF_TRY(fill_gap(&self, id));
  return SPFAST_OK;
}

/* ---- What the pieces lose ---- */

static void warn_of_lost_pieces(const spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    if (!spf_is_found_in_text(spf_piece_at(spec, piece)->type) ||
        plan->pieces[spf_piece_id(spec, piece)].source == piece)
      continue;
    spf_warn_with_example(
        plan, "a model cannot hold a piece that has no id of its own, so its text is divided otherwise",
        spf_piece_text(spec, piece));
    return;
  }
}

static void warn_of_moved_pieces(const spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  if (spec->ids_are_final || spec->family.name.size == 0) return;
  for (size_t id = 0; id < spec->id_count; id++) {
    const spf_planned_piece *piece = &plan->pieces[id];
    if (piece->type != SPFAST_TOKEN_NORMAL || piece->source == (int32_t)id) continue;
    spf_messages_add(
        plan->warnings,
        "a model cannot hold a shifted id map, so the pieces are renumbered, as %s is from %d to %zu: "
        "sentencepiece gives the source's ids, but the family's class would shift them again",
        spf_quote(piece->text).text, piece->source, id);
    return;
  }
}

spfast_status spf_plan_pieces(spf_model_plan *plan) {
  const spf_spec *spec = plan->spec;
  plan->pieces = spf_arena_allocate(&plan->arena, spec->id_count, sizeof *plan->pieces);
  if (!plan->pieces) return spf_out_of_memory(plan->error);
  for (size_t id = 0; id < spec->id_count; id++) SPF_TRY(plan_piece(plan, (spfast_id)id));
  for (unsigned byte = 0; byte < 256 && spec->byte_fallback; byte++) SPF_TRY(plan_byte_piece(plan, byte));
  warn_of_lost_pieces(plan);
  warn_of_moved_pieces(plan);
  return settle_spellings(plan);
}
