#include "train/training.h"

#include "formats/model_write/write.h"
#include "train/coverage.h"
#include "train/frequent.h"
#include "train/result.h"
#include "train/seeds.h"

/* The first merges are by far the slowest, so a step makes a share of those made so far. */
enum { MERGE_STEP_DIVISOR = 8 };

static size_t room_to_learn(const spf_training *self) {
  if (self->flags.use_all_vocab) return SIZE_MAX;
  return (size_t)self->flags.vocab_size - spf_reserved_count(&self->reserved);
}

static spfast_status read_listed_seeds(spf_training *self, spfast_error *error) {
  if (self->flags.seed_sentencepieces_file.size == 0) return SPFAST_OK;
  spf_text lines;
  SPF_TRY(spf_read_flag_file(self->flags.seed_sentencepieces_file, &self->spec.scratch, &lines, error));
  return spf_read_seed_list(&self->listed_seeds, lines, &self->grammar, error);
}

static void warn_of_idle_flags(const spf_train_flags *flags, spf_buffer *warnings) {
  if (flags->enable_differential_privacy)
    spf_messages_add(warnings, "enable_differential_privacy is deprecated; the model gives no such privacy");
  if (strchr(flags->pretokenization_delimiter.data, ' '))
    spf_messages_add(warnings, "pretokenization_delimiter holds a space, and so is never found; write the "
                               "space as " SPF_SPACE_MARK " (U+2581), as pieces do");
}

spfast_status spf_training_start(spf_training *self, const spfast_allocator *allocator,
                                 const spfast_named_text *flags, size_t flag_count, spfast_error *error) {
  spf_spec_init(&self->spec, allocator);
  const spf_buffer empty = {.allocator = &self->spec.allocator};
  self->listed_seeds = (spf_count_table){empty};
  self->learned = (spf_learned){empty, empty};
  self->model = empty;
  self->warnings = empty;
  SPF_TRY(spf_read_train_flags(&self->flags, flags, flag_count, &self->spec.arena, error));
  SPF_TRY(spf_reserve_pieces(&self->reserved, &self->flags, &self->spec.arena, error));
  if (!spf_grammar_init(&self->grammar, &self->flags, &self->spec.arena)) return spf_out_of_memory(error);
  SPF_TRY(read_listed_seeds(self, error));
  SPF_TRY(spf_apply_flags(&self->spec, &self->flags, error));
  SPF_TRY(spf_counter_init(&self->counter, &self->spec, &self->grammar, &self->reserved, error));
  self->lines = spf_line_reader_for(&self->counter);
  warn_of_idle_flags(&self->flags, &self->warnings);
  return SPFAST_OK;
}

/* ---- After the text ---- */

static spfast_status check_room(const spf_training *self, spfast_error *error) {
  const spf_train_flags *flags = &self->flags;
  bool needs_all_letters = flags->algorithm == SPFAST_UNIGRAM ||
                           (flags->algorithm == SPFAST_BPE && !flags->auto_character_coverage);
  size_t reserved = spf_reserved_count(&self->reserved), size = (size_t)flags->vocab_size;
  size_t least = reserved + (needs_all_letters ? self->alphabet.size : flags->auto_character_coverage);
  if (size >= least) return SPFAST_OK;
  if (!needs_all_letters)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                    "a vocab_size of %zu is too small for the %zu reserved pieces; set it to at least %zu",
                    size, reserved, least);
  /* As for a size that is too high, the first words are those that programs look for. */
  return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                  "Vocabulary size is smaller than required_chars. %zu vs %zu. The text's characters and the "
                  "reserved pieces need a vocab_size of at least %zu, or a lower character_coverage",
                  size, least, least);
}

static spfast_status end_text(spf_training *self, spfast_error *error) {
  SPF_TRY(spf_finish_lines(&self->lines, &self->warnings, error));
  SPF_TRY(spf_counter_finish(&self->counter, error));
  if (!spf_choose_alphabet(&self->alphabet, &self->counter.words, &self->flags))
    return spf_out_of_memory(error);
  if (self->alphabet.kept_total > 0) return check_room(self, error);
  bool has_skipped = self->lines.too_long > 0;
  return spf_fail(error, SPFAST_ERROR_INVALID, "the input has no text to train on%s",
                  has_skipped ? "; its lines are longer than max_sentence_length, so raise that" : "");
}

static spfast_status start_learning(spf_training *self, spfast_error *error) {
  spfast_algorithm algorithm = self->flags.algorithm;
  bool has_memory = true;
  if (algorithm == SPFAST_CHAR)
    spf_learn_characters(&self->learned, &self->alphabet, room_to_learn(self));
  else if (algorithm == SPFAST_WORD)
    has_memory = spf_learn_words(&self->learned, &self->counter.words, &self->alphabet, room_to_learn(self),
                                 &self->warnings);
  else
    has_memory = spf_lay_out_corpus(&self->corpus, &self->counter, &self->alphabet);
  if (!has_memory) return spf_out_of_memory(error);
  spf_counter_free(&self->counter);
  if (algorithm == SPFAST_BPE)
    has_memory = spf_merger_init(&self->merger, &self->corpus, &self->alphabet, &self->grammar);
  if (algorithm == SPFAST_UNIGRAM)
    has_memory = spf_estimator_init(&self->estimator, &self->corpus, &self->alphabet, &self->grammar,
                                    self->flags.seed_sentencepieces_file.size ? &self->listed_seeds : NULL);
  return has_memory ? SPFAST_OK : spf_out_of_memory(error);
}

/* ---- Learning: each of these sets how far it has come, and gives false if memory ran out ---- */

static bool merge_some(spf_training *self, double *share) {
  spf_merger *merger = &self->merger;
  size_t room = room_to_learn(self);
  size_t wanted = self->flags.auto_character_coverage ? room : room - self->alphabet.size;
  size_t next = spf_min(wanted, spf_merges_made(merger) + spf_merges_made(merger) / MERGE_STEP_DIVISOR + 1);
  if (!spf_merge_until(merger, next)) return false;
  if (next < wanted && spf_merges_made(merger) == next) {
    *share = (double)next / (double)wanted;
    return true;
  }
  self->stage = SPF_STAGE_WRITING;
  if (self->flags.auto_character_coverage)
    return spf_learn_best_mix(&self->learned, merger, &self->alphabet, room);
  spf_learn_merges(&self->learned, merger, spf_merges_made(merger));
  for (size_t i = 0; i < self->alphabet.size; i++)
    spf_learn_in_order(&self->learned, &self->alphabet.letters[i].character, 1);
  return true;
}

static bool estimate_some(spf_training *self, double *share) {
  if (!spf_estimator_step(&self->estimator)) return false;
  *share = spf_estimator_progress(&self->estimator);
  if (!self->estimator.is_done) return true;
  self->stage = SPF_STAGE_WRITING;
  return spf_learn_best_candidates(&self->learned, &self->estimator, room_to_learn(self));
}

static spfast_status learn_some(spf_training *self, spfast_error *error) {
  const double most_before_writing = 0.99;
  double share = 0;
  bool has_memory =
      self->flags.algorithm == SPFAST_BPE ? merge_some(self, &share) : estimate_some(self, &share);
  if (share * most_before_writing > self->progress) self->progress = share * most_before_writing;
  return has_memory ? SPFAST_OK : spf_out_of_memory(error);
}

/* ---- The end ---- */

static void free_learning(spf_training *self) {
  spf_merger_free(&self->merger);
  spf_estimator_free(&self->estimator);
  spf_corpus_free(&self->corpus);
  spf_alphabet_free(&self->alphabet);
  spf_table_free(&self->listed_seeds);
}

static spfast_status check_filled(const spf_training *self, spfast_error *error) {
  const spf_train_flags *flags = &self->flags;
  size_t size = spf_reserved_count(&self->reserved) + spf_learned_count(&self->learned);
  bool may_fall_short = !flags->hard_vocab_limit || flags->algorithm == SPFAST_CHAR || flags->use_all_vocab;
  if (size >= (size_t)flags->vocab_size || may_fall_short) return SPFAST_OK;
  /* Programs look for SentencePiece's words in this message, to retry with the size that it names. */
  return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                  "Vocabulary size too high (%d). Please set it to a value <= %zu. The text gives no more "
                  "pieces; %s, or set hard_vocab_limit to false",
                  (int)flags->vocab_size, size,
                  self->lines.too_long ? "raise max_sentence_length to use the lines that were skipped"
                                       : "add text");
}

static spfast_status write_results(spf_training *self, spfast_error *error) {
  free_learning(self);
  if (self->learned.pieces.failed || self->learned.text.failed) return spf_out_of_memory(error);
  SPF_TRY(check_filled(self, error));
  SPF_TRY(spf_add_trained_pieces(&self->spec, &self->flags, &self->reserved, &self->learned, error));
  SPF_TRY(spf_write_model(&self->spec, &self->model, &self->warnings, error));
  self->stage = SPF_STAGE_DONE;
  self->progress = 1;
  return SPFAST_OK;
}

spfast_status spf_training_step(spf_training *self, spfast_error *error) {
  bool takes_rounds = self->flags.algorithm == SPFAST_BPE || self->flags.algorithm == SPFAST_UNIGRAM;
  switch (self->stage) {
  case SPF_STAGE_READING: self->stage = SPF_STAGE_STARTING; return end_text(self, error);
  case SPF_STAGE_STARTING:
    self->stage = takes_rounds ? SPF_STAGE_LEARNING : SPF_STAGE_WRITING;
    return start_learning(self, error);
  case SPF_STAGE_LEARNING: return learn_some(self, error);
  case SPF_STAGE_WRITING: return write_results(self, error);
  case SPF_STAGE_DONE: break;
  }
  return SPFAST_OK;
}

void spf_training_free(spf_training *self) {
  free_learning(self);
  spf_line_reader_free(&self->lines);
  spf_counter_free(&self->counter);
  spf_reserved_free(&self->reserved);
  spf_buffer *buffers[] = {&self->learned.pieces, &self->learned.text, &self->model, &self->warnings};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_free(buffers[i]);
  spf_spec_free(&self->spec);
}
