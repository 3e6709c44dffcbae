#include "formats/family/token_table.h"

spf_token_table spf_token_table_new(spf_spec *spec, spfast_error *error) {
  spf_buffer empty = {.allocator = &spec->allocator};
  return (spf_token_table){spec, error, .rows = empty, .by_id = empty};
}

void spf_token_table_free(spf_token_table *self) {
  spf_buffer_free(&self->rows);
  spf_buffer_free(&self->by_id);
}

static int32_t row_count(const spf_token_table *self) {
  return (int32_t)SPF_ITEM_COUNT(spf_token_row, self->rows);
}

static spf_token_row *row_at(const spf_token_table *self, int32_t number) {
  return number < 0 ? NULL : SPF_ITEMS(spf_token_row, self->rows) + number;
}

static spf_text row_text(const void *self, int32_t number) {
  return SPF_ITEMS(spf_token_row, ((const spf_token_table *)self)->rows)[number].token.text;
}

spf_token_row *spf_token_table_find(const spf_token_table *self, spf_text text) {
  spf_token_row *row = row_at(self, spf_index_enter(&self->by_text, row_text, self, text, -1));
  return row && row->token.id >= 0 ? row : NULL;
}

spf_token_row *spf_token_table_at(const spf_token_table *self, spfast_id id) {
  if (id < 0 || id >= spf_token_table_id_count(self)) return NULL;
  return row_at(self, SPF_ITEMS(int32_t, self->by_id)[id]);
}

void spf_token_table_remove(spf_token_table *self, spfast_id id) {
  spf_token_row *row = spf_token_table_at(self, id);
  if (row) row->token.id = SPFAST_NO_ID;
  SPF_ITEMS(int32_t, self->by_id)[id] = -1;
}

/* For one more row, with that id. */
static spfast_status make_room(spf_token_table *self, spfast_id id) {
  size_t count = (size_t)row_count(self);
  if (count >= SPF_MAX_IDS)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT, "the folder lists more than the limit of %zu tokens",
                    SPF_MAX_IDS);
  if (!spf_buffer_reserve(&self->rows, sizeof(spf_token_row))) return spf_out_of_memory(self->error);
  if (id >= spf_token_table_id_count(self)) {
    size_t extra = ((size_t)id + 1) * sizeof(int32_t) - self->by_id.size;
    void *room = spf_buffer_reserve(&self->by_id, extra);
    if (!room) return spf_out_of_memory(self->error);
    memset(room, -1, extra);
    self->by_id.size += extra;
  }
  bool is_index_half_full = count * 2 + 2 >= (size_t)1 << self->by_text.bits;
  if (!is_index_half_full) return SPFAST_OK;
  if (!spf_index_init(&self->by_text, &self->spec->scratch, count * 2 + 64))
    return spf_out_of_memory(self->error);
  for (int32_t number = 0; number < row_count(self); number++)
    spf_index_enter(&self->by_text, row_text, self, row_text(self, number), number);
  return SPFAST_OK;
}

/* `number` may be that of the new row that make_room allows. */
static void store(spf_token_table *self, int32_t number, spf_token_row row) {
  if (number == row_count(self)) self->rows.size += sizeof row;
  SPF_ITEMS(spf_token_row, self->rows)[number] = row;
  SPF_ITEMS(int32_t, self->by_id)[row.token.id] = number;
}

spfast_status spf_token_table_set(spf_token_table *self, spf_token token, const char *file) {
  SPF_TRY(spf_check_id("token", token.text, token.id, self->error));
  if (token.text.size == 0) return SPFAST_OK;
  SPF_TRY(make_room(self, token.id));
  const spf_token_row *other = spf_token_table_at(self, token.id);
  if (other && file && other->file == file && !spf_text_equal(other->token.text, token.text))
    return spf_fail(self->error, SPFAST_ERROR_INVALID, "%s and %s both have the id %d; remove one",
                    spf_quote(other->token.text).text, spf_quote(token.text).text, token.id);
  spf_token_table_remove(self, token.id);
  int32_t number = spf_index_enter(&self->by_text, row_text, self, token.text, row_count(self));
  if (number < 0) {
    store(self, row_count(self), (spf_token_row){token, file});
    return SPFAST_OK;
  }
  /* The index leads to the old row, so the new token takes it over and the old id moves to a new row. */
  spf_token_row old = *row_at(self, number);
  store(self, number, (spf_token_row){token, file, old.is_declared});
  old.is_duplicate = true;
  old.token.match = SPF_MATCH_NEVER;
  if (old.token.id >= 0) store(self, row_count(self), old);
  return SPFAST_OK;
}

/* The id of a piece that no token has displaced, or SPFAST_NO_ID. */
static spfast_id own_id(const spf_token_table *self, int32_t piece) {
  spfast_id id = piece < 0 ? SPFAST_NO_ID : spf_piece_id(self->spec, piece);
  return spf_token_table_at(self, id) ? SPFAST_NO_ID : id;
}

/* transformers numbers a new token by how many spellings there are, whatever their ids. Where that would give
 * it the id of a piece, it gets one above all the pieces here. */
static spfast_id first_new_id(const spf_token_table *self) {
  const spf_spec *spec = self->spec;
  spfast_id spellings = 0;
  spfast_id pieces_end = 0;
  for (int32_t number = 0; number < row_count(self); number++) {
    const spf_token_row *row = row_at(self, number);
    if (row->token.id >= 0 && !row->is_duplicate) spellings++;
  }
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    if (own_id(self, piece) >= 0 && !spf_token_table_find(self, spf_piece_text(spec, piece))) spellings++;
    if (spf_piece_id(spec, piece) >= pieces_end) pieces_end = spf_piece_id(spec, piece) + 1;
  }
  return spellings > pieces_end ? spellings : pieces_end;
}

spfast_status spf_token_table_find_or_add(spf_token_table *self, spf_text text, spf_token_row **row) {
  *row = spf_token_table_find(self, text);
  if (*row) return SPFAST_OK;
  spfast_id id = own_id(self, spf_find_piece(self->spec, text));
  if (id < 0) {
    if (self->next_id == 0) self->next_id = first_new_id(self);
    while (spf_token_table_at(self, self->next_id)) self->next_id++;
    id = self->next_id;
  }
  SPF_TRY(spf_token_table_set(self, (spf_token){text, id}, NULL));
  *row = spf_token_table_at(self, id);
  return SPFAST_OK;
}

static spfast_status add_rows(const spf_token_table *self, bool duplicates) {
  for (spfast_id id = 0; id < spf_token_table_id_count(self); id++) {
    const spf_token_row *row = spf_token_table_at(self, id);
    if (row && row->is_duplicate == duplicates)
      SPF_TRY(spf_spec_add_token(self->spec, row->token, self->error));
  }
  return SPFAST_OK;
}

spfast_status spf_token_table_add_to_spec(const spf_token_table *self) {
  /* Of two tokens with one spelling, the spec prefers the first. */
  SPF_TRY(add_rows(self, false));
  return add_rows(self, true);
}
