#include "formats/report.h"
#include "formats/json/writer.h"

#include "formats/json/tree.h"

typedef struct report {
  const spf_spec *spec;
  spf_buffer *out;
  bool as_json;
  size_t field_count, item_count;
  spf_buffer line;
} report;

enum { LABEL_WIDTH = 21 };

static void put(report *self, const char *for_json, const char *for_person) {
  spf_buffer_append_string(self->out, self->as_json ? for_json : for_person);
}

static void start_field(report *self, const char *key, const char *label) {
  if (self->as_json)
    spf_buffer_format(self->out, "%s\n  \"%s\": ", self->field_count ? "," : "{", key);
  else
    spf_buffer_format(self->out, "%s%-*s", self->field_count ? "\n" : "", LABEL_WIDTH, label);
  self->field_count++;
  self->item_count = 0;
}

/* A stored name or reason comes from a stranger's file. */
static void put_words(report *self, spf_text words) {
  words.size = spf_utf8_valid_size(words);
  if (self->as_json) {
    spf_json_append_string(self->out, words);
    return;
  }
  bool is_plain = true;
  for (size_t at = 0; at < words.size; at++)
    is_plain &= (uint8_t)words.data[at] >= ' ' && words.data[at] != 0x7F &&
                !(words.data[at] == '\xC2' && (uint8_t)words.data[at + 1] < 0xA0);
  if (is_plain)
    spf_buffer_append_text(self->out, words);
  else
    spf_buffer_append_string(self->out, spf_quote(words).text);
}

static void text_field(report *self, const char *key, const char *label, spf_text words) {
  start_field(self, key, label);
  if (words.size)
    put_words(self, words);
  else
    put(self, "null", "none");
}

static void count_field(report *self, const char *key, const char *label, size_t count) {
  start_field(self, key, label);
  spf_buffer_format(self->out, "%zu", count);
}

static void flag_field(report *self, const char *key, const char *label, bool flag) {
  start_field(self, key, label);
  put(self, flag ? "true" : "false", flag ? "yes" : "no");
}

static void add_line(report *self, const char *line) {
  if (self->as_json)
    spf_buffer_append_string(self->out, self->item_count ? ", " : "[");
  else if (self->item_count)
    spf_buffer_format(self->out, "\n%*s", LABEL_WIDTH, "");
  self->item_count++;
  put_words(self, spf_text_of(line));
}

static void end_lines(report *self) {
  put(self, self->item_count ? "]" : "[]", self->item_count ? "" : "none");
}

static void lines_field(report *self, const char *key, const char *label, const spf_buffer *lines) {
  start_field(self, key, label);
  for (size_t at = 0; at < lines->size; at += strlen(lines->data + at) + 1) add_line(self, lines->data + at);
  end_lines(self);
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
             spf_text_of((self->as_json ? algorithms : names)[spec->algorithm - 1]));
  count_field(self, "vocab_size", "Vocabulary size", spec->id_count);
  count_field(self, "pieces", "Model's pieces", (size_t)spf_piece_count(spec));
  count_field(self, "control_pieces", "  control", counts[SPFAST_TOKEN_CONTROL]);
  count_field(self, "user_defined_pieces", "  user-defined", counts[SPFAST_TOKEN_USER_DEFINED]);
  count_field(self, "unused_pieces", "  unused", counts[SPFAST_TOKEN_UNUSED]);
  count_field(self, "added_tokens", "Added tokens", added);
  flag_field(self, "byte_fallback", "Byte fallback", spec->byte_fallback);
}

static void write_roles(report *self) {
  static const char *const keys[SPF_ROLE_COUNT] = {"unk_id", "bos_id", "eos_id", "pad_id",
                                                   "sep_id", "cls_id", "mask_id"};
  static const char *const labels[SPF_ROLE_COUNT] = {"Unknown",   "BOS",        "EOS", "Padding",
                                                     "Separator", "Classifier", "Mask"};
  for (int role = 0; role < SPF_ROLE_COUNT; role++) {
    spfast_id id = self->spec->roles[role];
    if (id < 0 && role > SPFAST_ROLE_PAD && !self->as_json) continue;
    start_field(self, keys[role], labels[role]);
    if (id < 0)
      put(self, "null", "none");
    else
      spf_buffer_format(self->out, "%d", id);
    if (id >= 0 && !self->as_json)
      spf_buffer_format(self->out, " %s", spf_quote(spf_id_text(self->spec, id)).text);
  }
}

static bool maps(const spf_spec *spec, const char *from, const char *to) {
  spf_text result;
  return spf_charmap_match(&spec->normalizer.map, spf_text_of(from), &result) == strlen(from) &&
         spf_text_equal(result, spf_text_of(to));
}

static void add_model_normalization(report *self) {
  const spf_spec *spec = self->spec;
  if (spec->normalizer.map_bytes.size) {
    bool is_nfkc = maps(spec, "\xEF\xAC\x81", "fi"); /* the ligature */
    add_line(self, is_nfkc ? "applies a character map like NFKC" : "applies a character map of its own");
  }
  if (maps(spec, "A", "a")) add_line(self, "the map folds case");
  if (maps(spec, "\n", " ")) add_line(self, "the map turns line ends into spaces");
  if (spec->runs_hf_steps) {
    add_line(self, "follows the normalizers and pre-tokenizers of its tokenizer.json");
    return;
  }
  add_line(self, spec->normalizer.remove_extra_whitespace ? "trims spaces and collapses their runs"
                                                          : "keeps every space");
  if (spec->prefix_space != SPFAST_PREFIX_NEVER)
    add_line(self, spec->whitespace_as_suffix ? "adds a space at the end" : "adds a space at the start");
  if (spec->denormalizer.map_bytes.size) add_line(self, "applies another map when decoding");
}

static void write_normalization(report *self) {
  static const struct {
    uint32_t step;
    const char *words;
  } steps[] = {{SPF_STEP_LOWER_CASE, "lower-cases"},
               {SPF_STEP_LANGUAGE_TAG, "takes a leading >>tag<< as one token"},
               {SPF_STEP_DROP_PUNCTUATION, "deletes ASCII punctuation and collapses white space"},
               {SPF_STEP_COLLAPSE_SPACE, "trims and collapses all white space"},
               {SPF_STEP_QUOTES, "turns `` and '' into a double quote"},
               {SPF_STEP_STRIP_ACCENTS, "strips accents"},
               {SPF_STEP_CLEAN_NFC, "deletes non-printing characters and applies NFC"},
               {SPF_STEP_SPLIT_PUNCTUATION, "encodes each punctuation mark alone"},
               {SPF_STEP_DIGIT_COMMA, "splits a comma from the digit before it"}};
  static const char *const modes[] = {"every", "first", "never"};
  start_field(self, "normalization", "Normalization");
  for (size_t i = 0; i < SPF_COUNT(steps); i++)
    if (self->spec->family.steps & steps[i].step) add_line(self, steps[i].words);
  add_model_normalization(self);
  end_lines(self);
  text_field(self, "prefix_space", "Prefix space", spf_text_of(modes[self->spec->prefix_space - 1]));
}

static void template_field(report *self, const char *key, const char *label, const spf_template *template) {
  spf_buffer_clear(&self->line);
  for (size_t i = 0; i < template->count; i++) {
    spf_template_item item = template->items[i];
    if (i > 0) spf_buffer_append_string(&self->line, " ");
    if (item.id < 0)
      spf_buffer_append_string(&self->line, item.id == SPF_SLOT_FIRST ? "$A" : "$B");
    else
      spf_buffer_append_text(&self->line, spf_id_text(self->spec, item.id));
    if (item.type_id) spf_buffer_format(&self->line, ":%d", item.type_id);
  }
  self->out->failed |= self->line.failed;
  text_field(self, key, label, spf_buffer_text(&self->line));
}

static void write_family(report *self) {
  const spf_family_spec *family = &self->spec->family;
  spf_text reason = self->spec->runs_hf_steps ? SPF_LITERAL("a tokenizer.json says all for itself")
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
  report self = {spec, out, as_json, .line = {.allocator = &spec->allocator}};
  write_sizes(&self);
  write_roles(&self);
  write_normalization(&self);
  write_family(&self);
  lines_field(&self, "load_warnings", "Load warnings", &spec->warnings);
  lines_field(&self, "conversion_warnings", "Conversion warnings", conversion_warnings);
  put(&self, "\n}\n", "\n");
  spf_buffer_free(&self.line);
}
