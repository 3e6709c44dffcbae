#include "train/corpus.h"

enum { MARK_LEAD = 0xE2 }; /* the first byte of U+2581 and of U+2585 */

static uint64_t count_positions(const spf_count_table *words) {
  uint64_t count = 1;
  for (const spf_counted *entry = NULL; (entry = spf_table_next(words, entry)); count++)
    for (size_t at = 0; at < spf_word_of(entry).size; at++) count += !spf_utf8_is_trail(entry->text[at]);
  return count;
}

static uint32_t weight_for(spf_corpus *self, uint64_t count) {
  if (count < SPF_LARGE_WEIGHT) return (uint32_t)count;
  uint32_t place = (uint32_t)SPF_ITEM_COUNT(uint64_t, self->large_weights);
  spf_buffer_append(&self->large_weights, &count, sizeof count);
  return SPF_LARGE_WEIGHT + place;
}

static void append(spf_corpus *self, int32_t character, uint32_t weight) {
  self->characters[self->size] = character;
  self->weights[self->size] = weight;
  self->size++;
}

static void append_word(spf_corpus *self, const spf_counted *entry, const spf_alphabet *alphabet) {
  spf_text word = spf_word_of(entry);
  uint32_t weight = weight_for(self, entry->count);
  for (size_t at = 0; at < word.size;) {
    int32_t character = spf_next_character(word, &at);
    append(self, alphabet->numbers[character] ? character : SPF_END + MARK_LEAD, weight);
  }
  uint8_t follower = spf_follower_of(entry);
  append(self, SPF_END + (follower == ' ' || follower == SPF_BOUNDARY ? MARK_LEAD : follower), weight);
}

spfast_status spf_lay_out_corpus(spf_corpus *self, const spf_count_table *words, const spf_alphabet *alphabet,
                                 spfast_error *error) {
  *self = (spf_corpus){.large_weights = {.allocator = alphabet->allocator}};
  uint64_t size = count_positions(words);
  if (size > SPF_MAX_TRAINING_CHARACTERS)
    return spf_fail(error, SPFAST_ERROR_LIMIT,
                    "the distinct words are over the limit of %zu characters; take a sample with "
                    "input_sentence_size",
                    SPF_MAX_TRAINING_CHARACTERS);
  self->characters = spf_allocate(alphabet->allocator, (size_t)size, sizeof *self->characters);
  self->weights = spf_allocate(alphabet->allocator, (size_t)size, sizeof *self->weights);
  if (!self->characters || !self->weights) return spf_out_of_memory(error);
  append(self, SPF_END, 0);
  for (const spf_counted *entry = NULL; (entry = spf_table_next(words, entry));)
    append_word(self, entry, alphabet);
  return self->large_weights.failed ? spf_out_of_memory(error) : SPFAST_OK;
}

void spf_corpus_free(spf_corpus *self) {
  spf_release(self->large_weights.allocator, self->characters);
  spf_release(self->large_weights.allocator, self->weights);
  spf_buffer_free(&self->large_weights);
  *self = (spf_corpus){0};
}
