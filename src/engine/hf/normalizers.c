/* The normalizers of a tokenizer.json. */
#include <utf8proc.h>

#include "engine/hf/steps.h"

static bool map_spares_ascii(const spf_charmap *map) {
  for (int first = ' '; first <= '~'; first++) {
    spf_charmap_node node = {.base = map->root};
    if (!spf_charmap_step(map, &node, (uint8_t)first)) continue;
    if (node.ends_rule) return false;
    for (uint8_t second = 1; second < 0x80; second++) {
      spf_charmap_node next = node;
      if (spf_charmap_step(map, &next, second)) return false;
    }
  }
  return true;
}

void spf_plan_normalizers(spf_hf_tables *tables) {
  const spf_spec *spec = tables->spec;
  const spf_hf_steps *steps = &spec->hf;
  tables->map_spares_ascii = spec->normalizer.map_bytes.size && map_spares_ascii(&spec->normalizer.map);
  size_t count = steps->normalizer_count;
  while (steps->pre_tokenizer_count == 0 && count > 0 &&
         (steps->normalizers[count - 1].kind == SPF_NORMALIZER_PREPEND ||
          spf_only_escapes_spaces(&steps->normalizers[count - 1])))
    count--;
  tables->needed_normalizers = count;
}

/* Skips printable ASCII, but for a last character that a following accent could join. */
static size_t skip_ascii(spf_text text, size_t begin) {
  size_t at = begin;
  while (at + 8 <= text.size && spf_is_printable(text.data + at)) at += 8;
  while (at < text.size && text.data[at] >= ' ' && text.data[at] <= '~') at++;
  return at > begin && at < text.size && (uint8_t)text.data[at] >= 0x80 ? at - 1 : at;
}

/* By SentencePiece's rule: the longest match at each character. */
static void apply_map(const spf_hf_tables *tables, spf_editor *editor) {
  spf_text text = editor->input->text;
  for (size_t at = 0, size; at < text.size; at += size) {
    if (tables->map_spares_ascii && (uint8_t)text.data[at] < 0x80) at = skip_ascii(text, at);
    if (at == text.size) break;
    spf_text result = SPF_LITERAL(SPF_REPLACEMENT);
    size = spf_charmap_match(&tables->spec->normalizer.map, spf_text_slice(text, at, text.size), &result);
    int32_t c = SPF_BAD_BYTE;
    if (size == 0) size = spf_character_at(text, at, &c);
    if (c == SPF_BAD_BYTE) spf_edit_replace(editor, at, at + size, result);
  }
}

static void strip_marks(spf_editor *editor) {
  spf_text text = editor->input->text;
  for (size_t at = 0, size; at < text.size; at += size) {
    int32_t c;
    size = spf_character_at(text, at, &c);
    utf8proc_category_t category = c < 0x300 ? UTF8PROC_CATEGORY_CN : utf8proc_category(c);
    if (category < UTF8PROC_CATEGORY_MN || category > UTF8PROC_CATEGORY_ME) continue;
    spf_edit_replace(editor, at, at + size, SPF_LITERAL(""));
  }
}

static void replace_matches(spf_editor *editor, const spf_hf_normalizer *step, spf_hf_text *part) {
  spf_search search = {.pattern = &step->pattern, .text = editor->input->text};
  spfast_span match;
  while (spf_search_next(&search, &match)) {
    /* `tokenizers` places the content at the match's last character, which may not start the input. */
    if (match.begin == 0 && part->position == SPF_AT_START &&
        (step->content.size == 0 || match.end > spf_utf8_size(search.text.data[0])))
      part->position = SPF_AT_LATER;
    spf_edit_replace(editor, match.begin, match.end, step->content);
  }
}

static void apply_normalizer(spf_hf_encoder *encoder, const spf_hf_normalizer *step, spf_editor *editor,
                             spf_hf_text *part) {
  spf_text text = part->aligned.text;
  switch (step->kind) {
  case SPF_NORMALIZER_MAP: apply_map(encoder->tables, editor); break;
  case SPF_NORMALIZER_REPLACE: replace_matches(editor, step, part); break;
  case SPF_NORMALIZER_PREPEND:
    if (spf_gets_prefix(encoder->spec, step->prefix_space, part))
      spf_edit_replace(editor, 0, 0, step->content);
    break;
  case SPF_NORMALIZER_STRIP_LEFT:
    if (part->position != SPF_AT_CONTINUATION)
      *part = spf_hf_slice(part, spf_white_space_end(text, 0), text.size);
    break;
  case SPF_NORMALIZER_STRIP_RIGHT: part->aligned.text.size = spf_white_space_start(text, text.size); break;
  case SPF_NORMALIZER_LOWER_CASE: spf_edit_lower_case(editor, 0, text.size); break;
  case SPF_NORMALIZER_STRIP_ACCENTS: strip_marks(editor); break;
  case SPF_NORMALIZER_NFC:
    spf_edit_normal_form(editor, SPF_FORM_COMPOSED, &encoder->scratch->code_points);
    break;
  case SPF_NORMALIZER_NFD: spf_edit_normal_form(editor, 0, &encoder->scratch->code_points); break;
  case SPF_NORMALIZER_NFKC:
    spf_edit_normal_form(editor, SPF_FORM_COMPOSED | SPF_FORM_COMPATIBLE, &encoder->scratch->code_points);
    break;
  case SPF_NORMALIZER_NFKD:
    spf_edit_normal_form(editor, SPF_FORM_COMPATIBLE, &encoder->scratch->code_points);
    break;
  }
}

spfast_status spf_run_normalizers(spf_hf_encoder *encoder, size_t count, spf_hf_text *part) {
  const spf_hf_steps *steps = &encoder->spec->hf;
  size_t changes = 0;
  for (size_t i = 0; i < steps->normalizer_count && part->aligned.text.size > 0; i++) {
    const spf_hf_normalizer *step = &steps->normalizers[i];
    if (i >= count) {
      part->owes_prefix |=
          step->kind == SPF_NORMALIZER_PREPEND && spf_gets_prefix(encoder->spec, step->prefix_space, part);
      continue;
    }
    spf_editor editor = spf_edit_start(&part->aligned, &encoder->scratch->texts[changes % 2],
                                       spf_needs_origins(&encoder->trust, encoder->sink));
    apply_normalizer(encoder, step, &editor, part);
    SPF_TRY(spf_edit_finish(&editor));
    changes += editor.has_changed;
  }
  return SPFAST_OK;
}
