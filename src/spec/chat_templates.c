/* Chat templates, which spfast carries along but never runs. */
#include "spec/spec.h"

static bool is_valid(spf_text text) {
  return (text.data || text.size == 0) && spf_utf8_valid_size(text) == text.size;
}

/* The count of the templates if none has that name. */
static size_t index_of(const spf_spec *spec, spf_text name) {
  size_t index = 0;
  while (index < spf_chat_template_count(spec) &&
         !spf_text_equal(spf_chat_template_at(spec, index)->name, name))
    index++;
  return index;
}

spf_text spf_find_chat_template(const spf_spec *spec, spf_text name) {
  size_t index = index_of(spec, name);
  return index < spf_chat_template_count(spec) ? spf_chat_template_at(spec, index)->text : (spf_text){0};
}

spfast_status spf_spec_add_chat_template(spf_spec *spec, spfast_named_text template, spfast_error *error) {
  if (spf_chat_template_count(spec) == SPF_MAX_CHAT_TEMPLATES)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "there are more than the limit of %zu chat templates",
                    SPF_MAX_CHAT_TEMPLATES);
  if (spf_max(template.name.size, template.text.size) > SPF_MAX_FILE_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "chat template %zu is over the limit of %zu MB",
                    spf_chat_template_count(spec), SPF_MAX_FILE_SIZE >> 20);
  if (!is_valid(template.name) || !is_valid(template.text))
    return spf_fail(error, SPFAST_ERROR_INVALID, "chat template %zu, or its name, is not UTF-8; get it again",
                    spf_chat_template_count(spec));
  template.name = spf_arena_copy(&spec->arena, template.name);
  template.text = spf_arena_copy(&spec->arena, template.text);
  if (!template.name.data || !template.text.data) return spf_out_of_memory(error);
  /* Of two with one name, transformers takes the later. */
  size_t index = index_of(spec, template.name);
  if (index < spf_chat_template_count(spec))
    SPF_ITEMS(spfast_named_text, spec->chat_templates)[index] = template;
  else
    spf_buffer_append(&spec->chat_templates, &template, sizeof template);
  return spec->chat_templates.failed ? spf_out_of_memory(error) : SPFAST_OK;
}
