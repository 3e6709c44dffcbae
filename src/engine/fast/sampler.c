#include "engine/fast/sampler.h"

#include "engine/model/dropout.h"

enum {
  NO_RECORD = 0,
  LONGEST_KEPT_WORD = 32,
  RECORDS_AHEAD = 8 /* words between asking for a record and reading it */
};

spf_sampler spf_sampler_empty(const spfast_allocator *allocator) {
  spf_sampler sampler = {.records = {.allocator = allocator}, .nbest = spf_nbest_empty(allocator)};
  spf_cache_init(&sampler.index, allocator, 0, INT32_MAX);
  return sampler;
}

static void forget_words(spf_sampler *sampler) {
  spf_cache_free(&sampler->index);
  spf_buffer_clear(&sampler->records);
}

void spf_sampler_shrink(spf_sampler *sampler, size_t kept) {
  spf_nbest_shrink(&sampler->nbest, kept);
  if (kept > 0) return;
  forget_words(sampler);
  spf_buffer_free(&sampler->records);
}

void spf_sampler_start_drawing(spf_sampler *sampler, const spf_model *model, const spf_cache *cache,
                               double alpha, spf_random random) {
  sampler->mode = SPF_SAMPLER_DRAWS;
  sampler->position.coins = (spf_coins){random, .chance = alpha < 1 ? alpha : 1};
  sampler->index.most_bytes = cache->most_bytes / 4;
  sampler->most_record_bytes = cache->most_bytes / 3 * 2;
  if (model->spec->algorithm != SPFAST_UNIGRAM || sampler->sharpness == spf_sharpness_of(alpha)) return;
  sampler->sharpness = spf_sharpness_of(alpha);
  forget_words(sampler);
}

/* For a word that the kernel did not find at once. */
static spfast_status find_record(spf_sampler *sampler, const spf_lattice *lattice, spf_chunk *chunk,
                                 size_t index) {
  spf_text word = spf_word_at(&chunk->words, index);
  int32_t *record = &chunk->found.pieces[index];
  *record = NO_RECORD;
  chunk->found.count++;
  if (word.size > LONGEST_KEPT_WORD) return SPFAST_OK;
  spf_cached cached = {record, 1, 0};
  spf_cache_entry *vacancy;
  spf_cache_find(&sampler->index, &chunk->words, index, &cached, &vacancy);
  if (!vacancy) return SPFAST_OK;
  *record = (int32_t)(lattice->model->spec->algorithm == SPFAST_UNIGRAM
                          ? spf_lattice_keep(lattice, word, &sampler->records)
                          : spf_dropout_keep(&sampler->records));
  if (*record == NO_RECORD) return SPFAST_ERROR_MEMORY;
  spf_cache_fill(&sampler->index, vacancy, &chunk->words, index, cached);
  spf_cache_count_added(&sampler->index, 1);
  return SPFAST_OK;
}

/* Leaves the number of each word's record in `chunk->found`. */
static spfast_status find_records(spf_sampler *sampler, const spf_fast_model *fast,
                                  const spf_lattice *lattice, spf_chunk *chunk, size_t text_size) {
  spf_buffer *records = &sampler->records;
  if (records->failed || records->size > sampler->most_record_bytes) forget_words(sampler);
  if (records->size == 0) spf_buffer_append(records, &(spf_choice){0}, sizeof(spf_choice)); /* NO_RECORD */
  if (records->failed) return SPFAST_ERROR_MEMORY;
  SPF_TRY(spf_cache_prepare(&sampler->index, text_size));
  if (sampler->index.table.entries) fast->kernel->locate_words(&sampler->index.table, &chunk->words);
  chunk->found.notes = NULL;
  for (size_t index = 0;; index++) {
    if (sampler->index.table.entries)
      index = fast->kernel->copy_cached(&sampler->index.table, &chunk->words, index, &chunk->found);
    if (index == chunk->words.count) return SPFAST_OK;
    SPF_TRY(find_record(sampler, lattice, chunk, index));
  }
}

/* Returns the end of the pieces; NULL if memory ran out. */
static spf_sized_piece *draw_paths(spf_sampler *sampler, const spf_lattice *lattice, const spf_chunk *chunk,
                                   spf_sized_piece *out) {
  const spf_choice *choices = SPF_ITEMS(const spf_choice, sampler->records);
  spf_random *random = &sampler->position.coins.random;
  for (size_t i = 0; out && i < chunk->words.count; i++) {
    SPF_PREFETCH(choices + chunk->found.pieces[spf_min(i + RECORDS_AHEAD, chunk->words.count - 1)]);
    uint32_t record = (uint32_t)chunk->found.pieces[i];
    out = record == NO_RECORD ? spf_draw(lattice, spf_word_at(&chunk->words, i), random, out)
                              : spf_draw_kept(choices, record, random, out);
  }
  return out;
}

static spfast_status draw_next_words(spf_sampler *sampler, const spf_fast_model *fast, spf_chunk *chunk,
                                     spf_scratch *scratch, spf_emitter *emitter) {
  spf_text text;
  SPF_TRY(spf_chunk_cut(chunk, fast, &text));
  spf_lattice lattice = {fast->model, sampler->sharpness, &scratch->work};
  SPF_TRY(find_records(sampler, fast, &lattice, chunk, text.size));
  spf_sized_piece *pieces =
      spf_buffer_scratch(&scratch->pieces, spf_bytes_for(text.size + SPF_DROPOUT_SLACK, sizeof *pieces));
  if (!pieces) return SPFAST_ERROR_MEMORY;
  spf_dropout dropout = {&fast->model->pieces, &sampler->position.coins, &sampler->records, &scratch->work};
  spf_sized_piece *end =
      fast->model->spec->algorithm == SPFAST_UNIGRAM
          ? draw_paths(sampler, &lattice, chunk, pieces)
          : spf_dropout_draw(&dropout, &chunk->words, (const uint32_t *)chunk->found.pieces, pieces);
  if (!end) return SPFAST_ERROR_MEMORY;
  return spf_emit_sized(emitter, text, pieces, (size_t)(end - pieces), &scratch->work);
}

static spfast_status follow_path(spf_sampler *sampler, spf_text text, spf_scratch *scratch,
                                 spf_emitter *emitter) {
  const spf_sized_piece *pieces = sampler->position.path;
  size_t count = 0;
  for (size_t at = 0; at < text.size; count++) at += spf_size_of(pieces[count]);
  sampler->position.path += count;
  return spf_emit_sized(emitter, text, pieces, count, &scratch->work);
}

spfast_status spf_sample_chunk(spf_sampler *sampler, const spf_fast_model *fast, spf_chunk *chunk,
                               spf_scratch *scratch, spf_emitter *emitter) {
  if (sampler->mode == SPF_SAMPLER_SURVEYS) return spf_nbest_add(&sampler->nbest, fast->model, chunk->rest);
  if (sampler->mode == SPF_SAMPLER_FOLLOWS) return follow_path(sampler, chunk->rest, scratch, emitter);
  while (chunk->rest.size > 0) SPF_TRY(draw_next_words(sampler, fast, chunk, scratch, emitter));
  return SPFAST_OK;
}
