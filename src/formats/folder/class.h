/* Which tokenizer class a folder's configs name, and the family that stands for it. */
#ifndef SPF_FORMATS_FOLDER_CLASS_H
#define SPF_FORMATS_FOLDER_CLASS_H

#include "formats/family/families.h"
#include "formats/folder/folder.h"

typedef struct spf_class {
  const spf_family *family;           /* the plain family if there is no other */
  const spf_unsupported *unsupported; /* NULL unless the class does what no family can */
  bool is_generic; /* it runs tokenizer.json as written; `family` then comes from the model's config */
  char reason[sizeof(spf_quoted) + 128]; /* where the name was found, for users */
} spf_class;

spfast_status spf_find_class(spf_folder *folder, const spf_config *config, spf_class *class);
/* Copies the reason into the spec. */
spfast_status spf_keep_reason(const spf_class *class, spf_spec *spec, spfast_error *error);

#endif
