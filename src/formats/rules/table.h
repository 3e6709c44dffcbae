/* Rules as spm_train's TSV files give them. */
#ifndef SPF_FORMATS_RULES_TABLE_H
#define SPF_FORMATS_RULES_TABLE_H

#include "base/buffer.h"

/* A line holds the source's code points in hexadecimal, a tab and the result's; a tab and a comment may
 * follow. Of two lines with one source, the later counts. Fills the empty buffer `map`. */
spfast_status spf_compile_rule_table(spf_text table, spf_buffer *map, spfast_error *error);

#endif
