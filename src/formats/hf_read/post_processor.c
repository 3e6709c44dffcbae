/* The post-processor becomes the spec's two templates. */
#include "formats/hf_read/parts.h"

#define PART "post_processor"

typedef struct template_reader {
  const cJSON *step;
  spf_template *template;
  spfast_error *error;
} template_reader;

static spfast_status add_item(const template_reader *self, spfast_id id, int32_t type_id) {
  if (self->template->count == SPF_MAX_TEMPLATE)
    return spf_fail(self->error, SPFAST_ERROR_LIMIT, "a template has more than the limit of %d items",
                    SPF_MAX_TEMPLATE);
  self->template->items[self->template->count++] = (spf_template_item){id, type_id};
  return SPFAST_OK;
}

static spfast_status malformed(spfast_error *error) {
  return spf_fail(error, SPFAST_ERROR_INVALID, "the " PART " names a token without its id; fix the file");
}

/* Version 1.0 of the format wraps an item in its kind and keeps the ids in "special_tokens"; version 2.0 has
 * all in the item. */
static spfast_status read_item(const template_reader *self, const cJSON *item) {
  const cJSON *text = spf_json_get(item, "Sequence");
  const cJSON *token = spf_json_get(item, "SpecialToken");
  const cJSON *fields = text ? text : token;
  if (!fields) fields = item;
  int32_t type_id = 0;
  spf_json_int(spf_json_get(fields, "type_id"), &type_id);
  if (spf_member_is(text, "id", "A") || spf_member_is(item, "seq", "A"))
    return add_item(self, SPF_SLOT_FIRST, type_id);
  if (spf_member_is(text, "id", "B") || spf_member_is(item, "seq", "B"))
    return add_item(self, SPF_SLOT_SECOND, type_id);
  const char *name = cJSON_GetStringValue(spf_json_get(token, "id"));
  const cJSON *special_tokens = spf_json_get(self->step, "special_tokens");
  const cJSON *ids = spf_json_get(name ? spf_json_get(special_tokens, name) : item, "ids");
  if (!cJSON_IsArray(ids) || !ids->child) return malformed(self->error);
  for (const cJSON *number = ids->child; number; number = number->next) {
    spfast_id id;
    if (!spf_json_int(number, &id) || id < 0) return malformed(self->error);
    SPF_TRY(add_item(self, id, type_id));
  }
  return SPFAST_OK;
}

static spfast_status read_template(const cJSON *step, const char *key, spf_template *template,
                                   spfast_error *error) {
  const template_reader self = {step, template, error};
  const cJSON *items = spf_json_get(step, key);
  if (!cJSON_IsArray(items)) return spf_refuse_step(PART, step, "without both templates", error);
  for (const cJSON *item = items->child; item; item = item->next) SPF_TRY(read_item(&self, item));
  return SPFAST_OK;
}

static spfast_status read_cls_and_sep(spf_family_spec *family, const cJSON *step, spfast_error *error) {
  spfast_id cls, sep;
  if (!spf_json_int(cJSON_GetArrayItem(spf_json_get(step, "cls"), 1), &cls) ||
      !spf_json_int(cJSON_GetArrayItem(spf_json_get(step, "sep"), 1), &sep) || cls < 0 || sep < 0)
    return malformed(error);
  family->single = (spf_template){{{cls, 0}, {SPF_SLOT_FIRST, 0}, {sep, 0}}, 3};
  if (spf_step_is(step, "BertProcessing"))
    family->pair =
        (spf_template){{{cls, 0}, {SPF_SLOT_FIRST, 0}, {sep, 0}, {SPF_SLOT_SECOND, 1}, {sep, 1}}, 5};
  else
    family->pair = (spf_template){
        {{cls, 0}, {SPF_SLOT_FIRST, 0}, {sep, 0}, {sep, 0}, {SPF_SLOT_SECOND, 0}, {sep, 0}}, 6};
  return SPFAST_OK;
}

spfast_status spf_import_post_processor(spf_spec *spec, const cJSON *root, spfast_error *error) {
  spf_family_spec *family = &spec->family;
  spf_steps steps;
  SPF_TRY(spf_list_steps(root, PART, "processors", &steps, error));
  family->single.count = 0;
  family->pair.count = 0;
  if (steps.count == 0) return SPFAST_OK;
  if (steps.count > 1) return spf_refuse_step(PART, steps.items[1], "after another", error);
  const cJSON *step = steps.items[0];
  if (spf_step_is(step, "BertProcessing") || spf_step_is(step, "RobertaProcessing"))
    return read_cls_and_sep(family, step, error);
  if (!spf_step_is(step, "TemplateProcessing")) return spf_refuse_step(PART, step, "", error);
  SPF_TRY(read_template(step, "single", &family->single, error));
  return read_template(step, "pair", &family->pair, error);
}
