#include "engine/normalize/normalize.h"

typedef struct pass {
  const spf_normalizer *normalizer;
  spf_text text;
  size_t at;
  spf_buffer *out;     /* starts with SPF_PADDING bytes */
  spf_buffer *origins; /* NULL unless they are kept */
  bool drops_space;    /* the last thing written was a space, and runs collapse */
} pass;

/* Notes that the next `count` bytes come from `self->at` and then from every `stride`th place. */
static inline void note_origins(pass *self, size_t count, uint32_t stride) {
  uint32_t *room =
      self->origins ? spf_buffer_reserve(self->origins, spf_bytes_for(count, sizeof *room)) : NULL;
  if (!room) return;
  uint32_t first = (uint32_t)self->at;
  for (size_t i = 0; i < count; i++) room[i] = first + (uint32_t)i * stride;
  self->origins->size += count * sizeof *room;
}

static inline spfast_status check_size(const pass *self) {
  const size_t dummy_size = 1;
  return self->out->size > SPF_PADDING + SPF_MAX_DOCUMENT_SIZE + dummy_size ? SPFAST_ERROR_LIMIT : SPFAST_OK;
}

/* What the user-defined piece, rule or character at `self->at` becomes. Returns the bytes that it takes. */
static inline size_t next_unit(const pass *self, spf_text *result) {
  spf_text rest = spf_text_slice(self->text, self->at, self->text.size);
  int32_t ignored;
  size_t size = spf_trie_longest(&self->normalizer->user_pieces, rest, SPF_MOST_NESTED_PIECES, &ignored);
  *result = spf_text_slice(rest, 0, size);
  if (size == 0) size = spf_charmap_match(&self->normalizer->map, rest, result);
  return size ? size : spf_utf8_take(rest, result);
}

static inline spfast_status write_text(pass *self, spf_text text) {
  char *room = spf_buffer_reserve(self->out, text.size);
  if (!room) return SPFAST_ERROR_MEMORY;
  size_t size = text.size;
  if (self->normalizer->escapes)
    size = spf_unescape_spaces(text, room);
  else
    memcpy(room, text.data, size);
  self->out->size += size;
  note_origins(self, size, 0);
  return check_size(self);
}

static inline spfast_status write_unit(pass *self) {
  spf_text result;
  size_t size = next_unit(self, &result);
  while (self->drops_space && result.size && result.data[0] == ' ')
    result = spf_text_slice(result, 1, result.size);
  if (result.size) {
    SPF_TRY(write_text(self, result));
    self->drops_space = self->normalizer->trims && result.data[result.size - 1] == ' ';
  }
  self->at += size;
  return SPFAST_OK;
}

static spfast_status write_plainly(pass *self) {
  while (self->at < self->text.size) SPF_TRY(write_unit(self));
  return SPFAST_OK;
}

/* Copies up to the next trigger, and returns where that is. A rule may start one character earlier. */
static size_t copy_to_trigger(pass *self, const spf_kernel *kernel, char *room) {
  spf_text rest = spf_text_slice(self->text, self->at, self->text.size);
  size_t size = kernel->copy_plain(&self->normalizer->triggers, rest, room);
  size_t trigger = self->at + size;
  if (size > 0 && size < rest.size &&
      ((uint8_t)rest.data[size] >= 0x80 || self->normalizer->ascii_continues_rule)) {
    size--;
    while (spf_utf8_is_trail(rest.data[size])) size--;
  }
  if (size > 0) self->drops_space = self->normalizer->trims && rest.data[size - 1] == ' ';
  note_origins(self, size, 1);
  self->out->size += size;
  self->at += size;
  return trigger;
}

/* Line ends and indentation are by far the commonest triggers. There is room for the rest of the text. */
static void write_blanks(pass *self) {
  size_t end = self->at;
  while (end < self->text.size && self->normalizer->is_blank[(uint8_t)self->text.data[end]]) end++;
  for (; self->at < end && !self->drops_space; self->at++) {
    self->out->data[self->out->size++] = ' ';
    note_origins(self, 1, 0);
    self->drops_space = self->normalizer->trims;
  }
  self->at = end;
}

static spfast_status write_quickly(pass *self, const spf_kernel *kernel) {
  while (self->at < self->text.size) {
    char *room = spf_buffer_reserve(self->out, self->text.size - self->at + (size_t)2 * SPF_PADDING);
    if (!room) return SPFAST_ERROR_MEMORY;
    bool starts_with_extra_space = self->drops_space && self->text.data[self->at] == ' ';
    size_t trigger = starts_with_extra_space ? self->at : copy_to_trigger(self, kernel, room);
    write_blanks(self);
    while (self->at <= trigger && self->at < self->text.size) SPF_TRY(write_unit(self));
  }
  return check_size(self);
}

static void skip_leading_spaces(pass *self) {
  self->drops_space = true;
  while (self->at < self->text.size) {
    spf_text result;
    size_t size = next_unit(self, &result);
    if (!spf_text_equal(result, SPF_LITERAL(" "))) break;
    self->at += size;
  }
}

/* The text then ends where the first of them came from. */
static void trim_trailing_spaces(pass *self) {
  while (self->out->size > SPF_PADDING && self->out->data[self->out->size - 1] == ' ') {
    self->out->size--;
    if (!self->origins || self->origins->failed) continue;
    self->origins->size -= sizeof(uint32_t);
    self->at = spf_load32(self->origins->data + self->origins->size);
  }
}

static spfast_status write_stretch(pass *self, const spf_kernel *kernel, uint32_t flags) {
  const spf_normalizer *normalizer = self->normalizer;
  bool starts = !(flags & SPF_RESUMES);
  bool ends = !(flags & SPF_UNFINISHED);
  bool has_dummy = flags & SPF_DUMMY_PREFIX;
  if (starts && normalizer->trims && !(flags & SPF_KEEP_LEADING)) skip_leading_spaces(self);
  if (starts && self->at == self->text.size) return SPFAST_OK;
  if (starts && has_dummy && !normalizer->dummy_is_suffix) SPF_TRY(write_text(self, SPF_LITERAL(" ")));
  SPF_TRY(kernel ? write_quickly(self, kernel) : write_plainly(self));
  if (ends && normalizer->trims) trim_trailing_spaces(self);
  if (ends && has_dummy && normalizer->dummy_is_suffix) SPF_TRY(write_text(self, SPF_LITERAL(" ")));
  return SPFAST_OK;
}

spfast_status spf_normalize(const spf_normalizer *normalizer, const spf_kernel *kernel, spf_text raw,
                            uint32_t flags, spf_normalized *normalized) {
  static const char padding[SPF_PADDING] = {0};
  pass self = {.normalizer = normalizer, .text = raw, .out = &normalized->storage};
  if (flags & SPF_KEEP_ORIGINS) self.origins = &normalized->origins;
  spf_buffer_clear(&normalized->origins);
  if (!spf_buffer_scratch(self.out, raw.size + 4 * sizeof padding)) return SPFAST_ERROR_MEMORY;
  spf_buffer_append(self.out, padding, sizeof padding);
  SPF_TRY(write_stretch(&self, kernel, flags));
  spf_buffer_append(self.out, padding, sizeof padding);
  note_origins(&self, 1, 0);
  if (self.out->failed || normalized->origins.failed) return SPFAST_ERROR_MEMORY;
  normalized->text = (spf_text){self.out->data + sizeof padding, self.out->size - 2 * sizeof padding};
  return SPFAST_OK;
}

void spf_normalized_shrink(spf_normalized *normalized, size_t kept) {
  spf_buffer_shrink(&normalized->storage, kept);
  spf_buffer_shrink(&normalized->origins, kept);
}
