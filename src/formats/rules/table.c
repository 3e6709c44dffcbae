#include "formats/rules/table.h"

#include "base/index.h"
#include "formats/rules/compile.h"

typedef struct table_reader {
  spf_arena arena;
  spf_buffer characters;
  spfast_rule *rules;
  size_t count, line_number;
  spf_index by_source;
  spfast_error *error;
} table_reader;

/* Gives 0 for what is no character. */
static int32_t code_point_of(spf_text word) {
  static const char digits[] = "0123456789abcdef0123456789ABCDEF";
  bool has_prefix =
      spf_text_starts_with(word, SPF_LITERAL("U+")) || spf_text_starts_with(word, SPF_LITERAL("0x"));
  int32_t value = 0;
  for (size_t at = has_prefix ? 2 : 0; at < word.size; at++) {
    const char *digit = memchr(digits, word.data[at], sizeof digits - 1);
    if (!digit) return 0;
    value = value * 16 + (int32_t)((digit - digits) % 16);
    if (value > 0x10FFFF) return 0;
  }
  return value >= 0xD800 && value <= 0xDFFF ? 0 : value;
}

static spfast_status read_characters(table_reader *self, spf_text field, spf_text *text) {
  spf_buffer_clear(&self->characters);
  while (field.size > 0) {
    spf_text word = spf_take_field(&field, ' ');
    if (word.size == 0) continue;
    if (code_point_of(word) == 0)
      return spf_fail(
          self->error, SPFAST_ERROR_INVALID,
          "line %zu has %s where a character belongs; write code points in hexadecimal, as \"41 300\"",
          self->line_number, spf_quote(word).text);
    spf_buffer_append_character(&self->characters, code_point_of(word));
  }
  *text = spf_arena_copy(&self->arena, spf_buffer_text(&self->characters));
  return !text->data || self->characters.failed ? spf_out_of_memory(self->error) : SPFAST_OK;
}

static spf_text source_of_line(const void *self, int32_t number) {
  return ((const table_reader *)self)->rules[number].source;
}

static spfast_status read_rules(table_reader *self, spf_text table) {
  size_t lines = 0;
  for (spf_text rest = table; rest.size > 0;) lines += spf_take_line(&rest).size > 0;
  if (lines > SPF_MAX_RULES)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT, "%zu rules are over the limit of %zu", lines,
                    SPF_MAX_RULES);
  self->rules = spf_arena_allocate(&self->arena, lines, sizeof *self->rules);
  if (!self->rules || !spf_index_init(&self->by_source, &self->arena, lines))
    return spf_out_of_memory(self->error);
  for (self->line_number = 1; table.size > 0; self->line_number++) {
    spf_text line = spf_take_line(&table);
    if (line.size == 0) continue;
    spfast_rule rule;
    SPF_TRY(read_characters(self, spf_take_field(&line, '\t'), &rule.source));
    SPF_TRY(read_characters(self, spf_take_field(&line, '\t'), &rule.result));
    if (rule.source.size + rule.result.size == 0) continue;
    int32_t earlier =
        spf_index_enter(&self->by_source, source_of_line, self, rule.source, (int32_t)self->count);
    if (earlier >= 0)
      self->rules[earlier] = rule;
    else
      self->rules[self->count++] = rule;
  }
  return self->count ? SPFAST_OK : spf_fail(self->error, SPFAST_ERROR_INVALID, "the table holds no rules");
}

spfast_status spf_compile_rule_table(spf_text table, spf_buffer *map, spfast_error *error) {
  table_reader self = {{.allocator = map->allocator}, {.allocator = map->allocator}, .error = error};
  spfast_status status = read_rules(&self, spf_without_bom(table));
  if (status == SPFAST_OK) status = spf_compile_rules(self.rules, self.count, map, error);
  spf_buffer_free(&self.characters);
  spf_arena_free(&self.arena);
  return status;
}
