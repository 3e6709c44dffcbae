#include "formats/json/writer.h"

#include <math.h>

#include "base/bits.h"
#include "formats/json/encodings.h"

SPF_INLINE void append_byte(spf_json_writer *self, char byte) {
  spf_buffer_append(self->out, &byte, 1);
}

static void start_line(spf_json_writer *self, size_t depth) {
  append_byte(self, '\n');
  for (size_t level = 0; level < depth; level++) spf_buffer_append_string(self->out, "  ");
}

static void start_item(spf_json_writer *self) {
  spf_json_layout layout = self->levels[self->depth].layout;
  if (self->has_item) append_byte(self, ',');
  if (self->has_item && layout == SPF_JSON_SPACED) append_byte(self, ' ');
  if (layout == SPF_JSON_INDENTED) start_line(self, self->depth);
  if (layout == SPF_JSON_UNINDENTED) append_byte(self, '\n');
  self->has_item = true;
}

static void end_key(spf_json_writer *self) {
  spf_json_layout layout = self->levels[self->depth].layout;
  append_byte(self, ':');
  if (layout == SPF_JSON_SPACED || layout == SPF_JSON_INDENTED) append_byte(self, ' ');
  self->has_key = true;
}

void spf_json_put_key(spf_json_writer *self, spf_text key) {
  start_item(self);
  spf_append_quoted(self->out, key, false);
  end_key(self);
}

SPF_INLINE void start_value(spf_json_writer *self, const char *key) {
  if (key) spf_json_put_key(self, spf_text_of(key));
  if (!self->has_key) start_item(self);
  self->has_key = false;
}

static void open_level(spf_json_writer *self, const char *key, const char *brackets, spf_json_layout layout) {
  start_value(self, key);
  append_byte(self, brackets[0]);
  self->depth++;
  self->levels[self->depth].layout = (uint8_t)layout;
  self->levels[self->depth].closing = brackets[1];
  self->has_item = false;
}

void spf_json_open_object(spf_json_writer *self, const char *key, spf_json_layout layout) {
  open_level(self, key, "{}", layout);
}

void spf_json_open_array(spf_json_writer *self, const char *key, spf_json_layout layout) {
  open_level(self, key, "[]", layout);
}

void spf_json_close(spf_json_writer *self) {
  spf_json_layout layout = self->levels[self->depth].layout;
  if (layout == SPF_JSON_INDENTED || layout == SPF_JSON_UNINDENTED) start_line(self, self->depth - 1);
  append_byte(self, self->levels[self->depth].closing);
  self->depth--;
  self->has_item = true;
}

void spf_json_put_text(spf_json_writer *self, const char *key, spf_text text) {
  start_value(self, key);
  spf_append_quoted(self->out, text, false);
}

void spf_json_put_string(spf_json_writer *self, const char *key, const char *string) {
  spf_json_put_text(self, key, spf_text_of(string));
}

void spf_json_put_base64(spf_json_writer *self, const char *key, spf_text bytes) {
  start_value(self, key);
  spf_append_base64(self->out, bytes);
}

void spf_json_put_integer(spf_json_writer *self, const char *key, int64_t value) {
  start_value(self, key);
  spf_append_integer(self->out, value);
}

void spf_json_put_float(spf_json_writer *self, const char *key, float value, int digit_count) {
  start_value(self, key);
  spf_append_float(self->out, value, digit_count);
}

void spf_json_put_raw(spf_json_writer *self, const char *key, spf_text json) {
  start_value(self, key);
  spf_buffer_append_text(self->out, json);
}

void spf_json_put_bool(spf_json_writer *self, const char *key, bool value) {
  spf_json_put_raw(self, key, spf_text_of(value ? "true" : "false"));
}

void spf_json_put_null(spf_json_writer *self, const char *key) {
  spf_json_put_raw(self, key, SPF_LITERAL("null"));
}

/* People edit what a tree holds, such as a chat template, so it gets the short escapes. */
static void append_parsed_string(spf_buffer *out, const char *parsed) {
  spf_arena arena = {.allocator = out->allocator};
  spf_text text = spf_json_text(&arena, parsed);
  out->failed |= !text.data;
  spf_append_quoted(out, text, true);
  spf_arena_free(&arena);
}

void spf_json_put_tree(spf_json_writer *self, const char *key, const cJSON *tree) {
  if (cJSON_IsObject(tree) || cJSON_IsArray(tree)) {
    open_level(self, key, cJSON_IsObject(tree) ? "{}" : "[]", SPF_JSON_COMPACT);
    for (const cJSON *item = tree->child; item; item = item->next) {
      if (cJSON_IsObject(tree)) {
        start_item(self);
        append_parsed_string(self->out, item->string);
        end_key(self);
      }
      spf_json_put_tree(self, NULL, item);
    }
    spf_json_close(self);
  } else if (cJSON_IsString(tree)) {
    start_value(self, key);
    append_parsed_string(self->out, tree->valuestring);
  } else if (cJSON_IsNumber(tree) && isfinite(tree->valuedouble)) {
    start_value(self, key);
    spf_append_double(self->out, tree->valuedouble);
  } else if (cJSON_IsBool(tree)) {
    spf_json_put_bool(self, key, cJSON_IsTrue(tree));
  } else {
    spf_json_put_null(self, key);
  }
}
