/* Files that people pass by mistake. */
#ifndef SPF_FORMATS_FILE_WRONG_FILE_H
#define SPF_FORMATS_FILE_WRONG_FILE_H

#include "base/error.h"

/* Fails with the file's kind and the cure if it is one of those; else gives SPFAST_OK. It looks only at the
 * first lines, and never takes a model or a tokenizer.json for something else. */
spfast_status spf_name_foreign(spf_text bytes, spfast_error *error);

#endif
