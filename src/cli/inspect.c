#include "commands.h"
#include "escape.h"
#include "output.h"
#include "report.h"

void run_inspect(const spfast_tokenizer *tokenizer, const options *given) {
  spf_buffer report = new_buffer();
  size_t size = 1 << 16;
  spfast_error error;
  spfast_status status;
  do status = spfast_describe(tokenizer, given->json, spf_buffer_reserve(&report, size), size, &size, &error);
  while (status == SPFAST_ERROR_SHORT_BUFFER);
  check(status, &error);
  report.size = size;
  if (size > 0 && report.data[size - 1] != '\n') spf_buffer_append_string(&report, "\n");

  spf_buffer shown = new_buffer();
  append_escaped(&shown, spf_buffer_text(&report), ESCAPE_PROSE);
  output_print(spf_buffer_text(given->json ? &report : &shown));
  spf_buffer_free(&shown);
  spf_buffer_free(&report);
}
