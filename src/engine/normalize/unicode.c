/* The edits that take Unicode's tables: lower case and the normal forms. */
#include <utf8proc.h>

#include "base/bits.h"
#include "engine/normalize/editor.h"
#include "spec/characters.h"

enum { CAPITAL_I_WITH_DOT = 0x130 }; /* the one character whose lower case is two */

static int32_t lower_case(int32_t c) {
  if (c >= 0x80) return utf8proc_tolower(c);
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

/* Skips ASCII other than capitals, but never the last byte before `end`. */
static size_t skip_lower_case(const char *text, size_t at, size_t end) {
  for (; at + 8 < end; at += 8) {
    uint64_t bytes = spf_load64(text + at);
    uint64_t others = spf_bytes_in_range(bytes, 'A', 'Z') | (bytes & SPF_EACH_BYTE(0x80));
    if (others) return at + spf_lowest_bit(others) / 8;
  }
  return at;
}

void spf_edit_lower_case(spf_editor *editor, size_t begin, size_t end) {
  for (size_t at = begin, size; at < end; at += size) {
    at = skip_lower_case(editor->input->text.data, at, end);
    int32_t c;
    size = spf_character_at(editor->input->text, at, &c);
    int32_t lower = lower_case(c);
    if (lower == c) continue;
    char bytes[4];
    spf_text spelling = {bytes, spf_utf8_put(lower, bytes)};
    spf_edit_replace(editor, at, at + size, c == CAPITAL_I_WITH_DOT ? SPF_LITERAL("i\xCC\x87") : spelling);
  }
}

/* Marks, and the vowels and finals of Hangul, are all that join or move among what came before. */
static bool is_attached(int32_t c) {
  if (c < 0x300) return false;
  utf8proc_category_t category = utf8proc_category(c);
  return category == UTF8PROC_CATEGORY_MN || category == UTF8PROC_CATEGORY_MC || (c >= 0x1161 && c <= 0x11C2);
}

/* A counting sort of each run of combining characters: utf8proc's own ordering is quadratic. */
static void order_marks(const int32_t *from, size_t count, int32_t *to) {
  for (size_t begin = 0, end; begin < count; begin = end) {
    to[begin] = from[begin];
    end = begin + 1;
    while (end < count && spf_is_combining(from[begin]) && spf_is_combining(from[end])) end++;
    if (end - begin == 1) continue;
    uint32_t class_starts[257] = {0};
    for (size_t i = begin; i < end; i++) class_starts[utf8proc_get_property(from[i])->combining_class + 1]++;
    for (size_t i = 1; i < SPF_COUNT(class_starts); i++) class_starts[i] += class_starts[i - 1];
    for (size_t i = begin; i < end; i++) {
      uint32_t *next = &class_starts[utf8proc_get_property(from[i])->combining_class];
      to[begin + *next] = from[i];
      *next += 1;
    }
  }
}

/* Decomposes the character at `begin` and those attached to it into `parts`. Returns where they end. */
static size_t decompose_cluster(spf_text text, size_t begin, uint32_t form, spf_buffer *parts) {
  int options = UTF8PROC_DECOMPOSE | (form & SPF_FORM_COMPATIBLE ? UTF8PROC_COMPAT : 0);
  int unused = 0;
  size_t end = begin;
  spf_buffer_clear(parts);
  while (end < text.size) {
    int32_t c, more[SPF_LONGEST_DECOMPOSITION];
    size_t size = spf_character_at(text, end, &c);
    if (c == SPF_BAD_BYTE) break;
    utf8proc_ssize_t count =
        utf8proc_decompose_char(c, more, SPF_LONGEST_DECOMPOSITION, (utf8proc_option_t)options, &unused);
    if (count < 1 || count > SPF_LONGEST_DECOMPOSITION || (end > begin && !is_attached(more[0]))) break;
    spf_buffer_append(parts, more, (size_t)count * sizeof *more);
    end += size;
  }
  return end;
}

void spf_edit_normal_form(spf_editor *editor, uint32_t form, spf_buffer *scratch) {
  spf_text text = editor->input->text;
  int options = UTF8PROC_STABLE | (form & SPF_FORM_COMPOSED ? UTF8PROC_COMPOSE : 0);
  for (size_t begin = 0, end; begin < text.size; begin = spf_max(end, begin + 1)) {
    /* By seven, because an accent may follow the eighth. */
    while (begin + 8 <= text.size && spf_is_ascii(text.data + begin)) begin += 7;
    end = begin + 1;
    if ((uint8_t)text.data[begin] < 0x80 && (end == text.size || (uint8_t)text.data[end] < 0x80)) continue;
    end = decompose_cluster(text, begin, form, scratch);
    size_t count = SPF_ITEM_COUNT(int32_t, *scratch);
    int32_t *sorted = spf_buffer_reserve(scratch, spf_bytes_for(count + 1, sizeof *sorted));
    editor->output->text.failed |= scratch->failed;
    if (scratch->failed) return;
    order_marks(SPF_ITEMS(const int32_t, *scratch), count, sorted);
    utf8proc_ssize_t size = utf8proc_reencode(sorted, (utf8proc_ssize_t)count, (utf8proc_option_t)options);
    spf_text result = {(const char *)sorted, (size_t)size};
    if (size > 0 && !spf_text_equal(result, spf_text_slice(text, begin, end)))
      spf_edit_replace(editor, begin, end, result);
  }
}
