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

/* Whether the model, which reads a space as U+2581 and can add a prefix, can do the step's work. */
static bool may_be_left_to_model(const spf_spec *spec, const spf_hf_normalizer *step) {
  bool adds_prefix = step->kind == SPF_NORMALIZER_PREPEND && step->prefix_space != SPFAST_PREFIX_DEFAULT;
  return spec->normalizer.escape_whitespace && (adds_prefix || spf_only_escapes_spaces(step));
}

void spf_plan_normalizers(spf_hf_tables *tables) {
  const spf_spec *spec = tables->spec;
  const spf_hf_steps *steps = &spec->hf;
  tables->map_spares_ascii = spec->normalizer.map_bytes.size && map_spares_ascii(&spec->normalizer.map);
  size_t count = steps->normalizer_count;
  while (steps->pre_tokenizer_count == 0 && count > 0 &&
         may_be_left_to_model(spec, &steps->normalizers[count - 1]))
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
    while (at + 8 < text.size && spf_is_ascii(text.data + at)) at += 8;
    int32_t c;
    size = spf_character_at(text, at, &c);
    utf8proc_category_t category = c < 0x300 ? UTF8PROC_CATEGORY_CN : utf8proc_category(c);
    if (category < UTF8PROC_CATEGORY_MN || category > UTF8PROC_CATEGORY_ME) continue;
    spf_edit_replace(editor, at, at + size, SPF_LITERAL(""));
  }
}

static bool nmt_deletes(int32_t c) {
  return (c >= 0x01 && c <= 0x08) || c == 0x0B || (c >= 0x0E && c <= 0x1F) || c == 0x7F || c == 0x8F ||
         c == 0x9F;
}

static bool nmt_makes_space(int32_t c) {
  return c == '\t' || c == '\n' || c == '\f' || c == '\r' || c == 0x1680 || (c >= 0x200B && c <= 0x200F) ||
         c == 0x2028 || c == 0x2029 || c == 0x2581 || c == 0xFEFF || c == 0xFFFD;
}

static void apply_nmt(spf_editor *editor) {
  spf_text text = editor->input->text;
  for (size_t at = skip_ascii(text, 0), size; at < text.size; at = skip_ascii(text, at + size)) {
    int32_t c;
    size = spf_character_at(text, at, &c);
    if (nmt_makes_space(c)) spf_edit_replace(editor, at, at + size, SPF_LITERAL(" "));
    if (nmt_deletes(c)) spf_edit_replace(editor, at, at + size, SPF_LITERAL(""));
  }
}

static spfast_status replace_matches(spf_editor *editor, const spf_hf_normalizer *step,
                                     const spf_hf_text *part, spf_buffer *scratch) {
  spf_search search;
  spf_search_start(&search, &step->pattern, editor->input->text, part->position == SPF_AT_CONTINUATION,
                   scratch);
  for (spfast_span match; spf_search_next(&search, &match);) {
    spf_edit_replace(editor, match.begin, match.end, step->content);
    /* `tokenizers` gives the content the offset of the match's last character. */
    if (match.begin < editor->head_size && match.end > editor->head_size)
      editor->new_head_size -= step->content.size;
  }
  return spf_search_status(&search);
}

static spfast_status apply_normalizer(spf_hf_encoder *encoder, const spf_hf_normalizer *step,
                                      spf_editor *editor, spf_hf_text *part) {
  spf_text text = part->aligned.text;
  if (step->prefix_space != SPFAST_PREFIX_DEFAULT &&
      !spf_gets_prefix(encoder->spec, step->prefix_space, part))
    return SPFAST_OK;
  switch (step->kind) {
  case SPF_NORMALIZER_MAP: apply_map(encoder->tables, editor); break;
  case SPF_NORMALIZER_NMT: apply_nmt(editor); break;
  case SPF_NORMALIZER_REPLACE: return replace_matches(editor, step, part, &encoder->scratch->code_points);
  case SPF_NORMALIZER_PREPEND:
    if (part->position != SPF_AT_CONTINUATION) spf_edit_replace(editor, 0, 0, step->content);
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
  return SPFAST_OK;
}

static size_t first_character_size(spf_text text) {
  return text.size > 0 ? spf_utf8_size(text.data[0]) : 0;
}

/* `tokenizers` knows the first stretch by its offset. So a part stays at the start only while it opens with
 * something that came from its first character, or was put before that. `head_size` counts those bytes. */
static spfast_status run_normalizer(spf_hf_encoder *encoder, const spf_hf_normalizer *step,
                                    spf_editor *editor, spf_hf_text *part, size_t *head_size) {
  spf_position position = part->position;
  editor->head_size = *head_size;
  editor->new_head_size = *head_size;
  SPF_TRY(apply_normalizer(encoder, step, editor, part));
  SPF_TRY(spf_edit_finish(editor));
  *head_size = editor->new_head_size;
  /* Where the map deletes the first character, the next one inherits its offset. */
  if (*head_size == 0 && step->kind == SPF_NORMALIZER_MAP)
    *head_size = first_character_size(part->aligned.text);
  if (*head_size == 0 && position == SPF_AT_START) part->position = SPF_AT_LATER;
  if (encoder->spec->hf.keeps_first) part->position = position;
  return SPFAST_OK;
}

spfast_status spf_run_normalizers(spf_hf_encoder *encoder, size_t count, spf_hf_text *part) {
  const spf_hf_steps *steps = &encoder->spec->hf;
  size_t changes = 0;
  size_t head_size = first_character_size(part->aligned.text);
  uint64_t most_size = steps->checks_growth ? (uint64_t)steps->growth * part->aligned.text.size : UINT64_MAX;
  for (size_t i = 0; i < steps->normalizer_count && part->aligned.text.size > 0; i++) {
    const spf_hf_normalizer *step = &steps->normalizers[i];
    if (i >= count) {
      part->owes_prefix |=
          step->kind == SPF_NORMALIZER_PREPEND && spf_gets_prefix(encoder->spec, step->prefix_space, part);
      continue;
    }
    spf_editor editor = spf_edit_start(&part->aligned, &encoder->scratch->texts[changes % 2],
                                       spf_needs_origins(&encoder->trust, encoder->sink));
    SPF_TRY(run_normalizer(encoder, step, &editor, part, &head_size));
    if (part->aligned.text.size > most_size) return SPFAST_ERROR_UNSUPPORTED;
    changes += editor.has_changed;
  }
  return SPFAST_OK;
}
