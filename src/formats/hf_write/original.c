#include "formats/hf_write/original.h"

#include "formats/hf_write/post_processor.h"
#include "formats/json/scanner.h"

/* Where the last value of "post_processor" lies; an empty span after the opening brace if there is none. */
static spfast_span find_post_processor(spf_text json, spf_buffer *out) {
  const spf_text key = SPF_LITERAL("post_processor");
  spf_arena arena = {.allocator = out->allocator};
  spf_scanner scanner = spf_scanner_of(json, &arena);
  spf_scan_peek(&scanner);
  size_t inside = (size_t)(scanner.next - json.data) + 1;
  spfast_span found = {inside, inside};
  for (bool more = spf_scan_find_member(&scanner, key); more;
       more = spf_scan_find_next_member(&scanner, key)) {
    spf_scan_peek(&scanner);
    found.begin = (size_t)(scanner.next - json.data);
    spf_scan_past_value(&scanner);
    found.end = (size_t)(scanner.next - json.data);
  }
  out->failed |= scanner.is_out_of_memory;
  spf_arena_free(&arena);
  return found;
}

void spf_write_original(const spf_spec *spec, spf_buffer *out, spf_buffer *warnings) {
  spf_text json = spec->original.json;
  if (spec->prefix_space != spec->hf.prefix_space)
    spf_messages_add(warnings,
                     "the file keeps its own prefix mode; to change that, convert the SentencePiece model");
  if (spec->original.tokens_changed)
    spf_messages_add(warnings, "the file keeps its own special tokens; add the others with `tokenizers`");
  if (!spec->original.template_changed) {
    spf_buffer_append_text(out, json);
    return;
  }
  spfast_span old = find_post_processor(json, out);
  bool is_new = old.begin == old.end;
  spf_buffer_append_text(out, spf_text_slice(json, 0, old.begin));
  if (is_new) spf_buffer_append_string(out, "\n  \"post_processor\": ");
  spf_write_post_processor(&(spf_file_vocab){.spec = spec}, &(spf_json_writer){out, .depth = 1});
  if (is_new) spf_buffer_append_string(out, ",");
  spf_buffer_append_text(out, spf_text_slice(json, old.end, json.size));
}
