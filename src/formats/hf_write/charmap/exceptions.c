/* Before the map runs, each key is replaced by its result if the later steps would leave that alone.
 * Otherwise it is replaced by a *placeholder*, a numbered marker, which a step after the map turns into the
 * result.
 *
 * SentencePiece takes overlapping keys from the left, which separate steps cannot do. So such keys first get
 * their placeholder inserted before them, wherever they match. Then one step deletes the keys from the left,
 * each with the placeholders inside it. That comes before all other keys are replaced, or it would take their
 * placeholders, which stand for text, to be inside a key too. */
#include "formats/hf_write/charmap/exceptions.h"

#include <stdlib.h>

#include "formats/hf_write/charmap/nfc.h"
#include "formats/hf_write/steps/code_points.h"

enum { MOST_GROUPS = 256, MOST_KEYS = 4096, MOST_KEY_BYTES = 65536 };

/* A placeholder is SPF_MARKER_LEAD and two of these. */
enum { FIRST_DIGIT = SPF_LOWEST_MARKER + 3, DIGIT_COUNT = 24 };
#define DIGIT "[\xEF\xB7\x93-\xEF\xB7\xAA]"
#define ANY_PLACEHOLDER SPF_MARKER_LEAD DIGIT DIGIT
#define FENCE SPF_MARKER_BETWEEN SPF_MARKER_BETWEEN /* no key matches across it */

/* The scripts above U+FFFF, where the standard maps have rules that are too new for NFC. */
static bool is_rare_script(const char *character) {
  return (uint8_t)character[0] == 0xF0 && (uint8_t)character[1] < 0x9D;
}

static bool is_all_rare(spf_text text) {
  for (size_t at = 0; at < text.size; at += spf_utf8_size(text.data[at]))
    if (!is_rare_script(text.data + at)) return false;
  return text.size > 0;
}

static bool knows_rare_scripts(const spf_spec *spec) {
  const char *next = spec->piece_text.data, *end = next + spec->piece_text.size;
  for (; (next = memchr(next, 0xF0, (size_t)(end - next))); next++)
    if (is_rare_script(next)) return true;
  return spec->byte_fallback;
}

static bool stays_rare(const spf_charmap *map, const spf_exception *exception) {
  spf_text key = exception->key, mapped;
  for (size_t at = 0; at < key.size; at += spf_utf8_size(key.data[at]))
    if (spf_charmap_match(map, spf_one_character(key, at), &mapped) && !is_all_rare(mapped)) return false;
  return is_all_rare(key) && is_all_rare(exception->result);
}

/* Returns how many are kept. A rule changes no id if the text is one unknown token with and without it, and
 * it cannot take a character from a rule that does. */
static size_t drop_needless_rules(spf_writer *self, spf_exception *exceptions, size_t count) {
  const spf_charmap *map = &self->spec->normalizer.map;
  if (knows_rare_scripts(self->spec)) return count;
  spf_code_points *needed = spf_writer_allocate(self, 1, sizeof *needed);
  if (!needed) return count;
  for (size_t i = 0; i < count; i++)
    if (!stays_rare(map, &exceptions[i])) spf_add_characters(needed, exceptions[i].key);
  for (size_t i = 0; i < count; i++)
    if (stays_rare(map, &exceptions[i]) && spf_has_any_character(needed, exceptions[i].key)) return count;
  size_t kept = 0;
  for (size_t i = 0; i < count; i++)
    if (!stays_rare(map, &exceptions[i])) exceptions[kept++] = exceptions[i];
  return kept;
}

/* The keys that may overlap come first; they share no character with the others. Then pieces win over rules,
 * and the longer over the shorter. Equal ones form a group, and share their steps. */
static int compare_groups(const spf_exception *a, const spf_exception *b) {
  if (a->may_overlap != b->may_overlap) return b->may_overlap - a->may_overlap;
  if (a->is_piece != b->is_piece) return b->is_piece - a->is_piece;
  if (a->key.size != b->key.size) return a->key.size < b->key.size ? 1 : -1;
  return spf_text_compare(a->result, b->result);
}

static int in_replacing_order(const void *first, const void *second) {
  const spf_exception *a = first, *b = second;
  int order = compare_groups(a, b);
  return order ? order : spf_text_compare(a->key, b->key);
}

/* Finds the keys that their order alone would get wrong, and all that share characters with those. */
static void find_overlaps(spf_writer *self, spf_exception *exceptions, size_t count) {
  spf_code_points *linked = spf_writer_allocate(self, 1, sizeof *linked);
  if (!linked) return;
  for (size_t later = 1; later < count; later++) {
    size_t earlier = 0;
    while (earlier < later && !spf_may_start_inside(exceptions[earlier].key, exceptions[later].key))
      earlier++;
    if (earlier < later) spf_add_characters(linked, exceptions[later].key);
  }
  for (bool has_grown = true; has_grown;) {
    has_grown = false;
    for (size_t i = 0; i < count; i++) {
      if (exceptions[i].may_overlap || !spf_has_any_character(linked, exceptions[i].key)) continue;
      spf_add_characters(linked, exceptions[i].key);
      exceptions[i].may_overlap = true;
      has_grown = true;
    }
  }
}

/* The keys as alternatives, each with room for what may stand between its characters. */
static void append_keys(spf_buffer *regex, const spf_exception *exceptions, size_t count) {
  const char *between = exceptions->may_overlap ? "(?:" SPF_MARKER_BETWEEN "|" ANY_PLACEHOLDER ")*"
                                                : "(?:" SPF_MARKER_BETWEEN ")?";
  for (size_t i = 0; i < count; i++) {
    spf_text key = exceptions[i].key;
    if (i > 0) spf_buffer_append_string(regex, "|");
    for (size_t at = 0; at < key.size; at += spf_utf8_size(key.data[at])) {
      if (at > 0) spf_buffer_append_string(regex, between);
      spf_regex_literal(regex, spf_one_character(key, at));
    }
  }
}

static void append_placeholder(spf_buffer *out, size_t number) {
  spf_buffer_append_string(out, SPF_MARKER_LEAD);
  spf_buffer_append_character(out, FIRST_DIGIT + (int32_t)(number / DIGIT_COUNT));
  spf_buffer_append_character(out, FIRST_DIGIT + (int32_t)(number % DIGIT_COUNT));
}

static size_t group_end(const spf_exception *exceptions, size_t count, size_t begin) {
  size_t end = begin + 1;
  while (end < count && compare_groups(&exceptions[begin], &exceptions[end]) == 0) end++;
  return end;
}

static bool needs_placeholder(const spf_writer *self, const spf_exception *exception) {
  spf_text result = exception->result, ignored;
  for (size_t at = 0; at < result.size; at += spf_utf8_size(result.data[at]))
    if (spf_charmap_match(&self->spec->normalizer.map, spf_text_slice(result, at, result.size), &ignored))
      return true;
  return exception->is_piece || exception->may_overlap || !spf_is_composed(result);
}

static void take_out_group(spf_writer *self, const spf_exception *group, size_t count, size_t number) {
  spf_buffer content = spf_writer_buffer(self);
  if (group->may_overlap) spf_buffer_append_string(&self->regex, "(?=");
  append_keys(&self->regex, group, count);
  if (needs_placeholder(self, group))
    append_placeholder(&content, number);
  else
    spf_buffer_format(&content, FENCE "%s" FENCE, group->result.data);
  spf_put_replace_with(self, group->may_overlap ? ")" : "", true, spf_buffer_text(&content));
  spf_writer_release(self, &content);
}

void spf_take_out_exceptions(spf_writer *self, spf_buffer *list) {
  if (list->size == 0) return;
  spf_exception *exceptions = SPF_ITEMS(spf_exception, *list);
  size_t total = drop_needless_rules(self, exceptions, SPF_ITEM_COUNT(spf_exception, *list));
  size_t count = 0, end = 0; /* how many are within the limits on keys, and on groups too */
  qsort(exceptions, total, sizeof *exceptions, in_replacing_order);
  for (size_t size = 0; count < total && count < MOST_KEYS && size < MOST_KEY_BYTES; count++)
    size += exceptions[count].key.size;
  find_overlaps(self, exceptions, count);
  qsort(exceptions, count, sizeof *exceptions, in_replacing_order);
  for (size_t number = 0, begin = 0; begin < count && number < MOST_GROUPS; number++, begin = end) {
    end = group_end(exceptions, count, begin);
    take_out_group(self, exceptions + begin, end - begin, number);
    bool next_may_overlap = end < count && number + 1 < MOST_GROUPS && exceptions[end].may_overlap;
    if (exceptions[begin].may_overlap && !next_may_overlap) {
      append_keys(&self->regex, exceptions, end);
      spf_put_replace(self, "", FENCE);
    }
  }
  list->size = end * sizeof *exceptions;
  if (end < total)
    spf_warn(
        self,
        "the character map has more irregular rules, or changes more user-defined pieces, than can be listed",
        exceptions[end].key);
}

void spf_put_back_exceptions(spf_writer *self, const spf_buffer *list) {
  const spf_exception *exceptions = SPF_ITEMS(const spf_exception, *list);
  size_t count = SPF_ITEM_COUNT(spf_exception, *list);
  for (size_t number = 0, begin = 0; begin < count; number++, begin = group_end(exceptions, count, begin)) {
    if (!needs_placeholder(self, &exceptions[begin])) continue;
    append_placeholder(&self->regex, number);
    /* Shorter keys at the same place have put their placeholders after it. */
    const char *ending = exceptions[begin].may_overlap ? "(?:" ANY_PLACEHOLDER ")*" : "";
    /* The result has the offset of the key's last character. The marker shows that to spaces.c. */
    spf_buffer content = spf_writer_buffer(self);
    spf_buffer_append_string(&content, SPF_MARKER_BETWEEN);
    spf_buffer_append_text(&content, exceptions[begin].result);
    spf_put_replace_with(self, ending, true, spf_buffer_text(&content));
    spf_writer_release(self, &content);
  }
}
