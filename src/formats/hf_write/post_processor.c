/* The post-processor, from the spec's templates. */
#include "formats/hf_write/steps/writer.h"
#include "formats/json/tree.h"
#include "formats/json/writer.h"

static spf_text name_of(const spf_writer *self, spfast_id id) {
  return (size_t)id < self->entry_count ? self->entries[id].name : spf_id_text(self->spec, id);
}

static void write_template(spf_writer *self, const char *key, const spf_template *template) {
  spf_buffer_format(self->out, "\n    \"%s\": [", key);
  for (size_t i = 0; i < template->count; i++) {
    spf_template_item item = template->items[i];
    spf_text name =
        item.id >= 0 ? name_of(self, item.id) : spf_text_of(item.id == SPF_SLOT_FIRST ? "A" : "B");
    spf_buffer_format(self->out, "\n      {\"%s\": {\"id\": ", item.id >= 0 ? "SpecialToken" : "Sequence");
    spf_json_append_string(self->out, name);
    spf_buffer_format(self->out, ", \"type_id\": %d}},", item.type_id);
  }
  spf_end_list(self, "\n    ],");
}

static void write_special_tokens(spf_writer *self) {
  const spf_template *templates[] = {&self->spec->family.single, &self->spec->family.pair};
  spfast_id written[2 * SPF_MAX_TEMPLATE];
  size_t count = 0;
  for (size_t t = 0; t < SPF_COUNT(templates); t++)
    for (size_t i = 0; i < templates[t]->count; i++) {
      spfast_id id = templates[t]->items[i].id;
      size_t seen = 0;
      while (seen < count && written[seen] != id) seen++;
      if (id < 0 || seen < count) continue;
      written[count++] = id;
      spf_put(self, "\n      ");
      spf_json_append_string(self->out, name_of(self, id));
      spf_put(self, ": {\"id\": ");
      spf_json_append_string(self->out, name_of(self, id));
      spf_buffer_format(self->out, ", \"ids\": [%d], \"tokens\": [", id);
      spf_json_append_string(self->out, name_of(self, id));
      spf_put(self, "]},");
    }
}

void spf_write_post_processor(spf_writer *self) {
  spf_put(self, "{\n    \"type\": \"TemplateProcessing\",");
  write_template(self, "single", &self->spec->family.single);
  write_template(self, "pair", &self->spec->family.pair);
  spf_put(self, "\n    \"special_tokens\": {");
  write_special_tokens(self);
  spf_end_list(self, "\n    }\n  }");
}
