#include "train_options.h"

#include "report.h"

static bool is_named(spf_text given, const char *name) {
  if (given.size != strlen(name)) return false;
  for (size_t i = 0; i < given.size; i++)
    if ((given.data[i] == '-' ? '_' : given.data[i]) != name[i]) return false;
  return true;
}

static bool is_truth_value(const char *text) {
  static const char *const words[] = {"true", "false", "True", "False", "1", "0"};
  for (size_t i = 0; text && i < SPF_COUNT(words); i++)
    if (strcmp(text, words[i]) == 0) return true;
  return false;
}

/* NULL if there is no such flag. */
static const char *default_of(spf_text name) {
  for (size_t i = 0; spfast_train_flag(i).name.data; i++)
    if (is_named(name, spfast_train_flag(i).name.data)) return spfast_train_flag(i).text.data;
  return is_named(name, "input") || is_named(name, "model_prefix") ? "" : NULL;
}

static bool is_switch(spf_text name) {
  const char *usual = default_of(name);
  return usual && (strcmp(usual, "true") == 0 || strcmp(usual, "false") == 0);
}

/* `paths` is an argument, and so ours to change. */
static void add_inputs(options *parsed, char *paths) {
  for (char *path = strtok(paths, ","); path; path = strtok(NULL, ","))
    spf_buffer_append(&parsed->training_files, &path, sizeof path);
}

void add_training_flag(options *parsed, spf_text name, const char *value) {
  spf_buffer_append(&parsed->training_flags, &(spfast_named_text){name, spf_text_of(value)},
                    sizeof(spfast_named_text));
}

size_t take_training_flag(options *parsed, char **arguments, size_t at) {
  char *flag = arguments[at] + strspn(arguments[at], "-");
  spf_text name = {flag, strcspn(flag, "=")};
  char *value = flag[name.size] == '=' ? flag + name.size + 1 : NULL;
  if (!value && spf_text_starts_with(name, SPF_LITERAL("no"))) {
    spf_text negated = spf_text_slice(name, 2 + strspn(flag + 2, "-_"), name.size);
    if (is_switch(negated)) {
      add_training_flag(parsed, negated, "false");
      return at;
    }
  }
  if (!default_of(name)) fail_usage("train does not support the option '--%.*s'", (int)name.size, name.data);
  if (!value && is_switch(name) && !is_truth_value(arguments[at + 1])) {
    add_training_flag(parsed, name, "true");
    return at;
  }
  if (!value) {
    at++;
    value = arguments[at];
  }
  if (!value) fail_usage("--%s needs a value", flag);
  if (is_named(name, "input"))
    add_inputs(parsed, value);
  else if (is_named(name, "model_prefix"))
    parsed->model_prefix = value;
  else
    add_training_flag(parsed, name, value);
  return at;
}

void settle_training_files(options *parsed, char **operands, size_t count) {
  spf_buffer_append(&parsed->training_files, operands, count * sizeof *operands);
  parsed->files = SPF_ITEMS(char *, parsed->training_files);
  parsed->file_count = SPF_ITEM_COUNT(char *, parsed->training_files);
  if (!parsed->output && !parsed->model_prefix)
    fail_usage("train needs an output: -o NAME.model, -o NAME.json, -o FOLDER or --model-prefix NAME");
  if (parsed->model_prefix && !*parsed->model_prefix) fail_usage("--model-prefix is empty");
  if (parsed->output && !parsed->to && spf_text_ends_with(spf_text_of(parsed->output), SPF_LITERAL(".model")))
    parsed->to = SPFAST_FORMAT_MODEL;
}
