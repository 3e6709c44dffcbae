#include "formats/report.h"

#include "formats/family/step_words.h"
#include "formats/json/writer.h"

/* A report is a list of fields. Each has a key in JSON, and a label for a person. */
typedef struct report {
  const spf_spec *spec;
  spf_buffer *out;
  spf_json_writer *json; /* NULL for a person */
} report;

enum { LABEL_WIDTH = 21 };

static bool has_control_character(spf_text text) {
  for (size_t at = 0; at < text.size; at++) {
    uint8_t byte = (uint8_t)text.data[at];
    if (byte < ' ' || byte == 0x7F || (byte == 0xC2 && (uint8_t)text.data[at + 1] < 0xA0)) return true;
  }
  return false;
}

/* The value may come from a stranger's file. An empty one is null. */
static void text_field(report *self, const char *key, const char *label, spf_text value) {
  value.size = spf_utf8_valid_size(value);
  if (self->json && value.size) {
    spf_json_put_text(self->json, key, value);
  } else if (self->json) {
    spf_json_put_null(self->json, key);
  } else if (has_control_character(value)) {
    spf_buffer_format(self->out, "%-*s%s\n", LABEL_WIDTH, label, spf_quote(value).text);
  } else {
    if (!value.size) value = SPF_LITERAL("none");
    spf_buffer_format(self->out, "%-*s%.*s\n", LABEL_WIDTH, label, (int)value.size, value.data);
  }
}

static void count_field(report *self, const char *key, const char *label, size_t count) {
  if (self->json)
    spf_json_put_integer(self->json, key, (int64_t)count);
  else
    spf_buffer_format(self->out, "%-*s%zu\n", LABEL_WIDTH, label, count);
}

static void flag_field(report *self, const char *key, const char *label, bool flag) {
  if (self->json)
    spf_json_put_bool(self->json, key, flag);
  else
    text_field(self, key, label, spf_text_of(flag ? "yes" : "no"));
}

static void list_field(report *self, const char *key, const char *label, const spf_buffer *messages) {
  if (self->json) spf_json_open_array(self->json, key, SPF_JSON_SPACED);
  for (size_t at = 0; at < messages->size; at += strlen(messages->data + at) + 1)
    text_field(self, NULL, at == 0 ? label : "", spf_text_of(messages->data + at));
  if (self->json)
    spf_json_close(self->json);
  else if (messages->size == 0)
    text_field(self, NULL, label, SPF_LITERAL(""));
}

static void write_sizes(report *self) {
  static const char *const algorithms[] = {"unigram", "bpe", "word", "char"};
  static const char *const names[] = {"Unigram", "BPE", "word", "char"};
  const spf_spec *spec = self->spec;
  size_t counts[SPFAST_TOKEN_BYTE + 1] = {0}, added = 0;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) counts[spf_piece_at(spec, piece)->type]++;
  for (size_t i = 0; i < spf_token_count(spec); i++)
    added += spec->id_sources[spf_token_at(spec, i)->id].piece < 0;
  text_field(self, "algorithm", "Algorithm",
             spf_text_of((self->json ? algorithms : names)[spec->algorithm - 1]));
  count_field(self, "vocab_size", "Vocabulary size", spec->id_count);
  count_field(self, "pieces", "Model's pieces", (size_t)spf_piece_count(spec));
  count_field(self, "control_pieces", "  control", counts[SPFAST_TOKEN_CONTROL]);
  count_field(self, "user_defined_pieces", "  user-defined", counts[SPFAST_TOKEN_USER_DEFINED]);
  count_field(self, "unused_pieces", "  unused", counts[SPFAST_TOKEN_UNUSED]);
  count_field(self, "added_tokens", "Added tokens", added);
  flag_field(self, "byte_fallback", "Byte fallback", spec->byte_fallback);
}

static void id_line(report *self, const char *label, spfast_id id) {
  spf_buffer_format(self->out, "%-*s%d %s\n", LABEL_WIDTH, label, id,
                    spf_quote(spf_id_text(self->spec, id)).text);
}

static void write_roles(report *self) {
  static const char *const keys[SPF_ROLE_COUNT] = {"unk_id", "bos_id", "eos_id", "pad_id",
                                                   "sep_id", "cls_id", "mask_id"};
  static const char *const labels[SPF_ROLE_COUNT] = {"Unknown",   "BOS",        "EOS", "Padding",
                                                     "Separator", "Classifier", "Mask"};
  for (int role = 0; role < SPF_ROLE_COUNT; role++) {
    spfast_id id = self->spec->roles[role];
    if (id >= 0 && self->json)
      spf_json_put_integer(self->json, keys[role], id);
    else if (id >= 0)
      id_line(self, labels[role], id);
    else if (self->json || role <= SPFAST_ROLE_PAD)
      text_field(self, keys[role], labels[role], SPF_LITERAL(""));
  }
}

static void write_end_ids(report *self) {
  static const char label[] = "End of generation";
  const spf_spec *spec = self->spec;
  if (self->json) {
    spf_json_open_array(self->json, "end_of_generation_ids", SPF_JSON_SPACED);
    for (size_t i = 0; i < spec->end_count; i++) spf_json_put_integer(self->json, NULL, spec->end_ids[i]);
    spf_json_close(self->json);
    return;
  }
  if (spec->end_count == 0) text_field(self, NULL, label, SPF_LITERAL(""));
  for (size_t i = 0; i < spec->end_count; i++) id_line(self, i == 0 ? label : "", spec->end_ids[i]);
}

static void write_chat_template_names(report *self) {
  spf_buffer names = {.allocator = self->out->allocator};
  for (size_t i = 0; i < spf_chat_template_count(self->spec); i++)
    spf_messages_add(&names, "%s", spf_chat_template_at(self->spec, i)->name.data);
  list_field(self, "chat_templates", "Chat templates", &names);
  self->out->failed |= names.failed;
  spf_buffer_free(&names);
}

static bool maps(const spf_spec *spec, const char *from, const char *to) {
  spf_text result;
  return spf_charmap_match(&spec->normalizer.map, spf_text_of(from), &result) == strlen(from) &&
         spf_text_equal(result, spf_text_of(to));
}

static void describe_normalizer(const spf_spec *spec, spf_buffer *lines) {
  if (spec->normalizer.map_bytes.size) {
    bool is_nfkc = maps(spec, "\xEF\xAC\x81", "fi"); /* the ligature */
    spf_messages_add(lines, "applies a character map %s", is_nfkc ? "like NFKC" : "of its own");
  }
  if (maps(spec, "A", "a")) spf_messages_add(lines, "the map folds case");
  if (maps(spec, "\n", " ")) spf_messages_add(lines, "the map turns line ends into spaces");
  if (spec->runs_hf_steps) {
    spf_messages_add(lines, "follows the normalizers and pre-tokenizers of its tokenizer.json");
    return;
  }
  spf_messages_add(lines, "%s",
                   spec->normalizer.remove_extra_whitespace ? "trims spaces and collapses their runs"
                                                            : "keeps every space");
  if (spec->prefix_space != SPFAST_PREFIX_NEVER)
    spf_messages_add(lines, "adds a space at the %s", spec->whitespace_as_suffix ? "end" : "start");
  if (spec->denormalizer.map_bytes.size) spf_messages_add(lines, "applies another map when decoding");
}

static void write_normalization(report *self) {
  static const char *const modes[] = {"every", "first", "never"};
  spf_buffer lines = {.allocator = self->out->allocator};
  for (size_t i = 0; i < SPF_COUNT(spf_step_words); i++)
    if (self->spec->family.steps & spf_step_words[i].step)
      spf_messages_add(&lines, "%s", spf_step_words[i].words);
  describe_normalizer(self->spec, &lines);
  list_field(self, "normalization", "Normalization", &lines);
  self->out->failed |= lines.failed;
  spf_buffer_free(&lines);
  text_field(self, "prefix_space", "Prefix space", spf_text_of(modes[self->spec->prefix_space - 1]));
}

static void template_field(report *self, const char *key, const char *label, const spf_template *template) {
  spf_buffer line = {.allocator = self->out->allocator};
  for (size_t i = 0; i < template->count; i++) {
    spf_template_item item = template->items[i];
    if (i > 0) spf_buffer_append_string(&line, " ");
    if (item.id < 0)
      spf_buffer_append_string(&line, item.id == SPF_SLOT_FIRST ? "$A" : "$B");
    else
      spf_buffer_append_text(&line, spf_id_text(self->spec, item.id));
    if (item.type_id) spf_buffer_format(&line, ":%d", item.type_id);
  }
  text_field(self, key, label, spf_buffer_text(&line));
  self->out->failed |= line.failed;
  spf_buffer_free(&line);
}

static void write_family(report *self) {
  const spf_family_spec *family = &self->spec->family;
  spf_text reason = self->spec->original.json.size ? SPF_LITERAL("a tokenizer.json says all for itself")
                                                   : SPF_LITERAL("a bare model does not say which it is of");
  text_field(self, "family", "Family", family->name);
  text_field(self, "family_reason", "  because", family->reason.size ? family->reason : reason);
  template_field(self, "template", "Template", &family->single);
  template_field(self, "pair_template", "  for a pair", &family->pair);
  text_field(self, "padding_side", "Padding side", spf_text_of(family->pads_left ? "left" : "right"));
  if (family->max_length)
    count_field(self, "max_length", "Maximum length", family->max_length);
  else
    text_field(self, "max_length", "Maximum length", SPF_LITERAL(""));
}

void spf_write_report(const spf_spec *spec, const spf_buffer *conversion_warnings, bool as_json,
                      spf_buffer *out) {
  spf_json_writer json = {.out = out};
  report self = {spec, out, as_json ? &json : NULL};
  if (as_json) spf_json_open_object(&json, NULL, SPF_JSON_INDENTED);
  write_sizes(&self);
  write_roles(&self);
  write_end_ids(&self);
  write_normalization(&self);
  write_family(&self);
  write_chat_template_names(&self);
  list_field(&self, "load_warnings", "Load warnings", &spec->warnings);
  list_field(&self, "conversion_warnings", "Conversion warnings", conversion_warnings);
  if (!as_json) return;
  spf_json_close(&json);
  spf_buffer_append_string(out, "\n");
}
