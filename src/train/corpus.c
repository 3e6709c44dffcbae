#include "train/corpus.h"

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

/* The end that stands for a character which is rare or which follows a word. */
static int32_t end_for(int32_t character, const spf_alphabet *alphabet) {
  char bytes[4];
  spf_utf8_put(alphabet->numbers[character] ? character : SPF_RARE_MARK, bytes);
  return SPF_END + (uint8_t)bytes[0];
}

static void append_word(spf_corpus *self, const spf_counted *entry, const spf_alphabet *alphabet) {
  spf_text word = spf_word_of(entry);
  uint32_t weight = weight_for(self, entry->count);
  for (size_t at = 0; at < word.size;) {
    int32_t character = spf_next_character(word, &at);
    append(self, alphabet->numbers[character] ? character : end_for(character, alphabet), weight);
  }
  int32_t follower = spf_follower_of(entry);
  append(self, follower ? end_for(follower, alphabet) : SPF_END, weight);
}

bool spf_lay_out_corpus(spf_corpus *self, const spf_counter *counter, const spf_alphabet *alphabet) {
  *self = (spf_corpus){.large_weights = {.allocator = alphabet->allocator}};
  size_t size = 1 + (size_t)counter->characters;
  self->characters = spf_allocate(alphabet->allocator, size, sizeof *self->characters);
  self->weights = spf_allocate(alphabet->allocator, size, sizeof *self->weights);
  if (!self->characters || !self->weights) return false;
  append(self, SPF_END, 0);
  for (const spf_counted *entry = NULL; (entry = spf_table_next(&counter->words, entry));)
    append_word(self, entry, alphabet);
  return !self->large_weights.failed;
}

void spf_corpus_free(spf_corpus *self) {
  spf_release(self->large_weights.allocator, self->characters);
  spf_release(self->large_weights.allocator, self->weights);
  spf_buffer_free(&self->large_weights);
  *self = (spf_corpus){0};
}
