/* The limits on a tokenizer.json's steps, and what follows from the steps. */
#include "spec/markers.h"
#include "spec/spec.h"

/* Steps that write markers take them away again, so no product of each step's worst case is near the truth.
 * This is enough for a character map at the limit of its own growth, and it is checked as a text is encoded.
 */
enum { GROWTH_WITH_MARKERS = 256 };

spfast_status spf_spec_compile_pattern(spf_spec *spec, spf_pattern *pattern, spfast_error *error) {
  spec->hf.patterns_size += pattern->source.size;
  if (spec->hf.patterns_size > SPF_MAX_PATTERNS_SIZE)
    return spf_fail(error, SPFAST_ERROR_LIMIT, "the steps' patterns are together over the limit of %d MB",
                    SPF_MAX_PATTERNS_SIZE >> 20);
  spf_text unread;
  spfast_status status = spf_pattern_compile(pattern, &spec->arena, &unread);
  if (status != SPFAST_ERROR_UNSUPPORTED) return status == SPFAST_OK ? status : spf_out_of_memory(error);
  return spf_fail(error, status,
                  "the pattern %s is not supported, at %s: spfast runs only simple regular expressions; pass "
                  "the SentencePiece model if there is one, or use the tokenizers library",
                  spf_quote(pattern->source).text, unread.size ? spf_quote(unread).text : "its end");
}

static size_t growth_of_replace(const spf_hf_normalizer *replace, bool counts_spaces_alike) {
  size_t written = counts_spaces_alike && spf_is_space_or_mark(replace->content) ? 1 : replace->content.size;
  size_t shortest = replace->pattern.shortest;
  /* An empty match can come on both sides of a byte. */
  if (shortest == 0) return 1 + 2 * written;
  return spf_max((written + shortest - 1) / shortest, 1);
}

/* The most bytes that the normalizer writes for each that it reads. Unicode gives those of its forms. */
static size_t growth_of(const spf_spec *spec, const spf_hf_normalizer *normalizer, bool is_last) {
  switch (normalizer->kind) {
  case SPF_NORMALIZER_MAP: return spf_max(spec->normalizer.map.expansion, 3);
  case SPF_NORMALIZER_PREPEND: return 1 + normalizer->content.size;
  case SPF_NORMALIZER_REPLACE:
    return growth_of_replace(normalizer, is_last && spec->normalizer.escape_whitespace);
  case SPF_NORMALIZER_LOWER_CASE: return 2;
  case SPF_NORMALIZER_NFC:
  case SPF_NORMALIZER_NFD: return 3;
  case SPF_NORMALIZER_NFKC:
  case SPF_NORMALIZER_NFKD: return 11;
  default: return 1;
  }
}

static spfast_status bound_growth(spf_spec *spec, spfast_error *error) {
  spf_hf_steps *hf = &spec->hf;
  for (size_t i = 0; i < hf->normalizer_count; i++)
    hf->checks_growth |= spf_text_starts_with(hf->normalizers[i].content, SPF_LITERAL(SPF_MARKER_LEAD));
  hf->growth = hf->checks_growth ? GROWTH_WITH_MARKERS : 1;
  for (size_t i = 0; !hf->checks_growth && i < hf->normalizer_count; i++) {
    hf->growth *= growth_of(spec, &hf->normalizers[i], i + 1 == hf->normalizer_count);
    if (hf->growth > SPF_MAX_GROWTH)
      return spf_fail(error, SPFAST_ERROR_LIMIT,
                      "the normalizers could grow a text past the limit of %d times", SPF_MAX_GROWTH);
  }
  return SPFAST_OK;
}

/* Whether the prefix passes through a marker, so that leaving a step out does not leave it out. */
static bool has_fixed_prefix(const spf_hf_steps *hf) {
  for (size_t i = 0; i < hf->normalizer_count; i++)
    if (spf_text_equal(hf->normalizers[i].content, SPF_LITERAL(SPF_MARKER_START)) ||
        spf_text_starts_with(hf->normalizers[i].content, SPF_LITERAL(SPF_MARKER_ODD_START)))
      return true;
  return hf->pre_tokenizer_count > 0 && hf->pre_tokenizers[0].kind == SPF_SPLIT_MARK_FIRST;
}

spfast_status spf_spec_finish_hf_steps(spf_spec *spec, spfast_error *error) {
  if (spec->prefix_space != spec->hf.prefix_space && has_fixed_prefix(&spec->hf)) {
    spf_messages_add(
        &spec->warnings,
        "the file's steps allow only its own prefix mode; to change that, load the SentencePiece "
        "model");
    spec->prefix_space = spec->hf.prefix_space;
  }
  return bound_growth(spec, error);
}
