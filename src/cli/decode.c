#include <ctype.h>
#include <inttypes.h>

#include "commands.h"
#include "decode_binary.h"
#include "escape.h"
#include "input.h"
#include "report.h"

enum { LONGEST_WORD = 40 };

/* One file of decimal ids. */
typedef struct decoding {
  id_decoder *decoder;
  input in;
  uint64_t line;
  bool line_is_open; /* something follows the last line feed */
} decoding;

static void add_id(decoding *run, spf_text word) {
  size_t vocab_size = run->decoder->vocab_size;
  uint64_t id = 0;
  size_t digits = 0;
  for (; digits < word.size && word.data[digits] >= '0' && word.data[digits] <= '9'; digits++)
    if (id < vocab_size) id = id * 10 + (uint64_t)(word.data[digits] - '0');
  if (digits < word.size || id >= vocab_size || word.size > LONGEST_WORD) {
    decoder_write(run->decoder);
    spf_buffer shown = new_buffer();
    if (word.size > LONGEST_WORD) word.size = LONGEST_WORD;
    append_escaped(&shown, word, ESCAPE_CONTROLS);
    fail("%s, line %" PRIu64 ": '%.*s' is %s; ids run from 0 to %zu", run->in.name, run->line,
         (int)shown.size, shown.data, digits < word.size ? "not an id" : "out of range", vocab_size - 1);
  }
  decoder_add(run->decoder, (spfast_id)id);
}

/* Brackets and commas too, since ids are often copied from a printed list. */
static bool is_separator(char c) {
  return c == ' ' || c == '\n' || c == '\t' || c == ',' || c == '[' || c == ']';
}

/* Takes the words that are complete and returns their size. */
static size_t take_words(decoding *run, spf_text text) {
  size_t at = 0;
  while (at < text.size) {
    size_t end = at;
    while (end < text.size && !is_separator(text.data[end])) end++;
    if (end == text.size && !run->in.at_end && end - at <= LONGEST_WORD) return at;
    bool ends_line = end < text.size && text.data[end] == '\n';
    spf_text word = spf_text_slice(text, at, end);
    if (ends_line && spf_text_ends_with(word, SPF_LITERAL("\r"))) word.size--;
    if (word.size > 0) add_id(run, word);
    if (ends_line && !run->decoder->given->whole) decoder_end_sequence(run->decoder);
    run->line += ends_line;
    run->line_is_open = !ends_line;
    at = end + 1;
  }
  return text.size;
}

static void decode_text(id_decoder *decoder, const char *path) {
  decoding run = {decoder, input_open(path, false), .line = 1};
  if (run.in.refusal) fail("%s %s; for binary ids, pass --format u16 or u32", run.in.name, run.in.refusal);
  for (;;) {
    size_t taken = take_words(&run, spf_buffer_text(&run.in.pending));
    spf_buffer_drop_front(&run.in.pending, taken);
    if (run.in.at_end) break;
    decoder_write(decoder);
    input_read(&run.in);
  }
  if (run.line_is_open || decoder->given->whole) decoder_end_sequence(decoder);
  input_close(&run.in);
}

/* An index may be left over from an earlier output of the same name. */
static bool starts_with_decimal_ids(const char *path) {
  input in = input_open_binary(path);
  spf_text head = input_read_bytes(&in, 256);
  size_t at = head.size - spf_without_bom(head).size;
  while (at < head.size &&
         (isdigit((uint8_t)head.data[at]) || head.data[at] == '\r' || is_separator(head.data[at])))
    at++;
  input_close(&in);
  return at > 0 && at == head.size;
}

static bool is_binary(const options *given, const binary_corpus *corpus) {
  if (given->has_format) return given->format != FORMAT_IDS;
  return corpus->index_path && !starts_with_decimal_ids(corpus->ids_path);
}

void run_decode(const spfast_tokenizer *tokenizer, const options *given) {
  id_decoder decoder = decoder_open(tokenizer, given);
  spf_arena arena = {&exiting_allocator};
  binary_corpus *corpora = spf_arena_allocate(&arena, given->file_count, sizeof *corpora);
  for (size_t i = 0; i < given->file_count; i++) {
    corpora[i] = find_corpus(given, given->files[i], &arena);
    input_check_path(corpora[i].ids_path, &decoder.out);
  }
  for (size_t i = 0; i < given->file_count; i++) {
    if (is_binary(given, &corpora[i]))
      decode_binary(&decoder, &corpora[i]);
    else
      decode_text(&decoder, corpora[i].ids_path);
    decoder_write(&decoder);
  }
  decoder_finish(&decoder);
  spf_arena_free(&arena);
}
