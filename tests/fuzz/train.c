/* The input is a line of flags, such as "model_type=bpe split_digits", and then the text to train on. */
#include "fuzz.h"

enum { MOST_TRAINING_FLAGS = 24 };

/* Rules take long to derive, and no file may be read. */
static bool is_left_out(spf_text name) {
  for (size_t at = 0; at + 4 <= name.size; at++) {
    char word[4];
    for (size_t i = 0; i < sizeof word; i++) word[i] = (char)(name.data[at + i] | 0x20);
    if (memcmp(word, "rule", sizeof word) == 0 || memcmp(word, "file", sizeof word) == 0) return true;
  }
  return false;
}

/* NULL after a refusal. */
static spfast_trainer *trained_in_parts(spf_text input, size_t part_size) {
  spfast_named_text flags[MOST_TRAINING_FLAGS] = {
      {SPF_LITERAL("normalization_rule_name"), SPF_LITERAL("identity")},
      {SPF_LITERAL("hard_vocab_limit"), SPF_LITERAL("false")}};
  spfast_train_options options = {sizeof options, NULL, flags, 2};
  for (spf_text line = spf_take_line(&input); line.size > 0 && options.flag_count < MOST_TRAINING_FLAGS;) {
    spf_text value = spf_take_field(&line, ' ');
    spf_text name = spf_take_field(&value, '=');
    if (!is_left_out(name)) flags[options.flag_count++] = (spfast_named_text){name, value};
  }
  spfast_trainer *trainer;
  spfast_error error;
  spfast_status status = spfast_trainer_new(&options, &trainer, &error);
  for (size_t at = 0; status == SPFAST_OK && at < input.size; at += part_size)
    status = spfast_trainer_add(trainer, input.data + at, spf_min(part_size, input.size - at), false, &error);
  if (status == SPFAST_OK) status = spfast_trainer_finish(trainer, &error);
  if (status == SPFAST_OK) return trainer;
  check_refusal(status, &error);
  spfast_trainer_free(trainer);
  return NULL;
}

FUZZ_TARGET(train) {
  spfast_trainer *whole = trained_in_parts(input, input.size + 1);
  if (!whole) return;
  spfast_trainer *in_parts = trained_in_parts(input, 3);
  spf_text model = spfast_trainer_model(whole);
  MUST(in_parts && spf_text_equal(model, spfast_trainer_model(in_parts)));
  spfast_tokenizer *tokenizer;
  MUST(spfast_load_memory(model.data, model.size, NULL, &tokenizer, NULL) == SPFAST_OK);
  spfast_free(tokenizer);
  spfast_trainer_free(whole);
  spfast_trainer_free(in_parts);
}
