#include "engine/fast/chunk.h"

enum { USUAL_MOST_SIZE = 65536 };

void spf_chunk_init(spf_chunk *chunk, const spfast_allocator *allocator) {
  spf_buffer empty = {.allocator = allocator};
  *chunk = (spf_chunk){.text = empty, .ends = empty, .hashes = empty, .notes = empty, .pieces = empty};
}

void spf_chunk_free(spf_chunk *chunk) {
  spf_buffer *buffers[] = {&chunk->text, &chunk->ends, &chunk->hashes, &chunk->notes, &chunk->pieces};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_free(buffers[i]);
}

size_t spf_list_pieces(const spf_model *model, spf_text word, const spf_scratch *scratch, size_t count,
                       int32_t *pieces) {
  const spf_spec *spec = model->spec;
  const spf_piece_segment *segments = SPF_ITEMS(const spf_piece_segment, scratch->segments);
  int32_t falls_back = spec->byte_fallback ? spec->unknown_piece : -1, *out = pieces;
  for (size_t i = 0, at = 0; i < count; at += spf_segment_size(segments[i++])) {
    if (spf_segment_piece(segments[i]) != falls_back) {
      *out++ = spf_segment_piece(segments[i]);
      continue;
    }
    spf_text bytes = spf_fallback_bytes(model, (spf_text){word.data + at, spf_segment_size(segments[i])});
    for (size_t j = 0; j < bytes.size; j++) *out++ = spec->byte_pieces[(uint8_t)bytes.data[j]];
  }
  return (size_t)(out - pieces);
}

/* A word model's words end at spaces alone, whatever its pieces hold. */
static void find_whole_words(const spf_model *model, spf_text text, spf_words *words) {
  words->count = 0;
  for (size_t begin = 0, at = 1; at <= text.size; at++) {
    if (at < text.size && !spf_starts_word(model, text, at)) continue;
    words->hashes[words->count] = spf_word_hash(text.data + begin, at - begin);
    words->ends[words->count++] = (uint32_t)(begin = at);
  }
  memset(words->hashes + words->count, 0, SPF_LOOKAHEAD * sizeof *words->hashes);
}

static spfast_status cut_into_words(spf_chunk *chunk, const spf_model *model, spf_text text) {
  size_t room = (text.size + SPF_PADDING + 1) * sizeof(uint32_t);
  uint32_t *ends = spf_buffer_scratch(&chunk->ends, room), *hashes = spf_buffer_scratch(&chunk->hashes, room);
  if (!ends || !hashes) return SPFAST_ERROR_MEMORY;
  ends[0] = 0;
  chunk->words = (spf_words){text.data, ends + 1, hashes, 0};
  if (model->spec->algorithm == SPFAST_WORD)
    find_whole_words(model, text, &chunk->words);
  else
    model->kernel->find_words(&model->joins, text.size, &chunk->words);

  size_t most_pieces = spf_most_pieces(model, text.size) + SPF_LINE_PIECES + 1;
  chunk->output =
      (spf_word_output){.pieces = spf_buffer_scratch(&chunk->pieces, most_pieces * sizeof(int32_t))};
  if (model->spec->algorithm == SPFAST_UNIGRAM)
    chunk->output.notes = spf_buffer_scratch(&chunk->notes, chunk->words.count * sizeof(spf_word_note));
  return !chunk->output.pieces || chunk->notes.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

/* The way of a word that the kernel did not find. */
static spfast_status encode_word(spf_chunk *chunk, const spf_model *model, spf_cache *cache,
                                 spf_scratch *scratch, size_t index, size_t *lines_taken) {
  spf_text word = spf_word_at(&chunk->words, index);
  spf_word_output *output = &chunk->output;
  int32_t *pieces = output->pieces + output->count;
  spf_cached entry = {pieces, 0, 0};
  spf_line *vacancy;
  if (spf_cache_find(cache, word, chunk->words.hashes[index], &entry, &vacancy)) {
    memcpy(pieces, entry.pieces, entry.count * sizeof *pieces);
  } else if (!output->notes || word.size <= SPF_LONGEST_CACHED_WORD) {
    /* A longer Unigram word is seldom certain, so it is left to the commit, which knows the running score. */
    spf_path path = {0};
    size_t count = spf_segment_text(model, word, scratch, &path);
    if (count == 0) return SPFAST_ERROR_MEMORY;
    entry.count = spf_list_pieces(model, word, scratch, count, pieces);
    if (output->notes) entry.verdict = spf_verdict(&model->unigram, path, word.size, count);
    if (vacancy) *lines_taken += spf_cache_fill(cache, vacancy, word, entry);
  }
  output->count += entry.count;
  if (output->notes) output->notes[index] = (spf_word_note){entry.verdict, (uint32_t)output->count};
  return SPFAST_OK;
}

spfast_status spf_chunk_normalize(spf_chunk *chunk, const spf_model *model, spf_text text, uint32_t flags) {
  chunk->flags = flags;
  return spf_normalize(spf_normalizer_for(model, flags), model->kernel, text, flags, &chunk->text,
                       &chunk->rest);
}

static bool is_cut(const spf_model *model, spf_text text, size_t at) {
  if (model->spec->algorithm == SPFAST_WORD) return spf_starts_word(model, text, at);
  return spf_is_cut_at(&model->joins, text.data + at);
}

spfast_status spf_chunk_encode(spf_chunk *chunk, const spf_model *model, spf_cache *cache,
                               spf_scratch *scratch) {
  size_t size = spf_min(chunk->rest.size, USUAL_MOST_SIZE);
  while (size < chunk->rest.size && !is_cut(model, chunk->rest, size)) size++;
  SPF_TRY(spf_cache_prepare(cache, size));
  SPF_TRY(cut_into_words(chunk, model, spf_text_slice(chunk->rest, 0, size)));
  chunk->rest = spf_text_slice(chunk->rest, size, chunk->rest.size);
  size_t lines_taken = 0;
  for (size_t index = 0;; index++) {
    if (cache->lines.lines)
      index = model->kernel->copy_cached(&cache->lines, &chunk->words, index, &chunk->output);
    if (index == chunk->words.count) break;
    SPF_TRY(encode_word(chunk, model, cache, scratch, index, &lines_taken));
  }
  if (lines_taken) atomic_fetch_add_explicit(&cache->lines_used, lines_taken, memory_order_relaxed);
  return SPFAST_OK;
}
