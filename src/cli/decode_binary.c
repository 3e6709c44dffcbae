#include "decode_binary.h"

#include <inttypes.h>

#include "base/bits.h"
#include "base/os.h"
#include "corpus_index.h"
#include "report.h"

static bool is_file(const char *path) {
  return strcmp(path, "-") != 0 && spf_path_kind_of(path) == SPF_PATH_FILE;
}

static const char *with_suffix(spf_arena *paths, spf_text stem, const char *suffix) {
  char *path = spf_arena_allocate(paths, stem.size + strlen(suffix) + 1, 1);
  memcpy(path, stem.data, stem.size);
  memcpy(path + stem.size, suffix, strlen(suffix) + 1);
  return path;
}

static binary_corpus megatron_files(const char *name, spf_arena *paths) {
  spf_text prefix = spf_text_of(name);
  bool has_suffix =
      spf_text_ends_with(prefix, SPF_LITERAL(".bin")) || spf_text_ends_with(prefix, SPF_LITERAL(".idx"));
  if (has_suffix && !is_megatron_index(with_suffix(paths, prefix, ".idx"))) prefix.size -= strlen(".bin");
  return (binary_corpus){with_suffix(paths, prefix, ".bin"), with_suffix(paths, prefix, ".idx"), true};
}

binary_corpus find_corpus(const options *given, const char *name, spf_arena *paths) {
  if (strcmp(name, "-") == 0) {
    if (given->format == FORMAT_MEGATRON)
      fail_usage("--format megatron reads P.bin and P.idx; name their prefix P");
    return (binary_corpus){name};
  }
  binary_corpus megatron = megatron_files(name, paths);
  if (given->format == FORMAT_MEGATRON) return megatron;
  const char *index_path = with_suffix(paths, spf_text_of(name), ".idx");
  if (is_file(name) && is_file(index_path) && !is_megatron_index(index_path))
    return (binary_corpus){name, index_path};
  /* A prefix may also be the name of another file, such as the text that was encoded. */
  bool is_other_file = is_file(name) && strcmp(name, megatron.ids_path) != 0 && !is_megatron_index(name);
  return !is_other_file && is_megatron_index(megatron.index_path) ? megatron : (binary_corpus){name};
}

static size_t given_id_size(const options *given) {
  return given->format == FORMAT_U16 ? 2 : 4;
}

/* Half of a u32 file has the size of a u16 one, but real u16 ids seldom pair up to ids that are in range. */
static bool starts_like_u32(const char *path, size_t vocab_size) {
  enum { SMALLEST_SAMPLE = 8, LARGEST_SAMPLE = 4096 };
  input in = input_open_binary(path);
  spf_text head = input_read_bytes(&in, LARGEST_SAMPLE);
  bool is_in_range = head.size >= SMALLEST_SAMPLE;
  for (size_t at = 0; at + sizeof(uint32_t) <= head.size; at += sizeof(uint32_t))
    is_in_range &= spf_load32(head.data + at) < vocab_size;
  input_close(&in);
  return is_in_range;
}

/* Checks all of the index before any text is written, and gives the size of an id. */
static size_t check_index(const id_decoder *decoder, const binary_corpus *corpus, const input *ids) {
  corpus_index index = index_open(corpus->index_path, corpus->is_megatron);
  for (uint64_t length; index_next(&index, &length);) continue;
  index_close(&index);
  uint64_t bytes = spf_os_file_size(ids->file);
  size_t id_size = index.id_size;
  if (!corpus->is_megatron) id_size = bytes / 2 == index.ids_read ? 2 : 4;
  if (bytes % id_size != 0 || bytes / id_size != index.ids_read)
    fail("%s has %" PRIu64 " bytes, but %s counts %" PRIu64
         " ids; one of them is cut short, or they are from different runs",
         ids->name, bytes, corpus->index_path, index.ids_read);
  const options *given = decoder->given;
  bool size_is_given = given->format == FORMAT_U16 || given->format == FORMAT_U32;
  if (!size_is_given && !corpus->is_megatron && id_size == 2 &&
      starts_like_u32(ids->name, decoder->vocab_size))
    fail("%s looks like u32 ids that are cut short by half; if they are u16, pass --format u16", ids->name);
  if (bytes > 0 && size_is_given && given_id_size(given) != id_size)
    fail("%s shows that %s holds ids of %zu bits, so --format is wrong or the file is damaged",
         corpus->index_path, ids->name, 8 * id_size);
  return id_size;
}

/* Decodes up to `length` ids as one sequence, and gives their number. */
static uint64_t decode_document(id_decoder *decoder, input *ids, size_t id_size, uint64_t length,
                                uint64_t document) {
  uint64_t done = 0;
  while (done < length) {
    size_t wanted = length - done < IDS_PER_STEP ? (size_t)(length - done) : IDS_PER_STEP;
    spf_text bytes = input_read_bytes(ids, wanted * id_size);
    if (bytes.size % id_size != 0)
      fail("%s ends inside an id; it is cut short, or its ids are not of %zu bits", ids->name, 8 * id_size);
    if (bytes.size == 0) break;
    for (size_t at = 0; at < bytes.size; at += id_size) {
      uint32_t id = 0;
      memcpy(&id, bytes.data + at, id_size);
      if (id >= decoder->vocab_size)
        fail("%s, document %" PRIu64 ": %" PRIu32
             " is out of range; ids run from 0 to %zu, so the file is damaged or from another tokenizer",
             ids->name, document, id, decoder->vocab_size - 1);
      decoder_add(decoder, (spfast_id)id);
    }
    done += bytes.size / id_size;
  }
  decoder_end_sequence(decoder);
  return done;
}

static void decode_indexed(id_decoder *decoder, const binary_corpus *corpus, input *ids) {
  size_t id_size = check_index(decoder, corpus, ids);
  corpus_index index = index_open(corpus->index_path, corpus->is_megatron);
  for (uint64_t length; index_next(&index, &length);)
    if (decode_document(decoder, ids, id_size, length, index.documents_read) < length)
      fail("%s was cut short while it was read", ids->name);
  index_close(&index);
}

static void decode_unindexed(id_decoder *decoder, const binary_corpus *corpus, input *ids) {
  if (!decoder->given->whole && is_file(corpus->ids_path))
    fail("%s.idx is missing, and it says where the documents end; pass --whole to decode all ids as one",
         ids->name);
  if (!decoder->given->whole) warn("%s has no index, so all its ids are decoded as one document", ids->name);
  decode_document(decoder, ids, given_id_size(decoder->given), UINT64_MAX, 1);
}

void decode_binary(id_decoder *decoder, const binary_corpus *corpus) {
  input ids = input_open_binary(corpus->ids_path);
  if (corpus->index_path)
    decode_indexed(decoder, corpus, &ids);
  else
    decode_unindexed(decoder, corpus, &ids);
  input_close(&ids);
}
