#include "engine/normalize/editor.h"

#include <utf8proc.h>

#include "base/limits.h"
#include "spec/characters.h"

enum { CAPITAL_I_WITH_DOT = 0x130 }; /* the one character whose lower case is two */

spf_edit_scratch spf_edit_scratch_empty(const spfast_allocator *allocator) {
  spf_buffer empty = {.allocator = allocator};
  return (spf_edit_scratch){{{empty, empty}, {empty, empty}, {empty, empty}}, empty};
}

void spf_edit_scratch_shrink(spf_edit_scratch *scratch, size_t kept) {
  for (size_t i = 0; i < SPF_COUNT(scratch->texts); i++) {
    spf_buffer_shrink(&scratch->texts[i].text, kept);
    spf_buffer_shrink(&scratch->texts[i].origins, kept);
  }
  spf_buffer_shrink(&scratch->code_points, kept);
}

spf_editor spf_edit_start(spf_aligned_text *input, spf_edited_text *output, bool keeps_origins) {
  spf_buffer_clear(&output->text);
  spf_buffer_clear(&output->origins);
  return (spf_editor){.input = input, .output = output, .keeps_origins = keeps_origins};
}

static void note_origin(spf_editor *editor, size_t at) {
  uint32_t origin = (uint32_t)spf_origin(editor->input, at);
  spf_buffer_append(&editor->output->origins, &origin, sizeof origin);
}

void spf_edit_replace(spf_editor *editor, size_t begin, size_t end, spf_text replacement) {
  spf_buffer *text = &editor->output->text;
  if (text->size > SPF_MAX_DOCUMENT_SIZE || text->failed || editor->output->origins.failed) return;
  spf_buffer_append_text(text, spf_text_slice(editor->input->text, editor->copied, begin));
  spf_buffer_append_text(text, replacement);
  for (size_t at = editor->copied; editor->keeps_origins && at < begin + replacement.size; at++)
    note_origin(editor, spf_min(at, begin));
  editor->copied = end;
  editor->has_changed = true;
}

spfast_status spf_edit_finish(spf_editor *editor) {
  const spf_edited_text *output = editor->output;
  size_t size = editor->input->text.size;
  if (editor->has_changed) spf_edit_replace(editor, size, size, SPF_LITERAL(""));
  if (editor->has_changed && editor->keeps_origins) note_origin(editor, size);
  if (output->text.failed || output->origins.failed) return SPFAST_ERROR_MEMORY;
  if (output->text.size > SPF_MAX_DOCUMENT_SIZE) return SPFAST_ERROR_LIMIT;
  if (!editor->has_changed) return SPFAST_OK;
  *editor->input = (spf_aligned_text){.text = spf_buffer_text(&output->text)};
  if (editor->keeps_origins) editor->input->origins = SPF_ITEMS(const uint32_t, output->origins);
  return SPFAST_OK;
}

static int32_t lower_case(int32_t c) {
  if (c >= 0x80) return utf8proc_tolower(c);
  return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c;
}

void spf_edit_lower_case(spf_editor *editor, size_t begin, size_t end) {
  for (size_t at = begin, size; at < end; at += size) {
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
