#include "report.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/file.h"
#include "escape.h"
#include "output.h"
#include "system.h"

enum { EXIT_BAD_INPUT = 1, EXIT_BAD_USAGE = 2 };

static atomic_bool progress_line_is_open;

static void print(spf_text text) {
  spf_write_all(STANDARD_ERROR, text);
}

static void say(const char *label, const char *format, va_list arguments) {
  char message[4096];
  vsnprintf(message, sizeof message, format, arguments);
  spf_buffer line = new_buffer();
  bool ends_progress_line = atomic_exchange(&progress_line_is_open, false);
  if (ends_progress_line) spf_buffer_append_string(&line, "\n");
  spf_buffer_append_string(&line, label);
  append_escaped(&line, spf_text_of(message), ESCAPE_CONTROLS);
  spf_buffer_append_string(&line, "\n");
  print(spf_buffer_text(&line));
  spf_buffer_free(&line);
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
  print(spf_text_of("See 'spfast --help' for usage.\n"));
  quit(EXIT_BAD_USAGE);
}

static void *allocate_or_quit(void *context, size_t size) {
  (void)context;
  void *memory = malloc(size);
  if (memory) return memory;
  print(SPF_LITERAL("spfast: out of memory\n"));
  quit(EXIT_BAD_INPUT);
}

static void release(void *context, void *memory) {
  (void)context;
  free(memory);
}

const spfast_allocator exiting_allocator = {allocate_or_quit, release};

progress progress_start(bool is_wanted) {
  double now = system_seconds();
  bool is_visible = is_wanted && system_is_terminal(STANDARD_ERROR);
  return (progress){.started = now, .shown = now, .is_visible = is_visible};
}

void progress_say(progress *state, bool is_final, const char *format, ...) {
  if (!state->is_visible) return;
  double now = system_seconds();
  if (!is_final && now - state->shown < 0.2) return;
  state->shown = now;
  char words[160], line[200];
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(words, sizeof words, format, arguments);
  va_end(arguments);
  snprintf(line, sizeof line, "\r%s   %s", words, is_final ? "\n" : "");
  atomic_store(&progress_line_is_open, !is_final);
  print(spf_text_of(line));
}

void progress_show(progress *state, bool is_final) {
  double megabytes = (double)state->bytes / 1e6;
  double seconds = system_seconds() - state->started;
  progress_say(state, is_final, "%.1f MB, %" PRIu64 " documents, %" PRIu64 " tokens, %.1f MB/s", megabytes,
               state->documents, state->tokens, seconds > 0 ? megabytes / seconds : 0);
}
