#include "engine/hf/pattern.h"

#include <utf8proc.h>

size_t spf_white_space_end(spf_text text, size_t at) {
  for (size_t size; at < text.size; at += size) {
    int32_t c;
    size = spf_character_at(text, at, &c);
    if (!spf_is_white_space(c)) break;
  }
  return at;
}

/* The size of the character that ends at `at`, which is not 0. */
static size_t character_before(spf_text text, size_t at, int32_t *c) {
  size_t begin = at - 1;
  while (begin > 0 && at - begin < 4 && spf_utf8_is_trail(text.data[begin])) begin--;
  if (begin + spf_character_at(text, begin, c) != at) *c = SPF_BAD_BYTE;
  return at - begin;
}

size_t spf_white_space_start(spf_text text, size_t at) {
  for (size_t size; at > 0; at -= size) {
    int32_t c;
    size = character_before(text, at, &c);
    if (!spf_is_white_space(c)) break;
  }
  return at;
}

/* As \w. The ranges are the joiners, and the enclosed letters that count as alphabetic. */
static bool is_word(int32_t c) {
  utf8proc_category_t category = utf8proc_category(c);
  return (category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_NL) ||
         category == UTF8PROC_CATEGORY_PC || c == 0x200C || c == 0x200D || (c >= 0x24B6 && c <= 0x24E9) ||
         (c >= 0x1F130 && c <= 0x1F189 && (c - 0x1F130) % 32 < 26);
}

bool spf_touches_word(spf_text text, spfast_span span) {
  int32_t before = SPF_BAD_BYTE, after = SPF_BAD_BYTE;
  if (span.begin > 0) character_before(text, span.begin, &before);
  if (span.end < text.size) spf_character_at(text, span.end, &after);
  return is_word(before) || is_word(after);
}

/* The size of the character at `at` if the atom takes it, else 0. */
static size_t take_character(const spf_atom *atom, spf_text text, size_t at) {
  if (at == text.size) return 0;
  if (atom->kind == SPF_ATOM_SET) {
    for (size_t i = 0, size; i < atom->text.size; i += size) {
      size = spf_utf8_size(atom->text.data[i]);
      if (spf_text_starts_with(spf_text_slice(text, at, text.size), (spf_text){atom->text.data + i, size}))
        return size;
    }
    return 0;
  }
  int32_t c;
  size_t size = spf_character_at(text, at, &c);
  if (atom->kind == SPF_ATOM_SPACE) return spf_is_white_space(c) ? size : 0;
  if (atom->kind == SPF_ATOM_PUNCTUATION) return spf_is_punctuation_mark(c) ? size : 0;
  utf8proc_category_t category = utf8proc_category(c);
  return category >= UTF8PROC_CATEGORY_ND && category <= UTF8PROC_CATEGORY_NO ? size : 0;
}

/* Moves `at` past what the atom takes; false if it does not match there. */
static bool take_atom(spf_search *search, size_t index, size_t *at) {
  const spf_atom *atom = &search->pattern->atoms[index];
  spf_text text = search->text, rest = spf_text_slice(text, *at, text.size);
  switch (atom->kind) {
  case SPF_ATOM_TEXT_START: return *at == 0;
  case SPF_ATOM_TEXT_END: return rest.size == 0;
  case SPF_ATOM_LINE_START: return *at == 0 || text.data[*at - 1] == '\n';
  case SPF_ATOM_LINE_END: return rest.size == 0 || rest.data[0] == '\n';
  case SPF_ATOM_LITERAL: *at += atom->text.size; return spf_text_starts_with(rest, atom->text);
  default: break;
  }
  for (size_t count = 0, size; count < atom->least; count++, *at += size) {
    size = take_character(atom, text, *at);
    if (size == 0) return false;
  }
  if (!atom->is_unbounded) return true;
  /* An atom is tried at ever later places, so one before the end of its last run is inside that run. */
  *at = spf_max(*at, search->run_ends[index]);
  for (size_t size = 1; size > 0; *at += size) size = take_character(atom, text, *at);
  search->run_ends[index] = *at;
  return true;
}

/* Where the first alternative that matches at `begin` ends; 0 if none does. */
static size_t match_end(spf_search *search, size_t begin) {
  size_t at = begin;
  bool is_alive = true;
  for (size_t i = 0; i < search->pattern->count; i++) {
    if (search->pattern->atoms[i].kind != SPF_ATOM_ACCEPT) {
      is_alive = is_alive && take_atom(search, i, &at);
      continue;
    }
    if (is_alive) return at;
    at = begin;
    is_alive = true;
  }
  return 0;
}

static size_t next_candidate(const spf_pattern *pattern, spf_text text, size_t at) {
  if (pattern->lead.size == 0) {
    while (at < text.size && !pattern->starts[(uint8_t)text.data[at]]) at++;
    return at;
  }
  while (at + 8 < text.size && !spf_has_pair(text.data + at, pattern->lead.data)) at += 8;
  for (; at + 1 < text.size; at++)
    if (memcmp(text.data + at, pattern->lead.data, 2) == 0) return at;
  return text.size;
}

bool spf_search_next(spf_search *search, spfast_span *match) {
  size_t at = next_candidate(search->pattern, search->text, search->from);
  while (at < search->text.size) {
    *match = (spfast_span){at, match_end(search, at)};
    search->from = match->end;
    if (match->end) return true;
    at = next_candidate(search->pattern, search->text, at + 1);
  }
  search->from = search->text.size;
  return false;
}
