#include "formats/hf_write/original.h"

#include "formats/hf_write/post_processor.h"
#include "formats/hf_write/spaces.h"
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

typedef void (*value_writer)(spf_writer *self, spf_json_writer *json);

static void replace_member(spf_writer *self, const char *key, value_writer write_value, spf_buffer *file) {
  if (file->failed) return;
  spf_buffer before = *file;
  *file = (spf_buffer){.allocator = before.allocator};
  spf_text json = spf_buffer_text(&before);
  spfast_span old = find_member(json, spf_text_of(key), file);
  bool is_new = old.begin == old.end;
  spf_buffer_append_text(file, spf_text_slice(json, 0, old.begin));
  if (is_new) spf_buffer_format(file, "\n  \"%s\": ", key);
  write_value(self, &(spf_json_writer){file, .depth = 1});
  if (is_new) spf_buffer_append_string(file, ",");
  spf_buffer_append_text(file, spf_text_slice(json, old.end, json.size));
  spf_buffer_free(&before);
}

static void write_template(spf_writer *self, spf_json_writer *json) {
  spf_write_post_processor(&(spf_file_vocab){.spec = self->spec}, json);
}

/* The file's own, and then the config's. */
static void write_added_tokens(spf_writer *self, spf_json_writer *json) {
  const spf_spec *spec = self->spec;
  spf_json_open_array(json, NULL, SPF_JSON_INDENTED);
  for (size_t i = 0; i < spec->original.config_tokens.end; i++) {
    const spf_token *token = spf_token_at(spec, i);
    if (token->match != SPF_MATCH_NEVER) spf_write_added_token(json, token, token->normalized);
  }
  spf_json_close(json);
}

static void write_doubling(spf_writer *self, spf_json_writer *json) {
  spf_double_leading_space(self);
  spf_write_steps(self, json, NULL, "normalizers", true);
}

static void write_metaspace(spf_writer *self, spf_json_writer *json) {
  spf_put_metaspace(self, "always", false);
  spf_write_steps(self, json, NULL, "pretokenizers", true);
}

/* The normalizer of Llama 2's file. The two steps above give the same ids. */
#define PREPENDING_NORMALIZER                                                                                \
  "{\"type\": \"Sequence\", \"normalizers\": ["                                                              \
  "{\"type\": \"Prepend\", \"prepend\": \"\\u2581\"}, "                                                      \
  "{\"type\": \"Replace\", \"pattern\": {\"String\": \" \"}, \"content\": \"\\u2581\"}]}"

/* A token that is normalized already depends on the prefix that the normalizer gives it. */
static bool can_move_prefix(const spf_spec *spec, spf_buffer *out) {
  if (spec->hf.pre_tokenizer_count > 0 || spec->hf.prefix_space != SPFAST_PREFIX_EVERY) return false;
  for (size_t i = 0; i < spf_token_count(spec); i++)
    if (spf_token_at(spec, i)->normalized && spf_token_at(spec, i)->match != SPF_MATCH_NEVER) return false;
  spf_arena arena = {.allocator = out->allocator};
  spfast_span span = find_member(spec->original.json, SPF_LITERAL("normalizer"), out);
  cJSON *found = NULL, *wanted = NULL;
  if (span.begin < span.end) {
    spf_text normalizer = spf_text_slice(spec->original.json, span.begin, span.end);
    out->failed |= spf_json_parse(&arena, normalizer, &found, NULL) != SPFAST_OK;
    out->failed |= spf_json_parse(&arena, SPF_LITERAL(PREPENDING_NORMALIZER), &wanted, NULL) != SPFAST_OK;
  }
  bool is_same = !out->failed && cJSON_Compare(found, wanted, true);
  spf_arena_free(&arena);
  return is_same;
}

void spf_write_original(spf_writer *self, bool is_lone_file, spf_buffer *out) {
  const spf_spec *spec = self->spec;
  if (spec->prefix_space != spec->hf.prefix_space)
    spf_messages_add(self->warnings,
                     "the file keeps its own prefix mode; to change that, convert the SentencePiece model");
  if (spec->original.tokens_changed)
    spf_messages_add(self->warnings,
                     "the file keeps its own special tokens; add the others with `tokenizers`");
  spf_buffer_append_text(out, spec->original.json);
  if (spec->original.config_tokens.begin < spec->original.config_tokens.end)
    replace_member(self, "added_tokens", write_added_tokens, out);
  if (spec->original.template_changed) replace_member(self, "post_processor", write_template, out);
  if (is_lone_file || !can_move_prefix(spec, out)) return;
  replace_member(self, "normalizer", write_doubling, out);
  replace_member(self, "pre_tokenizer", write_metaspace, out);
}
