/* For every family on every fixture: the fast path, the trace and a document in parts agree, the bound on
 * ids holds, and plain text gives no special id. */
#include <string.h>

#include "check.h"
#include "scratch.h"

enum { MOST_TEXT = 1024, MOST_IDS = 16384 };

static const char *const PARTS[] = {"the",
                                    "The word",
                                    "of the text and the model",
                                    " ",
                                    " ",
                                    "  ",
                                    "\n",
                                    "\xE2\x96\x81",
                                    "\xE3\x80\x80",
                                    "<s>",
                                    "</s>",
                                    "<mask>",
                                    "[MASK]",
                                    "<extra_id_1>",
                                    "<sep>",
                                    "<PRE>",
                                    "<extra_id_",
                                    "en_XX",
                                    "``",
                                    "'",
                                    "12,",
                                    ".",
                                    "\xC4\xB0",
                                    "e\xCC\x81",
                                    "\xCC\xA3",
                                    "\xEF\xB7\xBA",
                                    "\xFF",
                                    "\xE2\x96",
                                    "\xE6\x97\xA5"};

static size_t random_text(uint64_t *state, char *text) {
  size_t size = 0;
  for (size_t left = random_below(state, 30); left > 0; left--) {
    const char *part = PARTS[random_below(state, sizeof PARTS / sizeof *PARTS)];
    memcpy(text + size, part, strlen(part) + 1);
    size += strlen(part);
  }
  return size;
}

static size_t encode_in_parts(spfast_encoder *encoder, spfast_text text, uint32_t flags, uint64_t *state,
                              spfast_id *ids) {
  size_t total = 0, consumed, count;
  for (size_t begin = 0, end = 0;; begin += consumed) {
    end += 1 + random_below(state, 24);
    bool is_last = end >= text.size;
    CHECK_OK(spfast_encode_part(encoder, text.data + begin, (is_last ? text.size : end) - begin, is_last,
                                flags, &consumed, ids + total, MOST_IDS - total, &count, NULL));
    total += count;
    if (is_last) return total;
  }
}

static void check_text(const spfast_tokenizer *tokenizer, spfast_encoder *encoder, spfast_text text,
                       uint32_t flags, uint64_t *state) {
  static spfast_id ids[MOST_IDS], again[MOST_IDS];
  static spfast_span spans[MOST_IDS];
  size_t count, count_again;
  CHECK_OK(spfast_encode(encoder, text.data, text.size, flags, ids, MOST_IDS, &count, NULL));
  CHECK(count <= spfast_max_ids(tokenizer, text.size));
  CHECK_OK(spfast_encode_offsets(encoder, text.data, text.size, flags, again, spans, MOST_IDS, &count_again,
                                 NULL));
  CHECK(count_again == count && memcmp(ids, again, count * sizeof *ids) == 0);
  for (size_t i = 0; i < count; i++) {
    CHECK(spans[i].begin <= spans[i].end && spans[i].end <= text.size);
    CHECK(flags != 0 || spfast_id_type(tokenizer, ids[i]) != SPFAST_TOKEN_CONTROL);
  }
  CHECK_OK(spfast_encode_input(encoder, &text, NULL, flags, NULL, again, NULL, NULL, MOST_IDS, &count_again,
                               NULL));
  CHECK(count_again == count && memcmp(ids, again, count * sizeof *ids) == 0);
  CHECK(encode_in_parts(encoder, text, flags, state, again) == count &&
        memcmp(ids, again, count * sizeof *ids) == 0);
}

/* A family that takes its ids from a vocab.json refuses a bare model, and gets a folder instead. */
static spfast_tokenizer *load_as(const char *family, size_t fixture, scratch_folder *folder) {
  spfast_load_options options = {.struct_size = sizeof options, .family = family};
  spfast_tokenizer *tokenizer;
  spfast_error error;
  if (spfast_load_file(FIXTURES[fixture], &options, &tokenizer, &error) == SPFAST_OK) return tokenizer;
  CHECK(strstr(error.message, "vocab.json"));
  scratch_copy(folder, "tokenizer.model", FIXTURES[fixture]);
  scratch_copy(folder, "vocab.json", "fixtures/expected/vocab.json");
  tokenizer = load_path(folder->path, &options);
  scratch_clear(folder);
  return tokenizer;
}

static void check_family(const char *family, size_t fixture, scratch_folder *folder, uint64_t *state) {
  spfast_tokenizer *tokenizer = load_as(family, fixture, folder);
  spfast_encoder *encoder;
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &encoder, NULL));
  for (uint32_t round = 0; round < 40; round++) {
    char text[MOST_TEXT];
    check_text(tokenizer, encoder, (spfast_text){text, random_text(state, text)}, round % 8, state);
  }
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
}

static void check_padding(void) {
  spfast_load_options load = {.struct_size = sizeof load, .family = "xlnet"};
  spfast_tokenizer *tokenizer = load_fixture(0, &load);
  spfast_encoder *encoder;
  CHECK_OK(spfast_encoder_new(tokenizer, NULL, &encoder, NULL));
  spfast_text first = {"the", 3}, second = {"of the", 6};
  spfast_input_options options = {sizeof options, 5, 7, SPFAST_TRUNCATE_LONGEST_FIRST, 0, 0};
  int32_t ids[7], types[7], mask[7];
  size_t count;
  CHECK(spfast_encode_input(encoder, &first, &second, SPFAST_ADD_SPECIAL, &options, NULL, NULL, NULL, 0,
                            &count, NULL) == SPFAST_ERROR_SHORT_BUFFER);
  CHECK(count == 7);
  CHECK_OK(spfast_encode_input(encoder, &first, &second, SPFAST_ADD_SPECIAL, &options, ids, types, mask, 7,
                               &count, NULL));
  spfast_id pad = spfast_special_id(tokenizer, SPFAST_ROLE_PAD),
            sep = spfast_special_id(tokenizer, SPFAST_ROLE_SEP);
  spfast_id the = spfast_token_to_id(tokenizer, "\xE2\x96\x81the", 6),
            of = spfast_token_to_id(tokenizer, "\xE2\x96\x81of", 5);
  CHECK(memcmp(ids, (int32_t[]){pad, pad, the, sep, of, sep, spfast_special_id(tokenizer, SPFAST_ROLE_CLS)},
               sizeof ids) == 0);
  CHECK(memcmp(types, (int32_t[]){3, 3, 0, 0, 1, 1, 2}, sizeof types) == 0);
  CHECK(memcmp(mask, (int32_t[]){0, 0, 1, 1, 1, 1, 1}, sizeof mask) == 0);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
}

int main(int argc, char **argv) {
  uint64_t state = 1;
  scratch_folder folder;
  scratch_open(&folder, argv[0]);
  for (long rounds = argc > 1 ? strtol(argv[1], NULL, 10) : 1; rounds > 0; rounds--)
    for (size_t family = 0; spfast_family_name(family); family++)
      for (size_t fixture = 0; fixture < FIXTURE_COUNT; fixture++)
        check_family(spfast_family_name(family), fixture, &folder, &state);
  check_padding();
  return 0;
}
