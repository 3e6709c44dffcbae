/* A tokenizer.json that another converter wrote is given back as it was, but for the caller's template. */
#include "formats/hf_write/steps/writer.h"
#include "formats/json/scanner.h"

/* Where the value of "post_processor" lies; an empty span after the opening brace if it is absent. */
static spfast_span find_post_processor(spf_writer *self, spf_text json) {
  spf_scanner scanner = {json.data, json.data + json.size, &self->arena, false};
  spf_scan_byte(&scanner, '{');
  size_t start = (size_t)(scanner.next - json.data);
  spfast_span found = {start, start};
  spf_text key;
  while (spf_scan_string(&scanner, &key) && spf_scan_byte(&scanner, ':')) {
    spf_scan_peek(&scanner);
    size_t begin = (size_t)(scanner.next - json.data);
    spf_scan_past_value(&scanner);
    if (spf_text_equal(key, SPF_LITERAL("post_processor")))
      found = (spfast_span){begin, (size_t)(scanner.next - json.data)};
    spf_scan_byte(&scanner, ',');
  }
  if (scanner.is_out_of_memory) self->out->failed = true;
  return found;
}

void spf_rewrite_published(spf_writer *self) {
  const spf_spec *spec = self->spec;
  spf_text json = spec->original.json;
  if (spec->prefix_space != spec->hf.prefix_space)
    spf_messages_add(self->warnings,
                     "the file keeps its own prefix mode; to change that, convert the SentencePiece model");
  if (!spec->original.template_changed) {
    spf_buffer_append_text(self->out, json);
    return;
  }
  spfast_span old = find_post_processor(self, json);
  bool is_new = old.begin == old.end;
  spf_buffer_append_text(self->out, spf_text_slice(json, 0, old.begin));
  if (is_new) spf_put(self, "\n  \"post_processor\": ");
  spf_write_post_processor(self);
  if (is_new) spf_put(self, ",");
  spf_buffer_append_text(self->out, spf_text_slice(json, old.end, json.size));
}
