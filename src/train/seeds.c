/* SentencePiece takes the substrings that are followed by two different bytes, from a suffix array of the
 * whole corpus. The distinct words, with their counts and followers, hold the same information. Their
 * suffixes are sorted one character at a time, and each group that goes on in two ways is such a substring.
 */
#include "train/seeds.h"

#include <stdlib.h>

#include "base/sort.h"

typedef struct seeding {
  spf_paths *paths;
  const spf_grammar *grammar;
  const spf_count_table *listed;
  uint32_t *suffixes;      /* the positions, by their letter */
  uint32_t *letter_starts; /* in `suffixes` */
  uint32_t *offsets;       /* for each letter, what turns its task's numbers of seeds into the true ones */
  bool counts_sentence_ends;
  spf_buffer found[SPF_MAX_THREADS * SPF_SLOTS_PER_THREAD];
} seeding;

/* ---- The seeds that start with one letter ---- */

typedef struct search {
  const seeding *shared;
  const spf_corpus *corpus;
  spf_buffer *found; /* spf_candidate, numbered as if they came right after the letters */
  spf_keyed *spare;
} search;

SPF_INLINE uint32_t first_byte_of(uint32_t character) {
  if (character < 0x80) return character;
  if (character < 0x800) return 0xC0 | character >> 6;
  if (character < 0x10000) return 0xE0 | character >> 12;
  return character < SPF_END ? 0xF0 | character >> 18 : character - SPF_END;
}

/* Unless all sentences start with the dummy prefix, SentencePiece's suffixes also part just after the end of
 * a sentence. So what ends two sentences is a seed there, and those occurrences count once more. It misses
 * those whose next sentences all start alike, which we cannot know without depending on the order of lines.
 */
static uint64_t count_at_sentence_ends(const search *self, const spf_keyed *suffixes, size_t count) {
  uint64_t total = 0;
  for (size_t i = 0; i < count; i++)
    if (spf_key_in(suffixes[i]) == SPF_END) total += spf_weight_at(self->corpus, spf_number_in(suffixes[i]));
  return total > 1 ? total : 0;
}

/* The count of the suffixes' common start, which their keys follow; 0 unless that is a seed. */
static uint64_t count_as_seed(const search *self, const spf_keyed *suffixes, size_t count, size_t length) {
  const int32_t *characters = self->corpus->characters + spf_number_in(suffixes[0]);
  if (self->shared->listed) {
    const spf_counted *entry =
        spf_table_find(self->shared->listed, spf_bytes_of_characters(characters, length));
    return entry ? entry->count : 0;
  }
  uint32_t follower = first_byte_of(spf_key_in(suffixes[0]));
  size_t alike = 1;
  while (alike < count && first_byte_of(spf_key_in(suffixes[alike])) == follower) alike++;
  uint64_t total = self->shared->counts_sentence_ends ? count_at_sentence_ends(self, suffixes, count) : 0;
  for (size_t i = 0; alike < count && i < count; i++)
    total += spf_weight_at(self->corpus, spf_number_in(suffixes[i]));
  return total > 0 && spf_is_valid_piece(self->shared->grammar, characters, length) ? total : 0;
}

static bool may_hold_seeds(const search *self, const spf_keyed *suffixes, size_t count) {
  if (count > 1 || self->shared->listed) return true;
  return self->shared->counts_sentence_ends && spf_weight_at(self->corpus, spf_number_in(suffixes[0])) > 1;
}

/* The suffixes share `length` characters, and `longest` is the longest candidate among their common starts.
 */
static void search_group(const search *self, spf_keyed *suffixes, size_t count, size_t length,
                         uint32_t longest) {
  const seeding *shared = self->shared;
  for (size_t i = 0; i < count; i++) {
    uint32_t start = spf_number_in(suffixes[i]);
    suffixes[i] = spf_keyed_of((uint32_t)self->corpus->characters[start + length], start);
  }
  uint64_t seed_count = length > 1 ? count_as_seed(self, suffixes, count, length) : 0;
  if (seed_count > 0) {
    spf_candidate seed = {(float)(double)seed_count * (float)length, 0, longest, spf_number_in(suffixes[0]),
                          (uint16_t)length};
    longest = (uint32_t)(shared->paths->alphabet->size + SPF_ITEM_COUNT(spf_candidate, *self->found));
    spf_buffer_append(self->found, &seed, sizeof seed);
  }
  bool may_grow = length < (size_t)shared->grammar->flags->max_sentencepiece_length;
  if (may_grow) spf_sort_by_key(suffixes, self->spare, count);
  for (size_t first = 0, end; first < count; first = end) {
    uint32_t next = spf_key_in(suffixes[first]);
    for (end = first + 1; end < count && spf_key_in(suffixes[end]) == next;) end++;
    if (may_grow && next < SPF_END && may_hold_seeds(self, suffixes + first, end - first))
      search_group(self, suffixes + first, end - first, length + 1, longest);
    else
      for (size_t i = first; i < end; i++) shared->paths->longest[spf_number_in(suffixes[i])] = longest;
  }
}

static spfast_status search_letter(void *context, size_t letter, size_t thread, size_t slot) {
  seeding *self = context;
  size_t count = self->letter_starts[letter + 1] - self->letter_starts[letter];
  spf_keyed *suffixes =
      spf_buffer_scratch(&self->paths->scratch[thread], spf_bytes_for(count, 2 * sizeof *suffixes));
  if (!suffixes) return SPFAST_ERROR_MEMORY;
  for (size_t i = 0; i < count; i++) suffixes[i] = self->suffixes[self->letter_starts[letter] + i];
  spf_buffer_clear(&self->found[slot]);
  search task = {self, self->paths->corpus, &self->found[slot], suffixes + count};
  if (count > 0) search_group(&task, suffixes, count, 1, (uint32_t)letter);
  return self->found[slot].failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

static spfast_status gather_seeds(void *context, size_t letter, size_t thread, size_t slot) {
  (void)thread;
  seeding *self = context;
  uint32_t letters = (uint32_t)self->paths->alphabet->size;
  self->offsets[letter] = spf_candidate_count(self->paths) - letters;
  spf_candidate *seeds = SPF_ITEMS(spf_candidate, self->found[slot]);
  for (size_t i = 0; i < SPF_ITEM_COUNT(spf_candidate, self->found[slot]); i++)
    if (seeds[i].prefix >= letters) seeds[i].prefix += self->offsets[letter];
  spf_buffer_append_text(&self->paths->candidates, spf_buffer_text(&self->found[slot]));
  return self->paths->candidates.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

/* ---- All letters ---- */

static uint32_t letter_at(const spf_paths *paths, size_t position) {
  int32_t character = paths->corpus->characters[position];
  return character < SPF_END ? paths->alphabet->numbers[character] - 1 : SPF_NO_CANDIDATE;
}

static void group_by_letter(seeding *self) {
  const spf_paths *paths = self->paths;
  uint32_t *starts = self->letter_starts;
  for (size_t at = 0; at < paths->corpus->size; at++)
    if (letter_at(paths, at) != SPF_NO_CANDIDATE) starts[letter_at(paths, at)]++;
  for (size_t letter = 0; letter < paths->alphabet->size; letter++) starts[letter + 1] += starts[letter];
  for (uint32_t at = (uint32_t)paths->corpus->size; at-- > 0;) {
    uint32_t letter = letter_at(paths, at);
    if (letter == SPF_NO_CANDIDATE) continue;
    starts[letter]--;
    self->suffixes[starts[letter]] = at;
  }
}

static bool search_letters(seeding *self) {
  spf_paths *paths = self->paths;
  const spf_alphabet *alphabet = paths->alphabet;
  for (size_t i = 0; i < alphabet->size; i++) {
    uint64_t count = alphabet->letters[i].count;
    spf_candidate letter = {(float)(double)count, 0, SPF_NO_CANDIDATE, 0, 1, .is_dropped = count == 0};
    spf_buffer_append(&paths->candidates, &letter, sizeof letter);
  }
  if (paths->candidates.failed) return false;
  group_by_letter(self);
  if (spf_run_in_order(alphabet->size, paths->threads, search_letter, gather_seeds, self) != SPFAST_OK)
    return false;
  for (size_t at = 0; at < paths->corpus->size; at++) {
    uint32_t letter = letter_at(paths, at);
    if (letter == SPF_NO_CANDIDATE)
      paths->longest[at] = SPF_NO_CANDIDATE;
    else if (paths->longest[at] >= alphabet->size)
      paths->longest[at] += self->offsets[letter];
  }
  return true;
}

static bool find_all_seeds(spf_paths *paths, const spf_grammar *grammar, const spf_count_table *listed) {
  const spfast_allocator *allocator = paths->alphabet->allocator;
  size_t letters = paths->alphabet->size;
  seeding self = {.paths = paths, .grammar = grammar, .listed = listed};
  self.suffixes = spf_allocate(allocator, paths->corpus->size, sizeof *self.suffixes);
  self.letter_starts = spf_allocate_zeroed(allocator, letters + 1, sizeof *self.letter_starts);
  self.offsets = spf_allocate(allocator, letters, sizeof *self.offsets);
  self.counts_sentence_ends = !grammar->flags->add_dummy_prefix || grammar->flags->treat_whitespace_as_suffix;
  for (size_t i = 0; i < SPF_COUNT(self.found); i++) self.found[i].allocator = allocator;
  paths->longest = spf_allocate(allocator, paths->corpus->size, sizeof *paths->longest);
  bool are_found =
      self.suffixes && self.letter_starts && self.offsets && paths->longest && search_letters(&self);
  for (size_t i = 0; i < SPF_COUNT(self.found); i++) spf_buffer_free(&self.found[i]);
  for (size_t i = 0; i < paths->threads; i++) spf_buffer_free(&paths->scratch[i]);
  spf_release(allocator, self.suffixes);
  spf_release(allocator, self.letter_starts);
  spf_release(allocator, self.offsets);
  return are_found;
}

/* ---- The best of them ---- */

typedef struct ranked_seed {
  const int32_t *characters;
  float score;
  uint16_t length, size;
  uint32_t number;
} ranked_seed;

/* The higher score, then more bytes, then lower ones. */
static int compare_seeds(const void *a, const void *b) {
  const ranked_seed *left = a, *right = b;
  if (left->score != right->score) return left->score > right->score ? -1 : 1;
  if (left->size != right->size) return right->size - left->size;
  return spf_compare_characters(left->characters, right->characters, spf_min(left->length, right->length));
}

static bool keep_best_seeds(spf_paths *paths, size_t most) {
  const spfast_allocator *allocator = paths->alphabet->allocator;
  uint32_t letters = (uint32_t)paths->alphabet->size, count = spf_candidate_count(paths) - letters;
  ranked_seed *ranked = spf_allocate(allocator, count, sizeof *ranked);
  if (!ranked) return false;
  for (uint32_t i = 0; i < count; i++) {
    const spf_candidate *seed = spf_candidate_at(paths, letters + i);
    ranked[i] =
        (ranked_seed){paths->corpus->characters + seed->start, seed->score, seed->length, 0, letters + i};
    for (size_t at = 0; at < seed->length; at++)
      ranked[i].size += (uint16_t)spf_utf8_size((char)first_byte_of((uint32_t)ranked[i].characters[at]));
  }
  qsort(ranked, count, sizeof *ranked, compare_seeds);
  most = spf_min(most, count);
  uint32_t *kept = spf_allocate(allocator, most, sizeof *kept);
  for (size_t i = 0; kept && i < most; i++) kept[i] = ranked[i].number;
  spf_release(allocator, ranked);
  bool are_kept = kept && spf_keep_candidates(paths, kept, most);
  spf_release(allocator, kept);
  return are_kept;
}

static size_t most_seeds(const spf_train_flags *flags) {
  if (flags->seed_sentencepiece_size > 0) return (size_t)flags->seed_sentencepiece_size;
  return spf_max(100000, 8 * (size_t)flags->vocab_size);
}

bool spf_find_seeds(spf_paths *paths, const spf_grammar *grammar, const spf_count_table *listed) {
  return find_all_seeds(paths, grammar, listed) && keep_best_seeds(paths, most_seeds(grammar->flags));
}

/* ---- Seeds from a file ---- */

/* Gives 0 for what cannot be a seed. */
static size_t read_piece(spf_text text, const spf_grammar *grammar,
                         int32_t characters[SPF_MOST_PIECE_CHARACTERS]) {
  if (spf_utf8_valid_size(text) != text.size || memchr(text.data, ' ', text.size)) return 0;
  size_t length = 0, at = 0;
  while (at < text.size && length < SPF_MOST_PIECE_CHARACTERS)
    characters[length++] = spf_next_character(text, &at);
  return at == text.size && length > 1 && spf_is_valid_piece(grammar, characters, length) ? length : 0;
}

spfast_status spf_read_seed_list(spf_count_table *listed, spf_text lines, const spf_grammar *grammar,
                                 spfast_error *error) {
  for (size_t number = 1; lines.size > 0 && listed->entry_count < most_seeds(grammar->flags); number++) {
    spf_text line = spf_take_line(&lines);
    if (line.size == 0) continue;
    spf_text piece = spf_take_field(&line, '\t');
    int64_t count;
    if (!spf_parse_integer(spf_take_field(&line, '\t'), &count) || count < 1)
      return spf_fail(error, SPFAST_ERROR_INVALID,
                      "line %zu of seed_sentencepieces_file needs a piece, a tab and a count of at least 1",
                      number);
    int32_t characters[SPF_MOST_PIECE_CHARACTERS];
    size_t length = read_piece(piece, grammar, characters);
    if (length == 0) continue;
    spf_counted *entry = spf_table_enter(listed, spf_bytes_of_characters(characters, length));
    if (!entry) return spf_out_of_memory(error);
    if (entry->count == 0) entry->count = (uint64_t)count;
  }
  return SPFAST_OK;
}
