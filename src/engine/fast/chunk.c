#include "engine/fast/chunk.h"

#include <assert.h>

enum { USUAL_MOST_SIZE = 65536 };

spf_chunk spf_chunk_empty(const spfast_allocator *allocator) {
  spf_buffer empty = {.allocator = allocator};
  return (spf_chunk){spf_normalized_empty(allocator),
                     .ends = empty,
                     .keys = empty,
                     .homes = empty,
                     .notes = empty,
                     .pieces = empty};
}

void spf_chunk_shrink(spf_chunk *chunk, size_t kept) {
  spf_normalized_shrink(&chunk->normalized, kept);
  spf_buffer *buffers[] = {&chunk->ends, &chunk->keys, &chunk->homes, &chunk->notes, &chunk->pieces};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_shrink(buffers[i], kept);
}

spfast_status spf_chunk_normalize(spf_chunk *chunk, const spf_fast_model *fast, spf_text raw,
                                  uint32_t flags) {
  SPF_TRY(
      spf_normalize(spf_normalizer_for(fast->model, flags), fast->kernel, raw, flags, &chunk->normalized));
  chunk->flags = flags;
  chunk->rest = chunk->normalized.text;
  return SPFAST_OK;
}

/* A word model's words end at spaces alone, whatever its pieces hold. */
static void find_whole_words(const spf_model *model, spf_text text, spf_words *words) {
  for (size_t at = 0; at < text.size; words->count++) {
    at += spf_unit_size(model, spf_text_slice(text, at, text.size));
    words->ends[words->count] = (uint32_t)at;
  }
}

static spfast_status cut_into_words(spf_chunk *chunk, const spf_fast_model *fast, spf_text text) {
  const spf_spec *spec = fast->model->spec;
  size_t room = spf_bytes_for(text.size + SPF_PADDING + 1, sizeof(uint32_t));
  uint32_t *ends = spf_buffer_scratch(&chunk->ends, room);
  if (!ends) return SPFAST_ERROR_MEMORY;
  ends[0] = 0;
  chunk->words = (spf_words){text.data, ends + 1};
  if (spec->algorithm == SPFAST_WORD)
    find_whole_words(fast->model, text, &chunk->words);
  else
    fast->kernel->find_words(&fast->cuts, text.size, &chunk->words);

  size_t most_words = chunk->words.count + SPF_PADDING;
  chunk->words.keys = spf_buffer_scratch(&chunk->keys, spf_bytes_for(most_words, sizeof(spf_key)));
  chunk->words.homes = spf_buffer_scratch(&chunk->homes, spf_bytes_for(most_words, sizeof(uint32_t)));
  if (!chunk->words.keys || !chunk->words.homes) return SPFAST_ERROR_MEMORY;

  size_t most_pieces = spf_most_pieces(spec, text.size) + SPF_COPIED_PIECES;
  chunk->found = (spf_word_output){
      .pieces = spf_buffer_scratch(&chunk->pieces, spf_bytes_for(most_pieces, sizeof(int32_t)))};
  if (spec->algorithm == SPFAST_UNIGRAM)
    chunk->found.notes =
        spf_buffer_scratch(&chunk->notes, spf_bytes_for(chunk->words.count, sizeof(spf_word_note)));
  return !chunk->found.pieces || chunk->notes.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

/* For a word that the kernel did not find at once. */
static spfast_status look_up_word(spf_chunk *chunk, const spf_model *model, spf_cache *cache,
                                  spf_scratch *scratch, size_t index, size_t *added) {
  spf_text word = spf_word_at(&chunk->words, index);
  spf_word_output *found = &chunk->found;
  int32_t *pieces = found->pieces + found->count;
  spf_cached entry = {pieces, 0, 0};
  spf_cache_entry *vacancy;
  /* A longer Unigram word is seldom certain, so it is left to the commit, which knows the running score. */
  bool is_left = found->notes && word.size > SPF_LONGEST_CACHED_WORD;
  if (!is_left && !spf_cache_find(cache, &chunk->words, index, &entry, &vacancy)) {
    spf_path path = {0};
    size_t count = spf_segment(model, word, scratch, &path);
    if (count == 0) return SPFAST_ERROR_MEMORY;
    entry.count = spf_list_pieces(model, word, SPF_ITEMS(spf_sized_piece, scratch->pieces), count, pieces);
    if (found->notes) entry.tolerance = spf_tolerance_of(path, word.size, count);
    if (vacancy) spf_cache_fill(cache, vacancy, &chunk->words, index, entry);
    *added += word.size <= SPF_LONGEST_CACHED_WORD;
  }
  found->count += entry.count;
  if (found->notes) found->notes[index] = (spf_word_note){entry.tolerance, (uint32_t)found->count};
  return SPFAST_OK;
}

spfast_status spf_chunk_cut(spf_chunk *chunk, const spf_fast_model *fast, spf_text *taken) {
  assert(spf_is_padded(&chunk->normalized));
  size_t size = spf_min(chunk->rest.size, USUAL_MOST_SIZE);
  while (size < chunk->rest.size && !spf_is_cut_at(fast, chunk->rest, size)) size++;
  *taken = spf_text_slice(chunk->rest, 0, size);
  chunk->rest = spf_text_slice(chunk->rest, size, chunk->rest.size);
  return cut_into_words(chunk, fast, *taken);
}

spfast_status spf_chunk_look_up(spf_chunk *chunk, const spf_fast_model *fast, spf_cache *cache,
                                spf_scratch *scratch) {
  spf_text taken;
  SPF_TRY(spf_chunk_cut(chunk, fast, &taken));
  SPF_TRY(spf_cache_prepare(cache, taken.size));
  if (cache->table.entries) fast->kernel->locate_words(&cache->table, &chunk->words);
  size_t added = 0;
  for (size_t index = 0;; index++) {
    if (cache->table.entries)
      index = fast->kernel->copy_cached(&cache->table, &chunk->words, index, &chunk->found);
    if (index == chunk->words.count) break;
    SPF_TRY(look_up_word(chunk, fast->model, cache, scratch, index, &added));
  }
  spf_cache_count_added(cache, added);
  return SPFAST_OK;
}
