#include "formats/hf_write/steps/writer.h"

void *spf_writer_allocate(spf_writer *self, size_t count, size_t size) {
  void *memory = spf_arena_allocate(&self->arena, count, size);
  self->failed |= !memory;
  return memory;
}

void spf_writer_release(spf_writer *self, spf_buffer *buffer) {
  self->failed |= buffer->failed;
  spf_buffer_free(buffer);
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

void spf_open_step(spf_writer *self, const char *type) {
  self->step = (spf_json_writer){.out = &self->steps};
  spf_json_open_object(&self->step, NULL, SPF_JSON_SPACED);
  spf_json_put_string(&self->step, "type", type);
}

void spf_close_step(spf_writer *self) {
  spf_json_close(&self->step);
  spf_buffer_append(&self->steps, "", 1);
  self->step_count++;
}

void spf_put_step(spf_writer *self, const char *type) {
  spf_open_step(self, type);
  spf_close_step(self);
}

void spf_put_prepend(spf_writer *self, const char *text) {
  spf_open_step(self, "Prepend");
  spf_json_put_string(&self->step, "prepend", text);
  spf_close_step(self);
}

static void put_pattern(spf_writer *self, const char *ending, bool is_regex) {
  spf_buffer_append_string(&self->regex, ending);
  spf_json_open_object(&self->step, "pattern", SPF_JSON_SPACED);
  spf_json_put_text(&self->step, is_regex ? "Regex" : "String", spf_buffer_text(&self->regex));
  spf_json_close(&self->step);
  self->failed |= self->regex.failed;
  self->has_regex |= is_regex;
  spf_buffer_clear(&self->regex);
}

void spf_put_replace_with(spf_writer *self, const char *ending, bool is_regex, spf_text content) {
  spf_open_step(self, "Replace");
  put_pattern(self, ending, is_regex);
  spf_json_put_text(&self->step, "content", content);
  spf_close_step(self);
}

void spf_put_replace_text(spf_writer *self, const char *text, const char *content) {
  spf_put_replace_with(self, text, false, spf_text_of(content));
}

void spf_put_replace(spf_writer *self, const char *ending, const char *content) {
  spf_put_replace_with(self, ending, true, spf_text_of(content));
}

void spf_put_split(spf_writer *self, const char *ending, const char *behavior) {
  spf_open_step(self, "Split");
  put_pattern(self, ending, true);
  spf_json_put_string(&self->step, "behavior", behavior);
  spf_json_put_bool(&self->step, "invert", false);
  spf_close_step(self);
}

static void move_steps(spf_writer *self, spf_json_writer *file, const char *key) {
  for (size_t at = 0; at < self->steps.size && !self->steps.failed; at += strlen(self->steps.data + at) + 1)
    spf_json_put_raw(file, key, spf_text_of(self->steps.data + at));
  self->failed |= self->steps.failed;
  self->steps.size = 0;
  self->step_count = 0;
}

void spf_write_sequence(spf_writer *self, spf_json_writer *file, const char *list_key) {
  spf_json_put_string(file, "type", "Sequence");
  spf_json_open_array(file, list_key, SPF_JSON_INDENTED);
  move_steps(self, file, NULL);
  spf_json_close(file);
}

void spf_write_steps(spf_writer *self, spf_json_writer *file, const char *key, const char *list_key,
                     bool may_be_bare) {
  if (self->step_count == 0) {
    spf_json_put_null(file, key);
  } else if (self->step_count == 1 && may_be_bare) {
    move_steps(self, file, key);
  } else {
    spf_json_open_object(file, key, SPF_JSON_INDENTED);
    spf_write_sequence(self, file, list_key);
    spf_json_close(file);
  }
}
