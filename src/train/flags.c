#include "train/flags.h"

#include <stdio.h>

#include "base/file.h"
#include "base/limits.h"
#include "base/thread.h"
#include "formats/json/scanner.h"

#define refuse(error, ...) spf_fail(error, SPFAST_ERROR_ARGUMENT, __VA_ARGS__)

/* ---- Values ---- */

/* Ignores case, and takes "-" for "_". */
static bool spells(spf_text text, const char *word) {
  if (text.size != strlen(word)) return false;
  for (size_t i = 0; i < text.size; i++) {
    char byte = text.data[i] == '-' ? '_' : text.data[i];
    if (byte >= 'A' && byte <= 'Z') byte += 'a' - 'A';
    if (byte != word[i]) return false;
  }
  return true;
}

bool spf_parse_integer(spf_text text, int64_t *value) {
  enum { MOST_DIGITS = 18 };
  size_t at = 0;
  while (text.size > 0 && (text.data[text.size - 1] == ' ' || text.data[text.size - 1] == '\r')) text.size--;
  while (at < text.size && text.data[at] == ' ') at++;
  bool is_negative = at < text.size && text.data[at] == '-';
  if (is_negative || (at < text.size && text.data[at] == '+')) at++;
  if (at == text.size || text.size - at > MOST_DIGITS) return false;
  for (*value = 0; at < text.size; at++) {
    if (text.data[at] < '0' || text.data[at] > '9') return false;
    *value = *value * 10 + (text.data[at] - '0');
  }
  if (is_negative) *value = -*value;
  return true;
}

static spfast_status set_switch(const spf_flag *flag, spf_text text, bool *value, spfast_error *error) {
  static const char *const words[][2] = {
      {"false", "true"}, {"f", "t"}, {"no", "yes"}, {"n", "y"}, {"0", "1"}};
  for (size_t i = 0; i < SPF_COUNT(words); i++) {
    *value = text.size == 0 || spells(text, words[i][true]); /* a switch that stands alone is on */
    if (*value || spells(text, words[i][false])) return SPFAST_OK;
  }
  return refuse(error, "%s takes true or false, not %s", flag->name, spf_quote(text).text);
}

static spfast_status set_integer(const spf_flag *flag, spf_text text, int64_t *value, spfast_error *error) {
  if (spf_parse_integer(text, value) && (double)*value >= flag->lowest && (double)*value <= flag->highest)
    return SPFAST_OK;
  return refuse(error, "%s takes a whole number from %.0f to %.0f, not %s", flag->name, flag->lowest,
                flag->highest, spf_quote(text).text);
}

/* `text` ends in NUL. The JSON scanner reads a number alike in every locale, but wants the 0 of 0.5. */
static spfast_status set_fraction(const spf_flag *flag, spf_text text, float *value, spfast_error *error) {
  char digits[64];
  int size = snprintf(digits, sizeof digits, "%s%s", text.data[0] == '.' ? "0" : "", text.data);
  spf_scanner scanner = spf_scanner_of(spf_text_of(digits), NULL);
  double number = 0;
  bool is_number =
      size < (int)sizeof digits && spf_scan_number(&scanner, &number) && scanner.next == scanner.end;
  *value = is_number && number >= 0 && number <= 1 ? (float)number : 0;
  if (*value >= flag->lowest && *value <= flag->highest) return SPFAST_OK;
  return refuse(error, "%s takes a number from %g to %g, not %s", flag->name, flag->lowest, flag->highest,
                spf_quote(text).text);
}

/* Takes one field of CSV off `rest`, which is ours to change, and removes its quotes in place. */
static spf_text take_symbol(spf_text *rest) {
  char *symbol = (char *)rest->data;
  size_t at = 0, size = 0;
  bool is_quoted = symbol[0] == '"';
  if (is_quoted) {
    for (at = 1; at < rest->size; at++) {
      if (symbol[at] == '"') {
        at++;
        if (symbol[at] != '"') break;
      }
      symbol[size++] = symbol[at];
    }
  }
  at += strcspn(symbol + at, ",");
  *rest = spf_text_slice(*rest, spf_min(at + 1, rest->size), rest->size);
  return (spf_text){symbol, is_quoted ? size : at};
}

/* Adds the symbols that `take` finds in `text`, where `separator` ends each. */
static spfast_status extend_list(spf_symbol_list *list, spf_text text, char separator,
                                 spf_text (*take)(spf_text *), spf_arena *arena, spfast_error *error) {
  size_t most = list->count + 1;
  for (size_t at = 0; at < text.size; at++) most += text.data[at] == separator;
  if (most > SPF_MAX_IDS)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the symbols are over the limit of %zu", SPF_MAX_IDS);
  spf_text *symbols = spf_arena_allocate(arena, most, sizeof *symbols);
  if (!symbols) return spf_out_of_memory(error);
  for (size_t i = 0; i < list->count; i++) symbols[i] = list->symbols[i];
  list->symbols = symbols;
  while (text.size > 0) symbols[list->count++] = take(&text);
  return SPFAST_OK;
}

static spfast_status check_text(const char *name, spf_text text, spfast_error *error) {
  if (spf_utf8_valid_size(text) == text.size && !memchr(text.data, '\0', text.size)) return SPFAST_OK;
  return refuse(error, "%s holds NUL or is not UTF-8: %s", name, spf_quote(text).text);
}

static spfast_status set_flag(spf_train_flags *flags, const spf_flag *flag, spf_text given, spf_arena *arena,
                              spfast_error *error) {
  if (given.size > SPF_MAX_FILE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "%s is over the limit of %zu MB", flag->name,
                    SPF_MAX_FILE_SIZE >> 20);
  spf_text text = spf_arena_copy(arena, given);
  if (!text.data) return spf_out_of_memory(error);
  if (flag->kind != SPF_FLAG_BYTES) SPF_TRY(check_text(flag->name, text, error));
  void *value = (char *)flags + flag->offset;
  switch (flag->kind) {
  case SPF_FLAG_SWITCH: return set_switch(flag, text, value, error);
  case SPF_FLAG_INTEGER: return set_integer(flag, text, value, error);
  case SPF_FLAG_FRACTION: return set_fraction(flag, text, value, error);
  case SPF_FLAG_LIST:
    *(spf_symbol_list *)value = (spf_symbol_list){0};
    return extend_list(value, text, ',', take_symbol, arena, error);
  case SPF_FLAG_TEXT:
  case SPF_FLAG_BYTES: *(spf_text *)value = text; break;
  case SPF_FLAG_DEPRECATED: break;
  }
  return SPFAST_OK;
}

static const spf_flag *find_flag(spf_text name) {
  size_t index = 0;
  while (spf_flag_at(index) && !spells(name, spf_flag_at(index)->name)) index++;
  return spf_flag_at(index);
}

/* ---- Flags that name files ---- */

spfast_status spf_read_flag_file(spf_text path, spf_arena *arena, spf_text *contents, spfast_error *error) {
  if (strlen(path.data) != path.size) return refuse(error, "the path %s holds NUL", spf_quote(path).text);
  spf_buffer bytes = {.allocator = arena->allocator};
  spfast_status status = spf_read_file(path.data, &bytes, error);
  if (status == SPFAST_OK) *contents = spf_arena_copy(arena, spf_without_bom(spf_buffer_text(&bytes)));
  spf_buffer_free(&bytes);
  SPF_TRY(status);
  return contents->data ? SPFAST_OK : spf_out_of_memory(error);
}

static spfast_status add_symbols_of_file(spf_symbol_list *list, spf_text path, spf_arena *arena,
                                         spfast_error *error) {
  if (path.size == 0) return SPFAST_OK;
  spf_text lines;
  SPF_TRY(spf_read_flag_file(path, arena, &lines, error));
  SPF_TRY(check_text("a file of symbols", lines, error));
  return extend_list(list, lines, '\n', spf_take_line, arena, error);
}

static spfast_status add_characters_of_file(spf_train_flags *flags, spf_arena *arena, spfast_error *error) {
  if (flags->required_chars_file.size == 0) return SPFAST_OK;
  spf_text lines;
  SPF_TRY(spf_read_flag_file(flags->required_chars_file, arena, &lines, error));
  SPF_TRY(check_text("required_chars_file", lines, error));
  size_t size = flags->required_chars.size;
  char *characters = spf_arena_allocate(arena, size + lines.size + 1, 1);
  if (!characters) return spf_out_of_memory(error);
  memcpy(characters, flags->required_chars.data, size);
  while (lines.size > 0) {
    spf_text line = spf_take_line(&lines);
    memcpy(characters + size, line.data, line.size);
    size += line.size;
  }
  flags->required_chars = (spf_text){characters, size};
  return SPFAST_OK;
}

/* ---- The whole ---- */

static spfast_status read_choices(spf_train_flags *flags, spfast_error *error) {
  static const char *const types[] = {
      [SPFAST_UNIGRAM] = "unigram", [SPFAST_BPE] = "bpe", [SPFAST_WORD] = "word", [SPFAST_CHAR] = "char"};
  for (spfast_algorithm type = SPFAST_UNIGRAM; type <= SPFAST_CHAR; type++)
    if (spells(flags->model_type, types[type])) flags->algorithm = type;
  if (!flags->algorithm)
    return refuse(error, "model_type takes unigram, bpe, char or word, not %s",
                  spf_quote(flags->model_type).text);
  flags->lines_are_counted = spells(flags->input_format, "tsv");
  if (!flags->lines_are_counted && flags->input_format.size && !spells(flags->input_format, "text"))
    return refuse(error, "input_format takes text or tsv, not %s", spf_quote(flags->input_format).text);
  return SPFAST_OK;
}

static const char *fault_of_combination(const spf_train_flags *flags) {
  bool learns_subwords = flags->algorithm == SPFAST_UNIGRAM || flags->algorithm == SPFAST_BPE;
  if (!flags->escape_whitespaces) return "training needs escape_whitespaces to be true";
  if (flags->use_all_vocab && learns_subwords)
    return "use_all_vocab is only for the model types char and word";
  if (flags->pretokenization_delimiter.size && !learns_subwords)
    return "pretokenization_delimiter is only for the model types unigram and bpe";
  if (flags->seed_sentencepieces_file.size && flags->algorithm != SPFAST_UNIGRAM)
    return "seed_sentencepieces_file is only for the model type unigram";
  if (flags->normalization_rule_tsv.size && flags->precompiled_charsmap.size)
    return "give either normalization_rule_tsv or precompiled_charsmap";
  if (strchr(flags->required_chars.data, ' '))
    return "required_chars holds a space; write it as " SPF_SPACE_MARK " (U+2581), as pieces do";
  if (!flags->auto_character_coverage) return NULL;
  if (flags->algorithm != SPFAST_BPE) return "auto_character_coverage is only for the model type bpe";
  if (!flags->byte_fallback) return "auto_character_coverage needs byte_fallback";
  return flags->required_chars.size ? "give either auto_character_coverage or required_chars" : NULL;
}

spfast_status spf_read_train_flags(spf_train_flags *flags, const spfast_named_text *given, size_t count,
                                   spf_arena *arena, spfast_error *error) {
  *flags = (spf_train_flags){0};
  for (size_t i = 0; spf_flag_at(i); i++)
    SPF_TRY(set_flag(flags, spf_flag_at(i), spf_text_of(spf_flag_at(i)->default_value), arena, error));
  for (size_t i = 0; i < count; i++) {
    const spf_flag *flag = find_flag(given[i].name);
    if (!flag) return refuse(error, "spfast does not support the flag %s", spf_quote(given[i].name).text);
    SPF_TRY(set_flag(flags, flag, given[i].text, arena, error));
  }
  SPF_TRY(read_choices(flags, error));
  SPF_TRY(add_symbols_of_file(&flags->control_symbols, flags->control_symbols_file, arena, error));
  SPF_TRY(add_symbols_of_file(&flags->user_defined_symbols, flags->user_defined_symbols_file, arena, error));
  SPF_TRY(add_characters_of_file(flags, arena, error));
  size_t threads = flags->num_threads ? (size_t)flags->num_threads : spf_processor_count();
  flags->num_threads = (int64_t)spf_min(threads, SPF_MAX_THREADS);
  const char *fault = fault_of_combination(flags);
  return fault ? refuse(error, "%s", fault) : SPFAST_OK;
}
