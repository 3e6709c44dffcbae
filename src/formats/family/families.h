/* Model families as data: what each class of transformers 4.46 adds to its SentencePiece model.
 * Lists are words separated by single spaces, and NULL is the empty list. */
#ifndef SPF_FORMATS_FAMILY_FAMILIES_H
#define SPF_FORMATS_FAMILY_FAMILIES_H

#include "spec/spec.h"

enum {
  SPF_ADDS_BOS = 1 << 0,         /* the default of add_bos_token */
  SPF_READS_PREFIX_KEY = 1 << 1, /* add_prefix_space counts under SPF_STEP_MANUAL_PREFIX */
  SPF_NO_SECOND_EOS = 1 << 2,
  SPF_PADS_LEFT = 1 << 3,
  SPF_TYPE_IDS = 1 << 4,
  SPF_NO_MASK = 1 << 5,
  SPF_MASK_STRIPS_LEFT = 1 << 6,
  SPF_ROLES_STRIP = 1 << 7,        /* on both sides */
  SPF_OWN_VOCABULARY = 1 << 8,     /* vocab.json gives the pieces their ids */
  SPF_FIRST_TOKENS_WIN = 1 << 9,   /* they are special, whatever the files list at their ids */
  SPF_SENTINELS = 1 << 10,         /* <extra_id_N>, counted down from the top */
  SPF_RESERVED_IDS = 1 << 11,      /* the config's `offset` ids hold masks and <unk_N> */
  SPF_ALWAYS_ADDITIONAL = 1 << 12, /* a list of additional special tokens in the files adds to the family's */
  SPF_CODES_ARE_ADDITIONAL = 1 << 13, /* else the language codes take the ids after the vocabulary */
  SPF_CODES_NOT_PARSED = 1 << 14,     /* unless the config lists them */
  SPF_CODES_ARE_PIECES = 1 << 15,  /* the template takes the code's piece number, for the target language */
  SPF_MAY_SPELL_NUMBERS = 1 << 16, /* the class does under the key `normalize`, and spfast does not */
  SPF_FAST_PADS_LEFT = 1 << 17     /* the class that AutoTokenizer gives does; the slow one does not */
};

/* A word of a template is A or B for a text, L for the language's token, a role such as "eos", or the
 * spelling of a token. "bos?" and "eos?" obey add_bos_token and add_eos_token. A suffix such as ":1" is a
 * type id. */
typedef struct spf_templates {
  const char *single, *pair;
  bool has_language;
  bool wraps_each_text; /* a BOS or EOS that the caller adds goes round both texts of a pair */
} spf_templates;

typedef struct spf_languages {
  const char *codes;
  const char *before, *after;  /* a code between these is its token */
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
  const char *roles;        /* default spellings, in the order unk bos eos pad sep cls mask; "-" for none */
  int32_t offset;           /* of a piece's id from its number; piece 0 then counts as unknown */
  const char *first_tokens; /* at the lowest ids */
  const char *last_tokens;  /* at the ids after the vocabulary and the language codes */
  const char *additional;   /* the default of additional_special_tokens */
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

/* A class that has no family, though its folder may hold a SentencePiece model. */
typedef struct spf_unsupported {
  const char *names; /* classes and model types */
  const char *why;
  bool runs_from_json; /* its tokenizer.json says all that the class does */
} spf_unsupported;

extern const spf_unsupported spf_first_chatglm;

/* NULL past the last. */
const spf_family *spf_family_at(size_t index);
/* By name, alias, model type or tokenizer class; NULL if there is none. */
const spf_family *spf_family_find(spf_text name);
const spf_unsupported *spf_unsupported_find(spf_text name);
/* Empty if the family has no default for the role. */
spf_text spf_family_role(const spf_family *family, int role);

/* Takes the first word off a list; false if there is none. */
bool spf_next_word(const char **list, spf_text *word);
bool spf_has_word(const char *list, spf_text word);

#endif
