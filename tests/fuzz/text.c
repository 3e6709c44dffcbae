/* Any bytes as a text and as ids, on the fixtures. The first three bytes choose the fixture, the family and
 * the flags. Encoders live from one input to the next, so their caches fill and turn over. */
#include "../unit/plain_path.h"
#include "base/file.h"
#include "fuzz.h"

enum { MOST_FIXTURES = 64, VARIANTS = 5 };

static int compare_paths(const void *a, const void *b) {
  return strcmp(a, b);
}

/* Also brings `choice` into range. */
static const char *fixture_path(size_t *choice) {
  static char paths[MOST_FIXTURES][128];
  static size_t count;
  static const char *const folders[] = {"fixtures", "tests/fuzz/sources"};
  for (size_t i = count ? SPF_COUNT(folders) : 0; i < SPF_COUNT(folders); i++) {
    spf_buffer names = {.allocator = &(spfast_allocator){0}};
    MUST(spf_list_folder(folders[i], &names, NULL) == SPFAST_OK);
    const char *name;
    for (size_t k = 0; (name = spf_messages_get(&names, k)) && count < MOST_FIXTURES; k++)
      if (i > 0 || spf_text_ends_with(spf_text_of(name), SPF_LITERAL(".model")))
        snprintf(paths[count++], sizeof *paths, "%s/%s", folders[i], name);
    spf_buffer_free(&names);
    qsort(paths, count, sizeof *paths, compare_paths);
  }
  MUST(count > 0);
  *choice %= count;
  return paths[*choice];
}

/* NULL if the family does not suit the fixture. */
static spfast_encoder *encoder_for(size_t fixture, size_t variant) {
  static const char *const families[VARIANTS] = {NULL, NULL, "llama", "t5", "albert"};
  static spfast_encoder *encoders[MOST_FIXTURES][VARIANTS];
  static bool is_tried[MOST_FIXTURES][VARIANTS];
  const char *path = fixture_path(&fixture);
  if (is_tried[fixture][variant]) return encoders[fixture][variant];
  is_tried[fixture][variant] = true;
  spfast_load_options options = {.struct_size = sizeof options, .family = families[variant]};
  if (variant == 1) options.prefix_space = SPFAST_PREFIX_FIRST;
  spfast_tokenizer *tokenizer;
  spfast_status status = spfast_load_file(path, &options, &tokenizer, NULL);
  MUST(status == SPFAST_OK || variant > 0);
  return encoders[fixture][variant] = status == SPFAST_OK ? new_encoder(tokenizer) : NULL;
}

static void check_stretch(spfast_encoder *encoder, spf_text text, uint32_t flags) {
  spf_sink plain;
  MUST(encode_plainly(encoder, text, flags, &plain));
  MUST(fast_path_agrees(encoder, text, flags, SPF_IDS, &plain));
  MUST(fast_path_agrees(encoder, text, flags, SPF_SPANS, &plain));
}

static void check_parts(spfast_encoder *encoder, spf_text text, uint32_t flags, size_t step) {
  size_t count, done = 0, begin = 0, consumed, added;
  spfast_id *whole = encoded(encoder, text, flags, &count), *parts = exactly(count, sizeof *parts);
  for (size_t end = 0, is_last = false; !is_last; begin += consumed, done += added) {
    end = spf_min(end + step, text.size);
    is_last = end == text.size;
    MUST(spfast_encode_part(encoder, text.data + begin, end - begin, is_last, flags, &consumed, parts + done,
                            count - done, &added, NULL) == SPFAST_OK);
  }
  MUST(done == count && memcmp(whole, parts, count * sizeof *whole) == 0);
  free(whole);
  free(parts);
}

/* Segments that are all trusted or all untrusted are the whole text, parsed or not. */
static void check_segments(spfast_encoder *encoder, spf_text text, uint32_t flags) {
  bool is_trusted = flags & SPFAST_PARSE_SPECIAL;
  spfast_segment halves[] = {{spf_text_slice(text, 0, text.size / 2), is_trusted},
                             {spf_text_slice(text, text.size / 2, text.size), is_trusted}};
  size_t count, joined_count;
  spfast_id *whole = encoded(encoder, text, flags, &count), *joined = exactly(count, sizeof *joined);
  MUST(spfast_encode_segments(encoder, halves, 2, flags, joined, count, &joined_count, NULL) == SPFAST_OK);
  MUST(joined_count == count && memcmp(whole, joined, count * sizeof *whole) == 0);
  free(whole);
  free(joined);
}

/* The second draw finds words that the first has kept, and asks for spans, but must be the same. */
static void check_sampling(spfast_encoder *encoder, spf_text text, uint32_t flags, size_t nbest_size) {
  spfast_sample_options options = {sizeof options, flags & SPFAST_ADD_SPECIAL ? 0.1 : 0.6, nbest_size,
                                   text.size, .has_seed = true};
  size_t room = spfast_max_ids(encoder->tokenizer, text.size), count, again;
  spfast_id *ids = exactly(room, sizeof *ids);
  MUST(spfast_sample(encoder, text.data, text.size, flags, &options, ids, NULL, NULL, room, &count, NULL) ==
       SPFAST_OK);
  spfast_id *same = exactly(count, sizeof *same);
  spfast_span *spans = exactly(count, sizeof *spans);
  MUST(spfast_sample(encoder, text.data, text.size, flags, &options, same, NULL, spans, count, &again,
                     NULL) == SPFAST_OK);
  MUST(again == count && memcmp(ids, same, count * sizeof *ids) == 0);
  for (size_t i = 0; i < count; i++) {
    MUST((size_t)ids[i] < spfast_vocab_size(encoder->tokenizer));
    MUST(spans[i].begin <= spans[i].end && spans[i].end <= text.size);
  }
  free(ids);
  free(same);
  free(spans);
}

static void check_nbest(spfast_encoder *encoder, spf_text text, uint32_t flags) {
  enum { MOST = 3 };
  size_t room = MOST * spfast_max_ids(encoder->tokenizer, text.size), found;
  spfast_id *ids = exactly(room, sizeof *ids);
  uint64_t starts[MOST + 1];
  double scores[MOST];
  MUST(spfast_nbest(encoder, text.data, text.size, flags, MOST, ids, NULL, NULL, room, starts, scores, &found,
                    NULL) == SPFAST_OK);
  MUST(found >= 1 && found <= MOST);
  for (size_t i = 1; i < found; i++) MUST(scores[i] <= scores[i - 1] && starts[i] < starts[i + 1]);
  free(ids);
  check_sampling(encoder, text, flags, MOST);
}

static void check_as_ids(const spfast_tokenizer *tokenizer, spf_text text, uint32_t flags) {
  size_t count = text.size / 2;
  spfast_id *ids = exactly(count, sizeof *ids);
  for (size_t i = 0; i < count; i++)
    ids[i] = (spfast_id)(((uint8_t)text.data[2 * i] + 256U * (uint8_t)text.data[2 * i + 1]) %
                         spfast_vocab_size(tokenizer));
  check_decoding(tokenizer, ids, count, flags);
  free(ids);
}

/* The text, cut into pieces that grow from 0 bytes on, of which a few are tokens and some are not UTF-8. */
static void check_as_pieces(const spfast_tokenizer *tokenizer, spf_text text, uint32_t flags) {
  enum { COUNT = 12 };
  spf_text pieces[COUNT];
  size_t starts[COUNT + 1], size, at = 0;
  for (size_t i = 0; i < COUNT; i++) {
    pieces[i] = spf_text_slice(text, at, spf_min(at + i, text.size));
    at += pieces[i].size;
  }
  spfast_status status = spfast_decode_pieces(tokenizer, pieces, COUNT, flags, NULL, NULL, 0, &size, NULL);
  MUST(status == SPFAST_OK || status == SPFAST_ERROR_SHORT_BUFFER);
  char *decoded = exactly(size, 1);
  MUST(spfast_decode_pieces(tokenizer, pieces, COUNT, flags, starts, decoded, size, &size, NULL) ==
       SPFAST_OK);
  for (size_t i = 0; i < COUNT; i++)
    MUST(starts[i] <= starts[i + 1] && is_utf8(decoded + starts[i], starts[i + 1] - starts[i]));
  free(decoded);
}

static void check_normalizing(const spfast_tokenizer *tokenizer, spf_text text) {
  size_t size, again;
  spfast_status status = spfast_normalize(tokenizer, text.data, text.size, NULL, NULL, 0, &size, NULL);
  if (status == SPFAST_ERROR_UNSUPPORTED) return;
  char *normalized = exactly(size, 1);
  size_t *origins = exactly(size + 1, sizeof *origins);
  MUST(spfast_normalize(tokenizer, text.data, text.size, normalized, origins, size, &again, NULL) ==
       SPFAST_OK);
  MUST(again == size && is_utf8(normalized, size));
  for (size_t at = 0; at <= size; at++) MUST(origins[at] <= text.size);
  free(normalized);
  free(origins);
}

FUZZ_TARGET(text) {
  if (input.size < 3) return;
  spfast_encoder *encoder = encoder_for((uint8_t)input.data[0], (uint8_t)input.data[1] % VARIANTS);
  if (!encoder) return;
  uint32_t bits = (uint8_t)input.data[2],
           flags = bits & (SPFAST_ADD_SPECIAL | SPFAST_PARSE_SPECIAL | SPFAST_CONTINUATION);
  spf_text text = spf_text_slice(input, 3, input.size);
  check_stretch(encoder, text, bits >> 4 & (SPF_DUMMY_PREFIX | SPF_KEEP_LEADING | SPF_VERBATIM));
  check_encoding(encoder, text, flags);
  check_parts(encoder, text, flags, 1 + text.size / 8);
  check_segments(encoder, text, flags);
  spfast_algorithm algorithm = encoder->tokenizer->spec.algorithm;
  if (algorithm == SPFAST_UNIGRAM || algorithm == SPFAST_BPE) check_sampling(encoder, text, flags, 0);
  if (algorithm == SPFAST_UNIGRAM) check_nbest(encoder, text, flags);
  check_normalizing(encoder->tokenizer, text);
  check_as_ids(encoder->tokenizer, text, bits & (SPFAST_KEEP_SPECIAL | SPFAST_CONTINUATION));
  check_as_pieces(encoder->tokenizer, text, bits & (SPFAST_KEEP_SPECIAL | SPFAST_CONTINUATION));
}
