#include <inttypes.h>

#include "commands.h"
#include "escape.h"
#include "input.h"
#include "output.h"
#include "report.h"

enum { IDS_PER_STEP = 4096, LONGEST_WORD = 40 };

typedef struct decoding {
  spfast_decoder *decoder;
  size_t vocab_size;
  bool whole;
  output out;
  input in;
  uint64_t line;
  bool line_is_open; /* something follows the last line feed */
  spf_buffer text;   /* decoded, and not yet written */
  spfast_id ids[IDS_PER_STEP];
  size_t id_count;
} decoding;

/* Decodes the ids gathered so far or, for `is_flush`, what the decoder holds back. */
static void decode_gathered(decoding *run, bool is_flush) {
  size_t size = 16 * run->id_count + 64;
  spfast_error error;
  spfast_status status;
  do {
    char *room = spf_buffer_reserve(&run->text, size);
    status = is_flush ? spfast_decoder_flush(run->decoder, room, size, &size, &error)
                      : spfast_decoder_step(run->decoder, run->ids, run->id_count, room, size, &size, &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  check(status, &error);
  run->text.size += size;
  run->id_count = 0;
}

static void end_sequence(decoding *run) {
  decode_gathered(run, false);
  decode_gathered(run, true);
  if (!run->whole) spf_buffer_append_string(&run->text, "\n");
}

static void write_text(decoding *run) {
  output_write_prose(&run->out, spf_buffer_text(&run->text));
  spf_buffer_clear(&run->text);
}

static void add_id(decoding *run, spf_text word) {
  uint64_t id = 0;
  size_t digits = 0;
  for (; digits < word.size && word.data[digits] >= '0' && word.data[digits] <= '9'; digits++)
    if (id < run->vocab_size) id = id * 10 + (uint64_t)(word.data[digits] - '0');
  if (digits < word.size || id >= run->vocab_size || word.size > LONGEST_WORD) {
    write_text(run);
    spf_buffer shown = new_buffer();
    if (word.size > LONGEST_WORD) word.size = LONGEST_WORD;
    append_escaped(&shown, word, ESCAPE_CONTROLS);
    fail("%s, line %" PRIu64 ": '%.*s' is %s; ids run from 0 to %zu", run->in.name, run->line,
         (int)shown.size, shown.data, digits < word.size ? "not an id" : "out of range", run->vocab_size - 1);
  }
  run->ids[run->id_count] = (spfast_id)id;
  run->id_count++;
  if (run->id_count == IDS_PER_STEP) decode_gathered(run, false);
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
    if (ends_line && !run->whole) end_sequence(run);
    run->line += ends_line;
    run->line_is_open = !ends_line;
    at = end + 1;
  }
  return text.size;
}

static void decode_file(decoding *run, const char *path) {
  run->in = input_open(path, false);
  if (run->in.refusal) fail("%s %s", run->in.name, run->in.refusal);
  run->line = 1;
  run->line_is_open = false;
  for (;;) {
    size_t taken = take_words(run, spf_buffer_text(&run->in.pending));
    spf_buffer_drop_front(&run->in.pending, taken);
    if (run->in.at_end) break;
    write_text(run);
    input_read(&run->in);
  }
  if (run->line_is_open || run->whole) end_sequence(run);
  write_text(run);
  input_close(&run->in);
}

void run_decode(const spfast_tokenizer *tokenizer, const options *given) {
  decoding run = {.vocab_size = spfast_vocab_size(tokenizer),
                  .whole = given->whole,
                  .out = output_open(given->output, given->force),
                  .text = new_buffer()};
  input_check_paths(given->files, given->file_count, &run.out);
  spfast_error error;
  check(spfast_decoder_new(tokenizer, given->flags, &run.decoder, &error), &error);
  for (size_t i = 0; i < given->file_count; i++) decode_file(&run, given->files[i]);
  output_finish(&run.out);
  spfast_decoder_free(run.decoder);
  spf_buffer_free(&run.text);
}
