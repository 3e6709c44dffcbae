#include "formats/stored/chat_templates.h"

#define KEY "chat_template"

/* What is not a template stays in the settings, and is no reason to refuse the tokenizer. */
static spfast_status add_template(spf_spec *spec, const char *name, const cJSON *text, spfast_error *error) {
  const char *source = cJSON_GetStringValue(text);
  if (!name || !source) return SPFAST_OK;
  spfast_named_text template = {spf_json_text(&spec->scratch, name), spf_json_text(&spec->scratch, source)};
  if (!template.name.data || !template.text.data) return spf_out_of_memory(error);
  return spf_spec_add_chat_template(spec, template, error);
}

spfast_status spf_read_chat_templates(spf_spec *spec, spfast_error *error) {
  spf_buffer_clear(&spec->chat_templates);
  cJSON *templates = NULL;
  if (spec->family.settings.size)
    SPF_TRY(spf_json_parse_member(&spec->scratch, spec->family.settings, KEY, &templates, error));
  SPF_TRY(add_template(spec, SPF_DEFAULT_CHAT_TEMPLATE, templates, error));
  const cJSON *item;
  cJSON_ArrayForEach(item, templates) {
    const char *name = cJSON_GetStringValue(spf_json_get(item, "name"));
    SPF_TRY(add_template(spec, name, spf_json_get(item, "template"), error));
  }
  return SPFAST_OK;
}

void spf_write_chat_templates(spf_json_writer *json, const spfast_named_text *templates, size_t count) {
  if (count == 1 && spf_text_equal(templates[0].name, SPF_LITERAL(SPF_DEFAULT_CHAT_TEMPLATE))) {
    spf_json_put_text(json, KEY, templates[0].text);
    return;
  }
  spf_json_open_array(json, KEY, SPF_JSON_COMPACT);
  for (size_t i = 0; i < count; i++) {
    spf_json_open_object(json, NULL, SPF_JSON_COMPACT);
    spf_json_put_text(json, "name", templates[i].name);
    spf_json_put_text(json, "template", templates[i].text);
    spf_json_close(json);
  }
  spf_json_close(json);
}

spf_text spf_settings_to_store(const spf_spec *spec, spf_buffer *out) {
  if (spec->family.settings.size || spf_chat_template_count(spec) == 0) return spec->family.settings;
  spf_json_writer json = {.out = out};
  spf_json_open_object(&json, NULL, SPF_JSON_COMPACT);
  spf_write_chat_templates(&json, spf_chat_template_at(spec, 0), spf_chat_template_count(spec));
  spf_json_close(&json);
  return out->failed ? SPF_LITERAL("") : spf_buffer_text(out);
}
