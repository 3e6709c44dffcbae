#include "engine/pipeline/family_steps.h"

#include <utf8proc.h>

#include "base/bits.h"
#include "spec/characters.h"

enum { WHOLE_TEXT, EDITED_STRETCH, COMPOSED_STRETCH }; /* in spf_edit_scratch.texts */

static void edit_between_tokens(spf_editor *self, uint32_t steps, size_t begin, size_t end) {
  spf_text text = spf_text_slice(self->input->text, 0, end);
  for (size_t at = begin, mark; at < end; at = mark + strlen(SPF_SPACE_MARK)) {
    mark = steps & SPF_STEP_MANUAL_PREFIX ? spf_find_space_mark(text, at) : end;
    if (steps & SPF_STEP_LOWER_CASE) spf_edit_lower_case(self, at, mark);
    if (mark < end) spf_edit_replace(self, mark, mark + strlen(SPF_SPACE_MARK), SPF_LITERAL(" "));
  }
}

spfast_status spf_step_whole_text(spf_edit_scratch *scratch, bool keeps_origins, uint32_t steps,
                                  spf_splitter *splitter) {
  spf_aligned_text *text = &splitter->text;
  spf_editor self = spf_edit_start(text, &scratch->texts[WHOLE_TEXT], keeps_origins);
  for (size_t at = 0; at < text->text.size;) {
    spfast_span found = {text->text.size, text->text.size};
    const spf_token *token = NULL;
    if (steps & SPF_STEP_LOWER_CASE)
      token = spf_next_token(splitter->spec, splitter->tokens, splitter->trust, text, at, &found);
    bool is_spared = token && (token->special || token->normalized);
    edit_between_tokens(&self, steps, at, is_spared ? found.begin : found.end);
    at = found.end;
  }
  return spf_edit_finish(&self);
}

static size_t line_size(spf_text text) {
  return spf_take_field(&text, '\n').size;
}

size_t spf_language_tag_size(spf_text text) {
  if (!spf_text_starts_with(text, SPF_LITERAL(">>"))) return 0;
  size_t size = line_size(text);
  while (size > 0 && !spf_is_language_tag(spf_text_slice(text, 0, size))) size--;
  return size;
}

static void delete_language_tags(spf_editor *self) {
  spf_text text = self->input->text;
  for (size_t at = 0;;) {
    const char *found = memchr(text.data + at, '>', text.size - at);
    if (!found) return;
    at = (size_t)(found - text.data);
    spf_text rest = spf_text_slice(text, at, text.size);
    size_t size = spf_language_tag_size(rest);
    if (size) spf_edit_replace(self, at, at + size, SPF_LITERAL(""));
    /* The first ">>" of a line settles the whole line. */
    at += spf_text_starts_with(rest, SPF_LITERAL(">>")) ? line_size(rest) : 1;
  }
}

/* Dropping every combining character spares NFKD its reordering. */
static void strip_accents(spf_editor *self, size_t begin, size_t end, int32_t c, bool lowers) {
  int32_t parts[SPF_LONGEST_DECOMPOSITION];
  int unused = 0;
  utf8proc_ssize_t count = utf8proc_decompose_char(c, parts, SPF_LONGEST_DECOMPOSITION,
                                                   UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT, &unused);
  if (count < 1 || count > SPF_LONGEST_DECOMPOSITION || (count == 1 && parts[0] == c && !spf_is_combining(c)))
    return;
  size_t size = 0;
  char bytes[SPF_LONGEST_DECOMPOSITION * 4];
  for (utf8proc_ssize_t i = 0; i < count; i++)
    if (!spf_is_combining(parts[i]))
      size += spf_utf8_put(lowers ? utf8proc_tolower(parts[i]) : parts[i], bytes + size);
  spf_edit_replace(self, begin, end, (spf_text){bytes, size});
}

/* Takes the run of white space, and of punctuation if that is dropped, at `begin`. Returns its size. */
static size_t collapse_run(spf_editor *self, size_t begin, uint32_t steps) {
  spf_text text = self->input->text;
  size_t end = begin;
  bool has_space = false;
  for (size_t size; end < text.size; end += size) {
    int32_t c;
    size = spf_character_at(text, end, &c);
    if (spf_is_python_space(c))
      has_space = true;
    else if (!(steps & SPF_STEP_DROP_PUNCTUATION) || !spf_is_ascii_punctuation(c))
      break;
  }
  spf_text result = {" ", has_space && begin > 0 && end < text.size};
  if (end == text.size)
    *self->input = spf_aligned_slice(self->input, 0, begin);
  else if (!spf_text_equal(spf_text_slice(text, begin, end), result))
    spf_edit_replace(self, begin, end, result);
  return end - begin;
}

/* No step changes ASCII letters, or one space between words. Never skips the last byte. */
static size_t skip_words(spf_text text, size_t at) {
  if (text.data[at] == ' ' && at == 0) return at;
  for (; at + 8 < text.size; at += 8) {
    uint64_t bytes = spf_load64(text.data + at);
    uint64_t before_letter = spf_letter_bytes(spf_load64(text.data + at + 1));
    uint64_t kept = spf_letter_bytes(bytes) | (spf_bytes_in_range(bytes, ' ', ' ') & before_letter);
    if (kept != SPF_EACH_BYTE(0x80)) return at + spf_lowest_bit(kept ^ SPF_EACH_BYTE(0x80)) / 8;
  }
  return at;
}

static void edit_characters(spf_editor *self, uint32_t steps) {
  spf_text text = self->input->text;
  bool drops = steps & SPF_STEP_DROP_PUNCTUATION;
  bool collapses = drops || (steps & SPF_STEP_COLLAPSE_SPACE);
  for (size_t at = 0, size; at < text.size; at += size) {
    at = skip_words(text, at);
    int32_t c;
    size = spf_character_at(text, at, &c);
    if ((collapses && spf_is_python_space(c)) || (drops && spf_is_ascii_punctuation(c))) {
      size = collapse_run(self, at, steps);
    } else if ((steps & SPF_STEP_QUOTES) && (c == '`' || c == '\'') && at + 1 < text.size &&
               text.data[at + 1] == c) {
      size = 2;
      spf_edit_replace(self, at, at + size, SPF_LITERAL("\""));
    } else if ((steps & SPF_STEP_STRIP_ACCENTS) && c >= 0x80) {
      strip_accents(self, at, at + size, c, steps & SPF_STEP_LOWER_CASE);
    } else if ((steps & SPF_STEP_CLEAN_NFC) && (spf_is_non_printing(c) || spf_is_odd_space(c))) {
      spf_edit_replace(self, at, at + size, (spf_text){" ", spf_is_odd_space(c)});
    }
  }
}

spfast_status spf_step_stretch(spf_edit_scratch *scratch, bool keeps_origins, uint32_t steps,
                               spf_aligned_text *stretch) {
  spf_editor self = spf_edit_start(stretch, &scratch->texts[EDITED_STRETCH], keeps_origins);
  if (steps & SPF_STEP_LANGUAGE_TAG)
    delete_language_tags(&self);
  else
    edit_characters(&self, steps);
  SPF_TRY(spf_edit_finish(&self));
  if (!(steps & SPF_STEP_CLEAN_NFC)) return SPFAST_OK;
  self = spf_edit_start(stretch, &scratch->texts[COMPOSED_STRETCH], keeps_origins);
  spf_edit_normal_form(&self, SPF_FORM_COMPOSED, &scratch->code_points);
  return spf_edit_finish(&self);
}
