/* Layouts do not nest in a circle, so the recursion is shallow. Like the rest of spfast, this takes the
 * machine to be little-endian. */
// NOLINTBEGIN(misc-no-recursion)
#include "formats/snapshot/layout.h"
#include "formats/snapshot/snapshot.h"

static void put_record(spf_buffer *out, const spf_record_layout *layout, const char *record);

/* Leaves room for the size of what follows, and returns where that starts. */
static size_t open_sized(spf_buffer *out) {
  spf_buffer_append(out, &(uint32_t){0}, sizeof(uint32_t));
  return out->size;
}

static void close_sized(spf_buffer *out, size_t start) {
  uint32_t size = (uint32_t)(out->size - start);
  if (!out->failed) memcpy(out->data + start - sizeof size, &size, sizeof size);
}

/* Without its high zero bytes, so it reads the same whatever size the member has on another machine. */
static void put_number(spf_buffer *out, const char *bytes, size_t size) {
  while (size > 0 && bytes[size - 1] == 0) size--;
  spf_buffer_append(out, bytes, size);
}

static void put_pieces(spf_buffer *out, const spf_spec *spec) {
  spf_buffer_reserve(out, spec->piece_text.size + (size_t)spf_piece_count(spec) * SPF_PIECE_HEADER_SIZE);
  for (int32_t number = 0; number < spf_piece_count(spec); number++) {
    const spf_piece *piece = spf_piece_at(spec, number);
    spf_buffer_append(out, &piece->score, sizeof piece->score);
    spf_buffer_append(out, &piece->size, sizeof piece->size);
    spf_buffer_append(out, &piece->type, sizeof piece->type);
    spf_buffer_append_text(out, spf_piece_text(spec, number));
  }
}

static void put_records(spf_buffer *out, const spf_record_layout *layout, const char *records, size_t count) {
  for (size_t i = 0; i < count; i++) {
    size_t start = open_sized(out);
    put_record(out, layout, records + i * layout->size);
    close_sized(out, start);
  }
}

static const void *pointer_in(const char *record, const spf_member *member) {
  const void *pointer;
  memcpy((void *)&pointer, record + member->offset, sizeof pointer);
  return pointer;
}

static size_t count_in(const char *record, const spf_member *member) {
  return *(const size_t *)(const void *)(record + member->count_offset);
}

static void put_value(spf_buffer *out, const spf_member *member, const char *record) {
  const void *value = record + member->offset;
  const spf_spec *spec = (const void *)record;
  const spf_buffer *buffer = value;
  const spf_template *template = value;
  switch (member->kind) {
  case SPF_MEMBER_DERIVED: break;
  case SPF_MEMBER_UNSIGNED:
  case SPF_MEMBER_INT32: put_number(out, value, member->size); break;
  case SPF_MEMBER_TEXT:
  case SPF_MEMBER_BYTES: spf_buffer_append_text(out, *(const spf_text *)value); break;
  case SPF_MEMBER_BUFFER: spf_buffer_append_text(out, spf_buffer_text(buffer)); break;
  case SPF_MEMBER_ROLES: spf_buffer_append(out, value, member->size); break;
  case SPF_MEMBER_TEMPLATE:
    spf_buffer_append(out, template->items, template->count * sizeof *template->items);
    break;
  case SPF_MEMBER_PIECES: put_pieces(out, spec); break;
  case SPF_MEMBER_PIECE_IDS:
    if (spec->piece_ids)
      spf_buffer_append(out, spec->piece_ids, (size_t)spf_piece_count(spec) * sizeof(spfast_id));
    break;
  case SPF_MEMBER_NUMBERS:
    spf_buffer_append(out, pointer_in(record, member), count_in(record, member) * member->item_size);
    break;
  case SPF_MEMBER_RECORD: put_record(out, member->layout, value); break;
  case SPF_MEMBER_RECORDS:
    put_records(out, member->layout, pointer_in(record, member), count_in(record, member));
    break;
  case SPF_MEMBER_RECORD_BUFFER:
    put_records(out, member->layout, buffer->data, buffer->size / member->layout->size);
    break;
  }
}

/* An empty member is left out, so that an older release can read all that does not use a newer one. */
static void put_record(spf_buffer *out, const spf_record_layout *layout, const char *record) {
  for (const spf_member *member = layout->members; member < layout->members + layout->count; member++) {
    size_t size_before = out->size;
    spf_buffer_append(out, &member->tag, sizeof member->tag);
    size_t start = open_sized(out);
    put_value(out, member, record);
    close_sized(out, start);
    bool may_be_empty = member->kind == SPF_MEMBER_NUMBERS && pointer_in(record, member);
    if (out->size == start && !may_be_empty) out->size = size_before;
  }
}
// NOLINTEND(misc-no-recursion)

spfast_status spf_write_snapshot(const spf_spec *spec, spf_buffer *out, spfast_error *error) {
  spf_buffer_append_text(out, SPF_LITERAL(SPF_SNAPSHOT_MAGIC));
  spf_buffer_append(out, &(uint32_t){SPF_SNAPSHOT_VERSION}, sizeof(uint32_t));
  put_records(out, spf_snapshot_layout(), (const char *)spec, 1);
  if (out->failed) return spf_out_of_memory(error);
  if (out->size <= SPF_MAX_SNAPSHOT_SIZE) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_LIMIT, "the tokenizer is over the limit of %zu MB for a snapshot",
                  SPF_MAX_SNAPSHOT_SIZE >> 20);
}
