/* The trainer's C API: parts, steps, threads, misuse and memory that runs out. */
#include <math.h>
#include <string.h>

#include "train/logarithm.h"
#include "train/training.h"

#include "check.h"
#include "failing_allocator.h"
#include "scratch.h"

enum { CORPUS_SIZE = 600000, MOST_FLAGS = 12 };

static const char *const MODEL_TYPES[] = {"unigram", "bpe", "char", "word"};
static char corpus[CORPUS_SIZE + 100];

/* Lines of made-up words, a few of them common. */
static spf_text make_corpus(void) {
  static const char *const syllables[] = {"ta", "ri",       "ko",           "n",           "se", "mu", "7",
                                          ",",  "\xC3\xA9", "\xE6\x97\xA5", "\xE3\x81\xAE"};
  uint64_t state = 1;
  size_t size = 0;
  while (size < CORPUS_SIZE) {
    uint64_t word = random_below(&state, 1 + random_below(&state, 30000));
    for (size_t left = 1 + word % 7; left > 0; left--) {
      const char *syllable = syllables[random_below(&word, SPF_COUNT(syllables))];
      memcpy(corpus + size, syllable, strlen(syllable));
      size += strlen(syllable);
    }
    if (random_below(&state, 12) == 0) corpus[size++] = '\r';
    corpus[size] = corpus[size - 1] == '\r' ? '\n' : ' ';
    size++;
  }
  return (spf_text){corpus, size};
}

/* `flags` are names and values in turn, up to a NULL. */
static spfast_status start(const char *const *flags, const spfast_allocator *memory, spfast_trainer **trainer,
                           spfast_error *error) {
  spfast_named_text named[MOST_FLAGS] = {{SPF_LITERAL("normalization_rule_name"), SPF_LITERAL("identity")}};
  size_t count = 1;
  for (; *flags; flags += 2)
    named[count++] = (spfast_named_text){spf_text_of(flags[0]), spf_text_of(flags[1])};
  return spfast_trainer_new(&(spfast_train_options){sizeof(spfast_train_options), memory, named, count},
                            trainer, error);
}

static uint32_t digest_of(spf_text bytes) {
  uint32_t digest = 2166136261U;
  for (size_t i = 0; i < bytes.size; i++) digest = (digest ^ (uint8_t)bytes.data[i]) * 16777619U;
  return digest;
}

static uint32_t train_in_parts(const char *type, const char *threads, spf_text text, size_t largest_part) {
  spfast_trainer *trainer;
  CHECK_OK(start((const char *[]){"model_type", type, "vocab-size", "500", "num_threads", threads, NULL},
                 NULL, &trainer, NULL));
  uint64_t state = 2;
  for (size_t at = 0, size; at < text.size; at += size) {
    size = spf_min(random_below(&state, largest_part + 1), text.size - at);
    CHECK_OK(spfast_trainer_add(trainer, text.data + at, size, false, NULL));
  }
  for (double progress = 0; progress < 1;) {
    double before = progress;
    CHECK(spfast_trainer_model(trainer).size == 0);
    CHECK_OK(spfast_trainer_step(trainer, &progress, NULL));
    CHECK(progress >= before && progress <= 1);
  }
  CHECK_OK(spfast_trainer_finish(trainer, NULL));
  CHECK(spfast_trainer_add(trainer, "late", 4, true, NULL) == SPFAST_ERROR_ARGUMENT);
  spf_text model = spfast_trainer_model(trainer);
  spfast_tokenizer *tokenizer;
  CHECK_OK(spfast_load_memory(model.data, model.size, NULL, &tokenizer, NULL));
  uint32_t digest = digest_of(model);
  spfast_free(tokenizer);
  spfast_trainer_free(trainer);
  return digest;
}

/* The digests are those of Linux x86_64, where the Python tests compare the pieces with sentencepiece's. */
static void test_same_bytes_everywhere(spf_text text) {
  static const uint32_t digests[] = {0xBC1F6A98, 0xB7D425E5, 0x9D76A44E, 0xE2EB1ECC};
  for (size_t i = 0; i < SPF_COUNT(MODEL_TYPES); i++) {
    uint32_t digest = train_in_parts(MODEL_TYPES[i], "1", text, text.size);
    printf("%s: 0x%08X\n", MODEL_TYPES[i], (unsigned)digest);
    CHECK(digest == train_in_parts(MODEL_TYPES[i], "3", text, 9));
    CHECK(digest == digests[i]);
  }
}

/* One thread's batch fills in the fourth copy of the text, and that of three threads never does. */
static void test_batches_add_up(spf_text text) {
  uint32_t digests[2];
  for (size_t i = 0; i < SPF_COUNT(digests); i++) {
    spfast_trainer *trainer;
    CHECK_OK(start((const char *[]){"vocab_size", "500", "num_threads", i ? "3" : "1", NULL}, NULL, &trainer,
                   NULL));
    for (size_t copy = 0; copy < 4; copy++) {
      spf_text part = spf_text_slice(text, 0, text.size - (3 - copy) * 50000);
      CHECK_OK(spfast_trainer_add(trainer, part.data, part.size, true, NULL));
    }
    CHECK_OK(spfast_trainer_finish(trainer, NULL));
    digests[i] = digest_of(spfast_trainer_model(trainer));
    spfast_trainer_free(trainer);
  }
  CHECK(digests[0] == digests[1]);
}

/* A corpus that reached the limit would take gigabytes, so the count starts just below it. */
static void test_too_many_words_are_refused_while_reading(spf_text text) {
  static spf_training training;
  const spfast_named_text flags[] = {{SPF_LITERAL("normalization_rule_name"), SPF_LITERAL("identity")},
                                     {SPF_LITERAL("num_threads"), SPF_LITERAL("1")}};
  spfast_error error;
  spfast_status status =
      spf_training_start(&training, &(spfast_allocator){0}, flags, SPF_COUNT(flags), &error);
  training.counter.characters = SPF_MAX_TRAINING_CHARACTERS - 1000;
  for (size_t copy = 0; copy < 4 && status == SPFAST_OK; copy++)
    status = spf_read_part(&training.lines, text, true, &error);
  CHECK(status == SPFAST_ERROR_LIMIT && strstr(error.message, "input_sentence_size"));
  spf_training_free(&training);
}

static void test_logarithms(void) {
  for (uint64_t count = 1; count < (uint64_t)1 << 60; count += 1 + count / 4096) {
    float value = (float)count;
    CHECK(fabs(spf_log(value) - log((double)value)) < 1e-13);
#ifdef __GLIBC__
    CHECK(spf_logf(value) == logf(value));
#endif
  }
}

static void test_misuse(void) {
  spfast_trainer *trainer;
  spfast_error error;
  CHECK(start((const char *[]){"no_such_flag", "1", NULL}, NULL, &trainer, &error) == SPFAST_ERROR_ARGUMENT);
  CHECK(!trainer && strstr(error.message, "no_such_flag"));
  for (size_t i = 0; spfast_train_flag(i).name.data; i++) {
    spfast_named_text flag = spfast_train_flag(i);
    if (strcmp(flag.name.data, "normalization_rule_name") == 0) continue;
    CHECK_OK(start((const char *[]){flag.name.data, flag.text.data, NULL}, NULL, &trainer, NULL));
    spfast_trainer_free(trainer);
  }
  CHECK_OK(start((const char *[]){"input_format", "tsv", NULL}, NULL, &trainer, NULL));
  CHECK(spfast_trainer_add(trainer, NULL, 1, false, NULL) == SPFAST_ERROR_ARGUMENT);
  CHECK(spfast_trainer_save(trainer, "unfinished", false, NULL) == SPFAST_ERROR_ARGUMENT);
  CHECK_OK(spfast_trainer_add(trainer, NULL, 0, true, NULL));
  CHECK(spfast_trainer_add_sentences(trainer, &SPF_LITERAL("text\t999999999999999999"), 1, NULL) ==
        SPFAST_ERROR_LIMIT);
  CHECK(spfast_trainer_finish(trainer, &error) == SPFAST_ERROR_LIMIT && strstr(error.message, "counts"));
  spfast_trainer_free(trainer);
  spfast_trainer_free(NULL);
}

/* ---- Memory that runs out ---- */

static scratch_folder folder;

/* In two parts, so that a line has to be held, and then as a sentence. */
static spfast_status add_in_every_way(spfast_trainer *trainer, spf_text text, spfast_error *error) {
  size_t half = text.size / 2;
  SPF_TRY(spfast_trainer_add(trainer, text.data, half, false, error));
  SPF_TRY(spfast_trainer_add(trainer, text.data + half, text.size - half, true, error));
  return spfast_trainer_add_sentences(trainer, &SPF_LITERAL("tari\t3"), 1, error);
}

static uint32_t digest_of_results(const spfast_trainer *trainer) {
  uint32_t digest = digest_of(spfast_trainer_model(trainer));
  for (size_t i = 0; spfast_trainer_warning(trainer, i); i++)
    digest += digest_of(spf_text_of(spfast_trainer_warning(trainer, i)));
  return digest;
}

/* Gives 0 if memory ran out. */
static uint32_t train_while_failing(const char *const *flags, spf_text text, long to_fail) {
  char prefix[SCRATCH_PATH_SIZE];
  scratch_join(&folder, "trained", prefix);
  made = 0;
  doomed = to_fail;
  spfast_trainer *trainer;
  spfast_error error;
  spfast_status status = start(flags, &allocator, &trainer, &error);
  if (status == SPFAST_OK) status = add_in_every_way(trainer, text, &error);
  if (status == SPFAST_OK) status = spfast_trainer_finish(trainer, &error);
  if (status == SPFAST_OK) status = spfast_trainer_save(trainer, prefix, true, &error);
  if (status != SPFAST_OK && status != SPFAST_ERROR_MEMORY) (void)fprintf(stderr, "%s\n", error.message);
  CHECK(status == SPFAST_OK || (status == SPFAST_ERROR_MEMORY && strstr(error.message, "memory")));
  uint32_t digest = status == SPFAST_OK ? digest_of_results(trainer) : 0;
  spfast_trainer_free(trainer);
  CHECK(live == 0);
  return digest;
}

static void fail_each_allocation(const char *const *flags, spf_text text) {
  uint32_t expected = train_while_failing(flags, text, -1);
  long count = made;
  CHECK(expected != 0 && count > 20);
  for (long i = 0; i < count; i++) {
    uint32_t digest = train_while_failing(flags, text, i);
    CHECK(digest == 0 || digest == expected);
  }
}

static void fail_each_allocation_of_the_algorithms(spf_text text) {
  fail_each_allocation((const char *[]){"vocab_size", "30", "user_defined_symbols", "ta,ri", NULL}, text);
  fail_each_allocation((const char *[]){"model_type", "bpe", "vocab_size", "300", "byte_fallback", "",
                                        "auto_character_coverage", "", NULL},
                       text);
  fail_each_allocation((const char *[]){"model_type", "word", "vocab_size", "20", "input_sentence_size", "9",
                                        "user_defined_symbols", "ta", NULL},
                       text);
  fail_each_allocation((const char *[]){"model_type", "char", "max_sentence_length", "60", NULL}, text);
  fail_each_allocation((const char *[]){"model_type", "bpe", "vocab_size", "12", "input_format", "tsv",
                                        "pretokenization_delimiter", "|", NULL},
                       SPF_LITERAL("ta|riko\t3000000000\nkota\t2\n"));
}

/* A word that is too long for a piece gives the only warning. */
static void fail_each_allocation_of_a_late_warning(void) {
  static char text[SPF_MAX_PIECE_SIZE + 1];
  memset(text, 'a', sizeof text);
  fail_each_allocation((const char *[]){"model_type", "word", "use_all_vocab", "", NULL},
                       (spf_text){text, sizeof text});
}

static void fail_each_allocation_with_files(spf_text text) {
  const char *rules = "tests/fuzz/kept/rules/short";
  char seeds[SCRATCH_PATH_SIZE], symbols[SCRATCH_PATH_SIZE];
  scratch_join(&folder, "seeds", seeds);
  scratch_join(&folder, "symbols", symbols);
  scratch_write(&folder, "seeds", SPF_LITERAL("ri\t9\nko\t5\n"));
  scratch_write(&folder, "symbols", SPF_LITERAL("<a>\n<b>\n"));
  fail_each_allocation((const char *[]){"hard_vocab_limit", "false", "seed_sentencepieces_file", seeds,
                                        "control_symbols_file", symbols, "required_chars_file", symbols,
                                        "normalization_rule_tsv", rules, "denormalization_rule_tsv", rules,
                                        NULL},
                       text);
}

int main(int count, char **arguments) {
  CHECK(count > 0);
  scratch_open(&folder, arguments[0]);
  spf_text text = make_corpus();
  test_same_bytes_everywhere(text);
  test_batches_add_up(text);
  test_too_many_words_are_refused_while_reading(text);
  test_logarithms();
  test_misuse();
  text.size = 1500;
  fail_each_allocation_of_the_algorithms(text);
  fail_each_allocation_of_a_late_warning();
  fail_each_allocation_with_files(text);
  return 0;
}
