/* Layouts do not nest in a circle, so the recursion is shallow. */
// NOLINTBEGIN(misc-no-recursion)
#include "formats/snapshot/check.h"
#include "formats/snapshot/layout.h"
#include "formats/snapshot/snapshot.h"

/* One member of one struct, on its way in. */
typedef struct field {
  spf_spec *spec;
  const spf_member *member;
  char *record;
  spf_text bytes;
  spfast_error *error;
} field;

static spfast_status read_record(spf_spec *spec, const spf_record_layout *layout, spf_text bytes,
                                 char *record, spfast_error *error);

static spfast_status damaged(const field *self) {
  return spf_damaged_snapshot(self->member->name, self->error);
}

static spfast_status too_new(spfast_error *error) {
  return spf_fail(
      error, SPFAST_ERROR_UNSUPPORTED,
      "a newer spfast saved the tokenizer, with something that this release does not know; update "
      "spfast");
}

static bool take(spf_text *rest, size_t size, spf_text *part) {
  if (size > rest->size) return false;
  *part = spf_text_slice(*rest, 0, size);
  *rest = spf_text_slice(*rest, size, rest->size);
  return true;
}

static bool take_sized(spf_text *rest, spf_text *part) {
  return take(rest, sizeof(uint32_t), part) && take(rest, spf_load32(part->data), part);
}

static void *place_of(const field *self) {
  return self->record + self->member->offset;
}

static void set_list(const field *self, const void *items, size_t count) {
  memcpy(place_of(self), (const void *)&items, sizeof items);
  memcpy(self->record + self->member->count_offset, &count, sizeof count);
}

/* An aligned copy in the spec; NULL on failure. */
static void *keep(const field *self) {
  void *copy = spf_arena_allocate(&self->spec->arena, self->bytes.size + 1, 1);
  return copy ? memcpy(copy, self->bytes.data, self->bytes.size) : NULL;
}

static spfast_status read_number(const field *self) {
  uint64_t value = 0;
  if (self->bytes.size > sizeof value) return damaged(self);
  memcpy(&value, self->bytes.data, self->bytes.size);
  uint64_t most = self->member->kind == SPF_MEMBER_INT32 ? UINT32_MAX : self->member->most;
  /* On a 32-bit machine, such a length is no limit either. */
  if (value > most && self->member->kind == SPF_MEMBER_UNSIGNED && most == SIZE_MAX) value = most;
  if (value > most) return too_new(self->error);
  memcpy(place_of(self), &value, self->member->size);
  return SPFAST_OK;
}

static spfast_status read_text(const field *self) {
  if (self->member->kind == SPF_MEMBER_TEXT && spf_utf8_valid_size(self->bytes) != self->bytes.size)
    return damaged(self);
  spf_text *text = place_of(self);
  *text = (spf_text){keep(self), self->bytes.size};
  return text->data ? SPFAST_OK : spf_out_of_memory(self->error);
}

static spfast_status read_buffer(const field *self) {
  spf_buffer *buffer = place_of(self);
  spf_buffer_append_text(buffer, self->bytes);
  return buffer->failed ? spf_out_of_memory(self->error) : SPFAST_OK;
}

static spfast_status read_roles(const field *self) {
  if (self->bytes.size != self->member->size) return damaged(self);
  memcpy(place_of(self), self->bytes.data, self->bytes.size);
  return SPFAST_OK;
}

static spfast_status read_template(const field *self) {
  spf_template *template = place_of(self);
  if (self->bytes.size > sizeof template->items || self->bytes.size % sizeof *template->items)
    return damaged(self);
  memcpy(template->items, self->bytes.data, self->bytes.size);
  template->count = self->bytes.size / sizeof *template->items;
  return SPFAST_OK;
}

static spfast_status read_pieces(const field *self) {
  for (spf_text rest = self->bytes, header, text; rest.size > 0;) {
    if (!take(&rest, SPF_PIECE_HEADER_SIZE, &header)) return damaged(self);
    float score;
    uint16_t size;
    memcpy(&score, header.data + SPF_PIECE_SCORE_AT, sizeof score);
    memcpy(&size, header.data + SPF_PIECE_SIZE_AT, sizeof size);
    if (!take(&rest, size, &text)) return damaged(self);
    SPF_TRY(
        spf_spec_add_piece(self->spec, text, score, (uint8_t)header.data[SPF_PIECE_TYPE_AT], self->error));
  }
  return SPFAST_OK;
}

static spfast_status read_piece_ids(const field *self) {
  if (self->bytes.size == 0) return SPFAST_OK;
  if (self->bytes.size != (size_t)spf_piece_count(self->spec) * sizeof(spfast_id)) return damaged(self);
  self->spec->piece_ids = keep(self);
  return self->spec->piece_ids ? SPFAST_OK : spf_out_of_memory(self->error);
}

static spfast_status read_numbers(const field *self) {
  if (self->bytes.size % self->member->item_size) return damaged(self);
  const void *items = keep(self);
  if (!items) return spf_out_of_memory(self->error);
  set_list(self, items, self->bytes.size / self->member->item_size);
  return SPFAST_OK;
}

static spfast_status read_records(const field *self) {
  const spf_record_layout *layout = self->member->layout;
  size_t count = 0;
  spf_text item;
  for (spf_text rest = self->bytes; rest.size > 0; count++)
    if (count == self->member->most || !take_sized(&rest, &item)) return damaged(self);
  if (count == 0) return SPFAST_OK;
  bool is_buffer = self->member->kind == SPF_MEMBER_RECORD_BUFFER;
  char *items = is_buffer ? spf_buffer_reserve(place_of(self), count * layout->size)
                          : spf_arena_allocate(&self->spec->arena, count, layout->size);
  if (!items) return spf_out_of_memory(self->error);
  memset(items, 0, count * layout->size);
  if (is_buffer)
    ((spf_buffer *)place_of(self))->size = count * layout->size;
  else
    set_list(self, items, count);
  for (spf_text rest = self->bytes; take_sized(&rest, &item); items += layout->size)
    SPF_TRY(read_record(self->spec, layout, item, items, self->error));
  return SPFAST_OK;
}

static spfast_status read_field(const field *self) {
  switch (self->member->kind) {
  case SPF_MEMBER_DERIVED: break;
  case SPF_MEMBER_UNSIGNED:
  case SPF_MEMBER_INT32: return read_number(self);
  case SPF_MEMBER_TEXT:
  case SPF_MEMBER_BYTES: return read_text(self);
  case SPF_MEMBER_BUFFER: return read_buffer(self);
  case SPF_MEMBER_ROLES: return read_roles(self);
  case SPF_MEMBER_TEMPLATE: return read_template(self);
  case SPF_MEMBER_PIECES: return read_pieces(self);
  case SPF_MEMBER_PIECE_IDS: return read_piece_ids(self);
  case SPF_MEMBER_NUMBERS: return read_numbers(self);
  case SPF_MEMBER_RECORD:
    return read_record(self->spec, self->member->layout, self->bytes, place_of(self), self->error);
  case SPF_MEMBER_RECORDS:
  case SPF_MEMBER_RECORD_BUFFER: return read_records(self);
  }
  return SPFAST_OK;
}

static bool has_tag(const spf_record_layout *layout, uint8_t tag) {
  for (size_t i = 0; tag > 0 && i < layout->count; i++)
    if (layout->members[i].tag == tag) return true;
  return false;
}

/* Members are read in the layout's order, and an absent one as if it were empty. */
static spfast_status read_record(spf_spec *spec, const spf_record_layout *layout, spf_text bytes,
                                 char *record, spfast_error *error) {
  spf_text by_tag[SPF_SNAPSHOT_TAG_COUNT] = {0};
  for (spf_text tag_byte, value; take(&bytes, 1, &tag_byte);) {
    uint8_t tag = (uint8_t)tag_byte.data[0];
    if (!take_sized(&bytes, &value)) return spf_damaged_snapshot("sizes", error);
    if (!has_tag(layout, tag)) return too_new(error);
    if (by_tag[tag].data) return spf_damaged_snapshot("tags", error);
    by_tag[tag] = value;
  }
  for (const spf_member *member = layout->members; member < layout->members + layout->count; member++) {
    spf_text value = by_tag[member->tag];
    if (!value.data && member->kind == SPF_MEMBER_NUMBERS) continue;
    SPF_TRY(read_field(&(field){spec, member, record, value.data ? value : SPF_LITERAL(""), error}));
  }
  return SPFAST_OK;
}
// NOLINTEND(misc-no-recursion)

spfast_status spf_read_snapshot(spf_spec *spec, spf_text bytes, spfast_error *error) {
  const spf_text magic = SPF_LITERAL(SPF_SNAPSHOT_MAGIC);
  if (bytes.size > SPF_MAX_SNAPSHOT_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the data is over the limit of %zu MB for a snapshot",
                    SPF_MAX_SNAPSHOT_SIZE >> 20);
  spf_text start, version, body;
  if (!take(&bytes, magic.size, &start) || !spf_text_equal(start, magic) ||
      !take(&bytes, sizeof(uint32_t), &version))
    return spf_fail(error, SPFAST_ERROR_INVALID, "the data is no snapshot; pass what spfast_snapshot wrote");
  if (spf_load32(version.data) != SPF_SNAPSHOT_VERSION) return too_new(error);
  if (!take_sized(&bytes, &body) || bytes.size > 0) return spf_damaged_snapshot("sizes", error);
  SPF_TRY(read_record(spec, spf_snapshot_layout(), body, (char *)spec, error));
  return spf_check_snapshot(spec, error);
}
