#include "corpus_writer.h"

#include "megatron.h"
#include "report.h"

enum { INDEX_WRITE_SIZE = 256 << 10 };

static void flush_index(corpus_writer *self) {
  output_write(&self->index, spf_buffer_text(&self->unwritten_index));
  spf_buffer_clear(&self->unwritten_index);
}

static void add_to_index(corpus_writer *self, uint64_t number, size_t size) {
  spf_buffer_append(&self->unwritten_index, &number, size);
  if (self->unwritten_index.size >= INDEX_WRITE_SIZE) flush_index(self);
}

static output open_with_suffix(const options *given, const char *suffix, spf_buffer *path) {
  spf_buffer_format(path, "%s%s", given->output, suffix);
  return output_open(spf_buffer_string(path), given->force);
}

static size_t id_size_of(id_format format, size_t vocab_size) {
  if (format == FORMAT_MEGATRON) return vocab_size < MEGATRON_SMALLEST_INT32_VOCABULARY ? 2 : 4;
  if (format == FORMAT_U16 && vocab_size > (size_t)UINT16_MAX + 1)
    fail("a vocabulary of %zu ids does not fit in u16; use --format u32", vocab_size);
  if (format == FORMAT_U16) return 2;
  return format == FORMAT_U32 ? 4 : 0;
}

corpus_writer corpus_open(const options *given, size_t vocab_size, size_t template_size) {
  corpus_writer self = {.is_megatron = given->format == FORMAT_MEGATRON,
                        .id_size = id_size_of(given->format, vocab_size),
                        .template_size = template_size,
                        .lengths = new_buffer(),
                        .unwritten_ids = new_buffer(),
                        .unwritten_index = new_buffer(),
                        .out_path = new_buffer(),
                        .index_path = new_buffer()};
  if (self.is_megatron &&
      (output_is_stream(given->output) || spf_text_ends_with(spf_text_of(given->output), SPF_LITERAL("/"))))
    fail_usage("--format megatron writes P.bin and P.idx; name their prefix with -o P");
  self.out = self.is_megatron ? open_with_suffix(given, ".bin", &self.out_path)
                              : output_open(given->output, given->force);
  if (self.id_size == 0) return self;
  if (self.out.is_terminal) fail_usage("binary ids cannot go to a terminal; name a file with -o");
  self.has_index = self.is_megatron || !self.out.is_stream;
  if (self.has_index) self.index = open_with_suffix(given, ".idx", &self.index_path);
  if (self.has_index && !self.is_megatron) add_to_index(&self, 0, sizeof(uint64_t));
  return self;
}

/* As in Megatron's own preprocessing, a document whose text gives no ids gets no EOS or BOS either. */
static void write_for_megatron(corpus_writer *self, const batch *owner, const section *current,
                               spf_text printed) {
  const uint64_t *starts = SPF_ITEMS(uint64_t, owner->starts) + current->first_document;
  for (size_t i = 0; i < current->document_count; i++) {
    size_t count = (size_t)(starts[i + 1] - starts[i]);
    spf_buffer_append(&self->unwritten_ids, printed.data + (starts[i] - starts[0]) * self->id_size,
                      count * self->id_size);
    uint64_t length = owner->ids_before + count;
    if (length > INT32_MAX)
      fail("%s has a document of more than %d ids, which Megatron's index cannot hold; split it",
           current->file_name, INT32_MAX);
    bool is_empty = length <= self->template_size;
    if (owner->has_more_parts && is_empty) return;
    if (owner->has_more_parts) break;
    if (is_empty) self->unwritten_ids.size -= (size_t)length * self->id_size;
    spf_buffer_append(&self->lengths, &(int32_t){is_empty ? 0 : (int32_t)length}, sizeof(int32_t));
  }
  output_write(&self->out, spf_buffer_text(&self->unwritten_ids));
  spf_buffer_clear(&self->unwritten_ids);
}

void corpus_write(corpus_writer *self, const batch *owner, const section *current, spf_text printed) {
  if (self->is_megatron) {
    write_for_megatron(self, owner, current, printed);
    return;
  }
  output_write(&self->out, printed);
  if (!self->has_index) return;
  const uint64_t *starts = SPF_ITEMS(uint64_t, owner->starts) + current->first_document;
  for (size_t i = 0; i < current->document_count; i++) {
    self->id_count += starts[i + 1] - starts[i];
    if (!owner->has_more_parts) add_to_index(self, self->id_count, sizeof(uint64_t));
  }
}

/* A document is one sequence, or none if it is empty. */
static void write_megatron_index(corpus_writer *self) {
  const int32_t *lengths = SPF_ITEMS(int32_t, self->lengths);
  size_t document_count = SPF_ITEM_COUNT(int32_t, self->lengths);
  uint64_t sequence_count = 0;
  for (size_t i = 0; i < document_count; i++) sequence_count += lengths[i] > 0;

  spf_buffer_append_text(&self->unwritten_index, MEGATRON_SIGNATURE);
  add_to_index(self, MEGATRON_VERSION, sizeof(uint64_t));
  add_to_index(self, self->id_size == 2 ? MEGATRON_UINT16 : MEGATRON_INT32, sizeof(uint8_t));
  add_to_index(self, sequence_count, sizeof(uint64_t));
  add_to_index(self, (uint64_t)document_count + 1, sizeof(uint64_t));

  for (size_t i = 0; i < document_count; i++)
    if (lengths[i] > 0) add_to_index(self, (uint64_t)lengths[i], sizeof(int32_t));

  uint64_t byte = 0;
  for (size_t i = 0; i < document_count; i++) {
    if (lengths[i] > 0) add_to_index(self, byte, sizeof(int64_t));
    byte += (uint64_t)lengths[i] * self->id_size;
  }

  uint64_t sequence = 0;
  add_to_index(self, sequence, sizeof(int64_t));
  for (size_t i = 0; i < document_count; i++) {
    sequence += lengths[i] > 0;
    add_to_index(self, sequence, sizeof(int64_t));
  }
}

void corpus_finish(corpus_writer *self) {
  if (self->is_megatron) write_megatron_index(self);
  if (self->has_index) flush_index(self);
  output_finish(&self->out);
  spf_buffer *buffers[] = {&self->lengths, &self->unwritten_ids, &self->unwritten_index, &self->out_path,
                           &self->index_path};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_free(buffers[i]);
}
