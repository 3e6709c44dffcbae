/* Turns a family's templates into ids, for one language and side. */
#ifndef SPF_FORMATS_FAMILY_TEMPLATE_H
#define SPF_FORMATS_FAMILY_TEMPLATE_H

#include "formats/family/setup.h"

spfast_status spf_build_templates(const spf_setup *setup);

/* The family's languages, or those of the variant that the config chooses. */
const spf_languages *spf_languages_of(const spf_setup *setup);
/* The token of a language code, in the spec's scratch arena; `data` is NULL on failure. */
spf_text spf_language_token(const spf_setup *setup, spf_text code);
/* As spf_find_id, but it works before spf_spec_finish, in linear time. */
spfast_id spf_search_id(const spf_spec *spec, spf_text text);

#endif
