/* All that goes to standard error. Messages are escaped as a whole, so they may quote anything. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "spfast.h"

#if defined(__MINGW32__) && !defined(__clang__)
#define PRINTF_LIKE __attribute__((format(gnu_printf, 1, 2)))
#elif defined(__GNUC__)
#define PRINTF_LIKE __attribute__((format(printf, 1, 2)))
#else
#define PRINTF_LIKE
#endif

void warn(const char *format, ...) PRINTF_LIKE;

/* These remove unfinished output and end the process, from any thread. */
_Noreturn void fail(const char *format, ...) PRINTF_LIKE;
_Noreturn void fail_usage(const char *format, ...) PRINTF_LIKE;
_Noreturn void fail_for_memory(void);

static inline void *allocated(void *memory) {
  if (!memory) fail_for_memory();
  return memory;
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
void progress_show(progress *state, bool is_final);

#endif
