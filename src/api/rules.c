/* Character maps: making one from rules, and listing the rules of one. */
#include "api/objects.h"
#include "formats/rules/compile.h"
#include "formats/rules/named.h"
#include "formats/rules/table.h"

/* Gives the caller what was made with `status`, and frees it. */
static spfast_status hand_over_bytes(spfast_status status, spf_buffer *made, spf_text_output out,
                                     size_t *size, spfast_error *error) {
  if (status == SPFAST_OK) spf_output_text(&out, spf_buffer_text(made));
  spf_buffer_free(made);
  *size = out.size;
  SPF_TRY(status);
  return spf_check_room(out.size, out.capacity, error);
}

static spfast_status compile_copy(const spfast_rule *rules, size_t count, spf_buffer *map,
                                  spfast_error *error) {
  if (count > SPF_MAX_RULES)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "%zu rules are over the limit of %zu", count, SPF_MAX_RULES);
  spfast_rule *copy = spf_allocate(map->allocator, count, sizeof *copy);
  if (!copy) return spf_out_of_memory(error);
  spfast_status status = SPFAST_OK;
  for (size_t i = 0; i < count && status == SPFAST_OK; i++) {
    copy[i] = rules[i];
    status = spf_check_text(&copy[i].source, error);
    if (status == SPFAST_OK) status = spf_check_text(&copy[i].result, error);
  }
  if (status == SPFAST_OK) status = spf_compile_rules(copy, count, map, error);
  spf_release(map->allocator, copy);
  return status;
}

spfast_status spfast_compile_rules(const spfast_rule *rules, size_t count, const spfast_allocator *allocator,
                                   char *map, size_t capacity, size_t *size, spfast_error *error) {
  SPF_REQUIRE((rules != NULL || count == 0) && (map != NULL || capacity == 0) && size != NULL);
  SPF_REQUIRE(!allocator || (allocator->allocate && allocator->release));
  spf_buffer compiled = {.allocator = allocator ? allocator : &(spfast_allocator){0}};
  spfast_status status = compile_copy(rules, count, &compiled, error);
  return hand_over_bytes(status, &compiled, (spf_text_output){map, 0, capacity}, size, error);
}

spfast_status spfast_compile_rule_table(const char *table, size_t table_size,
                                        const spfast_allocator *allocator, char *map, size_t capacity,
                                        size_t *size, spfast_error *error) {
  SPF_REQUIRE((table != NULL || table_size == 0) && (map != NULL || capacity == 0) && size != NULL);
  SPF_REQUIRE(!allocator || (allocator->allocate && allocator->release));
  *size = 0;
  if (table_size > SPF_MAX_FILE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the table is over the limit of %zu MB",
                    SPF_MAX_FILE_SIZE >> 20);
  spf_buffer compiled = {.allocator = allocator ? allocator : &(spfast_allocator){0}};
  spfast_status status = spf_compile_rule_table((spf_text){table ? table : "", table_size}, &compiled, error);
  return hand_over_bytes(status, &compiled, (spf_text_output){map, 0, capacity}, size, error);
}

spfast_status spfast_compile_named_rules(const char *name, const spfast_allocator *allocator, char *map,
                                         size_t capacity, size_t *size, spfast_error *error) {
  SPF_REQUIRE(name != NULL && (map != NULL || capacity == 0) && size != NULL);
  SPF_REQUIRE(!allocator || (allocator->allocate && allocator->release));
  spf_buffer compiled = {.allocator = allocator ? allocator : &(spfast_allocator){0}};
  spfast_status status = spf_compile_named_rules(name, &compiled, error);
  return hand_over_bytes(status, &compiled, (spf_text_output){map, 0, capacity}, size, error);
}

typedef struct rule_listing {
  const spf_charmap *map;
  spf_buffer out;
  char source[SPF_MAX_RULE_SIZE];
  size_t steps; /* rules share their endings, so a small map can hold astronomically many */
} rule_listing;

static bool list_rules_below(rule_listing *self, uint32_t base, size_t depth) {
  const spf_charmap *map = self->map;
  for (uint32_t i = map->child_starts[base]; i < map->child_starts[base + 1]; i++) {
    self->steps++;
    if (self->steps > SPF_MAX_LISTED_PREFIXES || self->out.failed || self->out.size > SPF_MAX_FILE_SIZE)
      return false;
    spf_charmap_node child = {base, false};
    spf_charmap_step(map, &child, map->child_bytes[i]);
    self->source[depth] = (char)map->child_bytes[i];
    if (child.ends_rule) {
      const char *result = spf_charmap_result(map, child);
      spf_buffer_append(&self->out, self->source, depth + 1);
      spf_buffer_append(&self->out, "", 1);
      spf_buffer_append(&self->out, result, strlen(result) + 1);
    }
    if (!list_rules_below(self, child.base, depth + 1)) return false;
  }
  return true;
}

spfast_status spfast_list_rules(const spfast_tokenizer *tokenizer, char *list, size_t capacity, size_t *size,
                                spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && (list != NULL || capacity == 0) && size != NULL);
  *size = 0;
  if (tokenizer->spec.runs_hf_steps)
    return spf_fail(error, SPFAST_ERROR_UNSUPPORTED,
                    "another converter's tokenizer.json has steps in place of rules; load the SentencePiece "
                    "model instead");
  rule_listing self = {&tokenizer->spec.normalizer.map, {.allocator = &tokenizer->spec.allocator}};
  spfast_status status = SPFAST_OK;
  if (self.map->units && !list_rules_below(&self, self.map->root, 0))
    status = spf_fail(error, SPFAST_ERROR_LIMIT,
                      "the rules are over the limit of a list: %zu distinct prefixes and %zu MB",
                      SPF_MAX_LISTED_PREFIXES, SPF_MAX_FILE_SIZE >> 20);
  if (self.out.failed) status = spf_out_of_memory(error);
  return hand_over_bytes(status, &self.out, (spf_text_output){list, 0, capacity}, size, error);
}
