/* The pre-tokenizer: the prefix of the first stretch, and the places where the model may not join text. */
#include "formats/hf_write/steps/writer.h"

enum { MOST_LISTED_WORDS = 50000 };

static void put_metaspace(spf_writer *self, const char *replacement, const char *scheme, bool splits) {
  spf_buffer_format(self->out,
                    "\n      {\"type\": \"Metaspace\", \"replacement\": \"%s\", \"prepend_scheme\": \"%s\", "
                    "\"split\": %s},",
                    replacement, scheme, splits ? "true" : "false");
}

/* Metaspace alone knows which stretch is the first, but adds no prefix before a space. So it only marks that
 * stretch, and the split drops the mark there and the prefix everywhere else. */
static void take_back_prefixes(spf_writer *self) {
  put_metaspace(self, SPF_MARK_FIRST, "first", false);
  spf_buffer_format(&self->regex, "\\A(?:%s%s?|%s%s%s)", SPF_MARK_FIRST, SPF_MARK_SPACED, SPF_MARK_SPACED,
                    self->spec->keeps_leading_space ? "|" : "?", SPF_SPACE_MARK);
  spf_put_split(self, "Removed");
}

static void split_before_spaces(spf_writer *self) {
  /* Metaspace is the faster, but tokenizers 1.0 takes only one, and only as the first step. */
  if (self->prefixing != SPF_PREFIX_TAKEN_BACK && self->spec->normalizer.escape_whitespace) {
    put_metaspace(self, SPF_SPACE_MARK, "never", true);
    return;
  }
  spf_buffer_append_string(&self->regex, SPF_SPACE_MARK "[^" SPF_SPACE_MARK "]*");
  spf_put_split(self, "Isolated");
}

static bool is_one_word(spf_text text) {
  for (size_t at = spf_utf8_size(text.data[0]); at < text.size; at += spf_utf8_size(text.data[at]))
    if (spf_text_equal(spf_one_character(text, at), SPF_LITERAL(SPF_SPACE_MARK))) return false;
  return true;
}

static size_t list_words(const spf_writer *self, spf_text *words, bool with_space) {
  size_t count = 0;
  for (size_t id = 0; id < self->entry_count; id++) {
    spf_text name = self->entries[id].name;
    if (self->entries[id].piece >= 0 && is_one_word(name) &&
        spf_text_starts_with(name, SPF_LITERAL(SPF_SPACE_MARK)) == with_space)
      words[count++] = name;
  }
  return count;
}

/* Only the known words are split off, so that a run of unknown ones stays one token. */
static void isolate_known_words(spf_writer *self) {
  spf_text *words = spf_writer_allocate(self, self->entry_count, sizeof *words);
  if (!words) return;
  spf_buffer *regex = &self->regex;
  spf_buffer_append_string(regex, "(?:");
  size_t count = list_words(self, words, true);
  if (count) spf_regex_any_of(regex, words, count);
  bool has_spaced = count > 0;
  count = list_words(self, words, false);
  if (count) {
    spf_buffer_append_string(regex, has_spaced ? "|\\A" : "\\A");
    spf_regex_any_of(regex, words, count);
  }
  spf_buffer_append_string(regex, ")(?![^" SPF_SPACE_MARK "])");
  spf_put_split(self, "Isolated");
  for (size_t id = 0; id < self->entry_count; id++) {
    if (self->entries[id].is_hidden || self->entries[id].name.size == 0 ||
        is_one_word(self->entries[id].name))
      continue;
    spf_warn(self, "unknown words in a row may be taken for an entry that holds several",
             self->entries[id].name);
    return;
  }
}

/* A word model: unknown words fuse into one token or, under byte fallback, become bytes. */
static void split_words(spf_writer *self, bool is_split) {
  const spf_spec *spec = self->spec;
  if (self->is_exact && !spec->byte_fallback && self->entry_count <= MOST_LISTED_WORDS) {
    isolate_known_words(self);
    return;
  }
  if (!is_split) split_before_spaces(self);
  if (!spec->byte_fallback)
    spf_warn(self, "unknown words in a row give one unknown token each, not one in all",
             SPF_LITERAL("qzx qzx"));
  for (size_t id = 0; spec->byte_fallback && id < self->entry_count; id++) {
    spf_text name = self->entries[id].name;
    if (self->entries[id].piece < 0 || name.size != spf_utf8_size(name.data[0])) continue;
    spf_messages_add(self->warnings, "inside an unknown word, the piece %s is given in place of its bytes",
                     spf_quote(name).text);
    return;
  }
}

void spf_write_pre_tokenizers(spf_writer *self) {
  const spf_spec *spec = self->spec;
  bool is_split = self->prefixing == SPF_PREFIX_BY_METASPACE;
  if (is_split)
    put_metaspace(self, SPF_SPACE_MARK, spec->prefix_space == SPFAST_PREFIX_FIRST ? "first" : "always",
                  self->splits_words || spec->algorithm == SPFAST_WORD);
  if (self->prefixing == SPF_PREFIX_TAKEN_BACK) take_back_prefixes(self);
  if (spec->algorithm == SPFAST_WORD) {
    split_words(self, is_split);
    return;
  }
  /* This changes no id, but lets `tokenizers` cache words. */
  if (self->splits_words && !is_split) split_before_spaces(self);
  bool is_unigram = spec->algorithm == SPFAST_UNIGRAM;
  if (self->isolated_count > 0) {
    spf_regex_any_of(&self->regex, self->isolated, self->isolated_count);
    spf_put_split(self, "Isolated");
  }
  if (self->guards.size && !self->guards_replace) {
    spf_build_guard_regex(self, !is_unigram);
    spf_put_split(self, is_unigram ? "MergedWithPrevious" : "Isolated");
  }
}
