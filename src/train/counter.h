/* Normalizes sentences and counts their words, a batch at a time and on all threads. Only the distinct words
 * are kept, so memory follows the vocabulary of the corpus and not its size. */
#ifndef SPF_TRAIN_COUNTER_H
#define SPF_TRAIN_COUNTER_H

#include "base/matcher.h"
#include "engine/normalize/normalize.h"
#include "train/grammar.h"
#include "train/reserved.h"

/* Start as zeros. */
typedef struct spf_counter {
  const spf_spec *spec;
  const spf_grammar *grammar;
  const spf_kernel *kernel;
  spf_normalizer normalizer;
  spf_matcher reserved_pieces, delimiter;

  spf_buffer text, sentences; /* the batch */
  spf_buffer task_starts;     /* size_t: the first sentence of each task */
  struct spf_counting_slot *slots;
  size_t slot_count;

  /* A key is a word, with a space as one byte, and then its *follower*: the character after it in the
   * sentence, or NUL at the end. For BPE and char, which have no use for it, it is always NUL. */
  spf_count_table words;
  uint64_t characters; /* of all the keys */
} spf_counter;

/* `spec` needs only its normalizer. Free the counter even after a failure. */
spfast_status spf_counter_init(spf_counter *self, const spf_spec *spec, const spf_grammar *grammar,
                               const spf_reserved *reserved, spfast_error *error);
spfast_status spf_count_sentence(spf_counter *self, spf_text sentence, uint64_t count, spfast_error *error);
/* Counts the rest of the batch. Only `words` and `characters` may be used afterwards. */
spfast_status spf_counter_finish(spf_counter *self, spfast_error *error);
void spf_counter_free(spf_counter *self);

static inline spf_text spf_word_of(const spf_counted *entry) {
  size_t size = entry->size - 1;
  while (spf_utf8_is_trail(entry->text[size])) size--;
  return (spf_text){entry->text, size};
}

static inline int32_t spf_follower_of(const spf_counted *entry) {
  size_t at = spf_word_of(entry).size;
  return spf_next_character(spf_counted_text(entry), &at);
}

#endif
