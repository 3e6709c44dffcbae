#include "train/counter.h"

#include "base/thread.h"

enum { TASK_SIZE = 256 << 10, TASKS_PER_THREAD = 8 };

typedef struct batched_sentence {
  size_t start, size;
  uint64_t count;
} batched_sentence;

/* A task counts into a table that fits the processor's cache, and only its distinct words go further. */
typedef struct spf_counting_slot {
  spf_count_table words;
  spf_normalized normalized;
} counting_slot;

static size_t thread_count(const spf_counter *self) {
  return (size_t)self->grammar->flags->num_threads;
}

/* ---- One sentence ---- */

/* Puts a boundary in the place of each match. The text can only shrink, and keeps a NUL after it. */
static void mark_boundaries(const spf_matcher *matcher, spf_text *text) {
  char *out = (char *)text->data;
  size_t read = 0, written = 0;
  for (spfast_span found; spf_matcher_find(matcher, *text, read, &found) >= 0;) {
    spf_text match = spf_text_slice(*text, found.begin, found.end);
    size_t size = spf_trie_longest(&matcher->trie, match, SPF_MOST_NESTED_PIECES, &(int32_t){0});
    memmove(out + written, text->data + read, found.begin - read);
    written += found.begin - read;
    out[written++] = SPF_BOUNDARY;
    read = found.begin + size;
  }
  if (read == 0) return;
  memmove(out + written, text->data + read, text->size + 1 - read);
  text->size -= read - written;
}

/* The text is ours to change for a moment, and has a NUL after it. */
SPF_INLINE bool count_word(spf_count_table *words, spf_text word, bool keeps_follower, uint64_t count) {
  char *follower = (char *)word.data + word.size;
  char byte = *follower;
  if (!keeps_follower) *follower = 0;
  spf_counted *entry = spf_table_enter(words, (spf_text){word.data, word.size + spf_utf8_size(*follower)});
  *follower = byte;
  if (entry) entry->count += count;
  return entry != NULL;
}

static bool count_words(const spf_grammar *grammar, spf_text text, uint64_t count, spf_count_table *words) {
  bool keeps_follower =
      grammar->flags->algorithm == SPFAST_UNIGRAM || grammar->flags->algorithm == SPFAST_WORD;
  size_t start = 0, at = 0;
  uint8_t left = grammar->kinds[spf_next_character(text, &at)];
  while (at < text.size) {
    size_t place = at;
    uint8_t right = grammar->kinds[spf_next_character(text, &at)];
    if (grammar->cuts[left][right]) {
      if (!count_word(words, spf_text_slice(text, start, place), keeps_follower, count)) return false;
      start = place;
    }
    left = right;
  }
  return count_word(words, spf_text_slice(text, start, text.size), keeps_follower, count);
}

/* ---- A batch ---- */

static spfast_status count_task(void *context, size_t task, size_t thread, size_t slot) {
  (void)thread;
  const spf_counter *self = context;
  counting_slot *own = &self->slots[slot];
  const size_t *starts = SPF_ITEMS(size_t, self->task_starts);
  uint32_t flags = self->grammar->flags->add_dummy_prefix ? SPF_DUMMY_PREFIX : 0;
  spf_table_clear(&own->words);
  for (size_t i = starts[task]; i < starts[task + 1]; i++) {
    batched_sentence sentence = SPF_ITEMS(batched_sentence, self->sentences)[i];
    spf_text raw = {self->text.data + sentence.start, sentence.size};
    SPF_TRY(spf_normalize(&self->normalizer, self->kernel, raw, flags, &own->normalized));
    spf_text text = own->normalized.text;
    mark_boundaries(&self->reserved_pieces, &text);
    mark_boundaries(&self->delimiter, &text);
    if (text.size > 0 && !count_words(self->grammar, text, sentence.count, &own->words))
      return SPFAST_ERROR_MEMORY;
  }
  return SPFAST_OK;
}

static spfast_status add_task_counts(void *context, size_t task, size_t thread, size_t slot) {
  (void)task;
  (void)thread;
  spf_counter *self = context;
  return spf_table_add_all(&self->words, &self->slots[slot].words) ? SPFAST_OK : SPFAST_ERROR_MEMORY;
}

/* Of the words that lie after the first `old_size` bytes of the table. */
static spfast_status count_new_characters(spf_counter *self, size_t old_size, spfast_error *error) {
  for (const spf_counted *entry = spf_table_entry_at(&self->words, old_size); entry;
       entry = spf_table_next(&self->words, entry))
    for (size_t at = 0; at < entry->size; at++) self->characters += !spf_utf8_is_trail(entry->text[at]);
  if (self->characters < SPF_MAX_TRAINING_CHARACTERS) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_LIMIT,
                  "the distinct words are over the limit of %zu characters; take a sample with "
                  "input_sentence_size",
                  SPF_MAX_TRAINING_CHARACTERS);
}

static spfast_status count_batch(spf_counter *self, spfast_error *error) {
  const batched_sentence *sentences = SPF_ITEMS(batched_sentence, self->sentences);
  size_t count = SPF_ITEM_COUNT(batched_sentence, self->sentences);
  spf_buffer_clear(&self->task_starts);
  for (size_t i = 0, task_end = 0; i <= count; i++) {
    if (i < count && sentences[i].start < task_end) continue;
    spf_buffer_append(&self->task_starts, &i, sizeof i);
    if (i < count) task_end = sentences[i].start + TASK_SIZE;
  }
  if (self->task_starts.failed) return spf_out_of_memory(error);
  size_t task_count = SPF_ITEM_COUNT(size_t, self->task_starts) - 1;
  size_t old_size = self->words.entries.size;
  spfast_status status = spf_run_in_order(task_count, thread_count(self), count_task, add_task_counts, self);
  spf_buffer_clear(&self->text);
  spf_buffer_clear(&self->sentences);
  if (status == SPFAST_ERROR_MEMORY) return spf_out_of_memory(error);
  if (status == SPFAST_OK) return count_new_characters(self, old_size, error);
  return spf_fail(error, status,
                  "a normalized sentence is over the limit of %zu MB; lower max_sentence_length",
                  SPF_MAX_DOCUMENT_SIZE >> 20);
}

spfast_status spf_count_sentence(spf_counter *self, spf_text sentence, uint64_t count, spfast_error *error) {
  batched_sentence added = {self->text.size, sentence.size, count};
  spf_buffer_append(&self->sentences, &added, sizeof added);
  spf_buffer_append_text(&self->text, sentence);
  if (self->sentences.failed || self->text.failed) return spf_out_of_memory(error);
  bool is_full = self->text.size + self->sentences.size >= thread_count(self) * TASKS_PER_THREAD * TASK_SIZE;
  return is_full ? count_batch(self, error) : SPFAST_OK;
}

/* ---- Start and end ---- */

/* Normalized text has a space for U+2581, and so a text that holds a space is never found in it. */
static void add_key(spf_buffer *keys, spf_text text, spf_arena *arena) {
  if (memchr(text.data, ' ', text.size)) return;
  char *key = spf_arena_allocate(arena, text.size, 1);
  if (key) spf_trie_add_key(keys, (spf_text){key, spf_unescape_spaces(text, key)}, 0);
  keys->failed |= !key;
}

static spfast_status build_matchers(spf_counter *self, const spf_reserved *reserved, spf_arena *arena) {
  spf_buffer keys = {.allocator = arena->allocator};
  for (size_t i = 0; i < spf_reserved_count(reserved); i++)
    add_key(&keys, spf_reserved_at(reserved, i)->text, arena);
  SPF_TRY(spf_matcher_build(&self->reserved_pieces, &keys));
  add_key(&keys, self->grammar->flags->pretokenization_delimiter, arena);
  return spf_matcher_build(&self->delimiter, &keys);
}

spfast_status spf_counter_init(spf_counter *self, const spf_spec *spec, const spf_grammar *grammar,
                               const spf_reserved *reserved, spfast_error *error) {
  const spf_buffer empty = {.allocator = &spec->allocator};
  *self = (spf_counter){.spec = spec,
                        .grammar = grammar,
                        .kernel = spf_kernel_chosen(),
                        .text = empty,
                        .sentences = empty,
                        .task_starts = empty,
                        .words = {empty}};
  size_t slot_count = thread_count(self) * SPF_SLOTS_PER_THREAD;
  self->slots = spf_allocate(empty.allocator, slot_count, sizeof *self->slots);
  if (!self->slots) return spf_out_of_memory(error);
  for (; self->slot_count < slot_count; self->slot_count++)
    self->slots[self->slot_count] = (counting_slot){{empty}, spf_normalized_empty(empty.allocator)};
  spf_arena keys = {.allocator = empty.allocator};
  spfast_status status = build_matchers(self, reserved, &keys);
  spf_arena_free(&keys);
  if (status == SPFAST_ERROR_LIMIT)
    return spf_fail(error, status, "the symbols or the delimiter are over the limit on their total size");
  if (status == SPFAST_OK) status = spf_normalizer_build(&self->normalizer, spec, false);
  return status == SPFAST_OK ? status : spf_out_of_memory(error);
}

static void free_batch(spf_counter *self) {
  for (; self->slot_count > 0; self->slot_count--) {
    spf_table_free(&self->slots[self->slot_count - 1].words);
    spf_normalized_shrink(&self->slots[self->slot_count - 1].normalized, 0);
  }
  spf_buffer_free(&self->text);
  spf_buffer_free(&self->sentences);
  spf_buffer_free(&self->task_starts);
}

spfast_status spf_counter_finish(spf_counter *self, spfast_error *error) {
  SPF_TRY(count_batch(self, error));
  free_batch(self);
  return SPFAST_OK;
}

void spf_counter_free(spf_counter *self) {
  if (!self->spec) return;
  free_batch(self);
  spf_release(&self->spec->allocator, self->slots);
  spf_matcher_free(&self->reserved_pieces, &self->spec->allocator);
  spf_matcher_free(&self->delimiter, &self->spec->allocator);
  spf_normalizer_free(&self->normalizer, self->spec);
  spf_table_free(&self->words);
  *self = (spf_counter){0};
}
