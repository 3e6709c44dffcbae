#include "formats/hf_write/post_processor.h"

static spf_text name_of(const spf_file_vocab *vocab, spfast_id id) {
  if (id < 0) return spf_text_of(id == SPF_SLOT_FIRST ? "A" : "B");
  return (size_t)id < vocab->count ? vocab->names[id] : spf_id_text(vocab->spec, id);
}

static void write_template(const spf_file_vocab *vocab, spf_json_writer *file, const char *key,
                           const spf_template *template) {
  spf_json_open_array(file, key, SPF_JSON_INDENTED);
  for (size_t i = 0; i < template->count; i++) {
    spf_template_item item = template->items[i];
    spf_json_open_object(file, NULL, SPF_JSON_SPACED);
    spf_json_open_object(file, item.id >= 0 ? "SpecialToken" : "Sequence", SPF_JSON_SPACED);
    spf_json_put_text(file, "id", name_of(vocab, item.id));
    spf_json_put_integer(file, "type_id", item.type_id);
    spf_json_close(file);
    spf_json_close(file);
  }
  spf_json_close(file);
}

static void write_special_token(spf_json_writer *file, spf_text name, spfast_id id) {
  spf_json_put_key(file, name);
  spf_json_open_object(file, NULL, SPF_JSON_SPACED);
  spf_json_put_text(file, "id", name);
  spf_json_open_array(file, "ids", SPF_JSON_SPACED);
  spf_json_put_integer(file, NULL, id);
  spf_json_close(file);
  spf_json_open_array(file, "tokens", SPF_JSON_SPACED);
  spf_json_put_text(file, NULL, name);
  spf_json_close(file);
  spf_json_close(file);
}

void spf_write_post_processor(const spf_file_vocab *vocab, spf_json_writer *file) {
  const spf_template *templates[] = {&vocab->spec->family.single, &vocab->spec->family.pair};
  spf_json_open_object(file, NULL, SPF_JSON_INDENTED);
  spf_json_put_string(file, "type", "TemplateProcessing");
  write_template(vocab, file, "single", templates[0]);
  write_template(vocab, file, "pair", templates[1]);
  spf_json_open_object(file, "special_tokens", SPF_JSON_INDENTED);
  spfast_id written[2 * SPF_MAX_TEMPLATE];
  size_t count = 0;
  for (size_t t = 0; t < SPF_COUNT(templates); t++)
    for (size_t i = 0; i < templates[t]->count; i++) {
      spfast_id id = templates[t]->items[i].id;
      size_t seen = 0;
      while (seen < count && written[seen] != id) seen++;
      if (id < 0 || seen < count) continue;
      written[count++] = id;
      write_special_token(file, name_of(vocab, id), id);
    }
  spf_json_close(file);
  spf_json_close(file);
}
