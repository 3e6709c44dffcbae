/* Reads a tokenizer.json: one of ours, or one that another converter made from a SentencePiece model. */
#ifndef SPF_FORMATS_HF_READ_READ_H
#define SPF_FORMATS_HF_READ_READ_H

#include "spec/spec.h"

/* Whether the bytes open a JSON object or array. No model does, though its first bytes may be "\n{". */
bool spf_looks_like_json(spf_text bytes);

/* Fills the whole spec: pieces, tokens, roles, templates and prefix mode. */
spfast_status spf_read_tokenizer_json(spf_spec *spec, spf_text bytes, spfast_error *error);

#endif
