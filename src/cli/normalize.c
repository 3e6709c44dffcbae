#include "commands.h"
#include "escape.h"
#include "input.h"
#include "output.h"
#include "report.h"

typedef struct normalizing {
  const spfast_tokenizer *tokenizer;
  const options *given;
  output out;
  spf_buffer text, origins, line;
} normalizing;

static spf_text normalize(normalizing *run, spf_text document) {
  size_t size = 2 * document.size + 16;
  spfast_error error;
  spfast_status status;
  do {
    char *text = spf_buffer_scratch(&run->text, size);
    size_t *origins =
        run->given->json ? spf_buffer_scratch(&run->origins, (size + 1) * sizeof *origins) : NULL;
    status =
        spfast_normalize(run->tokenizer, document.data, document.size, text, origins, size, &size, &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  check(status, &error);
  return (spf_text){run->text.data, size};
}

static void append_json(spf_buffer *line, spf_text text, const size_t *origins) {
  spf_buffer_append_string(line, "{\"text\":\"");
  append_escaped(line, text, ESCAPE_JSON);
  spf_buffer_append_string(line, "\",\"offsets\":[");
  for (size_t at = 0; at < text.size; at++) spf_buffer_format(line, "%zu,", origins[at]);
  spf_buffer_format(line, "%zu]}\n", origins[text.size]);
}

static void print_document(normalizing *run, spf_text document) {
  spf_text text = normalize(run, document);
  spf_buffer_clear(&run->line);
  if (run->given->json) {
    append_json(&run->line, text, SPF_ITEMS(size_t, run->origins));
  } else {
    spf_buffer_append_text(&run->line, text);
    if (!run->given->whole) spf_buffer_append_string(&run->line, "\n");
  }
  output_write_prose(&run->out, spf_buffer_text(&run->line));
}

static void print_file(normalizing *run, const char *path) {
  input in = input_open(path, run->given->whole);
  if (in.refusal) fail("%s %s", in.name, in.refusal);
  spf_text line;
  if (run->given->whole)
    print_document(run, input_read_all(&in));
  else
    while (input_read_line(&in, &line)) print_document(run, line);
  input_close(&in);
}

void run_normalize(const spfast_tokenizer *tokenizer, const options *given) {
  normalizing run = {tokenizer,    given,        output_open(given->output, given->force),
                     new_buffer(), new_buffer(), new_buffer()};
  if (given->text) {
    print_document(&run, spf_text_of(given->text));
  } else {
    input_check_paths(given->files, given->file_count, &run.out);
    for (size_t i = 0; i < given->file_count; i++) print_file(&run, given->files[i]);
  }
  output_finish(&run.out);
  spf_buffer_free(&run.text);
  spf_buffer_free(&run.origins);
  spf_buffer_free(&run.line);
}
