#include "formats/hf_write/pre_tokenizer.h"

#include "formats/hf_write/spaces.h"
#include "spec/characters.h"

enum { MOST_LISTED_WORDS = 50000 };

static bool is_one_word(spf_text text) {
  return spf_find_space_mark(text, 1) == text.size;
}

/* Adds the pieces that are one word, with or without a space before it, after `opening` if there are any. */
static bool add_words(spf_writer *self, const spf_file_vocab *vocab, const char *opening, bool with_space) {
  spf_text *words = spf_writer_allocate(self, vocab->count, sizeof *words);
  size_t count = 0;
  for (size_t id = 0; words && id < vocab->count; id++) {
    spf_text name = vocab->names[id];
    if (vocab->pieces[id] >= 0 && is_one_word(name) &&
        spf_text_starts_with(name, SPF_LITERAL(SPF_SPACE_MARK)) == with_space)
      words[count++] = name;
  }
  if (count == 0) return false;
  spf_buffer_append_string(&self->regex, opening);
  spf_regex_any_of(&self->regex, words, count);
  return true;
}

/* Only the known words are split off, so that a run of unknown ones stays one token. */
static void isolate_known_words(spf_writer *self, const spf_file_vocab *vocab) {
  spf_buffer_append_string(&self->regex, "(?:");
  bool has_spaced_words = add_words(self, vocab, "", true);
  add_words(self, vocab, has_spaced_words ? "|\\A" : "\\A", false);
  spf_put_split(self, ")(?![^" SPF_SPACE_MARK "])", "Isolated");
  for (size_t id = 0; id < vocab->count; id++) {
    if (vocab->is_hidden[id] || is_one_word(vocab->names[id])) continue;
    spf_warn(self, "unknown words in a row may be taken for an entry that holds several", vocab->names[id]);
    return;
  }
}

/* A word model: unknown words fuse into one token or, under byte fallback, become bytes. */
static void split_words(spf_writer *self, const spf_file_vocab *vocab) {
  const spf_spec *spec = self->spec;
  bool lists_words = self->is_exact && !spec->byte_fallback && vocab->count <= MOST_LISTED_WORDS;
  spf_put_space_splits(self, !lists_words);
  if (lists_words) {
    isolate_known_words(self, vocab);
    return;
  }
  if (!spec->byte_fallback)
    spf_warn(self, "unknown words in a row give one unknown token each, not one in all",
             SPF_LITERAL("qzx qzx"));
  for (size_t id = 0; spec->byte_fallback && id < vocab->count; id++) {
    spf_text name = vocab->names[id];
    if (vocab->pieces[id] < 0 || !spf_is_one_character(name)) continue;
    spf_messages_add(self->warnings, "inside an unknown word, the piece %s is given in place of its bytes",
                     spf_quote(name).text);
    return;
  }
}

void spf_put_pre_tokenizers(spf_writer *self, const spf_file_vocab *vocab, spf_guards *guards) {
  const spf_spec *spec = self->spec;
  if (spec->algorithm == SPFAST_WORD) {
    split_words(self, vocab);
    return;
  }
  /* Splitting words changes no id, but lets `tokenizers` cache them. */
  spf_put_space_splits(self, guards->may_split_words);
  bool is_unigram = spec->algorithm == SPFAST_UNIGRAM;
  if (guards->isolated_count > 0) {
    spf_regex_any_of(&self->regex, guards->isolated, guards->isolated_count);
    spf_put_split(self, "", "Isolated");
  }
  if (guards->list.size && !guards->replace) {
    spf_build_guard_regex(guards, !is_unigram);
    spf_put_split(self, "", is_unigram ? "MergedWithPrevious" : "Isolated");
  }
}
