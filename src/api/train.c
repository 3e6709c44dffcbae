/* Training a model. */
#include "api/objects.h"
#include "base/transaction.h"
#include "train/result.h"
#include "train/training.h"

struct spfast_trainer {
  spf_training training;
  spfast_error failure; /* the first, after which the training is in no state to go on */
};

spfast_named_text spfast_train_flag(size_t index) {
  const spf_flag *flag = spf_flag_at(index);
  return flag ? (spfast_named_text){spf_text_of(flag->name), spf_text_of(flag->default_value)}
              : (spfast_named_text){0};
}

spfast_status spfast_trainer_new(const spfast_train_options *options, spfast_trainer **trainer,
                                 spfast_error *error) {
  SPF_REQUIRE(trainer != NULL);
  *trainer = NULL;
  spfast_train_options chosen;
  SPF_TRY(spf_read_options(&chosen, sizeof chosen, options, error));
  SPF_REQUIRE(!chosen.allocator || (chosen.allocator->allocate && chosen.allocator->release));
  SPF_REQUIRE(chosen.flags != NULL || chosen.flag_count == 0);
  for (size_t i = 0; i < chosen.flag_count; i++)
    SPF_REQUIRE(chosen.flags[i].name.data && (chosen.flags[i].text.data || chosen.flags[i].text.size == 0));
  spfast_allocator allocator = chosen.allocator ? *chosen.allocator : (spfast_allocator){0};
  spfast_trainer *self = spf_allocate_zeroed(&allocator, 1, sizeof *self);
  if (!self) return spf_out_of_memory(error);
  spfast_status status =
      spf_training_start(&self->training, &allocator, chosen.flags, chosen.flag_count, error);
  if (status == SPFAST_OK)
    *trainer = self;
  else
    spfast_trainer_free(self);
  return status;
}

void spfast_trainer_free(spfast_trainer *trainer) {
  if (!trainer) return;
  spfast_allocator allocator = trainer->training.spec.allocator;
  spf_training_free(&trainer->training);
  spf_release(&allocator, trainer);
}

static bool is_sound(const spfast_trainer *trainer) {
  return trainer->failure.status == SPFAST_OK;
}

static spfast_status report(const spfast_trainer *trainer, spfast_error *error) {
  if (error && !is_sound(trainer)) *error = trainer->failure;
  return trainer->failure.status;
}

static spfast_status check_reading(const spfast_trainer *trainer, spfast_error *error) {
  SPF_TRY(report(trainer, error));
  if (trainer->training.stage == SPF_STAGE_READING) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_ARGUMENT, "the trainer has begun to learn, and takes no more text");
}

static spf_text or_empty(spf_text text) {
  return text.data ? text : SPF_LITERAL("");
}

spfast_status spfast_trainer_add(spfast_trainer *trainer, const char *text, size_t size, bool is_last,
                                 spfast_error *error) {
  SPF_REQUIRE(trainer != NULL && (text != NULL || size == 0));
  SPF_TRY(check_reading(trainer, error));
  spf_read_part(&trainer->training.lines, or_empty((spf_text){text, size}), is_last, &trainer->failure);
  return report(trainer, error);
}

spfast_status spfast_trainer_add_sentences(spfast_trainer *trainer, const spfast_text *sentences,
                                           size_t count, spfast_error *error) {
  SPF_REQUIRE(trainer != NULL && (sentences != NULL || count == 0));
  for (size_t i = 0; i < count; i++) SPF_REQUIRE(sentences[i].data != NULL || sentences[i].size == 0);
  SPF_TRY(check_reading(trainer, error));
  for (size_t i = 0; i < count && is_sound(trainer); i++)
    spf_read_sentence(&trainer->training.lines, or_empty(sentences[i]), &trainer->failure);
  return report(trainer, error);
}

spfast_status spfast_trainer_step(spfast_trainer *trainer, double *progress, spfast_error *error) {
  SPF_REQUIRE(trainer != NULL && progress != NULL);
  if (is_sound(trainer)) spf_training_step(&trainer->training, &trainer->failure);
  *progress = trainer->training.progress;
  return report(trainer, error);
}

spfast_status spfast_trainer_finish(spfast_trainer *trainer, spfast_error *error) {
  SPF_REQUIRE(trainer != NULL);
  for (double progress = 0; progress < 1;) SPF_TRY(spfast_trainer_step(trainer, &progress, error));
  return SPFAST_OK;
}

static bool is_done(const spfast_trainer *trainer) {
  return trainer && trainer->training.stage == SPF_STAGE_DONE;
}

spfast_text spfast_trainer_model(const spfast_trainer *trainer) {
  return is_done(trainer) ? spf_buffer_text(&trainer->training.model) : (spfast_text){0};
}

spfast_status spfast_trainer_save(const spfast_trainer *trainer, const char *prefix, bool overwrite,
                                  spfast_error *error) {
  SPF_REQUIRE(is_done(trainer) && prefix != NULL);
  const spf_training *training = &trainer->training;
  const spf_buffer empty = {.allocator = &training->spec.allocator};
  spf_buffer model_path = empty, listing_path = empty, listing = empty;
  spf_buffer_format(&model_path, "%s.model", prefix);
  spf_buffer_format(&listing_path, "%s.vocab", prefix);
  spf_write_listing(&training->spec, training->flags.vocabulary_output_piece_score, &listing);
  spf_output files[] = {{spf_buffer_string(&model_path), spf_buffer_text(&training->model)},
                        {spf_buffer_string(&listing_path), spf_buffer_text(&listing)}};
  spfast_status status =
      files[0].path && files[1].path && !listing.failed
          ? spf_write_files(empty.allocator, NULL, files, SPF_COUNT(files), overwrite, error)
          : spf_out_of_memory(error);
  spf_buffer_free(&model_path);
  spf_buffer_free(&listing_path);
  spf_buffer_free(&listing);
  return status;
}

const char *spfast_trainer_warning(const spfast_trainer *trainer, size_t index) {
  return trainer ? spf_messages_get(&trainer->training.warnings, index) : NULL;
}
