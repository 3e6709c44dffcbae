#include "train/reserved.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/limits.h"

static const char *const role_names[SPF_NAMED_ROLES] = {"unk", "bos", "eos", "pad"};

typedef struct layout {
  spf_reserved *reserved;
  const spf_train_flags *flags;
  spf_arena *arena;
  spfast_error *error;
  size_t role_count; /* the first pieces are those of roles */
  bool is_listed[SPF_NAMED_ROLES];
  size_t next_id;
} layout;

static bool is_id_of_role(const layout *self, size_t id) {
  for (size_t i = 0; i < self->role_count; i++)
    if (spf_reserved_at(self->reserved, i)->id == id) return true;
  return false;
}

static spfast_status add_piece(layout *self, spf_reserved_piece piece) {
  if (piece.text.size == 0)
    return spf_fail(self->error, SPFAST_ERROR_ARGUMENT,
                    "a symbol is empty; look for a stray comma or blank line");
  if (piece.text.size > SPF_MAX_PIECE_SIZE)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT, "the symbol %s is over the limit of %zu bytes",
                    spf_quote(piece.text).text, SPF_MAX_PIECE_SIZE);
  spf_counted *spelling = spf_table_enter(&self->reserved->spellings, piece.text);
  spf_buffer_append(&self->reserved->pieces, &piece, sizeof piece);
  if (!spelling || self->reserved->pieces.failed) return spf_out_of_memory(self->error);
  spelling->count++;
  if (spelling->count == 1) return SPFAST_OK;
  return spf_fail(self->error, SPFAST_ERROR_ARGUMENT, "the symbol %s is defined twice; give it once",
                  spf_quote(piece.text).text);
}

static bool is_unknown_piece(const layout *self, spf_text text) {
  return spf_text_equal(text, self->flags->role_pieces[SPFAST_ROLE_UNK]);
}

static spfast_status add_role(layout *self, size_t role) {
  spf_text text = self->flags->role_pieces[role];
  int64_t id = self->flags->role_ids[role];
  if (text.size == 0)
    return spf_fail(self->error, SPFAST_ERROR_ARGUMENT,
                    "%s_piece is empty; to go without it, set %s_id to -1", role_names[role],
                    role_names[role]);
  if (id < 0) return SPFAST_OK;
  if (id >= self->flags->vocab_size || is_id_of_role(self, (size_t)id))
    return spf_fail(self->error, SPFAST_ERROR_ARGUMENT,
                    "%s_id is %d, but unk_id, bos_id, eos_id and pad_id must differ and be below vocab_size",
                    role_names[role], (int)id);
  spfast_token_type type = is_unknown_piece(self, text) ? SPFAST_TOKEN_UNKNOWN : SPFAST_TOKEN_CONTROL;
  SPF_TRY(add_piece(self, (spf_reserved_piece){text, type, (size_t)id}));
  self->role_count++;
  return SPFAST_OK;
}

/* A symbol that spells BOS, EOS or padding only gives that piece its type. */
static spfast_status add_symbol(layout *self, spf_text text, spfast_token_type type) {
  if (is_unknown_piece(self, text))
    return spf_fail(self->error, SPFAST_ERROR_ARGUMENT,
                    "%s is the unknown piece; take it off the list of symbols", spf_quote(text).text);
  for (size_t i = 0; i < self->role_count; i++) {
    spf_reserved_piece *piece = spf_reserved_at(self->reserved, i);
    if (self->is_listed[i] || !spf_text_equal(piece->text, text)) continue;
    self->is_listed[i] = true;
    piece->type = type;
    return SPFAST_OK;
  }
  while (is_id_of_role(self, self->next_id)) self->next_id++;
  return add_piece(self, (spf_reserved_piece){text, type, self->next_id++});
}

static spfast_status add_user_symbol(layout *self, spf_text text) {
  const spf_text mark = SPF_LITERAL(SPF_SPACE_MARK);
  SPF_TRY(add_symbol(self, text, SPFAST_TOKEN_USER_DEFINED));
  if (self->flags->algorithm != SPFAST_WORD || spf_text_starts_with(text, mark)) return SPFAST_OK;
  /* A word model sees a word with the space before it. */
  char *word = spf_arena_allocate(self->arena, mark.size + text.size, 1);
  if (!word) return spf_out_of_memory(self->error);
  memcpy(word, mark.data, mark.size);
  memcpy(word + mark.size, text.data, text.size);
  return add_symbol(self, (spf_text){word, mark.size + text.size}, SPFAST_TOKEN_USER_DEFINED);
}

static spfast_status add_bytes(layout *self) {
  for (unsigned byte = 0; byte <= UINT8_MAX; byte++) {
    char spelling[sizeof "<0x00>"];
    (void)snprintf(spelling, sizeof spelling, "<0x%02X>", byte);
    spf_text text = spf_arena_copy(self->arena, spf_text_of(spelling));
    if (!text.data) return spf_out_of_memory(self->error);
    SPF_TRY(add_symbol(self, text, SPFAST_TOKEN_BYTE));
  }
  return SPFAST_OK;
}

static int compare_ids(const void *a, const void *b) {
  return (int)((const spf_reserved_piece *)a)->id - (int)((const spf_reserved_piece *)b)->id;
}

spfast_status spf_reserve_pieces(spf_reserved *self, const spf_train_flags *flags, spf_arena *arena,
                                 spfast_error *error) {
  *self = (spf_reserved){{.allocator = arena->allocator}, {{.allocator = arena->allocator}}};
  layout plan = {self, flags, arena, error};
  for (size_t role = 0; role < SPF_NAMED_ROLES; role++) SPF_TRY(add_role(&plan, role));
  if (!flags->byte_fallback && !spf_table_find(&self->spellings, flags->role_pieces[SPFAST_ROLE_UNK]))
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "unk_id may be -1 only with byte_fallback");
  for (size_t i = 0; i < flags->control_symbols.count; i++)
    SPF_TRY(add_symbol(&plan, flags->control_symbols.symbols[i], SPFAST_TOKEN_CONTROL));
  for (size_t i = 0; i < flags->user_defined_symbols.count; i++)
    SPF_TRY(add_user_symbol(&plan, flags->user_defined_symbols.symbols[i]));
  if (flags->byte_fallback) SPF_TRY(add_bytes(&plan));
  qsort(self->pieces.data, spf_reserved_count(self), sizeof(spf_reserved_piece), compare_ids);
  return SPFAST_OK;
}

void spf_reserved_free(spf_reserved *self) {
  spf_buffer_free(&self->pieces);
  spf_table_free(&self->spellings);
}
