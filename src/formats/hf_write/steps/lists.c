/* The small pieces of JSON that the writer repeats. */
#include "formats/hf_write/steps/writer.h"
#include "formats/json/tree.h"
#include "formats/json/writer.h"

void spf_end_list(spf_writer *self, const char *closing) {
  spf_buffer *out = self->out;
  if (out->size && out->data[out->size - 1] == ',') out->size--;
  spf_put(self, closing);
}

static void put_pattern(spf_writer *self, const char *type, const char *kind) {
  spf_buffer_format(self->out, "\n      {\"type\": \"%s\", \"pattern\": {\"%s\": ", type, kind);
  spf_json_append_string(self->out, spf_buffer_text(&self->regex));
  if (self->regex.failed) self->out->failed = true;
  spf_buffer_clear(&self->regex);
  self->has_regex |= strcmp(kind, "Regex") == 0;
}

static void put_replace(spf_writer *self, const char *kind, spf_text content) {
  put_pattern(self, "Replace", kind);
  spf_put(self, "}, \"content\": ");
  spf_json_append_string(self->out, content);
  spf_put(self, "},");
}

void spf_put_replace(spf_writer *self, spf_text content) {
  put_replace(self, "Regex", content);
}

void spf_put_replace_text(spf_writer *self, const char *text, const char *content) {
  spf_buffer_append_string(&self->regex, text);
  put_replace(self, "String", spf_text_of(content));
}

void spf_put_replace_regex(spf_writer *self, const char *regex, const char *content) {
  spf_buffer_append_string(&self->regex, regex);
  put_replace(self, "Regex", spf_text_of(content));
}

void spf_put_split(spf_writer *self, const char *behavior) {
  put_pattern(self, "Split", "Regex");
  spf_buffer_format(self->out, "}, \"behavior\": \"%s\", \"invert\": false},", behavior);
}

void spf_warn(spf_writer *self, const char *cause, spf_text example) {
  spf_buffer input = spf_writer_buffer(self);
  for (size_t at = 0; at < example.size; at += spf_utf8_size(example.data[at])) {
    spf_text character = spf_one_character(example, at);
    /* Trimming would take a plain space from the start, or from a run. */
    bool is_trimmed = self->spec->normalizer.remove_extra_whitespace &&
                      (input.size == 0 || input.data[input.size - 1] == ' ');
    bool is_space = !is_trimmed && spf_text_equal(character, spf_text_of(spf_space_of(self->spec)));
    spf_buffer_append_text(&input, is_space ? SPF_LITERAL(" ") : character);
  }
  if (input.size)
    spf_messages_add(self->warnings, "%s, as in %s", cause, spf_quote(spf_buffer_text(&input)).text);
  else
    spf_messages_add(self->warnings, "%s", cause);
  spf_writer_release(self, &input);
}
