/* How a tokenizer.json written by another converter treats text, where that differs from SentencePiece. */
#ifndef SPF_SPEC_PUBLISHED_H
#define SPF_SPEC_PUBLISHED_H

#include "base/text.h"

typedef struct spf_published_spec {
  bool active;
} spf_published_spec;

#endif
