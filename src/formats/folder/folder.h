/* What the parts of the folder reader share. A single file is read as a folder with no config. */
#ifndef SPF_FORMATS_FOLDER_FOLDER_H
#define SPF_FORMATS_FOLDER_FOLDER_H

#include "formats/family/families.h"
#include "formats/json/tree.h"

#define SPF_CONFIG_FILE "tokenizer_config.json"
#define SPF_SPECIAL_MAP_FILE "special_tokens_map.json"
#define SPF_JSON_FILE "tokenizer.json"
/* In a config that we wrote: its tokenizer.json stands for any model file beside it. */
#define SPF_WRITER_KEY "converted_by"

typedef struct spf_folder {
  spf_spec *spec;
  const spfast_load_options *options;
  spfast_error *error;
  const char *path; /* NULL for a single file */
  const spf_family *family;
  spf_arena arena;
  spf_buffer names;    /* of its files, as lines */
  spf_buffer contents; /* of the file last read */
  /* Each is NULL if its file is absent or does not count. */
  cJSON *config, *special_map, *added_tokens, *vocabulary;
  cJSON *json_tokens; /* the added_tokens of tokenizer.json */
  const char *vocabulary_file;
  spf_buffer additional; /* spf_text: the special tokens that are named but have no role */
} spf_folder;

/* The config's key for each role, such as "unk_token". */
extern const char *const spf_role_keys[SPF_ROLE_COUNT];

/* ---- config.c: files and keys. Messages name both. ---- */

void spf_folder_init(spf_folder *folder, spf_spec *spec, const char *path, const spfast_load_options *options,
                     spfast_error *error);
void spf_folder_free(spf_folder *folder);

/* Only a name in the folder's own listing is ever opened. */
bool spf_folder_has(const spf_folder *folder, const char *name);
/* Into `contents`. */
spfast_status spf_folder_read(spf_folder *folder, const char *name);
/* The file's JSON object; NULL if there is no such file. */
spfast_status spf_folder_parse(spf_folder *folder, const char *name, cJSON **root);
/* One member of the object in `json`, without parsing the rest; NULL if it is absent. */
spfast_status spf_parse_member(const spfast_allocator *allocator, spf_text json, const char *key,
                               cJSON **member, spfast_error *error);
/* Puts the file's name before the message of a failure. */
spfast_status spf_in_file(const spf_folder *folder, const char *name, spfast_status status);
spfast_status spf_bad_key(const spf_folder *folder, const char *file, const char *key, const char *expected);

/* These leave `value` alone if the config lacks the key or has null for it. */
spfast_status spf_config_flag(const spf_folder *folder, const char *key, bool *value);
spfast_status spf_config_count(const spf_folder *folder, const char *key, int32_t *value);
spfast_status spf_config_string(const spf_folder *folder, const char *key, const char **value);

/* A key that names special tokens, null included, and the file whose entry counts. */
const cJSON *spf_special_entry(const spf_folder *folder, const char *key, const char **file);
/* A token written as a string or as an object. It is empty for null, and has no id yet. */
spfast_status spf_read_token(spf_folder *folder, const cJSON *item, const char *file, const char *key,
                             spf_token *token);

/* ---- layout.c ---- */

/* Gives the pieces their ids, and adds the tokens and roles. */
spfast_status spf_lay_out_ids(spf_folder *folder);

/* ---- template.c ---- */

/* The family's, as the config's variant has them. */
const spf_languages *spf_languages_of(const spf_folder *folder);
/* The token of a language code, in the folder's arena; `data` is NULL on failure. */
spf_text spf_language_token(spf_folder *folder, spf_text code);
/* Works before spf_spec_finish, in linear time. */
spfast_id spf_search_id(const spf_spec *spec, spf_text text);
spfast_status spf_build_templates(spf_folder *folder);

/* ---- settings.c ---- */

/* What the family says of model input. */
void spf_apply_traits(spf_spec *spec, const spf_family *family);
/* The text steps and the prefix mode. */
spfast_status spf_read_steps(spf_folder *folder);
/* Not a key that the spec holds in another form, or that would make transformers load something else. */
bool spf_is_carried_key(const char *key);
/* What the config says of model input, and all that a converted folder carries over. */
spfast_status spf_read_settings(spf_folder *folder);

/* ---- read.c ---- */

/* For a spec that holds only a model. */
spfast_status spf_apply_family(spf_folder *folder);
/* Reads the folder at `path`, options included. */
spfast_status spf_read_folder(spf_folder *folder);

/* ---- ../options.c ---- */

/* The family that the options name; NULL if they name none. */
spfast_status spf_chosen_family(const spfast_load_options *options, const spf_family **family,
                                spfast_error *error);
/* BOS, EOS and the prefix mode. */
spfast_status spf_apply_overrides(spf_spec *spec, const spfast_load_options *options, spfast_error *error);

/* ---- ../source.c ---- */

/* A model or a tokenizer.json, without options. */
spfast_status spf_read_one_file(spf_spec *spec, spf_text bytes, spfast_error *error);

#endif
