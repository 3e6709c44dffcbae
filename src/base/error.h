/* Reporting failures. Everywhere, `error` may be NULL. */
#ifndef SPF_BASE_ERROR_H
#define SPF_BASE_ERROR_H

#include "base/compiler.h"
#include "base/text.h"

/* Returns from the calling function unless `call` gives SPFAST_OK. */
#define SPF_TRY(call)                                                                                        \
  do {                                                                                                       \
    spfast_status tried_ = (call);                                                                           \
    if (tried_ != SPFAST_OK) return tried_;                                                                  \
  } while (0)

void spf_error_set(spfast_error *error, spfast_status status, const char *format, ...) SPF_PRINTF(3, 4);

/* Fills `error` and gives `status`. A macro, so that analyzers see the value. */
#define spf_fail(error, status, ...) (spf_error_set((error), (status), __VA_ARGS__), (status))
void spf_error_set_out_of_memory(spfast_error *error);
#define spf_out_of_memory(error) (spf_error_set_out_of_memory(error), SPFAST_ERROR_MEMORY)

/* Puts "context: " before the message already in `error`. */
void spf_error_prefix(spfast_error *error, const char *context);
/* Puts the name of a file or a key before the message of a failure, and gives `status`. */
spfast_status spf_within(const char *name, spfast_status status, spfast_error *error);

typedef struct spf_quoted {
  char text[328];
} spf_quoted;

/* Untrusted text in double quotes, safe for a terminal: control and invisible characters and invalid
 * bytes are escaped, and a long text is cut. Use as printf("%s", spf_quote(text).text). */
spf_quoted spf_quote(spf_text text);
spf_quoted spf_quote_string(const char *string);

#endif
