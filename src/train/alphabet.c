#include "train/alphabet.h"

#include <stdlib.h>

static int compare_counts(const void *a, const void *b) {
  const spf_letter *left = a, *right = b;
  if (left->count != right->count) return left->count > right->count ? -1 : 1;
  return left->character - right->character;
}

static int compare_claims(const void *a, const void *b) {
  int order = ((const spf_letter *)b)->is_required - ((const spf_letter *)a)->is_required;
  return order ? order : compare_counts(a, b);
}

static void count_characters(spf_alphabet *self, spf_buffer *letters, spf_text text, uint64_t count) {
  for (size_t at = 0; at < text.size;) {
    int32_t character = spf_next_character(text, &at);
    if (character == 0) continue;
    if (!self->numbers[character]) {
      spf_buffer_append(letters, &(spf_letter){0, character, count == 0}, sizeof(spf_letter));
      if (letters->failed) return;
      self->numbers[character] = (uint32_t)SPF_ITEM_COUNT(spf_letter, *letters);
    }
    SPF_ITEMS(spf_letter, *letters)[self->numbers[character] - 1].count += count;
    self->total += count;
  }
}

/* The share is a float, as in SentencePiece, so a coverage of 1 may leave out the last few of a large corpus.
 */
static void keep_covering_letters(spf_alphabet *self, size_t count, const spf_train_flags *flags) {
  bool keeps_all = flags->use_all_vocab || flags->auto_character_coverage;
  uint64_t covered = 0;
  for (size_t i = 0; i < count; i++) self->numbers[self->letters[i].character] = 0;
  for (size_t i = 0; i < count; i++) {
    if (!keeps_all && (float)((double)covered / (double)self->total) >= flags->character_coverage) break;
    spf_letter letter = self->letters[i];
    covered += letter.count;
    if (spf_is_barred(letter.character)) continue;
    self->kept_total += letter.count;
    self->letters[self->size++] = letter;
  }
}

bool spf_choose_alphabet(spf_alphabet *self, const spf_count_table *words, const spf_train_flags *flags) {
  *self = (spf_alphabet){.allocator = words->entries.allocator};
  self->numbers = spf_allocate_zeroed(self->allocator, SPF_CODE_POINT_COUNT, sizeof *self->numbers);
  if (!self->numbers) return false;
  spf_buffer letters = {.allocator = self->allocator};
  if (!spf_buffer_reserve(&letters, sizeof(spf_letter))) return false;
  /* What is first met without a count is required. */
  count_characters(self, &letters, flags->required_chars, 0);
  for (const spf_counted *entry = NULL; !letters.failed && (entry = spf_table_next(words, entry));)
    count_characters(self, &letters, spf_word_of(entry), entry->count);
  self->letters = SPF_ITEMS(spf_letter, letters);
  if (letters.failed || self->total == 0) return !letters.failed;
  qsort(self->letters, SPF_ITEM_COUNT(spf_letter, letters), sizeof *self->letters, compare_claims);
  keep_covering_letters(self, SPF_ITEM_COUNT(spf_letter, letters), flags);
  qsort(self->letters, self->size, sizeof *self->letters, compare_counts);
  for (size_t i = 0; i < self->size; i++) self->numbers[self->letters[i].character] = (uint32_t)i + 1;
  return true;
}

void spf_alphabet_free(spf_alphabet *self) {
  spf_release(self->allocator, self->letters);
  spf_release(self->allocator, self->numbers);
  *self = (spf_alphabet){0};
}
