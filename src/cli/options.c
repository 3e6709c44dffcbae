#include "options.h"

#include <stdlib.h>

#include "report.h"

enum { MAX_THREADS = 1024 };

typedef enum option_id {
  OPTION_HELP,
  OPTION_FAMILY,
  OPTION_LANG,
  OPTION_TARGET,
  OPTION_BOS,
  OPTION_EOS,
  OPTION_PREFIX_SPACE,
  OPTION_OUTPUT,
  OPTION_FORCE,
  OPTION_STRICT,
  OPTION_STYLE,
  OPTION_TEXT,
  OPTION_WHOLE,
  OPTION_JSONL,
  OPTION_FORMAT,
  OPTION_ADD_SPECIAL,
  OPTION_PARSE_SPECIAL,
  OPTION_THREADS,
  OPTION_KEEP_SPECIAL,
  OPTION_JSON,
  OPTION_COUNT
} option_id;

enum { IN_ALL = (1 << COMMAND_COUNT) - 1, IN_WRITERS = IN_ALL & ~(1 << INSPECT) };

static const struct {
  const char *name;
  int commands;
  bool has_value;
  char letter;
} known[OPTION_COUNT] = {
    [OPTION_HELP] = {"--help", IN_ALL, false, 'h'},
    [OPTION_FAMILY] = {"--family", IN_ALL, true, 0},
    [OPTION_LANG] = {"--lang", IN_ALL, true, 0},
    [OPTION_TARGET] = {"--target", IN_ALL, false, 0},
    [OPTION_BOS] = {"--bos", IN_ALL, false, 0},
    [OPTION_EOS] = {"--eos", IN_ALL, false, 0},
    [OPTION_PREFIX_SPACE] = {"--prefix-space", IN_ALL, true, 0},
    [OPTION_OUTPUT] = {"--output", IN_WRITERS, true, 'o'},
    [OPTION_FORCE] = {"--force", IN_WRITERS, false, 0},
    [OPTION_STRICT] = {"--strict", 1 << CONVERT, false, 0},
    [OPTION_STYLE] = {"--style", 1 << CONVERT, true, 0},
    [OPTION_TEXT] = {"--text", 1 << ENCODE, true, 0},
    [OPTION_WHOLE] = {"--whole", 1 << ENCODE | 1 << DECODE, false, 0},
    [OPTION_JSONL] = {"--jsonl", 1 << ENCODE, true, 0},
    [OPTION_FORMAT] = {"--format", 1 << ENCODE, true, 0},
    [OPTION_ADD_SPECIAL] = {"--add-special", 1 << ENCODE, false, 0},
    [OPTION_PARSE_SPECIAL] = {"--parse-special", 1 << ENCODE, false, 0},
    [OPTION_THREADS] = {"--threads", 1 << ENCODE, true, 0},
    [OPTION_KEEP_SPECIAL] = {"--keep-special", 1 << DECODE, false, 0},
    [OPTION_JSON] = {"--json", 1 << INSPECT, false, 0},
};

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

static size_t parse_threads(const char *value) {
  char *end;
  unsigned long threads = strtoul(value, &end, 10);
  if (*end || threads < 1 || threads > MAX_THREADS)
    fail_usage("--threads takes a number from 1 to %d, not '%s'", MAX_THREADS, value);
  return threads;
}

static void apply(options *parsed, option_id id, const char *value) {
  switch (id) {
  case OPTION_HELP: parsed->help = true; break;
  case OPTION_FAMILY: parsed->load.family = value; break;
  case OPTION_LANG: parsed->load.language = value; break;
  case OPTION_TARGET: parsed->load.target = true; break;
  case OPTION_BOS: parsed->load.add_bos = true; break;
  case OPTION_EOS: parsed->load.add_eos = true; break;
  case OPTION_PREFIX_SPACE:
    parsed->load.prefix_space = SPFAST_PREFIX_EVERY + choose("--prefix-space", value, "every, first, never");
    break;
  case OPTION_OUTPUT:
    if (!*value) fail_usage("the name of the output is empty");
    parsed->output = value;
    break;
  case OPTION_FORCE: parsed->force = true; break;
  case OPTION_STRICT: parsed->strict = true; break;
  case OPTION_STYLE: parsed->style = choose("--style", value, "exact, standard"); break;
  case OPTION_TEXT:
    if (parsed->text) fail_usage("--text is given twice; put several documents in a file, one to a line");
    parsed->text = value;
    break;
  case OPTION_WHOLE: parsed->whole = true; break;
  case OPTION_JSONL: parsed->jsonl_field = value; break;
  case OPTION_FORMAT: parsed->format = choose("--format", value, "ids, pieces, json, u16, u32"); break;
  case OPTION_ADD_SPECIAL: parsed->flags |= SPFAST_ADD_SPECIAL; break;
  case OPTION_PARSE_SPECIAL: parsed->flags |= SPFAST_PARSE_SPECIAL; break;
  case OPTION_THREADS: parsed->threads = parse_threads(value); break;
  case OPTION_KEEP_SPECIAL: parsed->flags |= SPFAST_KEEP_SPECIAL; break;
  case OPTION_JSON: parsed->json = true; break;
  case OPTION_COUNT: break;
  }
}

static option_id find_option(const char *argument, size_t size) {
  for (option_id id = 0; id < OPTION_COUNT; id++) {
    bool is_long = strlen(known[id].name) == size && memcmp(known[id].name, argument, size) == 0;
    if (is_long || (size == 2 && argument[1] == known[id].letter)) return id;
  }
  fail_usage("unknown option '%.*s'", (int)size, argument);
}

/* Applies arguments[at] and returns the position of the last argument that it took. */
static size_t take_option(options *parsed, char **arguments, size_t at) {
  size_t name_size = strcspn(arguments[at], "=");
  option_id id = find_option(arguments[at], name_size);
  if (!(known[id].commands & 1 << parsed->command))
    fail_usage("%s takes no %s", arguments[0], known[id].name);
  const char *value = "";
  if (arguments[at][name_size] == '=') {
    if (!known[id].has_value) fail_usage("%s takes no value", known[id].name);
    value = arguments[at] + name_size + 1;
  } else if (known[id].has_value) {
    at++;
    value = arguments[at];
    if (!value) fail_usage("%s needs a value", known[id].name);
  }
  apply(parsed, id, value);
  return at;
}

static void check_combination(const options *parsed, const char *name) {
  if (parsed->file_count > 0 && (parsed->command == CONVERT || parsed->command == INSPECT))
    fail_usage("%s takes one source, so '%s' is one too many%s", name, parsed->files[0],
               parsed->command == CONVERT ? "; name the output with -o" : "");
  if (parsed->whole && parsed->jsonl_field) fail_usage("choose one of --whole and --jsonl");
  if (parsed->text && parsed->jsonl_field) fail_usage("choose one of --text and --jsonl");
  if (parsed->text && parsed->file_count > 0)
    fail_usage("--text cannot be combined with the file '%s'; quote text that has spaces", parsed->files[0]);
}

options parse_options(char **arguments, size_t count) {
  static char dash[] = "-", *standard_input[] = {dash};
  options parsed = {.command = choose("command", arguments[0], "convert, encode, decode, inspect"),
                    .load = {.struct_size = sizeof parsed.load},
                    .threads = spfast_default_threads()};
  size_t operands = 0; /* they are moved to the front, after the command */
  bool options_ended = false;
  for (size_t at = 1; at < count; at++) {
    if (options_ended || arguments[at][0] != '-' || !arguments[at][1]) {
      operands++;
      arguments[operands] = arguments[at];
    } else if (strcmp(arguments[at], "--") == 0) {
      options_ended = true;
    } else {
      at = take_option(&parsed, arguments, at);
    }
  }
  if (parsed.help) return parsed;
  if (operands == 0) fail_usage("%s needs a source: a model, a tokenizer.json or a folder", arguments[0]);
  parsed.source = arguments[1];
  parsed.files = arguments + 2;
  parsed.file_count = operands - 1;
  check_combination(&parsed, arguments[0]);
  if (parsed.file_count == 0) {
    parsed.files = standard_input;
    parsed.file_count = 1;
  }
  return parsed;
}
