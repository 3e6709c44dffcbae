/* Chat templates as tokenizer_config.json has them under "chat_template": one string, or a list of objects
 * with a "name" and a "template". */
#ifndef SPF_FORMATS_STORED_CHAT_TEMPLATES_H
#define SPF_FORMATS_STORED_CHAT_TEMPLATES_H

#include "formats/json/writer.h"
#include "spec/spec.h"

/* Replaces the spec's chat templates with those in its settings. */
spfast_status spf_read_chat_templates(spf_spec *spec, spfast_error *error);
/* Writes that member into an open object. */
void spf_write_chat_templates(spf_json_writer *json, const spfast_named_text *templates, size_t count);
/* The spec's settings or, from a source that has none, its chat templates as such. They may be written to
 * `out`, whose failure the caller checks. Empty if there is neither. */
spf_text spf_settings_to_store(const spf_spec *spec, spf_buffer *out);

#endif
