/* The input is a table of normalization rules. */
#include "formats/rules/table.h"
#include "fuzz.h"

FUZZ_TARGET(rules) {
  spfast_allocator allocator = {0};
  spf_buffer bytes = {.allocator = &allocator};
  spf_arena arena = {.allocator = &allocator};
  spfast_error error;
  spfast_status status = spf_compile_rule_table(input, &bytes, &error);
  if (status == SPFAST_OK) {
    spf_charmap map;
    MUST(spf_charmap_open(&map, spf_buffer_text(&bytes), &arena, NULL) == SPFAST_OK && map.longest_rule > 0);
    for (size_t at = 0; at < input.size; at++) {
      spf_text result;
      if (spf_charmap_match(&map, spf_text_slice(input, at, input.size), &result))
        MUST(is_utf8(result.data, result.size));
    }
  } else {
    check_refusal(status, &error);
  }
  spf_arena_free(&arena);
  spf_buffer_free(&bytes);
}
