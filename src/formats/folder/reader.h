/* The two ways to read a folder: through its model, or through its tokenizer.json. read.c chooses. */
#ifndef SPF_FORMATS_FOLDER_READER_H
#define SPF_FORMATS_FOLDER_READER_H

#include "formats/family/setup.h"
#include "formats/folder/class.h"

#define SPF_USUAL_MODEL_FILE "tokenizer.model"

typedef struct spf_folder_reader {
  spf_arena arena; /* of the configs' trees, which outlast a spec that is started again */
  spf_folder folder;
  spf_config config;
  spf_class class; /* all zero if the caller named the family */
  spf_setup setup;
} spf_folder_reader;

static inline bool spf_wants_target_model(const spf_folder_reader *self, const spf_family *family) {
  return self->setup.options->target && family->target_model_file;
}

/* Whether spfast wrote the folder. */
static inline bool spf_is_converted(const spf_folder_reader *self) {
  return spf_json_get(self->config.keys, SPF_WRITER_KEY) && spf_folder_has(&self->folder, SPF_JSON_FILE);
}

/* transformers 5 keeps the added tokens and the template only in tokenizer.json. */
static inline bool spf_is_saved_by_version_5(const spf_config *config) {
  return spf_member_is(config->keys, "backend", "tokenizers");
}

/* ---- through_model.c ---- */

/* The family's own file, else the only one there is; NULL if there is none. */
spfast_status spf_find_model(const spf_folder_reader *self, const char **found);
/* As spf_folder_next, over the family's own files or, if the folder lacks them, over all its models. */
const char *spf_next_model(const spf_folder *folder, const spf_family *family, const char *name);
/* The bare model, into any spec. */
spfast_status spf_read_folder_model(spf_folder *folder, const char *name, spf_spec *spec);
/* What added_tokens.json and tokenizer.json add to the config of a model. */
spfast_status spf_read_token_files(spf_folder_reader *self);
/* The model, with its family, the config and the caller's options. */
spfast_status spf_read_through_model(spf_folder_reader *self, const char *model);

/* ---- through_json.c ---- */

/* The file settles the ids and how text is cut. */
spfast_status spf_read_folder_json(spf_folder_reader *self);
/* Then the config and the caller's options add roles and settings. */
spfast_status spf_apply_configs_to_json(spf_folder_reader *self);

#endif
