#include "options.h"

#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <stdlib.h>

#include "base/thread.h"
#include "report.h"
#include "train_options.h"

enum { MAX_THREADS = 1024 };

/* Sets of commands. */
enum { IN_ALL = (1 << COMMAND_COUNT) - 1, IN_WRITERS = IN_ALL & ~(1 << INSPECT) };

/* An option either sets `*is_given` or takes a value, which goes to `*value` or is appended to `values`. */
typedef struct option {
  const char *name;
  int commands;
  bool *is_given;
  const char **value;
  char letter;
  spf_buffer *values;
} option;

/* The position of `value` among choices that are listed as "a, b, c". */
static int choose(const char *what, const char *value, const char *choices) {
  int index = 0;
  for (const char *choice = choices; *choice; index++) {
    size_t size = strcspn(choice, ",");
    if (size == strlen(value) && memcmp(choice, value, size) == 0) return index;
    choice += size + strspn(choice + size, ", ");
  }
  fail_usage("unknown %s '%s'; choose from %s", what, value, choices);
}

static uint64_t parse_number(const char *name, const char *value, uint64_t lowest, uint64_t highest) {
  char *end;
  errno = 0;
  uint64_t number = strtoull(value, &end, 10);
  if (end == value || *end || errno || strchr(value, '-') || number < lowest || number > highest)
    fail_usage("%s takes a number from %" PRIu64 " to %" PRIu64 ", not '%s'", name, lowest, highest, value);
  return number;
}

static void parse_sampling(options *parsed, const char *alpha, const char *nbest_size, const char *seed) {
  if (!alpha && (nbest_size || seed)) fail_usage("%s needs --sample ALPHA", seed ? "--seed" : "--nbest-size");
  if (!alpha) return;
  char *end;
  spfast_sample_options sampling = {sizeof sampling, strtod(alpha, &end), .has_seed = seed != NULL};
  if (end == alpha || *end || !isfinite(sampling.alpha) || sampling.alpha < 0)
    fail_usage("--sample takes a number of at least 0, such as 0.1, not '%s'", alpha);
  if (nbest_size && strcmp(nbest_size, "-1") != 0)
    sampling.nbest_size = parse_number("--nbest-size, unless it is -1,", nbest_size, 1, SPFAST_MAX_NBEST);
  if (seed) sampling.seed = parse_number("--seed", seed, 0, UINT64_MAX);
  parsed->samples = true;
  parsed->sampling = sampling;
}

static void parse_format(options *parsed, const char *format) {
  parsed->format = choose("--format", format, "ids, pieces, json, u16, u32, count, megatron");
  parsed->has_format = true;
  if (parsed->command != DECODE) return;
  if (parsed->pieces) fail_usage("choose one of --pieces and --format");
  if (prints_pieces(parsed) || parsed->format == FORMAT_COUNT)
    fail_usage("decode reads --format ids, u16, u32 or megatron, or else --pieces");
}

/* `known` ends in an option without a name. */
static const option *find_option(const option *known, spf_text name) {
  for (; known->name; known++)
    if (spf_text_equal(name, spf_text_of(known->name)) || (name.size == 2 && name.data[1] == known->letter))
      return known;
  return NULL;
}

/* Applies arguments[at] and returns the position of the last argument that it took. */
static size_t take_option(const option *known, options *parsed, char **arguments, size_t at) {
  spf_text name = {arguments[at], strcspn(arguments[at], "=")};
  const option *found = find_option(known, name);
  if (!found && parsed->command == TRAIN) return take_training_flag(parsed, arguments, at);
  if (!found) fail_usage("unknown option '%.*s'", (int)name.size, name.data);
  if (!(found->commands & 1 << parsed->command)) fail_usage("%s takes no %s", arguments[0], found->name);
  bool has_equals_sign = name.data[name.size] == '=';
  if (found->is_given) {
    if (has_equals_sign) fail_usage("%s takes no value", found->name);
    *found->is_given = true;
    return at;
  }
  if (found->value == &parsed->text && parsed->text)
    fail_usage("--text is given twice; put several documents in a file, one to a line");
  const char *value = has_equals_sign ? name.data + name.size + 1 : arguments[at + 1];
  if (!value) fail_usage("%s needs a value", found->name);
  if (found->values)
    spf_buffer_append(found->values, &value, sizeof value);
  else
    *found->value = value;
  return has_equals_sign ? at : at + 1;
}

/* Moves the operands to the front, after the command, and returns their number. */
static size_t take_options(options *parsed, char **arguments, size_t count) {
  const char *prefix_space = NULL, *style = "exact", *format = NULL, *threads = NULL;
  const char *to = NULL, *alpha = NULL, *nbest_size = NULL, *seed = NULL;
  bool add_special = false, parse_special = false, keep_special = false;
  const option known[] = {{"--help", IN_ALL, &parsed->help, .letter = 'h'},
                          {"--family", IN_ALL, .value = &parsed->load.family},
                          {"--lang", IN_ALL, .value = &parsed->load.language},
                          {"--target", IN_ALL, &parsed->load.target},
                          {"--bos", IN_ALL, &parsed->load.add_bos},
                          {"--eos", IN_ALL, &parsed->load.add_eos},
                          {"--no-bos", IN_ALL, &parsed->load.no_bos},
                          {"--no-eos", IN_ALL, &parsed->load.no_eos},
                          {"--special-token", IN_ALL, .values = &parsed->special_tokens},
                          {"--pad-token", IN_ALL, .value = &parsed->load.pad_token},
                          {"--prefix-space", IN_ALL, .value = &prefix_space},
                          {"--output", IN_WRITERS, .value = &parsed->output, .letter = 'o'},
                          {"--force", IN_WRITERS, &parsed->force},
                          {"--to", 1 << CONVERT | 1 << TRAIN, .value = &to},
                          {"--strict", 1 << CONVERT | 1 << TRAIN, &parsed->strict},
                          {"--style", 1 << CONVERT | 1 << TRAIN, .value = &style},
                          {"--text", 1 << ENCODE | 1 << NORMALIZE, .value = &parsed->text},
                          {"--whole", 1 << ENCODE | 1 << DECODE | 1 << NORMALIZE, &parsed->whole},
                          {"--skip-bad-rows", 1 << ENCODE | 1 << TRAIN, &parsed->skips_bad_rows},
                          {"--jsonl", 1 << ENCODE | 1 << DECODE | 1 << TRAIN, .value = &parsed->jsonl_field},
                          {"--format", 1 << ENCODE | 1 << DECODE, .value = &format},
                          {"--add-special", 1 << ENCODE, &add_special},
                          {"--parse-special", 1 << ENCODE, &parse_special},
                          {"--threads", 1 << ENCODE | 1 << TRAIN, .value = &threads},
                          {"--sample", 1 << ENCODE, .value = &alpha},
                          {"--nbest-size", 1 << ENCODE, .value = &nbest_size},
                          {"--seed", 1 << ENCODE, .value = &seed},
                          {"--keep-special", 1 << DECODE, &keep_special},
                          {"--pieces", 1 << DECODE, &parsed->pieces},
                          {"--json", 1 << NORMALIZE | 1 << INSPECT, &parsed->json},
                          {NULL}};
  size_t operands = 0;
  bool options_ended = false;
  for (size_t at = 1; at < count; at++) {
    if (options_ended || arguments[at][0] != '-' || !arguments[at][1]) {
      operands++;
      arguments[operands] = arguments[at];
    } else if (strcmp(arguments[at], "--") == 0) {
      options_ended = true;
    } else {
      at = take_option(known, parsed, arguments, at);
    }
  }
  parsed->load.special_tokens = SPF_ITEMS(const char *, parsed->special_tokens);
  parsed->load.special_token_count = SPF_ITEM_COUNT(const char *, parsed->special_tokens);
  if (prefix_space)
    parsed->load.prefix_space =
        SPFAST_PREFIX_EVERY + choose("--prefix-space", prefix_space, "every, first, never");
  parsed->style = choose("--style", style, "exact, standard");
  if (to) parsed->to = SPFAST_FORMAT_JSON + choose("--to", to, "json, folder, model");
  if (format) parse_format(parsed, format);
  parsed->threads =
      spf_min(threads ? parse_number("--threads", threads, 1, MAX_THREADS) : spfast_default_threads(),
              SPF_MAX_THREADS);
  if (threads && parsed->command == TRAIN) add_training_flag(parsed, SPF_LITERAL("num_threads"), threads);
  parse_sampling(parsed, alpha, nbest_size, seed);
  if (add_special) parsed->flags |= SPFAST_ADD_SPECIAL;
  if (parse_special) parsed->flags |= SPFAST_PARSE_SPECIAL;
  if (keep_special) parsed->flags |= SPFAST_KEEP_SPECIAL;
  return operands;
}

static void check_combination(const options *parsed, const char *name) {
  if (parsed->file_count > 0 && (parsed->command == CONVERT || parsed->command == INSPECT))
    fail_usage("%s takes one source, so '%s' is one too many%s", name, parsed->files[0],
               parsed->command == CONVERT ? "; name the output with -o" : "");
  if (parsed->output && !*parsed->output) fail_usage("the name of the output is empty");
  if (parsed->to == SPFAST_FORMAT_MODEL && parsed->style != SPFAST_STYLE_EXACT)
    fail_usage("--to model takes no --style");
  if (parsed->whole && parsed->jsonl_field) fail_usage("choose one of --whole and --jsonl");
  if (parsed->pieces && parsed->jsonl_field) fail_usage("choose one of --pieces and --jsonl");
  if (parsed->skips_bad_rows && !parsed->jsonl_field) fail_usage("--skip-bad-rows needs --jsonl FIELD");
  if (parsed->load.add_bos && parsed->load.no_bos) fail_usage("choose one of --bos and --no-bos");
  if (parsed->load.add_eos && parsed->load.no_eos) fail_usage("choose one of --eos and --no-eos");
  if (parsed->text && parsed->jsonl_field) fail_usage("choose one of --text and --jsonl");
  if (parsed->text && parsed->file_count > 0)
    fail_usage("--text cannot be combined with the file '%s'; quote text that has spaces", parsed->files[0]);
}

options parse_options(char **arguments, size_t count) {
  static char dash[] = "-", *standard_input[] = {dash};
  options parsed = {.command =
                        choose("command", arguments[0], "convert, encode, decode, normalize, inspect, train"),
                    .load = {.struct_size = sizeof parsed.load},
                    .special_tokens = new_buffer(),
                    .training_flags = new_buffer(),
                    .training_files = new_buffer()};
  size_t operands = take_options(&parsed, arguments, count);
  if (parsed.help) return parsed;
  if (parsed.command == TRAIN) {
    settle_training_files(&parsed, arguments + 1, operands);
  } else {
    if (operands == 0)
      fail_usage("%s needs a source: a model, a tokenizer.json, a GGUF file or a folder", arguments[0]);
    parsed.source = arguments[1];
    parsed.files = arguments + 2;
    parsed.file_count = operands - 1;
  }
  check_combination(&parsed, arguments[0]);
  if (parsed.file_count == 0) {
    parsed.files = standard_input;
    parsed.file_count = 1;
  }
  return parsed;
}

void free_options(options *parsed) {
  spf_buffer_free(&parsed->special_tokens);
  spf_buffer_free(&parsed->training_flags);
  spf_buffer_free(&parsed->training_files);
}
