/* What people pass by mistake. A failure says what the file is and what to do. Only the first lines are
 * looked at, and no model or JSON is ever taken for something else. */
#ifndef SPF_FORMATS_FILE_WRONG_FILE_H
#define SPF_FORMATS_FILE_WRONG_FILE_H

#include "base/error.h"

/* Whether the bytes open a JSON object or array. No model does, though its first bytes may be "\n{". */
bool spf_looks_like_json(spf_text bytes);

/* Refuses what is neither a model nor JSON by its signature: an archive, a web page, an empty file. */
spfast_status spf_check_file_kind(spf_text bytes, spfast_error *error);
/* For a file that should be a model: refuses those, and any text too. */
spfast_status spf_check_model_kind(spf_text bytes, spfast_error *error);

/* If the missing path is shaped like the name of a model on the Hub, adds how to get its files to the
 * message. */
void spf_hint_at_hub(const char *path, spfast_error *error);

#endif
