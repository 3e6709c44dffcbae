/* Model families as data: what each class of transformers 4.46 adds to its SentencePiece model.
 * Lists are words parted by single spaces, and NULL is the empty list. */
#ifndef SPF_FORMATS_FAMILY_FAMILIES_H
#define SPF_FORMATS_FAMILY_FAMILIES_H

#include "spec/spec.h"

enum {
  SPF_ADDS_BOS = 1 << 0,         /* the default of add_bos_token */
  SPF_READS_PREFIX_KEY = 1 << 1, /* add_prefix_space counts under a manual prefix */
  SPF_NO_SECOND_EOS = 1 << 2,
  SPF_PADS_LEFT = 1 << 3,
  SPF_TYPE_IDS = 1 << 4,
  SPF_NO_MASK = 1 << 5,
  SPF_MASK_STRIPS_LEFT = 1 << 6,
  SPF_ROLES_STRIP = 1 << 7,       /* on both sides */
  SPF_OWN_VOCABULARY = 1 << 8,    /* vocab.json numbers the pieces */
  SPF_HEAD_IS_FIXED = 1 << 9,     /* the head is special, whatever the folder lists at its ids */
  SPF_SENTINELS = 1 << 10,        /* <extra_id_N>, counted down from the top */
  SPF_RESERVED_IDS = 1 << 11,     /* the config's `offset` ids hold masks and <unk_N> */
  SPF_EXTRAS_ALWAYS = 1 << 12,    /* beside the config's additional special tokens, not in place of them */
  SPF_CODES_ARE_EXTRAS = 1 << 13, /* else the language codes take the ids after the vocabulary */
  SPF_CODES_UNNAMED = 1 << 14,    /* they are parsed only if the config lists them */
  SPF_CODES_ARE_PIECES = 1 << 15  /* the template takes the code's piece number, for the target language */
};

/* A template's words are A and B for the texts, L for the language if there is one, the name of a role, or
 * a token's spelling. "bos?" and "eos?" obey add_bos_token and add_eos_token. ":1" is a type id. */
typedef struct spf_templates {
  const char *single, *pair;
} spf_templates;

typedef struct spf_languages {
  const char *codes;
  const char *before, *after;  /* round a code, to spell its token */
  const char *source, *target; /* the defaults */
} spf_languages;

/* What changes when the config's `key` is true or the string `value`. */
typedef struct spf_variant {
  const char *key, *value;
  spf_templates templates;
  spf_languages languages;
} spf_variant;

typedef struct spf_family {
  const char *name;
  const char *aliases; /* other classes and model types; case, "-" and "_" never count */
  const char *model_file, *target_model_file;
  const char *roles;  /* default spellings, in the order unk bos eos pad sep cls mask; "-" for none */
  int32_t offset;     /* of a piece's id from its number; piece 0 then counts as unknown */
  const char *head;   /* the lowest ids */
  const char *tail;   /* the ids after the vocabulary and the language codes */
  const char *extras; /* more special tokens, at a piece's id or else the next free one */
  spf_templates templates, target_templates;
  spf_languages languages;
  spf_variant variant;
  uint32_t steps, switchable_steps; /* the config may turn the second kind on or off */
  uint32_t traits;
  int32_t pad_type_id;
  size_t max_length;
} spf_family;

/* For a folder whose class is unknown. It has no name and takes its roles from the model. */
extern const spf_family spf_plain_family;

/* NULL past the last. */
const spf_family *spf_family_at(size_t index);
/* By name, alias, model type or tokenizer class; NULL if there is none. */
const spf_family *spf_family_find(spf_text name);

/* Takes the first word off a list; false if there is none. */
bool spf_next_word(const char **list, spf_text *word);

#endif
