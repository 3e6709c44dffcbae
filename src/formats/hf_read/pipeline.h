/* What the readers of the normalizer and of the pre-tokenizer share. */
#ifndef SPF_FORMATS_HF_READ_PIPELINE_H
#define SPF_FORMATS_HF_READ_PIPELINE_H

#include "formats/hf_read/steps.h"

typedef struct spf_pipeline_reader {
  spf_spec *spec;
  spfast_error *error;
  spf_hf_normalizer *normalizers;
  spf_hf_pre_tokenizer *pre_tokenizers;
  spf_hf_pre_tokenizer *metaspace; /* one of those, or NULL */
  bool has_prefix;                 /* a step that adds the dummy prefix */
  bool has_prepended;              /* a Prepend step */
  bool escapes_spaces;             /* no space is left after the steps so far */
} spf_pipeline_reader;

/* It leaves room for one more normalizer. */
spfast_status spf_import_normalizers(spf_pipeline_reader *self, const cJSON *root);
/* It also reads "piece_normalizer". */
spfast_status spf_import_pre_tokenizers(spf_pipeline_reader *self, const cJSON *root);

#endif
