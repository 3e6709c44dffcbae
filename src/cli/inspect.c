#include "commands.h"
#include "output.h"
#include "report.h"

void run_inspect(const spfast_tokenizer *tokenizer, const options *given) {
  bytes report = {0};
  size_t size = 1 << 16;
  spfast_error error;
  spfast_status status;
  do status = spfast_describe(tokenizer, given->json, bytes_reserve(&report, size), size, &size, &error);
  while (status == SPFAST_ERROR_SHORT_BUFFER);
  check(status, &error);
  report.size = size;
  if (size > 0 && report.data[size - 1] != '\n') bytes_append_string(&report, "\n");

  bytes shown = {0};
  bytes_append_escaped(&shown, bytes_text(&report), ESCAPE_PROSE);
  output_print(bytes_text(given->json ? &report : &shown));
  bytes_free(&shown);
  bytes_free(&report);
}
