#include "spec/character_set.h"

#include <ctype.h>
#include <stdlib.h>
#include <utf8proc.h>

#include "spec/characters.h"

static void advance(spf_text *rest, size_t size) {
  *rest = spf_text_slice(*rest, size, rest->size);
}

bool spf_take_spelling(spf_text *rest, const char *spelling) {
  if (!spf_text_starts_with(*rest, spf_text_of(spelling))) return false;
  advance(rest, strlen(spelling));
  return true;
}

/* The number that from `least` to `most` hexadecimal digits spell, or -1. */
static int32_t take_hexadecimal(spf_text *rest, size_t least, size_t most) {
  int32_t value = 0;
  size_t count = 0;
  for (; count < spf_min(most, rest->size) && isxdigit((uint8_t)rest->data[count]); count++) {
    char digit = rest->data[count];
    value = value * 16 + (digit <= '9' ? digit - '0' : (digit | 0x20) - 'a' + 10);
  }
  advance(rest, count);
  return count >= least && utf8proc_codepoint_valid(value) ? value : -1;
}

/* What follows a backslash, if it is one character; else -1. */
static int32_t take_escaped(spf_text *rest) {
  static const char names[] = "nrtfv";
  static const char meanings[] = "\n\r\t\f\v";
  if (spf_take_spelling(rest, "u")) return take_hexadecimal(rest, 4, 4);
  if (spf_take_spelling(rest, "x{")) {
    int32_t c = take_hexadecimal(rest, 1, 6);
    return spf_take_spelling(rest, "}") ? c : -1;
  }
  if (spf_take_spelling(rest, "x")) {
    int32_t c = take_hexadecimal(rest, 2, 2);
    return c < 0x80 ? c : -1; /* Oniguruma takes a higher one for a byte */
  }
  if (rest->size == 0) return -1;
  char first = rest->data[0];
  advance(rest, 1);
  const char *name = memchr(names, first, sizeof names - 1);
  if (name) return meanings[name - names];
  /* To fancy_regex, \< and \> are the ends of a word. */
  bool is_itself = spf_is_ascii_punctuation(first) ? first != '<' && first != '>' : (uint8_t)first <= ' ';
  return is_itself ? first : -1;
}

int32_t spf_take_literal(spf_text *rest, const char *operators) {
  spf_text after = *rest;
  int32_t c = -1;
  if (spf_take_spelling(&after, "\\"))
    c = take_escaped(&after);
  else if (after.size > 0 && !memchr(operators, after.data[0], strlen(operators)))
    advance(&after, spf_character_at(after, 0, &c));
  if (c >= 0) *rest = after;
  return c;
}

/* The inside of \p{L} or \p{Lu}, and the closing brace. */
static bool take_categories(spf_text *rest, spf_character_set *set) {
  /* In the order of utf8proc_category_t. */
  static const char names[] = "CnLuLlLtLmLoMnMcMeNdNlNoPcPdPsPePiPfPoSmScSkSoZsZlZpCcCfCsCo";
  const char *brace = memchr(rest->data, '}', spf_min(rest->size, 3));
  size_t size = brace ? (size_t)(brace - rest->data) : 0;
  uint32_t categories = 0;
  for (size_t i = 0; size > 0 && names[2 * i]; i++)
    if (memcmp(names + 2 * i, rest->data, size) == 0) categories |= 1U << i;
  if (categories) advance(rest, size + 1);
  set->categories |= categories;
  return categories != 0;
}

static bool take_class(spf_text *rest, spf_character_set *set) {
  if (spf_take_spelling(rest, "\\s"))
    set->has_spaces = true;
  else if (spf_take_spelling(rest, "\\S"))
    set->has_non_spaces = true;
  else if (spf_take_spelling(rest, "\\d"))
    set->categories |= 1U << UTF8PROC_CATEGORY_ND;
  else
    return spf_take_spelling(rest, "\\p{") && take_categories(rest, set);
  return true;
}

/* Doubled, these combine two sets in one syntax or both. */
static bool starts_set_operator(spf_text rest) {
  return spf_take_spelling(&rest, "&&") || spf_take_spelling(&rest, "--") || spf_take_spelling(&rest, "~~");
}

/* What is between the brackets, and the closing one. */
static bool take_members(spf_text *rest, spf_character_set *set, spf_buffer *ranges) {
  set->is_negated = spf_take_spelling(rest, "^");
  do {
    if (starts_set_operator(*rest)) return false;
    spf_range range = {.first = spf_take_literal(rest, "[]")};
    if (range.first < 0 && !take_class(rest, set)) return false;
    if (starts_set_operator(*rest)) return false;
    bool has_end = !spf_text_starts_with(*rest, SPF_LITERAL("-]")) && spf_take_spelling(rest, "-");
    range.last = has_end ? spf_take_literal(rest, "[]") : range.first;
    if (has_end && (range.first < 0 || range.last < range.first)) return false;
    if (range.first >= 0) spf_buffer_append(ranges, &range, sizeof range);
  } while (!spf_take_spelling(rest, "]"));
  return true;
}

static int by_first(const void *a, const void *b) {
  return ((const spf_range *)a)->first - ((const spf_range *)b)->first;
}

/* Moves the set and its ranges, which may overlap, into the arena. */
static const spf_character_set *keep(spf_arena *arena, spf_character_set set, const spf_range *ranges,
                                     size_t count) {
  spf_character_set *kept = spf_arena_allocate(arena, 1, sizeof *kept);
  spf_range *sorted = spf_arena_allocate(arena, count + 1, sizeof *sorted);
  if (!kept || !sorted) return NULL;
  if (count > 0) memcpy(sorted, ranges, count * sizeof *sorted);
  qsort(sorted, count, sizeof *sorted, by_first);
  *kept = set;
  kept->ranges = sorted;
  for (size_t i = 0; i < count; i++) {
    spf_range *latest = kept->range_count ? &sorted[kept->range_count - 1] : NULL;
    if (!latest || sorted[i].first > latest->last)
      sorted[kept->range_count++] = sorted[i];
    else if (sorted[i].last > latest->last)
      latest->last = sorted[i].last;
  }
  for (int32_t c = 0; c < 0x80; c++) kept->ascii[c / 64] |= (uint64_t)spf_set_search(kept, c) << c % 64;
  return kept;
}

const spf_character_set *spf_set_of_one(spf_arena *arena, int32_t c) {
  return keep(arena, (spf_character_set){0}, &(spf_range){c, c}, 1);
}

spfast_status spf_take_set(spf_text *rest, spf_arena *arena, const spf_character_set **set) {
  spf_character_set taken = {0};
  spf_buffer ranges = {.allocator = arena->allocator};
  bool is_known = true;
  if (spf_take_spelling(rest, ".")) {
    taken.is_negated = true;
    spf_buffer_append(&ranges, &(spf_range){'\n', '\n'}, sizeof(spf_range));
  } else {
    is_known = spf_take_spelling(rest, "[") ? take_members(rest, &taken, &ranges) : take_class(rest, &taken);
  }
  *set = keep(arena, taken, SPF_ITEMS(spf_range, ranges), SPF_ITEM_COUNT(spf_range, ranges));
  bool has_failed = !*set || ranges.failed;
  spf_buffer_free(&ranges);
  if (has_failed) return SPFAST_ERROR_MEMORY;
  return is_known ? SPFAST_OK : SPFAST_ERROR_UNSUPPORTED;
}

static int against_range(const void *character, const void *range) {
  int32_t c = *(const int32_t *)character;
  return (c > ((const spf_range *)range)->last) - (c < ((const spf_range *)range)->first);
}

bool spf_set_search(const spf_character_set *set, int32_t c) {
  bool is_member = spf_is_white_space(c) ? set->has_spaces : set->has_non_spaces;
  if (set->categories && c >= 0) is_member |= set->categories >> utf8proc_category(c) & 1;
  is_member = is_member || bsearch(&c, set->ranges, set->range_count, sizeof *set->ranges, against_range);
  return is_member != set->is_negated;
}

static uint8_t first_byte_of(int32_t c) {
  uint8_t bytes[4];
  utf8proc_encode_char(c, bytes);
  return bytes[0];
}

void spf_mark_first_bytes(const spf_character_set *set, bool starts[256]) {
  enum { FIRST_LEAD = 0xC2 };
  for (int32_t c = 0; c < 0x80; c++) starts[c] |= spf_set_has(set, c);
  if (set->categories || set->has_spaces || set->has_non_spaces || set->is_negated)
    memset(starts + FIRST_LEAD, true, 256 - FIRST_LEAD);
  for (const spf_range *range = set->ranges; range < set->ranges + set->range_count; range++)
    for (size_t byte = spf_max(first_byte_of(range->first), FIRST_LEAD); byte <= first_byte_of(range->last);
         byte++)
      starts[byte] = true;
}
