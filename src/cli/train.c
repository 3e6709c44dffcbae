#include <inttypes.h>

#include "base/descriptors.h"
#include "base/os.h"
#include "base/transaction.h"
#include "batch.h"
#include "commands.h"
#include "input.h"
#include "report.h"
#include "system.h"

typedef struct training {
  const options *given;
  spfast_trainer *trainer;
  progress done;
  uint64_t bad_rows;
} training;

/* ---- The output ---- */

static void protect_corpus(const options *given, const char *output_path) {
  if (spf_path_kind_of(output_path) != SPF_PATH_FILE) return;
  int file = spf_os_open(output_path);
  if (file < 0) return;
  input_check_paths(given->files, given->file_count, &(output){.file = file});
  close(file);
}

/* Fails now, and not after the training, if the file is in the way or cannot be made. */
static void try_file(const options *given, const char *name, const char *ending) {
  spf_buffer path = new_buffer();
  spf_buffer_format(&path, "%s%s", name, ending);
  protect_corpus(given, spf_buffer_string(&path));
  spf_transaction trial = {{&exiting_allocator}, given->force};
  spfast_error error;
  system_hold_interrupts();
  spfast_status status = spf_transaction_add_file(&trial, spf_buffer_string(&path), &(int){0}, &error);
  spf_transaction_end(&trial);
  system_release_interrupts();
  check_saving(status, &error);
  spf_buffer_free(&path);
}

/* A folder that is absent can be made wherever a file of its name can. */
static void try_folder(const options *given, const char *name) {
  if (spf_path_kind_of(name) != SPF_PATH_ABSENT) {
    try_file(given, name, "/tokenizer.json");
    return;
  }
  size_t size = strlen(name);
  while (size > 1 && strchr("/\\", name[size - 1])) size--;
  spf_buffer bare_name = new_buffer();
  spf_buffer_append(&bare_name, name, size);
  try_file(given, spf_buffer_string(&bare_name), "");
  spf_buffer_free(&bare_name);
}

static void try_outputs(const options *given) {
  if (given->model_prefix) {
    try_file(given, given->model_prefix, ".model");
    try_file(given, given->model_prefix, ".vocab");
  }
  if (!given->output) return;
  spfast_format format = conversion_settings(given).format;
  if (output_is_stream(given->output)) {
    if (format == SPFAST_FORMAT_MODEL && strcmp(given->output, "-") == 0 &&
        system_is_terminal(STANDARD_OUTPUT))
      fail_usage("a model cannot go to a terminal; name a file with -o");
  } else if (format == SPFAST_FORMAT_FOLDER) {
    try_folder(given, given->output);
  } else {
    try_file(given, given->output, "");
  }
}

static void save_results(const training *run) {
  const options *given = run->given;
  spfast_error error;
  if (given->model_prefix) {
    system_hold_interrupts();
    spfast_status status = spfast_trainer_save(run->trainer, given->model_prefix, given->force, &error);
    system_release_interrupts();
    check_saving(status, &error);
  }
  if (!given->output) return;
  spf_text model = spfast_trainer_model(run->trainer);
  spfast_convert_options settings = conversion_settings(given);
  spfast_tokenizer *tokenizer;
  spfast_conversion *conversion;
  check(spfast_load_memory(model.data, model.size, &given->load, &tokenizer, &error), &error);
  check(spfast_convert(tokenizer, &settings, &conversion, &error), &error);
  write_conversion(conversion, given);
  spfast_conversion_free(conversion);
  spfast_free(tokenizer);
}

/* ---- The input ---- */

static void note_read(training *run, size_t size) {
  run->done.bytes += size;
  progress_say(&run->done, false, "reading: %.1f MB", (double)run->done.bytes / 1e6);
}

static void check_adding(const input *in, spfast_status status, const spfast_error *error) {
  if (status != SPFAST_OK) fail("%s: %s", in->name, error->message);
}

static void add_text(training *run, input *in) {
  for (bool is_last = false; !is_last; input_read(in)) {
    is_last = in->at_end;
    spfast_error error;
    check_adding(in, spfast_trainer_add(run->trainer, in->pending.data, in->pending.size, is_last, &error),
                 &error);
    note_read(run, in->pending.size);
    spf_buffer_clear(&in->pending);
  }
}

static void add_rows(training *run, input *in) {
  const char *field = run->given->jsonl_field;
  spf_text line;
  for (uint64_t number = 1; input_read_line(in, &line); number++) {
    note_read(run, line.size + 1);
    bad_row bad = {.detail = ""};
    spf_text document = read_row(line, field, &bad);
    if (bad.problem && !run->given->skips_bad_rows)
      fail("%s, line %" PRIu64 ": cannot read the field '%s': %s%s", in->name, number, field, bad.problem,
           bad.detail);
    run->bad_rows += bad.problem != NULL;
    while (!bad.problem && document.size > 0) {
      spf_text sentence = spf_take_line(&document);
      spfast_error error;
      check_adding(in, spfast_trainer_add_sentences(run->trainer, &sentence, 1, &error), &error);
    }
  }
}

static void add_file(training *run, const char *path) {
  input in = input_open(path, false);
  if (in.refusal) fail("%s %s", in.name, in.refusal);
  if (run->given->jsonl_field)
    add_rows(run, &in);
  else
    add_text(run, &in);
  input_close(&in);
}

/* ---- The whole ---- */

static void check_family(const char *name) {
  for (size_t i = 0; name && spfast_family_name(i); i++)
    if (strcmp(name, spfast_family_name(i)) == 0) return;
  if (name) fail_usage("unknown family '%s'", name);
}

void run_train(const options *given) {
  training run = {given};
  spfast_train_options settings = {sizeof settings, NULL, SPF_ITEMS(spfast_named_text, given->training_flags),
                                   SPF_ITEM_COUNT(spfast_named_text, given->training_flags)};
  spfast_error error;
  spfast_status status = spfast_trainer_new(&settings, &run.trainer, &error);
  if (status == SPFAST_ERROR_ARGUMENT) fail_usage("%s", error.message);
  check(status, &error);
  check_family(given->load.family);
  if (!given->output && (given->to || given->style || given->strict || given->load.family))
    warn("--to, --style, --strict and --family apply only to -o, and not to --model-prefix");
  try_outputs(given);
  input_check_paths(given->files, given->file_count, &(output){.file = -1});

  run.done = progress_start(true);
  for (size_t i = 0; i < given->file_count; i++) add_file(&run, given->files[i]);
  for (double share = 0; share < 1;) {
    check(spfast_trainer_step(run.trainer, &share, &error), &error);
    progress_say(&run.done, share == 1, "training on %.1f MB: %d%%, %.1f s", (double)run.done.bytes / 1e6,
                 (int)(share * 100), system_seconds() - run.done.started);
  }
  if (run.bad_rows) warn("bad rows were skipped (%" PRIu64 ")", run.bad_rows);
  for (size_t i = 0; spfast_trainer_warning(run.trainer, i); i++)
    warn("%s", spfast_trainer_warning(run.trainer, i));
  save_results(&run);
  spfast_trainer_free(run.trainer);
}
