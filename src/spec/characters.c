#include "spec/characters.h"

bool spf_is_non_printing(int32_t c) {
  return (c >= 0 && c < ' ' && c != '\t' && c != '\n') || (c >= 0x7F && c <= 0xA0) || c == 0xAD ||
         c == 0x200B;
}

bool spf_is_odd_space(int32_t c) {
  return c == 0x2002 || c == 0x2003 || c == 0x2005 || (c >= 0x2008 && c <= 0x200A) || c == 0x202F ||
         c == 0x3000 || c == 0xFFFC;
}

size_t spf_leading_space_size(spf_text text) {
  size_t at = 0;
  while (at < text.size) {
    int32_t c;
    size_t size = spf_character_at(text, at, &c);
    if (!spf_is_python_space(c)) break;
    at += size;
  }
  return at;
}

size_t spf_last_character(spf_text text, int32_t *code_point) {
  size_t size = 1;
  while (size < 4 && size < text.size && spf_utf8_is_trail(text.data[text.size - size])) size++;
  if (spf_character_at(text, text.size - size, code_point) == size) return size;
  *code_point = SPF_BAD_BYTE;
  return 1;
}

size_t spf_trailing_space_size(spf_text text) {
  size_t end = text.size;
  while (end > 0) {
    int32_t c;
    size_t size = spf_last_character(spf_text_slice(text, 0, end), &c);
    if (!spf_is_python_space(c)) break;
    end -= size;
  }
  return text.size - end;
}

size_t spf_find_space_mark(spf_text text, size_t from) {
  for (; from < text.size; from++) {
    const char *found = memchr(text.data + from, SPF_SPACE_MARK[0], text.size - from);
    if (!found) break;
    from = (size_t)(found - text.data);
    if (spf_text_starts_with(spf_text_slice(text, from, text.size), SPF_LITERAL(SPF_SPACE_MARK))) return from;
  }
  return text.size;
}

spf_text spf_with_space_marks(spf_arena *arena, spf_text text) {
  const spf_text mark = SPF_LITERAL(SPF_SPACE_MARK);
  char *marked = spf_arena_allocate(arena, text.size, mark.size);
  size_t size = 0;
  for (size_t at = 0; marked && at < text.size; at++) {
    spf_text part = text.data[at] == ' ' ? mark : spf_text_slice(text, at, at + 1);
    memcpy(marked + size, part.data, part.size);
    size += part.size;
  }
  return (spf_text){marked, size};
}

bool spf_is_language_tag(spf_text text) {
  return text.size > 4 && spf_text_starts_with(text, SPF_LITERAL(">>")) &&
         spf_text_ends_with(text, SPF_LITERAL("<<"));
}
