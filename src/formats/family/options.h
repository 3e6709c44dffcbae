/* Applies the caller's load options to a spec. */
#ifndef SPF_FORMATS_FAMILY_OPTIONS_H
#define SPF_FORMATS_FAMILY_OPTIONS_H

#include "formats/family/families.h"

/* Its header needs cJSON, which the core build lacks. */
typedef struct spf_setup spf_setup;

/* All of them, for a spec that was read from one file or from arrays. */
spfast_status spf_apply_options(spf_spec *spec, const spfast_load_options *options, spfast_error *error);
/* Only BOS, EOS and the prefix mode, for a spec that has its family already. */
spfast_status spf_apply_overrides(spf_spec *spec, const spfast_load_options *options, spfast_error *error);
/* Whether the class of a folder would replace the template of its tokenizer.json with that of a language. */
bool spf_chooses_language(const spf_setup *setup);
/* All of them, for such a folder. */
spfast_status spf_apply_language(const spf_setup *setup);
/* The family that the options name; NULL if they name none. */
spfast_status spf_chosen_family(const spfast_load_options *options, const spf_family **family,
                                spfast_error *error);

#endif
