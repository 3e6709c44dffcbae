/* Offsets and words as transformers' fast tokenizers report them. */
#ifndef SPF_ENGINE_PIPELINE_ALIGNMENT_H
#define SPF_ENGINE_PIPELINE_ALIGNMENT_H

#include "engine/model/sink.h"
#include "spec/spec.h"

spf_span_rule spf_covering_rule(const spf_spec *spec);

/* These take the `results` of one text, in a sink under that rule. */

/* Widens each span to whole characters. */
void spf_round_spans(spf_sink *sink, spfast_span results, spf_text text, bool counts_characters);
/* Fills one word id for each result. */
void spf_number_words(const spf_spec *spec, const spf_sink *sink, spfast_span results, int32_t *word_ids);

#endif
