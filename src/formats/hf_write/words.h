/* Whether WhitespaceSplit can do a model's trimming. Each word then gets its own U+2581 from Metaspace, so
 * its offsets leave out the space before it, as in the published files of T5 and XLM-RoBERTa. */
#ifndef SPF_FORMATS_HF_WRITE_WORDS_H
#define SPF_FORMATS_HF_WRITE_WORDS_H

#include "formats/hf_write/steps/writer.h"

/* For a model that trims. The exact style uses it only for Unigram, where it costs no speed, and needs a
 * character map that leaves no white space but spaces and U+0085; if it leaves that, this sets the writer's
 * `replaces_next_line`. */
bool spf_may_split_at_white_space(spf_writer *self);

#endif
