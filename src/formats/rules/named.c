#include "formats/rules/named.h"

#include <stdlib.h>
#include <utf8proc.h>

#include "base/index.h"
#include "formats/rules/compile.h"

enum { LAST_CODE_POINT = 0x10FFFF, LONGEST_DECOMPOSITION = 18 /* U+FDFA's */ };

typedef struct rule_set {
  const char *name;
  bool is_nmt, folds_case;
} rule_set;

static const rule_set rule_sets[] = {
    {"nfkc", false, false}, {"nfkc_cf", false, true}, {"nmt_nfkc", true, false}, {"nmt_nfkc_cf", true, true}};

static const int32_t nmt_spaces[] = {'\t',   '\n',   '\f',   '\r',   0x61C,  0x1680, 0x200B, 0x200C,
                                     0x200E, 0x200F, 0x2028, 0x2029, 0x2581, 0xFEFF, 0xFFFD};

typedef struct sequence {
  int32_t code_points[LONGEST_DECOMPOSITION];
  size_t count;
} sequence;

/* A character that decomposes to one other. */
typedef struct variant {
  int32_t normal, code_point;
} variant;

typedef struct derivation {
  rule_set set;
  spf_arena arena;       /* the texts of the rules */
  spf_buffer rules;      /* spfast_rule */
  spf_buffer variants;   /* variant, sorted once all are there */
  spf_buffer composites; /* sequence: the decompositions that compose again */
  spf_buffer source, result;
  spf_index by_source;
  bool failed;
} derivation;

static sequence decomposition_of(int32_t code_point, utf8proc_option_t options) {
  sequence parts;
  parts.count =
      (size_t)utf8proc_decompose_char(code_point, parts.code_points, LONGEST_DECOMPOSITION, options, NULL);
  return parts;
}

static sequence composition_of(sequence parts) {
  parts.count = (size_t)utf8proc_normalize_utf32(parts.code_points, (utf8proc_ssize_t)parts.count,
                                                 UTF8PROC_COMPOSE | UTF8PROC_STABLE);
  return parts;
}

/* Simple case folding. utf8proc has only the full kind, which may give several characters. */
static int32_t simply_folded(int32_t code_point) {
  const int32_t dotted_capital_i = 0x130;
  sequence full = decomposition_of(code_point, UTF8PROC_CASEFOLD);
  if (full.count == 1) return full.code_points[0];
  return code_point == dotted_capital_i ? code_point : utf8proc_tolower(code_point);
}

static void apply_nmt(int32_t code_point, sequence *result) {
  const int32_t fullwidth_tilde = 0xFF5E; /* in Japanese it is not "~" */
  if (code_point < ' ' || code_point == 0x7F || code_point == 0x8F || code_point == 0x9F) result->count = 0;
  for (size_t i = 0; i < SPF_COUNT(nmt_spaces); i++)
    if (code_point == nmt_spaces[i]) *result = (sequence){{' '}, 1};
  if (code_point == fullwidth_tilde) *result = (sequence){{code_point}, 1};
}

static spf_text source_of_rule(const void *self, int32_t number) {
  return SPF_ITEMS(spfast_rule, ((const derivation *)self)->rules)[number].source;
}

/* What the rules so far make of the start of `text`. Returns the bytes that this takes. */
static size_t apply_longest_rule(const derivation *self, spf_text text, spf_text *result) {
  for (size_t size = text.size; size > 0; size--) {
    if (size < text.size && spf_utf8_is_trail(text.data[size])) continue;
    int32_t rule = spf_index_enter(&self->by_source, source_of_rule, self, spf_text_slice(text, 0, size), -1);
    if (rule < 0) continue;
    *result = SPF_ITEMS(spfast_rule, self->rules)[rule].result;
    return size;
  }
  return spf_utf8_take(text, result);
}

static bool is_implied(const derivation *self, spf_text source, spf_text result) {
  while (source.size > 0) {
    spf_text part;
    source = spf_text_slice(source, apply_longest_rule(self, source, &part), source.size);
    if (!spf_text_starts_with(result, part)) return false;
    result = spf_text_slice(result, part.size, result.size);
  }
  return result.size == 0;
}

static spf_text as_utf8(const sequence *characters, bool folds_case, spf_buffer *out) {
  out->size = 0;
  for (size_t i = 0; i < characters->count; i++) {
    int32_t code_point = characters->code_points[i];
    spf_buffer_append_character(out, folds_case ? simply_folded(code_point) : code_point);
  }
  return spf_buffer_text(out);
}

/* Rules come shortest first, so one that changes nothing or that follows from shorter ones can be left out.
 */
static void add_unless_implied(derivation *self, const sequence *from, const sequence *to) {
  spf_text source = as_utf8(from, false, &self->source);
  spf_text result = as_utf8(to, self->set.folds_case, &self->result);
  self->failed |= self->source.failed || self->result.failed;
  if (self->failed || is_implied(self, source, result)) return;
  int32_t number = (int32_t)SPF_ITEM_COUNT(spfast_rule, self->rules);
  spfast_rule rule = {spf_arena_copy(&self->arena, source), spf_arena_copy(&self->arena, result)};
  spf_buffer_append(&self->rules, &rule, sizeof rule);
  self->failed = !rule.source.data || !rule.result.data || self->rules.failed;
  if (!self->failed) spf_index_enter(&self->by_source, source_of_rule, self, rule.source, number);
}

static void add_character(derivation *self, int32_t code_point) {
  sequence parts = decomposition_of(code_point, UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT);
  sequence result = composition_of(parts);
  if (result.count < parts.count) spf_buffer_append(&self->composites, &parts, sizeof parts);
  if (parts.count == 1 && parts.code_points[0] != code_point)
    spf_buffer_append(&self->variants, &(variant){parts.code_points[0], code_point}, sizeof(variant));
  if (self->set.is_nmt) apply_nmt(code_point, &result);
  add_unless_implied(self, &(sequence){{code_point}, 1}, &result);
}

static int compare_variants(const void *a, const void *b) {
  return ((const variant *)a)->normal - ((const variant *)b)->normal;
}

/* Adds a rule for every way to respell `source` from its character `at` on with variants. */
static void add_respellings(derivation *self, sequence source, size_t at, const sequence *result) {
  if (at == source.count) {
    add_unless_implied(self, &source, result);
    return;
  }
  add_respellings(self, source, at + 1, result);
  const variant *variants = SPF_ITEMS(variant, self->variants), wanted = {source.code_points[at], 0};
  size_t count = SPF_ITEM_COUNT(variant, self->variants);
  const variant *one = bsearch(&wanted, variants, count, sizeof wanted, compare_variants);
  if (!one) return;
  while (one > variants && one[-1].normal == wanted.normal) one--;
  for (; one < variants + count && one->normal == wanted.normal; one++) {
    source.code_points[at] = one->code_point;
    add_respellings(self, source, at + 1, result);
  }
}

static bool derive_rules(derivation *self) {
  if (!spf_index_init(&self->by_source, &self->arena, SPF_MAX_RULES - 1)) return false;
  for (int32_t code_point = 1; code_point <= LAST_CODE_POINT; code_point++) {
    utf8proc_category_t category = utf8proc_category(code_point);
    if (category != UTF8PROC_CATEGORY_CN && category != UTF8PROC_CATEGORY_CS &&
        category != UTF8PROC_CATEGORY_CO)
      add_character(self, code_point);
  }
  if (self->variants.failed || self->composites.failed) return false;
  qsort(self->variants.data, SPF_ITEM_COUNT(variant, self->variants), sizeof(variant), compare_variants);
  for (size_t count = 2; count <= LONGEST_DECOMPOSITION; count++) {
    for (size_t i = 0; i < SPF_ITEM_COUNT(sequence, self->composites); i++) {
      const sequence *parts = SPF_ITEMS(sequence, self->composites) + i;
      if (parts->count != count) continue;
      sequence result = composition_of(*parts);
      add_respellings(self, *parts, 0, &result);
    }
  }
  return !self->failed;
}

static spfast_status compile_rule_set(rule_set set, spf_buffer *map, spfast_error *error) {
  const spf_buffer empty = {.allocator = map->allocator};
  derivation self = {.set = set,
                     .arena = {.allocator = map->allocator},
                     .rules = empty,
                     .variants = empty,
                     .composites = empty,
                     .source = empty,
                     .result = empty};
  spfast_status status = derive_rules(&self)
                             ? spf_compile_rules(SPF_ITEMS(spfast_rule, self.rules),
                                                 SPF_ITEM_COUNT(spfast_rule, self.rules), map, error)
                             : spf_out_of_memory(error);
  spf_buffer *buffers[] = {&self.rules, &self.variants, &self.composites, &self.source, &self.result};
  for (size_t i = 0; i < SPF_COUNT(buffers); i++) spf_buffer_free(buffers[i]);
  spf_arena_free(&self.arena);
  return status;
}

spfast_status spf_compile_named_rules(const char *name, spf_buffer *map, spfast_error *error) {
  if (strcmp(name, "identity") == 0) return SPFAST_OK;
  for (size_t i = 0; i < SPF_COUNT(rule_sets); i++)
    if (strcmp(name, rule_sets[i].name) == 0) return compile_rule_set(rule_sets[i], map, error);
  return spf_fail(error, SPFAST_ERROR_NOT_FOUND,
                  "no rules are named %s; choose nmt_nfkc, nfkc, nmt_nfkc_cf, nfkc_cf or identity",
                  spf_quote_string(name).text);
}
