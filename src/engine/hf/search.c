#include "engine/hf/search.h"

#include "engine/hf/spaces.h"

#define NO_MATCH SIZE_MAX

enum { STEPS_PER_BYTE = 4096, MOST_CHOICES = 1 << 20 };

/* A place to come back to if the rest of the program fails. */
typedef struct choice {
  const spf_instruction *instruction;
  size_t at;      /* where it stood; a set has taken its least by then */
  size_t end;     /* of what a set has taken now */
  size_t run_end; /* of all that it could take */
  size_t rank;    /* of the word that was taken */
} choice;

void spf_search_start(spf_search *search, const spf_pattern *pattern, spf_text text, bool is_continuation,
                      spf_buffer *scratch) {
  *search = (spf_search){pattern, text, is_continuation, .last_end = NO_MATCH, .choices = scratch};
  search->budget = ((int64_t)text.size + 1) * STEPS_PER_BYTE + (int64_t)pattern->program_size * 2;
}

static void leave_open(spf_search *search, choice open) {
  spf_buffer_append(search->choices, &open, sizeof open);
  if (search->choices->failed || SPF_ITEM_COUNT(choice, *search->choices) > MOST_CHOICES) search->budget = -1;
}

/* ---- Instructions that take text. Each gives the place after it, or NO_MATCH. ---- */

/* The size of the character at `at` if the set has it, else 0. */
static inline size_t member_size(const spf_character_set *set, spf_text text, size_t at) {
  if (at == text.size) return 0;
  int32_t c;
  size_t size = spf_character_at(text, at, &c);
  return spf_set_has(set, c) ? size : 0;
}

static size_t take_set(spf_search *search, const spf_instruction *repeat, size_t at) {
  size_t count = 0;
  for (size_t size; count < repeat->least; count++, at += size, search->budget--) {
    size = member_size(repeat->set, search->text, at);
    if (size == 0) return NO_MATCH;
  }
  if (repeat->most == repeat->least) return at;
  spfast_span failed = search->failed_runs[repeat->repeat];
  if (repeat->most == SPF_UNBOUNDED && at >= failed.begin && at < failed.end) return NO_MATCH;
  size_t end = at;
  for (size_t size; count < repeat->most; count++, end += size, search->budget--) {
    size = member_size(repeat->set, search->text, end);
    if (size == 0) break;
  }
  if (end > at) leave_open(search, (choice){repeat, at, end, end});
  return end;
}

static size_t step_back(spf_text text, size_t at) {
  int32_t c;
  return at - spf_last_character(spf_text_slice(text, 0, at), &c);
}

static size_t give_back_character(spf_search *search, choice open) {
  const spf_instruction *repeat = open.instruction;
  if (open.end > open.at) {
    open.end = step_back(search->text, open.end);
    leave_open(search, open);
    return open.end;
  }
  if (repeat->most == SPF_UNBOUNDED)
    search->failed_runs[repeat->repeat] = (spfast_span){open.at, open.run_end + 1};
  return NO_MATCH;
}

/* Among words that all have a byte at `depth`, the first whose byte there is not below `byte`. */
static const spf_word *first_word_from(const spf_word *low, const spf_word *high, size_t depth, int byte) {
  while (low < high) {
    const spf_word *middle = low + (high - low) / 2;
    if ((uint8_t)middle->text.data[depth] < byte)
      low = middle + 1;
    else
      high = middle;
  }
  return low;
}

/* Of the words that start at `at`, it takes the one of the lowest rank from `least_rank` on. */
static size_t take_word(spf_search *search, const spf_instruction *list, size_t at, size_t least_rank) {
  const spf_word *low = list->words, *high = low + list->word_count, *best = NULL;
  for (size_t depth = 0; low < high && at + depth < search->text.size; depth++, search->budget--) {
    int byte = (uint8_t)search->text.data[at + depth];
    low = first_word_from(low, high, depth, byte);
    high = first_word_from(low, high, depth, byte + 1);
    for (; low < high && low->text.size == depth + 1; low++, search->budget--)
      if (low->rank >= least_rank && (!best || low->rank < best->rank)) best = low;
  }
  if (!best) return NO_MATCH;
  leave_open(search, (choice){list, at, .rank = best->rank});
  return at + best->text.size;
}

static size_t take_text(spf_search *search, spf_text wanted, size_t at) {
  if (wanted.size > search->text.size - at) return NO_MATCH;
  for (size_t i = 0; i < wanted.size; i++, search->budget--)
    if (search->text.data[at + i] != wanted.data[i]) return NO_MATCH;
  return at + wanted.size;
}

/* ---- The program ---- */

static bool is_at(const spf_search *search, spf_operation anchor, size_t at) {
  spf_text text = search->text;
  if (anchor == SPF_OP_TEXT_END) return at == text.size;
  if (anchor == SPF_OP_LINE_END) return at == text.size || text.data[at] == '\n';
  if (at == 0) return !search->is_continuation;
  return anchor == SPF_OP_LINE_START && at < text.size && text.data[at - 1] == '\n';
}

/* Takes the next way out of the latest choice, and sets the instruction to go on from. */
static size_t go_back(spf_search *search, const spf_instruction **next) {
  search->choices->size -= sizeof(choice);
  choice open = SPF_ITEMS(choice, *search->choices)[SPF_ITEM_COUNT(choice, *search->choices)];
  *next = open.instruction + 1;
  if (open.instruction->operation == SPF_OP_SET) return give_back_character(search, open);
  if (open.instruction->operation == SPF_OP_WORDS)
    return take_word(search, open.instruction, open.at, open.rank + 1);
  *next = open.instruction + open.instruction->skip;
  return open.at;
}

/* The compiler limits how deeply looks nest. */
// NOLINTBEGIN(misc-no-recursion)
static size_t run(spf_search *search, const spf_instruction *next, size_t at);

static bool sees(spf_search *search, const spf_instruction *look, size_t at) {
  for (size_t count = 0; count < look->behind; count++, search->budget--) {
    if (at == 0) return false;
    at = step_back(search->text, at);
  }
  return run(search, look + 1, at) != NO_MATCH;
}

static size_t carry_out(spf_search *search, const spf_instruction *now, size_t at) {
  switch (now->operation) {
  case SPF_OP_TEXT: return take_text(search, now->text, at);
  case SPF_OP_SET: return take_set(search, now, at);
  case SPF_OP_WORDS: return take_word(search, now, at, 0);
  case SPF_OP_BRANCH: leave_open(search, (choice){now, at}); return at;
  case SPF_OP_SKIP: return at;
  case SPF_OP_LOOK: return sees(search, now, at) != now->is_negated ? at : NO_MATCH;
  default: return is_at(search, now->operation, at) ? at : NO_MATCH;
  }
}

/* Where the program ends if it is run from `next` and `at`, or NO_MATCH. */
static size_t run(spf_search *search, const spf_instruction *next, size_t at) {
  size_t outer_size = search->choices->size;
  for (; search->budget >= 0; search->budget--) {
    if (at == NO_MATCH ? search->choices->size == outer_size : next->operation == SPF_OP_ACCEPT) break;
    if (at == NO_MATCH) {
      at = go_back(search, &next);
    } else {
      at = carry_out(search, next, at);
      next += next->operation == SPF_OP_SKIP || next->operation == SPF_OP_LOOK ? next->skip : 1;
    }
  }
  search->choices->size = outer_size;
  return search->budget >= 0 ? at : NO_MATCH;
}
// NOLINTEND(misc-no-recursion)

/* The first place from `at` on where a match may start. Both ends of the text always count. */
static size_t next_candidate(const spf_pattern *pattern, spf_text text, size_t at) {
  if (at == 0 || at >= text.size) return at;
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
  spf_buffer_clear(search->choices);
  while (search->from <= search->text.size && search->budget >= 0) {
    size_t at = next_candidate(search->pattern, search->text, search->from);
    size_t end = run(search, search->pattern->program, at);
    search->from = end == NO_MATCH || end == at ? at + 1 : end;
    if (end == NO_MATCH || end == search->last_end) continue;
    search->last_end = end;
    *match = (spfast_span){at, end};
    return true;
  }
  return false;
}
