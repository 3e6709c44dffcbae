/* A stream gives whole characters, joins up to whole decoding, and can be rolled back. */
#include "base/text.h"
#include "check.h"

enum { MOST_IDS = 24, CAPACITY = 2048 };

/* In a model with byte fallback, the special and byte pieces lie below LOW_IDS, and LEAD_BYTE_ID leaves a
 * character unfinished. */
enum { LOW_IDS = 270, LEAD_BYTE_ID = 240 };

static size_t step_checked(spfast_decoder *decoder, spfast_decoder *saved, spfast_id detour, spfast_id id,
                           char *text) {
  size_t size, needed;
  spfast_decoder_copy(saved, decoder);
  CHECK_OK(
      spfast_decoder_step(decoder, (const spfast_id[]){9, detour, id}, 3, text, CAPACITY / 2, &size, NULL));
  spfast_decoder_copy(decoder, saved);
  CHECK(spfast_decoder_step(decoder, (const spfast_id[]){id, -1}, 2, text, CAPACITY / 2, &size, NULL) ==
        SPFAST_ERROR_ID);
  spfast_status status = spfast_decoder_step(decoder, &id, 1, NULL, 0, &needed, NULL);
  CHECK(status == (needed ? SPFAST_ERROR_SHORT_BUFFER : SPFAST_OK));
  if (needed) CHECK_OK(spfast_decoder_step(decoder, &id, 1, text, needed, &size, NULL));
  CHECK(spf_utf8_valid_size((spf_text){text, needed}) == needed);
  return needed;
}

static void check_streams(const spfast_tokenizer *tokenizer, uint32_t flags, uint64_t random) {
  spfast_decoder *decoder, *saved;
  CHECK_OK(spfast_decoder_new(tokenizer, flags, &decoder, NULL));
  CHECK_OK(spfast_decoder_new(tokenizer, 0, &saved, NULL));
  size_t all_ids = spfast_vocab_size(tokenizer);
  size_t low_ids = all_ids < LOW_IDS ? all_ids : LOW_IDS;
  spfast_id detour = (spfast_id)(LEAD_BYTE_ID % all_ids);
  for (size_t round = 0; round < 300; round++) {
    spfast_id ids[MOST_IDS];
    char whole[CAPACITY], streamed[CAPACITY];
    size_t count = random_below(&random, MOST_IDS), whole_size, size = 0, rest;
    for (size_t i = 0; i < count; i++) {
      ids[i] = (spfast_id)random_below(&random, round % 2 ? low_ids : all_ids);
      size += step_checked(decoder, saved, detour, ids[i], streamed + size);
    }
    CHECK_OK(spfast_decoder_flush(decoder, streamed + size, CAPACITY - size, &rest, NULL));
    CHECK_OK(spfast_decode(tokenizer, ids, count, flags, whole, CAPACITY, &whole_size, NULL));
    CHECK(size + rest == whole_size && memcmp(whole, streamed, whole_size) == 0);
  }
  spfast_decoder_free(decoder);
  spfast_decoder_free(saved);
}

int main(void) {
  for (size_t fixture = 0; fixture < FIXTURE_COUNT; fixture++) {
    spfast_tokenizer *tokenizer = load_fixture(fixture, NULL);
    const uint32_t flags[] = {0, SPFAST_KEEP_SPECIAL, SPFAST_CONTINUATION};
    for (size_t i = 0; i < SPF_COUNT(flags); i++) check_streams(tokenizer, flags[i], fixture + i);
    spfast_id beyond = (spfast_id)spfast_vocab_size(tokenizer);
    spfast_error error;
    CHECK(spfast_decode(tokenizer, &beyond, 1, 0, NULL, 0, &(size_t){0}, &error) == SPFAST_ERROR_ID);
    CHECK(strstr(error.message, "out of range") && !spfast_id_to_bytes(tokenizer, beyond).data);
    spfast_free(tokenizer);
  }
  return 0;
}
