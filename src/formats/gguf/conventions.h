/* What a GGUF file does not say of its tokens, and llama.cpp tells from their spellings and the model's name.
 */
#ifndef SPF_FORMATS_GGUF_CONVENTIONS_H
#define SPF_FORMATS_GGUF_CONVENTIONS_H

#include "formats/gguf/vocabulary.h"

/* Takes a vocabulary with its pieces and settings, corrects its types, and sets its flags. */
spfast_status spf_apply_gguf_conventions(spf_gguf_vocabulary *self);

#endif
