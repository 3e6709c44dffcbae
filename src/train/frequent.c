#include "train/frequent.h"

#include <stdlib.h>

#include "train/logarithm.h"

/* Each step is rounded to a float, as in SentencePiece. A required character that the corpus lacks would
 * score minus infinity, which no model may hold, so it counts as seen once. */
static float log_share(uint64_t count, uint64_t total) {
  return spf_logf((float)(count ? count : 1)) - spf_logf((float)total);
}

void spf_learn_characters(spf_learned *learned, const spf_alphabet *alphabet, size_t most) {
  for (size_t i = 0; i < spf_min(alphabet->size, most); i++) {
    const spf_letter *letter = &alphabet->letters[i];
    spf_learn(learned, &letter->character, 1, log_share(letter->count, alphabet->kept_total));
  }
}

typedef struct word_tally {
  spf_count_table pieces; /* the words that can be pieces, as pieces spell them */
  uint64_t total;         /* of all words */
  bool has_oversized;
} word_tally;

static bool has_rare_character(spf_text word, const spf_alphabet *alphabet) {
  for (size_t at = 0; at < word.size;)
    if (!alphabet->numbers[spf_next_character(word, &at)]) return true;
  return false;
}

static bool tally_word(word_tally *self, const spf_counted *entry, const spf_alphabet *alphabet) {
  /* Where even the space is rare, it parts no words, and a word is a whole sentence. */
  if (!alphabet->numbers[SPF_SPACE_CODE_POINT] && spf_follower_of(entry) == SPF_SPACE_CODE_POINT) return true;
  self->total += entry->count;
  spf_text word = spf_word_of(entry);
  if (has_rare_character(word, alphabet)) return true;
  spf_text mark = word.data[0] == ' ' ? SPF_LITERAL(SPF_SPACE_MARK) : SPF_LITERAL("");
  if (mark.size) word = spf_text_slice(word, 1, word.size);
  char spelling[SPF_MAX_PIECE_SIZE];
  if (mark.size + word.size > sizeof spelling) {
    self->has_oversized = true;
    return true;
  }
  memcpy(spelling, mark.data, mark.size);
  memcpy(spelling + mark.size, word.data, word.size);
  spf_counted *piece = spf_table_enter(&self->pieces, (spf_text){spelling, mark.size + word.size});
  if (piece) piece->count += entry->count;
  return piece != NULL;
}

static int compare_words(const void *a, const void *b) {
  const spf_counted *left = *(const spf_counted *const *)a, *right = *(const spf_counted *const *)b;
  if (left->count != right->count) return left->count > right->count ? -1 : 1;
  return spf_text_compare(spf_counted_text(left), spf_counted_text(right));
}

static bool learn_commonest(spf_learned *learned, const word_tally *tally, size_t most) {
  size_t count = tally->pieces.entry_count;
  const spf_counted **sorted = spf_allocate(learned->text.allocator, count, sizeof *sorted);
  if (!sorted) return false;
  for (size_t i = 0; i < count; i++) sorted[i] = spf_table_next(&tally->pieces, i ? sorted[i - 1] : NULL);
  qsort(sorted, count, sizeof *sorted, compare_words);
  for (size_t i = 0; i < spf_min(count, most); i++) {
    spf_learned_piece piece = {learned->text.size, sorted[i]->size,
                               log_share(sorted[i]->count, tally->total)};
    spf_buffer_append(&learned->pieces, &piece, sizeof piece);
    spf_buffer_append_text(&learned->text, spf_counted_text(sorted[i]));
  }
  spf_release(learned->text.allocator, sorted);
  return true;
}

bool spf_learn_words(spf_learned *learned, const spf_count_table *words, const spf_alphabet *alphabet,
                     size_t most, spf_buffer *warnings) {
  word_tally tally = {{{.allocator = alphabet->allocator}}};
  bool is_sound = true;
  for (const spf_counted *entry = NULL; is_sound && (entry = spf_table_next(words, entry));)
    is_sound = tally_word(&tally, entry, alphabet);
  is_sound = is_sound && learn_commonest(learned, &tally, most);
  if (tally.has_oversized)
    spf_messages_add(warnings, "words over the limit of %zu bytes for a piece were left out",
                     SPF_MAX_PIECE_SIZE);
  spf_table_free(&tally.pieces);
  return is_sound;
}
