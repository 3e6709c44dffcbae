/* The pre-tokenizers of a tokenizer.json. Each calls the next, so the recursion is as deep as their list. */
// NOLINTBEGIN(misc-no-recursion)
#include "engine/hf/steps.h"
#include "spec/markers.h"

#define MARK SPF_LITERAL(SPF_SPACE_MARK)

void spf_plan_pre_tokenizers(spf_hf_tables *tables) {
  const spf_spec *spec = tables->spec;
  const spf_hf_steps *steps = &spec->hf;
  if (steps->pre_tokenizer_count == 0 ||
      !steps->pre_tokenizers[steps->pre_tokenizer_count - 1].starts_words || steps->ignores_merges)
    return;
  /* Were U+2581 unknown, it would fuse with unknown text before it. */
  int32_t mark = spf_find_piece(spec, MARK);
  if (mark < 0 || spf_piece_at(spec, mark)->type != SPFAST_TOKEN_NORMAL) return;
  for (int32_t piece = 0; piece < spf_piece_count(spec); piece++) {
    spf_text text = spf_piece_text(spec, piece);
    if (spf_piece_at(spec, piece)->type == SPFAST_TOKEN_NORMAL && spf_next_mark(text, 1) < text.size) return;
  }
  tables->joins_words = true;
}

/* The next place that may hold white space other than one space before an ASCII character. */
static size_t next_odd_space(spf_text text, size_t at) {
  while (at < text.size) {
    /* By seven, because the eighth may be a space before something odd. */
    while (at + 8 < text.size && spf_is_printable(text.data + at) && !spf_has_pair(text.data + at, "  "))
      at += 7;
    for (size_t end = spf_min(at + 8, text.size); at < end; at++) {
      uint8_t byte = (uint8_t)text.data[at];
      if (byte < ' ' || byte == 0xC2 || (byte >= 0xE1 && byte <= 0xE3)) return at;
      if (byte == ' ' && (at + 1 == text.size || text.data[at + 1] <= ' ' || text.data[at + 1] > '~'))
        return at;
    }
  }
  return text.size;
}

/* Leaves one `separator` between words, or none where U+2581 starts the next. */
static void collapse_space(spf_editor *editor, spf_text separator) {
  spf_text text = editor->input->text;
  for (size_t at = 0, end; at < text.size; at = spf_max(end, at + 1)) {
    if (separator.size == 1) at = next_odd_space(text, at);
    end = spf_white_space_end(text, at);
    spf_text result = {separator.data, spf_mark_size(text, end) ? 0 : separator.size};
    if (end > at && !spf_text_equal(spf_text_slice(text, at, end), result))
      spf_edit_replace(editor, at, end, result);
  }
}

/* Later steps must see the marks written out; the model need not. */
static spfast_status mark_words(spf_hf_encoder *encoder, const spf_hf_pre_tokenizer *step, bool is_last,
                                spf_hf_text *part) {
  spf_text text = part->aligned.text;
  if (step->collapses) {
    size_t end = spf_white_space_start(text, text.size);
    size_t begin = part->position == SPF_AT_CONTINUATION ? 0 : spf_min(spf_white_space_end(text, 0), end);
    part->aligned = spf_aligned_slice(&part->aligned, begin, end);
    text = part->aligned.text;
  }
  bool escapes = encoder->spec->normalizer.escape_whitespace;
  spf_text space = escapes ? MARK : SPF_LITERAL(" ");
  bool has_prefix = text.size > 0 && text.data[0] != ' ' && !spf_text_starts_with(text, space) &&
                    spf_gets_prefix(encoder->spec, step->prefix_space, part);
  part->owes_prefix = has_prefix && is_last;
  spf_editor editor = spf_edit_start(&part->aligned, &encoder->scratch->texts[2],
                                     spf_needs_origins(&encoder->trust, encoder->sink));
  if (has_prefix && !is_last) spf_edit_replace(&editor, 0, 0, space);
  if (step->collapses) collapse_space(&editor, is_last ? SPF_LITERAL(" ") : MARK);
  for (size_t at = 0; escapes && !step->collapses && !is_last && at < text.size; at++)
    if (text.data[at] == ' ') spf_edit_replace(&editor, at, at + 1, MARK);
  return spf_edit_finish(&editor);
}

static spfast_status run_metaspace(spf_hf_encoder *encoder, size_t index, spf_hf_text part) {
  const spf_hf_pre_tokenizer *step = &encoder->spec->hf.pre_tokenizers[index];
  bool is_last = index + 1 == encoder->spec->hf.pre_tokenizer_count;
  SPF_TRY(mark_words(encoder, step, is_last, &part));
  if (!step->starts_words || (is_last && encoder->tables->joins_words))
    return spf_run_pre_tokenizers(encoder, index + 1, part);
  for (size_t at = 0, end; at < part.aligned.text.size; at = end) {
    end = spf_next_mark(part.aligned.text, at + 1);
    SPF_TRY(spf_run_pre_tokenizers(encoder, index + 1, spf_hf_slice(&part, at, end)));
  }
  return SPFAST_OK;
}

static spfast_status mark_first(spf_hf_encoder *encoder, size_t index, spf_hf_text part) {
  spf_text marker = SPF_LITERAL(SPF_MARKER_FIRST);
  spf_editor editor = spf_edit_start(&part.aligned, &encoder->scratch->texts[2],
                                     spf_needs_origins(&encoder->trust, encoder->sink));
  if (part.position == SPF_AT_START && !spf_text_starts_with(part.aligned.text, marker))
    spf_edit_replace(&editor, 0, 0, marker);
  SPF_TRY(spf_edit_finish(&editor));
  return spf_run_pre_tokenizers(encoder, index + 1, part);
}

static spfast_status run_pattern(spf_hf_encoder *encoder, size_t index, spf_hf_text part) {
  const spf_hf_pre_tokenizer *step = &encoder->spec->hf.pre_tokenizers[index];
  spf_search search;
  spf_search_start(&search, &step->pattern, part.aligned.text, part.position == SPF_AT_CONTINUATION,
                   &encoder->scratch->code_points);
  size_t at = 0, last_end = 0; /* the word under way starts at `at` */
  for (spfast_span match; spf_search_next(&search, &match); last_end = match.end) {
    size_t cuts[] = {match.begin, match.end};
    if (step->kind == SPF_SPLIT_WITH_PREVIOUS) cuts[0] = at;
    if (step->kind == SPF_SPLIT_WITH_NEXT) cuts[1] = match.begin;
    if (step->kind == SPF_SPLIT_CONTIGUOUS && match.begin == last_end) continue;
    if (step->kind == SPF_SPLIT_CONTIGUOUS) {
      cuts[0] = last_end;
      cuts[1] = match.begin;
    }
    SPF_TRY(spf_run_pre_tokenizers(encoder, index + 1, spf_hf_slice(&part, at, cuts[0])));
    if (step->kind != SPF_SPLIT_REMOVED)
      SPF_TRY(spf_run_pre_tokenizers(encoder, index + 1, spf_hf_slice(&part, cuts[0], cuts[1])));
    at = cuts[1];
  }
  SPF_TRY(spf_search_status(&search));
  if (step->kind == SPF_SPLIT_CONTIGUOUS) {
    SPF_TRY(spf_run_pre_tokenizers(encoder, index + 1, spf_hf_slice(&part, at, last_end)));
    at = last_end;
  }
  return spf_run_pre_tokenizers(encoder, index + 1, spf_hf_slice(&part, at, search.text.size));
}

spfast_status spf_run_pre_tokenizers(spf_hf_encoder *encoder, size_t first, spf_hf_text part) {
  const spf_hf_steps *steps = &encoder->spec->hf;
  if (part.aligned.text.size == 0 || spf_sink_has_enough(encoder->sink)) return SPFAST_OK;
  if (first == steps->pre_tokenizer_count) return spf_encode_word(encoder, part);
  switch (steps->pre_tokenizers[first].kind) {
  case SPF_SPLIT_METASPACE: return run_metaspace(encoder, first, part);
  case SPF_SPLIT_MARK_FIRST: return mark_first(encoder, first, part);
  default: return run_pattern(encoder, first, part);
  }
}
// NOLINTEND(misc-no-recursion)
