#include "formats/folder/compare/difference.h"

#include <math.h>
#include <stdio.h>

void spf_note_difference(spf_difference *difference, const char *clause) {
  if (spf_is_settled(difference)) return;
  (void)snprintf(difference->text, sizeof difference->text, "%s", clause);
  difference->is_of_score = false;
}

void spf_note_entry(spf_difference *difference, spf_text entry, const char *predicate) {
  if (spf_is_settled(difference)) return;
  (void)snprintf(difference->text, sizeof difference->text, "%s %s", spf_quote(entry).text, predicate);
  difference->is_of_score = false;
}

void spf_check_prefixes(spf_difference *difference, bool model_has_one, bool json_has_one) {
  if (model_has_one == json_has_one) return;
  spf_note_difference(difference, model_has_one ? "only the model puts a space before the text"
                                                : "only the JSON puts a space before the text");
}

/* Older converters print few digits, and some give user-defined pieces scores of their own. In place of
 * ALBERT's step for a digit and a comma, they lower the scores of such pieces. */
static bool has_score(const spf_spec *spec, int32_t number, double score) {
  const double tolerance = 1e-3;
  const double comma_penalty = 100;
  const spf_piece *piece = spf_piece_at(spec, number);
  double loss = piece->score - score;
  if (piece->type != SPFAST_TOKEN_NORMAL || fabs(loss) < tolerance) return true;
  return fabs(loss - comma_penalty) < tolerance &&
         spf_text_ends_with(spf_piece_text(spec, number), SPF_LITERAL(","));
}

void spf_check_score(spf_difference *difference, const spf_spec *model, int32_t piece, double json_score) {
  if (difference->text[0] || has_score(model, piece, json_score)) return;
  spf_note_entry(difference, spf_piece_text(model, piece), "has another score in each");
  difference->is_of_score = true;
}
