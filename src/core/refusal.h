/* The core build leaves out all that needs cJSON or utf8proc, and this folder takes its place. */
#ifndef SPF_CORE_REFUSAL_H
#define SPF_CORE_REFUSAL_H

#include "base/error.h"

#if defined(__GNUC__) || defined(__clang__)
#pragma GCC diagnostic ignored "-Wunused-parameter"
#endif

static inline spfast_status spf_refuse(const char *what, spfast_error *error) {
  return spf_fail(
      error, SPFAST_ERROR_UNSUPPORTED,
      "the core build of spfast cannot %s; it runs SentencePiece models, GGUF files and arrays, and the "
      "full library does the rest",
      what);
}

#endif
