/* The families' changes to a text before the model sees it. */
#ifndef SPF_ENGINE_PIPELINE_FAMILY_STEPS_H
#define SPF_ENGINE_PIPELINE_FAMILY_STEPS_H

#include "engine/normalize/editor.h"
#include "engine/pipeline/tokens.h"

enum {
  SPF_WHOLE_TEXT_STEPS = SPF_STEP_LOWER_CASE | SPF_STEP_MANUAL_PREFIX,
  SPF_STRETCH_STEPS = SPF_STEP_COLLAPSE_SPACE | SPF_STEP_QUOTES | SPF_STEP_STRIP_ACCENTS |
                      SPF_STEP_DROP_PUNCTUATION | SPF_STEP_LANGUAGE_TAG | SPF_STEP_CLEAN_NFC,
  SPF_STEP_GROWTH = 12 /* U+FDFA decomposes to 11 times its bytes, and nothing grows more */
};

/* Each result lasts until the same function is called again. The first changes the text of a splitter that
 * has not begun, and leaves the case of its tokens alone. */
spfast_status spf_step_whole_text(spf_edit_scratch *scratch, bool keeps_origins, uint32_t steps,
                                  spf_splitter *splitter);
spfast_status spf_step_stretch(spf_edit_scratch *scratch, bool keeps_origins, uint32_t steps,
                               spf_aligned_text *stretch);

/* The size of the ">>...<<" that starts a text, to the last "<<" on its line; 0 if there is none. */
size_t spf_language_tag_size(spf_text text);

#endif
