/* What the files of transformers say about a tokenizer. A message names the file and the key. */
#ifndef SPF_FORMATS_FAMILY_CONFIG_H
#define SPF_FORMATS_FAMILY_CONFIG_H

#include "formats/json/tree.h"
#include "spec/spec.h"

#define SPF_CONFIG_FILE "tokenizer_config.json"
#define SPF_MODEL_CONFIG_FILE "config.json"
#define SPF_SPECIAL_MAP_FILE "special_tokens_map.json"
#define SPF_ADDED_TOKENS_FILE "added_tokens.json"
#define SPF_JSON_FILE "tokenizer.json"
#define SPF_ADDITIONAL_KEY "additional_special_tokens"
#define SPF_EXTRA_KEY "extra_special_tokens"
#define SPF_NAMED_TOKENS_KEY "model_specific_special_tokens"
#define SPF_LISTED_TOKENS_KEY "added_tokens_decoder"
/* In a config that we wrote. */
#define SPF_WRITER_KEY "converted_by"
/* In a config that we wrote for a class that pads on the left, where our own calls pad on the right. */
#define SPF_OWN_SIDE_KEY "spfast_padding_side"
#define SPF_INPUT_NAMES_KEY "model_input_names"

/* Each is NULL if its file is absent or does not count, so all zero describes a model on its own. */
typedef struct spf_config {
  cJSON *keys;                /* tokenizer_config.json */
  const cJSON *listed_tokens; /* its added_tokens_decoder, which shuts out the older files of tokens */
  cJSON *special_map, *added_tokens, *vocabulary;
  cJSON *json_tokens;    /* the added_tokens of tokenizer.json */
  cJSON *post_processor; /* of tokenizer.json, where it stands for add_bos_token and add_eos_token */
  const char *vocabulary_file;
  /* From files of their own. Any such file overrules all the templates of the config. */
  const spfast_named_text *chat_templates;
  size_t chat_template_count;
} spf_config;

/* The key for each role, such as "unk_token". */
extern const char *const spf_role_keys[SPF_ROLE_COUNT];
bool spf_is_role_key(const char *key);
/* The roles, in the order in which transformers gives ids to new tokens. */
extern const int spf_numbering_of_roles[SPF_ROLE_COUNT];

/* A key of added_tokens_decoder. */
bool spf_read_decimal_id(const char *digits, spfast_id *id);

spfast_status spf_bad_key(const char *file, const char *key, const char *expected, spfast_error *error);

/* These leave `value` alone if the config lacks the key or has null for it. */
spfast_status spf_config_flag(const spf_config *config, const char *key, bool *value, spfast_error *error);
spfast_status spf_config_count(const spf_config *config, const char *key, int32_t *value,
                               spfast_error *error);
spfast_status spf_config_string(const spf_config *config, const char *key, const char **value,
                                spfast_error *error);

/* A token as a file spells it, with no id yet. Its text is empty for null. */
typedef struct spf_config_token {
  spf_token token;
  const char *file; /* NULL if no file has the key */
  bool has_flags;   /* it is an object, not only a string */
  bool has_own_key; /* such as "image_token", though it has no role */
} spf_config_token;

/* `item` is under `key` in `file`. A text that holds NUL is copied into the arena. */
spfast_status spf_read_config_token(spf_arena *arena, const cJSON *item, const char *file, const char *key,
                                    spf_config_token *token, spfast_error *error);
/* The token under a key such as "eos_token", where special_tokens_map.json overrules the config. */
spfast_status spf_config_special_token(const spf_config *config, spf_arena *arena, const char *key,
                                       spf_config_token *token, spfast_error *error);

#endif
