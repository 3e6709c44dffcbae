/* Seeded text that is hard on a tokenizer: its own pieces glued together, with awkward bytes between. */
#ifndef SPF_TESTS_RANDOM_TEXT_H
#define SPF_TESTS_RANDOM_TEXT_H

#include <string.h>

#include "check.h"

static inline spfast_text random_fragment(const spfast_tokenizer *tokenizer, uint64_t *random, bool is_tame) {
  /* clang-format off */
  static const char *const awkward[] = {
      " ", " ", "  ", "         ", "\n", "\r\n", "\t", "▁", "▁▁▁", "\xC2\xA0", "\xE2\x80\x8B", "e\xCC\x81", "\xCC\x81",
      "ae", "ß", "½", "…", "Ａ", "Ａ!", "ｶﾞ", "\xE1\x84\x92\xE1\x85\xA1\xE1\x86\xAB", "🦙", "𝐀", "日本", "я", "...", ".",
      "<sep>", "<sep", "<s>", "</s>", "(x)", "\x01", "\xFF", "\x80", "\xC3", "\xE2\x96", "\xF0\x9F\xA6", "\xC0\x80",
      "\xE0\x80\x80", "\xED\xA0\x80", "\xF4\x90\x80\x80"};
  /* clang-format on */
  size_t choice = random_below(random, (is_tame ? 40 : 3) * (sizeof awkward / sizeof *awkward) + 1);
  if (choice < sizeof awkward / sizeof *awkward)
    return (spfast_text){awkward[choice], strlen(awkward[choice])};
  if (choice == sizeof awkward / sizeof *awkward) return (spfast_text){"", 1};
  size_t count = spfast_vocab_size(tokenizer);
  spfast_id id = (spfast_id)random_below(random, count);
  bool is_byte = spfast_id_type(tokenizer, id) == SPFAST_TOKEN_BYTE;
  return spfast_id_to_bytes(tokenizer, is_byte ? (spfast_id)(count - 1 - (size_t)id % 100) : id);
}

/* Exactly `size` bytes in an allocation of their own, so that a sanitizer sees any read past them. */
static inline char *random_text(const spfast_tokenizer *tokenizer, uint64_t *random, size_t size) {
  char *text = malloc(size ? size : 1);
  CHECK(text != NULL);
  bool is_tame = random_below(random, 2);
  for (size_t at = 0; at < size;) {
    spfast_text fragment = random_fragment(tokenizer, random, is_tame);
    size_t repeats = random_below(random, 50) ? 1 : random_below(random, 100);
    for (size_t i = 0; i < repeats * fragment.size && at < size; i++)
      text[at++] = fragment.data[i % fragment.size];
  }
  return text;
}

#endif
