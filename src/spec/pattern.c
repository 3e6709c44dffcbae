/* A recursive descent that writes the program as it reads. MOST_NESTED_GROUPS bounds the recursion. */
// NOLINTBEGIN(misc-no-recursion)
#include "spec/pattern.h"

#include <stdlib.h>
#include <utf8proc.h>

#define OPERATORS "^$.|?*+()[{"

enum { MOST_NESTED_GROUPS = 32, MOST_COUNTED = 255 /* in {n,m} */, FEWEST_WORDS = 8 };

typedef struct compiler {
  spf_text rest;
  spf_syntax syntax;
  spf_arena *arena;
  spf_buffer program; /* spf_instruction */
  char *literals;     /* room for their bytes, which are never more than their spelling */
  size_t nesting;
  uint32_t repeat_count;
} compiler;

/* What holds for every match of a part of the pattern. */
typedef struct summary {
  bool starts[256];
  bool fixes_start; /* inside the text, it matches only before a byte of `starts` */
  size_t shortest;  /* in bytes, or fewer */
  size_t width;     /* in characters, unless `has_many_widths` */
  bool has_many_widths;
} summary;

static bool take(compiler *self, const char *spelling) {
  return spf_take_spelling(&self->rest, spelling);
}

static size_t next_place(const compiler *self) {
  return SPF_ITEM_COUNT(spf_instruction, self->program);
}

static spf_instruction *instruction_at(const compiler *self, size_t place) {
  return SPF_ITEMS(spf_instruction, self->program) + place;
}

static spfast_status emit(compiler *self, spf_instruction instruction) {
  spf_buffer_append(&self->program, &instruction, sizeof instruction);
  return self->program.failed ? SPFAST_ERROR_MEMORY : SPFAST_OK;
}

/* It does nothing, until skip_to_here gives it a job. */
static spfast_status emit_placeholder(compiler *self) {
  return emit(self, (spf_instruction){SPF_OP_SKIP, .skip = 1});
}

static void skip_to_here(compiler *self, size_t place, spf_operation operation) {
  instruction_at(self, place)->operation = operation;
  instruction_at(self, place)->skip = (int32_t)(next_place(self) - place);
}

/* ---- Characters ---- */

static bool starts_count(spf_text rest) {
  return rest.size > 0 && memchr("?*+{", rest.data[0], 4);
}

/* The characters that stand for themselves, up to one that is repeated. */
static spf_text take_text(compiler *self) {
  const char *start = self->literals;
  for (spf_text after = self->rest;; self->rest = after) {
    int32_t c = spf_take_literal(&after, OPERATORS);
    if (c < 0 || starts_count(after)) return (spf_text){start, (size_t)(self->literals - start)};
    self->literals += utf8proc_encode_char(c, (uint8_t *)self->literals);
  }
}

static summary summary_of_text(spf_text text) {
  summary part = {.fixes_start = true, .shortest = text.size};
  part.starts[(uint8_t)text.data[0]] = true;
  for (size_t at = 0; at < text.size; at++) part.width += !spf_utf8_is_trail(text.data[at]);
  return part;
}

static bool take_number(compiler *self, uint32_t *number) {
  size_t size = self->rest.size;
  for (*number = 0; *number <= MOST_COUNTED && self->rest.size > 0;) {
    char digit = self->rest.data[0];
    if (digit < '0' || digit > '9') break;
    *number = *number * 10 + (uint32_t)(digit - '0');
    self->rest = spf_text_slice(self->rest, 1, self->rest.size);
  }
  return self->rest.size < size && *number <= MOST_COUNTED;
}

/* What follows the opening brace of {n}, {n,} or {n,m}. */
static bool take_bounds(compiler *self, spf_instruction *repeat) {
  if (!take_number(self, &repeat->least)) return false;
  repeat->most = take(self, ",") ? SPF_UNBOUNDED : repeat->least;
  if (take(self, "}")) return true;
  return take_number(self, &repeat->most) && repeat->most >= repeat->least && take(self, "}");
}

static spfast_status compile_set(compiler *self, summary *part) {
  spf_instruction repeat = {SPF_OP_SET};
  int32_t c = spf_take_literal(&self->rest, OPERATORS);
  if (c < 0) SPF_TRY(spf_take_set(&self->rest, self->arena, &repeat.set));
  if (c >= 0) repeat.set = spf_set_of_one(self->arena, c);
  if (!repeat.set) return SPFAST_ERROR_MEMORY;
  repeat.least = 1;
  repeat.most = 1;
  if (take(self, "?")) {
    repeat.least = 0;
  } else if (take(self, "*")) {
    repeat.least = 0;
    repeat.most = SPF_UNBOUNDED;
  } else if (take(self, "+")) {
    repeat.most = SPF_UNBOUNDED;
  } else if (take(self, "{") && !take_bounds(self, &repeat)) {
    return SPFAST_ERROR_UNSUPPORTED;
  }
  if (repeat.most == SPF_UNBOUNDED) repeat.repeat = self->repeat_count++;
  if (self->repeat_count > SPF_MAX_REPEATS) return SPFAST_ERROR_UNSUPPORTED;
  *part = (summary){.fixes_start = repeat.least > 0,
                    .shortest = repeat.least,
                    .width = repeat.least,
                    .has_many_widths = repeat.most > repeat.least};
  spf_mark_first_bytes(repeat.set, part->starts);
  return emit(self, repeat);
}

/* ---- Sequences and groups ---- */

static spfast_status compile_alternatives(compiler *self, summary *whole);

static spfast_status compile_inside(compiler *self, summary *inside) {
  if (self->nesting == MOST_NESTED_GROUPS) return SPFAST_ERROR_UNSUPPORTED;
  self->nesting++;
  SPF_TRY(compile_alternatives(self, inside));
  self->nesting--;
  return take(self, ")") ? SPFAST_OK : SPFAST_ERROR_UNSUPPORTED;
}

static spfast_status compile_look(compiler *self, bool is_behind, bool is_negated, summary *part) {
  size_t place = next_place(self);
  SPF_TRY(emit_placeholder(self));
  summary inside;
  SPF_TRY(compile_inside(self, &inside));
  if (is_behind && inside.has_many_widths) return SPFAST_ERROR_UNSUPPORTED;
  SPF_TRY(emit(self, (spf_instruction){SPF_OP_ACCEPT}));
  skip_to_here(self, place, SPF_OP_LOOK);
  instruction_at(self, place)->behind = is_behind ? inside.width : 0;
  instruction_at(self, place)->is_negated = is_negated;
  *part = (summary){.fixes_start = inside.fixes_start && !is_behind && !is_negated};
  if (part->fixes_start) memcpy(part->starts, inside.starts, sizeof part->starts);
  return SPFAST_OK;
}

static spfast_status compile_group(compiler *self, summary *part) {
  size_t place = next_place(self);
  SPF_TRY(emit_placeholder(self));
  SPF_TRY(compile_inside(self, part));
  bool is_needed = take(self, "+");
  bool loops = is_needed || take(self, "*");
  if (!loops && !take(self, "?")) return SPFAST_OK;
  if (loops && part->shortest == 0) return SPFAST_ERROR_UNSUPPORTED; /* it could loop on one spot */
  if (is_needed) SPF_TRY(emit(self, (spf_instruction){SPF_OP_BRANCH, .skip = 2}));
  if (loops)
    SPF_TRY(emit(self, (spf_instruction){SPF_OP_SKIP, .skip = -(int32_t)(next_place(self) - place)}));
  part->has_many_widths = true;
  if (is_needed) return SPFAST_OK;
  skip_to_here(self, place, SPF_OP_BRANCH);
  part->fixes_start = false;
  part->shortest = 0;
  return SPFAST_OK;
}

static spfast_status compile_anchor(compiler *self, spf_operation anchor, summary *part) {
  *part = (summary){.fixes_start = anchor != SPF_OP_LINE_START};
  part->starts['\n'] = anchor == SPF_OP_LINE_END;
  return emit(self, (spf_instruction){anchor});
}

static spfast_status compile_part(compiler *self, summary *part) {
  bool has_lines = self->syntax == SPF_SYNTAX_ONIGURUMA;
  if (take(self, "\\A")) return compile_anchor(self, SPF_OP_TEXT_START, part);
  if (take(self, "\\z")) return compile_anchor(self, SPF_OP_TEXT_END, part);
  if (take(self, "^")) return compile_anchor(self, has_lines ? SPF_OP_LINE_START : SPF_OP_TEXT_START, part);
  if (take(self, "$")) return compile_anchor(self, has_lines ? SPF_OP_LINE_END : SPF_OP_TEXT_END, part);
  if (take(self, "(?=")) return compile_look(self, false, false, part);
  if (take(self, "(?!")) return compile_look(self, false, true, part);
  if (take(self, "(?<=")) return compile_look(self, true, false, part);
  if (take(self, "(?<!")) return compile_look(self, true, true, part);
  if (take(self, "(?:") || take(self, "(")) return compile_group(self, part);
  spf_text text = take_text(self);
  if (text.size == 0) return compile_set(self, part);
  *part = summary_of_text(text);
  return emit(self, (spf_instruction){SPF_OP_TEXT, .text = text});
}

static void add_starts(summary *to, const summary *from) {
  for (size_t byte = 0; byte < SPF_COUNT(to->starts); byte++) to->starts[byte] |= from->starts[byte];
}

static spfast_status compile_sequence(compiler *self, summary *whole) {
  *whole = (summary){0};
  while (self->rest.size > 0 && self->rest.data[0] != '|' && self->rest.data[0] != ')') {
    summary part;
    SPF_TRY(compile_part(self, &part));
    if (!whole->fixes_start) add_starts(whole, &part);
    whole->fixes_start |= part.fixes_start;
    whole->shortest += part.shortest;
    whole->width += part.width;
    whole->has_many_widths |= part.has_many_widths;
  }
  return SPFAST_OK;
}

/* ---- Alternatives ---- */

static int by_bytes_then_rank(const void *first, const void *second) {
  const spf_word *a = first, *b = second;
  int order = spf_text_compare(a->text, b->text);
  if (order != 0) return order;
  return a->rank < b->rank ? -1 : 1;
}

/* Each of the `count` alternatives from `place` on is a branch, a text and a skip. One search among sorted
 * words takes their place, since a list of a model's user-defined pieces can have thousands. */
static spfast_status turn_into_words(compiler *self, size_t place, size_t count) {
  enum { TEXT_AT = 1, ALTERNATIVE_SIZE = 3 };
  spf_word *words = spf_arena_allocate(self->arena, count, sizeof *words);
  if (!words) return SPFAST_ERROR_MEMORY;
  for (size_t rank = 0; rank < count; rank++)
    words[rank] = (spf_word){instruction_at(self, place + rank * ALTERNATIVE_SIZE + TEXT_AT)->text, rank};
  qsort(words, count, sizeof *words, by_bytes_then_rank);
  self->program.size = place * sizeof(spf_instruction);
  return emit(self, (spf_instruction){SPF_OP_WORDS, .words = words, .word_count = count});
}

static void add_alternative(summary *whole, const summary *alternative) {
  add_starts(whole, alternative);
  whole->fixes_start &= alternative->fixes_start;
  whole->shortest = spf_min(whole->shortest, alternative->shortest);
  whole->has_many_widths |= alternative->has_many_widths || alternative->width != whole->width;
}

static spfast_status compile_alternatives(compiler *self, summary *whole) {
  size_t first = next_place(self);
  size_t count = 0;
  bool are_texts = true;
  for (bool has_more = true; has_more; count++) {
    size_t place = next_place(self);
    SPF_TRY(emit_placeholder(self));
    summary alternative;
    SPF_TRY(compile_sequence(self, &alternative));
    are_texts &= next_place(self) == place + 2 && instruction_at(self, place + 1)->operation == SPF_OP_TEXT;
    if (count == 0) *whole = alternative;
    add_alternative(whole, &alternative);
    has_more = take(self, "|");
    if (has_more) SPF_TRY(emit_placeholder(self));
    if (has_more) skip_to_here(self, place, SPF_OP_BRANCH);
  }
  if (are_texts && count >= FEWEST_WORDS) return turn_into_words(self, first, count);
  /* Each alternative but the last ends by skipping the others. */
  for (size_t place = first, i = 1; i < count; i++) {
    place += (size_t)instruction_at(self, place)->skip;
    skip_to_here(self, place - 1, SPF_OP_SKIP);
  }
  return SPFAST_OK;
}

/* ---- The whole ---- */

static spfast_status compile(compiler *self, summary *whole) {
  if (self->syntax != SPF_SYNTAX_LITERAL) {
    SPF_TRY(compile_alternatives(self, whole));
    if (self->rest.size > 0) return SPFAST_ERROR_UNSUPPORTED;
  } else {
    *whole = summary_of_text(self->rest);
    SPF_TRY(emit(self, (spf_instruction){SPF_OP_TEXT, .text = self->rest}));
  }
  return emit(self, (spf_instruction){SPF_OP_ACCEPT});
}

/* `room` has two bytes. */
static spf_text lead_of(const spf_instruction *first, char *room) {
  if (first->operation == SPF_OP_TEXT && first->text.size >= 2) return spf_text_slice(first->text, 0, 2);
  if (first->operation != SPF_OP_SET || first->least < 2) return (spf_text){0};
  bool starts[256] = {0};
  spf_mark_first_bytes(first->set, starts);
  const bool *only = memchr(starts, true, 0x80);
  if (!only || memchr(only + 1, true, (size_t)(starts + 255 - only))) return (spf_text){0};
  return (spf_text){memset(room, (int)(only - starts), 2), 2};
}

static spfast_status keep(const compiler *self, const summary *whole, spf_pattern *pattern) {
  /* The placeholder of a lone alternative would hide what the program starts with. */
  const spf_instruction *first = instruction_at(self, 0);
  if (first->operation == SPF_OP_SKIP) first++;
  pattern->program_size = (size_t)(instruction_at(self, next_place(self)) - first);
  spf_instruction *program = spf_arena_allocate(self->arena, pattern->program_size, sizeof *program);
  bool *starts = spf_arena_allocate(self->arena, SPF_COUNT(whole->starts), sizeof *starts);
  char *lead = spf_arena_allocate(self->arena, 2, 1);
  if (!program || !starts || !lead) return SPFAST_ERROR_MEMORY;
  pattern->program = memcpy(program, first, pattern->program_size * sizeof *program);
  for (size_t byte = 0; byte < SPF_COUNT(whole->starts); byte++)
    starts[byte] = whole->fixes_start ? whole->starts[byte] : !spf_utf8_is_trail((char)byte);
  pattern->starts = starts;
  pattern->lead = lead_of(program, lead);
  pattern->shortest = whole->shortest;
  return SPFAST_OK;
}

spfast_status spf_pattern_compile(spf_pattern *pattern, spf_arena *arena, spf_text *unread) {
  *unread = pattern->source;
  if (pattern->source.size == 0) return SPFAST_ERROR_UNSUPPORTED;
  compiler self = {pattern->source, pattern->syntax, arena, .program.allocator = arena->allocator,
                   .literals = spf_arena_allocate(arena, pattern->source.size, 1)};
  summary whole;
  spfast_status status = self.literals ? compile(&self, &whole) : SPFAST_ERROR_MEMORY;
  if (status == SPFAST_OK) status = keep(&self, &whole, pattern);
  spf_buffer_free(&self.program);
  *unread = self.rest;
  return status;
}
// NOLINTEND(misc-no-recursion)
