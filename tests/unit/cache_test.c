/* The word cache: what it keeps when it is full, and the memory that it takes. */
#include "api/encoder.h"
#include "check.h"

enum { TEXT_SIZE = 1 << 15, CAPACITY = 2 * TEXT_SIZE, COMMON_WORDS = 200, WORD_SIZE = 5 };

typedef struct usage {
  size_t now, peak;
} usage;

typedef union block_header {
  size_t size;
  max_align_t alignment;
} block_header;

static void *allocate(void *context, size_t size) {
  usage *used = context;
  block_header *header = malloc(sizeof *header + size);
  if (!header) return NULL;
  header->size = size;
  used->now += size;
  used->peak = spf_max(used->peak, used->now);
  return header + 1;
}

static void release(void *context, void *memory) {
  if (!memory) return;
  block_header *header = (block_header *)memory - 1;
  ((usage *)context)->now -= header->size;
  free(header);
}

/* A space and small letters; another for each number below 26^4. */
static void spell(size_t number, char *word) {
  word[0] = ' ';
  for (size_t i = 1; i < WORD_SIZE; i++, number /= 26) word[i] = (char)('a' + number % 26);
}

static void encode(spfast_encoder *encoder, const char *text, size_t size) {
  static spfast_id ids[CAPACITY];
  size_t count;
  CHECK_OK(spfast_encode(encoder, text, size, 0, ids, CAPACITY, &count, NULL));
}

/* Three words in four are common, and the others come once. */
static void encode_next_text(spfast_encoder *encoder, size_t words, size_t *rare_words, uint64_t *seed) {
  static char text[TEXT_SIZE];
  for (size_t i = 0; i < words; i++) {
    bool is_rare = i % 4 == 3;
    *rare_words += is_rare;
    spell(is_rare ? COMMON_WORDS + *rare_words : random_below(seed, COMMON_WORDS), text + i * WORD_SIZE);
  }
  encode(encoder, text, words * WORD_SIZE);
}

static size_t count_common_words_missed(spfast_encoder *encoder) {
  char text[COMMON_WORDS * WORD_SIZE];
  for (size_t i = 0; i < COMMON_WORDS; i++) spell(i, text + i * WORD_SIZE);
  size_t before = encoder->cache.words_added;
  encode(encoder, text + 1, sizeof text - 1);
  return encoder->cache.words_added - before;
}

static void test_common_words_outlast_a_full_cache(void) {
  spfast_tokenizer *tokenizer;
  CHECK_OK(spfast_load_file("fixtures/bpe_bytes.model", NULL, &tokenizer, NULL));
  spfast_encoder *encoder;
  spfast_encoder_options options = {sizeof options, .cache_bytes = 200000};
  CHECK_OK(spfast_encoder_new(tokenizer, &options, &encoder, NULL));
  uint64_t seed = 1;
  size_t rare_words = 0;
  for (size_t sweeps = 0; sweeps < 8; sweeps++) {
    while (encoder->cache.sweeps == sweeps) {
      encode_next_text(encoder, 1000, &rare_words, &seed);
      CHECK_OK(spf_cache_prepare(&encoder->cache, 0));
    }
    CHECK(count_common_words_missed(encoder) < COMMON_WORDS / 2);
  }
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
}

static size_t peak_of_long_job(size_t cache_bytes) {
  usage used = {0};
  spfast_allocator allocator = {allocate, release, &used};
  spfast_load_options load = {sizeof load, &allocator};
  spfast_tokenizer *tokenizer;
  CHECK_OK(spfast_load_file("fixtures/bpe_bytes.model", &load, &tokenizer, NULL));
  spfast_encoder *encoder;
  spfast_encoder_options options = {sizeof options, cache_bytes};
  CHECK_OK(spfast_encoder_new(tokenizer, &options, &encoder, NULL));
  used.peak = used.now;
  uint64_t seed = 2;
  size_t rare_words = 0;
  while (rare_words < 60000) encode_next_text(encoder, 1000, &rare_words, &seed);
  CHECK(cache_bytes == SPFAST_NO_CACHE || encoder->cache.sweeps > 0);
  spfast_encoder_free(encoder);
  spfast_free(tokenizer);
  return used.peak;
}

static void test_memory_stays_within_the_bound(void) {
  size_t without_cache = peak_of_long_job(SPFAST_NO_CACHE);
  const size_t bounds[] = {3000, 100000, 1000000};
  for (size_t i = 0; i < SPF_COUNT(bounds); i++) {
    size_t added = peak_of_long_job(bounds[i]) - without_cache;
    CHECK(added <= bounds[i] && added > bounds[i] / 2);
  }
}

/* The fixtures' vocabularies are small, so a cache is told of a larger one. */
static void test_pieces_of_three_bytes(const spf_kernel *kernel) {
  enum { MOST_PIECES = 6, PIECE_LIMIT = 1 << 21 };
  static char padded[2 * SPF_PADDING + MOST_PIECES * WORD_SIZE];
  static uint32_t ends[1 + MOST_PIECES + SPF_PADDING], homes[MOST_PIECES + SPF_PADDING];
  static spf_key keys[MOST_PIECES + SPF_PADDING];
  int32_t pieces[MOST_PIECES], found[MOST_PIECES * MOST_PIECES + SPF_COPIED_PIECES];
  for (size_t i = 0; i < MOST_PIECES; i++) {
    spell(i, padded + SPF_PADDING + i * WORD_SIZE);
    ends[i + 1] = (uint32_t)((i + 1) * WORD_SIZE);
    pieces[i] = PIECE_LIMIT - 1 - (int32_t)i * 0x10203;
  }
  spf_words words = {padded + SPF_PADDING, ends + 1, keys, homes, MOST_PIECES};
  spf_cache cache;
  spf_cache_init(&cache, &(spfast_allocator){0}, 100000, PIECE_LIMIT);
  CHECK_OK(spf_cache_prepare(&cache, 0));
  kernel->locate_words(&cache.table, &words);
  for (size_t i = 0; i < MOST_PIECES; i++) {
    spf_cached cached = {found};
    spf_cache_entry *vacancy;
    CHECK(homes[i] == spf_home_of(cache.table.count, &keys[i]));
    CHECK(!spf_cache_find(&cache, &words, i, &cached, &vacancy) && vacancy);
    spf_cache_fill(&cache, vacancy, &words, i, (spf_cached){pieces, i + 1});
    CHECK(spf_cache_find(&cache, &words, i, &cached, &vacancy));
    CHECK(cached.count == i + 1 && memcmp(found, pieces, cached.count * sizeof *pieces) == 0);
  }
  /* Four fit an entry, and the kernel leaves the words with more to the engine. */
  spf_word_output output = {found};
  CHECK(kernel->copy_cached(&cache.table, &words, 0, &output) == 4 && output.count == 1 + 2 + 3 + 4);
  for (size_t count = 1, at = 0; count <= 4; at += count, count++)
    CHECK(memcmp(found + at, pieces, count * sizeof *pieces) == 0);
  spf_cache_free(&cache);
}

int main(void) {
  test_common_words_outlast_a_full_cache();
  test_memory_stays_within_the_bound();
  const char *const kernels[] = {"portable", "avx2", "avx512", "neon"};
  for (size_t i = 0; i < SPF_COUNT(kernels); i++)
    if (spf_kernel_named(kernels[i])) test_pieces_of_three_bytes(spf_kernel_named(kernels[i]));
  return 0;
}
