#include "corpus_index.h"

#include <inttypes.h>

#include "base/os.h"
#include "megatron.h"
#include "report.h"

static _Noreturn void fail_as_damaged(const input *in, const char *cause) {
  fail("%s is damaged: %s", in->name, cause);
}

static uint64_t read_number(input *in, size_t size) {
  spf_text bytes = input_read_bytes(in, size);
  if (bytes.size < size) fail_as_damaged(in, "it ends early");
  uint64_t number = 0;
  memcpy(&number, bytes.data, size);
  return number;
}

static void skip(input *in, uint64_t size) {
  enum { STEP = 64 << 10 };
  for (; size > STEP; size -= STEP) input_read_bytes(in, STEP);
  input_read_bytes(in, (size_t)size);
}

bool is_megatron_index(const char *path) {
  if (spf_path_kind_of(path) != SPF_PATH_FILE) return false;
  input in = input_open_binary(path);
  bool has_signature = spf_text_equal(input_read_bytes(&in, MEGATRON_SIGNATURE.size), MEGATRON_SIGNATURE);
  input_close(&in);
  return has_signature;
}

static void open_ours(corpus_index *self) {
  uint64_t size = spf_os_file_size(self->ends.file);
  if (read_number(&self->ends, sizeof(uint64_t)) != 0)
    fail("%s is not an index from spfast encode: it does not start with the offset 0", self->ends.name);
  if (size % sizeof(uint64_t) != 0) fail_as_damaged(&self->ends, "it ends inside an offset");
  self->document_count = size / sizeof(uint64_t) - 1;
}

static void read_megatron_header(corpus_index *self) {
  input *in = &self->lengths;
  if (!spf_text_equal(input_read_bytes(in, MEGATRON_SIGNATURE.size), MEGATRON_SIGNATURE))
    fail("%s is not a Megatron index: it does not start with MMIDIDX", in->name);
  uint64_t version = read_number(in, sizeof(uint64_t));
  if (version != MEGATRON_VERSION)
    fail("%s is a Megatron index of version %" PRIu64 "; only version 1 is known", in->name, version);
  uint64_t type = read_number(in, sizeof(uint8_t));
  if (type != MEGATRON_UINT16 && type != MEGATRON_INT32)
    fail("%s has the type code %" PRIu64 "; ids are uint16 (8) or int32 (4)", in->name, type);
  self->id_size = type == MEGATRON_UINT16 ? 2 : 4;
  self->sequence_count = read_number(in, sizeof(uint64_t));
  uint64_t entries = read_number(in, sizeof(uint64_t));

  uint64_t size = spf_os_file_size(in->file);
  bool counts_are_possible = self->sequence_count < size && entries > 0 && entries < size;
  if (!counts_are_possible || size != MEGATRON_HEADER_SIZE + 12 * self->sequence_count + 8 * entries)
    fail_as_damaged(in, "its size is not what the counts in its header need");
  self->document_count = entries - 1;
}

static void open_megatron(corpus_index *self, const char *path) {
  self->lengths = input_open_binary(path);
  read_megatron_header(self);
  self->pointers = input_open_binary(path);
  skip(&self->pointers, MEGATRON_HEADER_SIZE + 4 * self->sequence_count);
  skip(&self->ends, MEGATRON_HEADER_SIZE + 12 * self->sequence_count);
  if (read_number(&self->ends, sizeof(int64_t)) != 0)
    fail_as_damaged(&self->ends, "its first document does not start at the first sequence");
}

corpus_index index_open(const char *path, bool is_megatron) {
  corpus_index self = {.is_megatron = is_megatron, .ends = input_open_binary(path)};
  if (is_megatron)
    open_megatron(&self, path);
  else
    open_ours(&self);
  return self;
}

static void read_sequences_until(corpus_index *self, uint64_t end) {
  if (end > self->sequence_count) fail_as_damaged(&self->ends, "a document ends after the last sequence");
  for (; self->sequences_read < end; self->sequences_read++) {
    uint64_t length = read_number(&self->lengths, sizeof(int32_t));
    if (length > INT32_MAX) fail_as_damaged(&self->lengths, "a sequence has a negative length");
    if (read_number(&self->pointers, sizeof(int64_t)) != self->ids_read * self->id_size)
      fail_as_damaged(&self->pointers, "a sequence does not start where the one before it ends");
    self->ids_read += length;
  }
}

bool index_next(corpus_index *self, uint64_t *length) {
  if (self->documents_read == self->document_count) {
    if (self->sequences_read < self->sequence_count)
      fail_as_damaged(&self->ends, "its last sequences belong to no document");
    return false;
  }
  self->documents_read++;
  uint64_t start = self->ids_read;
  uint64_t end = read_number(&self->ends, sizeof(uint64_t));
  if (end < (self->is_megatron ? self->sequences_read : start))
    fail("%s is damaged: document %" PRIu64 " ends before it starts", self->ends.name, self->documents_read);
  if (self->is_megatron)
    read_sequences_until(self, end);
  else
    self->ids_read = end;
  *length = self->ids_read - start;
  return true;
}

void index_close(corpus_index *self) {
  input_close(&self->ends);
  if (!self->is_megatron) return;
  input_close(&self->lengths);
  input_close(&self->pointers);
}
