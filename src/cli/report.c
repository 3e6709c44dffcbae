#include "report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "bytes.h"
#include "output.h"
#include "system.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

static atomic_bool progress_line_is_open;

static void print(spfast_text text) {
  system_write(STANDARD_ERROR, text.data, text.size);
}

static void say(const char *label, const char *format, va_list arguments) {
  char message[4096];
  vsnprintf(message, sizeof message, format, arguments);
  bytes line = {0};
  if (atomic_exchange(&progress_line_is_open, false)) bytes_append_string(&line, "\n");
  bytes_append_string(&line, label);
  bytes_append_escaped(&line, text_of(message), ESCAPE_CONTROLS);
  bytes_append_string(&line, "\n");
  print(bytes_text(&line));
  bytes_free(&line);
}

/* Other threads may be at work, so no exit handlers run. */
static _Noreturn void quit(int status) {
  output_discard_all();
  _Exit(status);
}

void warn(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say("spfast: warning: ", format, arguments);
  va_end(arguments);
}

void fail(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say("spfast: ", format, arguments);
  va_end(arguments);
  quit(EXIT_BAD_INPUT);
}

void fail_usage(const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  say("spfast: ", format, arguments);
  va_end(arguments);
  print(text_of("See 'spfast --help' for usage.\n"));
  quit(EXIT_BAD_USAGE);
}

void fail_for_memory(void) {
  print(text_of("spfast: out of memory\n"));
  quit(EXIT_BAD_INPUT);
}

progress progress_start(bool is_wanted) {
  double now = system_seconds();
  bool is_visible = is_wanted && system_is_terminal(STANDARD_ERROR);
  return (progress){.started = now, .shown = now, .is_visible = is_visible};
}

void progress_show(progress *state, bool is_final) {
  if (!state->is_visible) return;
  double now = system_seconds();
  if (!is_final && now - state->shown < 0.2) return;
  state->shown = now;
  double megabytes = (double)state->bytes / 1e6;
  double speed = now > state->started ? megabytes / (now - state->started) : 0;
  char line[200];
  snprintf(line, sizeof line, "\r%.1f MB, %" PRIu64 " documents, %" PRIu64 " tokens, %.1f MB/s   %s",
           megabytes, state->documents, state->tokens, speed, is_final ? "\n" : "");
  atomic_store(&progress_line_is_open, !is_final);
  print(text_of(line));
}
