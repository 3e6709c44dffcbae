/* White space and words, as `tokenizers` tells them apart. */
#ifndef SPF_ENGINE_HF_SPACES_H
#define SPF_ENGINE_HF_SPACES_H

#include "base/bits.h"
#include "spec/characters.h"

/* Where the white space that starts at `at` ends, and where that which ends at `at` starts. */
size_t spf_white_space_end(spf_text text, size_t at);
size_t spf_white_space_start(spf_text text, size_t at);
/* Whether a letter, mark, digit or connector lies on either side of `span`. */
bool spf_touches_word(spf_text text, spfast_span span);

/* The size of the space or U+2581 at `at`; 0 if something else is there. */
static inline size_t spf_mark_size(spf_text text, size_t at) {
  if (at < text.size && text.data[at] == ' ') return 1;
  spf_text mark = SPF_LITERAL(SPF_SPACE_MARK);
  return spf_text_starts_with(spf_text_slice(text, at, text.size), mark) ? mark.size : 0;
}

/* The place of the first one at or after `at`, else the text's size. */
static inline size_t spf_next_mark(spf_text text, size_t at) {
  while (at < text.size && !spf_mark_size(text, at)) at++;
  return at;
}

/* Whether one of the eight bytes at `bytes` starts the two of `pair`. It reads nine. */
SPF_INLINE bool spf_has_pair(const char *bytes, const char *pair) {
  uint64_t differences =
      (spf_load64(bytes) ^ SPF_EACH_BYTE(pair[0])) | (spf_load64(bytes + 1) ^ SPF_EACH_BYTE(pair[1]));
  return (differences - SPF_EACH_BYTE(1)) & ~differences & SPF_EACH_BYTE(0x80);
}

/* Whether eight bytes are all from ' ' to '~'. */
SPF_INLINE bool spf_is_printable(const char *bytes) {
  uint64_t word = spf_load64(bytes);
  return !((word | (word + SPF_EACH_BYTE(1)) | (word - SPF_EACH_BYTE(' '))) & SPF_EACH_BYTE(0x80));
}

#endif
