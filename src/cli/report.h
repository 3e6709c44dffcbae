/* All that goes to standard error. Messages are escaped as a whole, so they may quote anything. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "base/buffer.h"

void warn(const char *format, ...) SPF_PRINTF(1, 2);

/* These remove unfinished output and end the process, from any thread. */
_Noreturn void fail(const char *format, ...) SPF_PRINTF(1, 2);
_Noreturn void fail_usage(const char *format, ...) SPF_PRINTF(1, 2);

/* It ends the process when memory runs out, so the program's buffers need no checks. */
extern const spfast_allocator exiting_allocator;

static inline spf_buffer new_buffer(void) {
  return (spf_buffer){.allocator = &exiting_allocator};
}

static inline void check(spfast_status status, const spfast_error *error) {
  if (status != SPFAST_OK) fail("%s", error->message);
}

/* A line on the terminal that is rewritten as work goes on. */
typedef struct progress {
  uint64_t bytes, documents, tokens;
  double started, shown;
  bool is_visible;
} progress;

progress progress_start(bool is_wanted);
/* Unless it is final, the line changes at most five times a second. */
void progress_say(progress *state, bool is_final, const char *format, ...) SPF_PRINTF(3, 4);
/* Says the counts. */
void progress_show(progress *state, bool is_final);

#endif
