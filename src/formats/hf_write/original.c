#include "formats/hf_write/original.h"

#include "formats/hf_write/post_processor.h"
#include "formats/json/scanner.h"

/* Where the last value of the key lies; an empty span after the opening brace if there is none. */
static spfast_span find_member(spf_text json, spf_text key, spf_buffer *out) {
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

typedef void (*value_writer)(const spf_spec *spec, spf_json_writer *json);

static void replace_member(const spf_spec *spec, spf_text json, const char *key, value_writer write_value,
                           spf_buffer *out) {
  spfast_span old = find_member(json, spf_text_of(key), out);
  bool is_new = old.begin == old.end;
  spf_buffer_append_text(out, spf_text_slice(json, 0, old.begin));
  if (is_new) spf_buffer_format(out, "\n  \"%s\": ", key);
  write_value(spec, &(spf_json_writer){out, .depth = 1});
  if (is_new) spf_buffer_append_string(out, ",");
  spf_buffer_append_text(out, spf_text_slice(json, old.end, json.size));
}

static void write_template(const spf_spec *spec, spf_json_writer *json) {
  spf_write_post_processor(&(spf_file_vocab){.spec = spec}, json);
}

/* The file's own, and then the config's. */
static void write_added_tokens(const spf_spec *spec, spf_json_writer *json) {
  spf_json_open_array(json, NULL, SPF_JSON_INDENTED);
  for (size_t i = 0; i < spec->original.config_tokens.end; i++) {
    const spf_token *token = spf_token_at(spec, i);
    if (token->match != SPF_MATCH_NEVER) spf_write_added_token(json, token, token->normalized);
  }
  spf_json_close(json);
}

void spf_write_original(const spf_spec *spec, spf_buffer *out, spf_buffer *warnings) {
  if (spec->prefix_space != spec->hf.prefix_space)
    spf_messages_add(warnings,
                     "the file keeps its own prefix mode; to change that, convert the SentencePiece model");
  if (spec->original.tokens_changed)
    spf_messages_add(warnings, "the file keeps its own special tokens; add the others with `tokenizers`");
  spf_buffer edited = {.allocator = out->allocator};
  spf_text json = spec->original.json;
  if (spec->original.config_tokens.begin < spec->original.config_tokens.end) {
    replace_member(spec, json, "added_tokens", write_added_tokens, &edited);
    out->failed |= edited.failed;
    if (!edited.failed) json = spf_buffer_text(&edited);
  }
  if (spec->original.template_changed)
    replace_member(spec, json, "post_processor", write_template, out);
  else
    spf_buffer_append_text(out, json);
  spf_buffer_free(&edited);
}
