#include "engine/decode/stream.h"

void spf_stream_init(spf_stream *stream, const spf_surfaces *surfaces, uint32_t flags) {
  bool continues = flags & SPFAST_CONTINUATION;
  *stream = (spf_stream){.surfaces = surfaces, .flags = flags, .is_at_start = !continues};
  stream->denormalizing.has_begun = continues;
}

static void write_text(spf_stream *stream, spf_text text, spf_text_output *out) {
  const spf_spec *spec = stream->surfaces->spec;
  bool drops_spaces = stream->is_at_start && spec->decoding.leading_space == SPF_LEADING_ALL_SPACES;
  while (drops_spaces && text.size > 0 && text.data[0] == ' ') text = spf_text_slice(text, 1, text.size);
  if (text.size == 0) return;
  if (stream->is_at_start && spec->decoding.leading_space == SPF_LEADING_ONE_SPACE && text.data[0] == ' ')
    text = spf_text_slice(text, 1, text.size);
  stream->is_at_start = false;
  if (spec->denormalizer.map.units)
    spf_denormalize(&spec->denormalizer, &stream->denormalizing, text, out);
  else
    spf_output_text(out, text);
}

/* Gives what was just written to the last of `count` pieces, and nothing to those before it. */
static void end_pieces(spf_stream *stream, size_t count, const spf_text_output *out) {
  if (!stream->start) return;
  for (size_t i = 1; i < count; i++) stream->start[i] = stream->start[0];
  stream->start += count;
  *stream->start = out->size;
}

/* Whether more bytes could make a character of these. */
static bool is_unfinished(const char *bytes, size_t count) {
  for (size_t i = 1; i < count; i++)
    if (!spf_utf8_is_trail(bytes[i])) return false;
  return count < spf_utf8_size(bytes[0]);
}

/* As in SentencePiece, each byte that starts no valid character becomes one U+FFFD. */
static void write_bytes(spf_stream *stream, bool is_last, spf_text_output *out) {
  while (stream->byte_count > 0 && (is_last || !is_unfinished(stream->bytes, stream->byte_count))) {
    spf_text character;
    size_t size = spf_utf8_take((spf_text){stream->bytes, stream->byte_count}, &character);
    write_text(stream, character, out);
    end_pieces(stream, size, out);
    stream->byte_count -= size;
    memmove(stream->bytes, stream->bytes + size, stream->byte_count);
  }
}

/* The Metaspace decoder of `tokenizers` drops every U+2581 of the first token. */
static void write_without_marks(spf_stream *stream, spf_text spelling, spf_text_output *out) {
  for (size_t at = 0; at < spelling.size; at += spf_utf8_size(spelling.data[at])) {
    spf_text character = {spelling.data + at, spf_utf8_size(spelling.data[at])};
    if (!spf_text_equal(character, SPF_LITERAL(SPF_SPACE_MARK))) write_text(stream, character, out);
  }
  stream->is_at_start = false;
}

static void write_id(spf_stream *stream, spfast_id id, spf_text_output *out) {
  const spf_spec *spec = stream->surfaces->spec;
  spf_surface surface = stream->surfaces->by_id[id];
  spf_text text = {surface.data, surface.size};
  bool keeps_special = stream->flags & SPFAST_KEEP_SPECIAL;
  bool is_skipped = surface.kind == SPF_SURFACE_SPECIAL && !keeps_special;
  /* `tokenizers` removes skipped tokens first, so that bytes join across them. */
  if (is_skipped && spec->decoding.joins_bytes_across_specials) return;
  if (surface.kind == SPF_SURFACE_BYTE) stream->bytes[stream->byte_count++] = text.data[0];
  write_bytes(stream, surface.kind != SPF_SURFACE_BYTE, out);
  if (surface.kind == SPF_SURFACE_BYTE || is_skipped) return;
  if (surface.kind == SPF_SURFACE_UNKNOWN && keeps_special) text = spf_id_text(spec, id);

  spf_leading_space dropped = stream->is_at_start ? spec->decoding.leading_space : SPF_LEADING_KEPT;
  if (dropped == SPF_LEADING_FIRST_MARKS && text.size > 0) {
    write_without_marks(stream, spf_id_text(spec, id), out);
    return;
  }
  if (dropped == SPF_LEADING_DUMMY_PREFIX && surface.starts_with_mark) {
    /* A model that trims loses every leading space, any other only its dummy prefix. */
    stream->is_at_start = spec->normalizer.remove_extra_whitespace;
    if (stream->is_at_start || spec->prefix_space != SPFAST_PREFIX_NEVER)
      text = spf_text_slice(text, 1, text.size);
  }
  write_text(stream, text, out);
}

/* Writes the character that the byte pieces at the start of `ids` spell. Returns its size, 0 if they spell
 * none. */
static size_t copy_character(const spf_surfaces *surfaces, const spfast_id *ids, size_t count, char *out) {
  out[0] = surfaces->by_id[ids[0]].data[0];
  if ((uint8_t)out[0] < 0x80) return 1;
  size_t size = spf_min(spf_utf8_size(out[0]), count);
  for (size_t i = 1; i < size; i++) {
    if ((uint32_t)ids[i] >= surfaces->spec->id_count || surfaces->by_id[ids[i]].kind != SPF_SURFACE_BYTE)
      return 0;
    out[i] = surfaces->by_id[ids[i]].data[0];
  }
  return spf_utf8_next((spf_text){out, size}, &(int32_t){0});
}

/* Copies surfaces while they need no thought, and returns the index of the first that does. */
static size_t copy_surfaces(const spf_stream *stream, const spfast_id *ids, size_t at, size_t count,
                            spf_text_output *out) {
  const spf_surface *by_id = stream->surfaces->by_id;
  size_t id_count = stream->surfaces->spec->id_count;
  size_t size = out->size, capacity = out->capacity;
  unsigned last_copied_kind = stream->flags & SPFAST_KEEP_SPECIAL ? SPF_SURFACE_TEXT : SPF_SURFACE_UNKNOWN;
  char *data = out->data;
  while (at < count && (uint32_t)ids[at] < id_count && size + SPF_SURFACE_PADDING <= capacity) {
    const spf_surface *surface = &by_id[ids[at]];
    if (SPF_UNLIKELY(surface->size > SPF_SURFACE_PADDING || surface->kind > last_copied_kind)) {
      size_t bytes = surface->kind == SPF_SURFACE_BYTE
                         ? copy_character(stream->surfaces, ids + at, count - at, data + size)
                         : 0;
      if (bytes == 0) break;
      size += bytes;
      at += bytes;
      continue;
    }
    memcpy(data + size, surface->data, SPF_SURFACE_PADDING);
    size += surface->size;
    at++;
  }
  out->size = size;
  return at;
}

size_t spf_stream_step(spf_stream *stream, const spfast_id *ids, size_t count, spf_text_output *out) {
  const spf_spec *spec = stream->surfaces->spec;
  for (size_t at = 0;; at++) {
    if (!stream->is_at_start && stream->byte_count == 0 && !spec->denormalizer.map.units)
      at = copy_surfaces(stream, ids, at, count, out);
    if (at == count || (uint32_t)ids[at] >= spec->id_count) return at;
    write_id(stream, ids[at], out);
  }
}

static void write_other_text(spf_stream *stream, spf_text text, spf_text_output *out) {
  write_bytes(stream, true, out);
  for (size_t at = 0; at < text.size;) {
    spf_text character;
    at += spf_utf8_take(spf_text_slice(text, at, text.size), &character);
    write_text(stream, character, out);
  }
}

void spf_stream_piece(spf_stream *stream, spf_text piece, spf_text_output *out) {
  spfast_id id = spf_find_id(stream->surfaces->spec, piece);
  if (id == SPFAST_NO_ID)
    write_other_text(stream, piece, out);
  else
    write_id(stream, id, out);
  bool is_byte = id != SPFAST_NO_ID && stream->surfaces->by_id[id].kind == SPF_SURFACE_BYTE;
  if (!is_byte) end_pieces(stream, 1, out); /* a byte ends with its character */
}

void spf_stream_end(spf_stream *stream, spf_text_output *out) {
  write_bytes(stream, true, out);
  spf_denormalize_end(&stream->surfaces->spec->denormalizer, &stream->denormalizing, out);
}
