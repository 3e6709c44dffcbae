/* What a model family and its folder add to a bare model. All zero means nothing. */
#ifndef SPF_SPEC_FAMILY_H
#define SPF_SPEC_FAMILY_H

#include "base/text.h"

/* Changes to each stretch before the model sees it, or to its pieces afterwards. Users' files hold these
 * bits, so they never change: see formats/stored/format.h. */
enum {
  SPF_STEP_COLLAPSE_SPACE = 1 << 0,    /* trim and collapse Unicode white space */
  SPF_STEP_QUOTES = 1 << 1,            /* `` and '' become " */
  SPF_STEP_STRIP_ACCENTS = 1 << 2,     /* NFKD, then drop combining characters */
  SPF_STEP_LOWER_CASE = 1 << 3,        /* one character at a time */
  SPF_STEP_DIGIT_COMMA = 1 << 4,       /* a piece ending in digit and comma is split */
  SPF_STEP_DROP_PUNCTUATION = 1 << 5,  /* delete ASCII punctuation, then collapse space */
  SPF_STEP_SPLIT_PUNCTUATION = 1 << 6, /* each mark, and each run between marks, is encoded alone */
  SPF_STEP_LANGUAGE_TAG = 1 << 7,      /* a leading >>xx<< is one token */
  SPF_STEP_CLEAN_NFC = 1 << 8,         /* drop non-printing characters, plain spaces, NFC */
  SPF_STEP_LOOK_UP_UNKNOWN = 1 << 9,   /* text that the model does not know may yet be in the vocabulary */
  /* What transformers does under `legacy: false`. U+2581 in the text is a space, and a lone one before an
   * opening token is dropped. See also spf_keeps_only_plain_space. */
  SPF_STEP_MANUAL_PREFIX = 1 << 10
};

/* In a template, in place of an id. */
enum { SPF_SLOT_FIRST = -1, SPF_SLOT_SECOND = -2, SPF_MAX_TEMPLATE = 16 };

typedef struct spf_template_item {
  spfast_id id;
  int32_t type_id;
} spf_template_item;

/* An empty one stands for the texts alone, until spf_fill_empty_templates spells that out. */
typedef struct spf_template {
  spf_template_item items[SPF_MAX_TEMPLATE];
  size_t count;
} spf_template;

static inline bool spf_templates_equal(const spf_template *a, const spf_template *b) {
  return a->count == b->count && memcmp(a->items, b->items, a->count * sizeof *a->items) == 0;
}

typedef struct spf_family_spec {
  spf_text name;   /* empty for a bare model */
  spf_text reason; /* why it was chosen, in words */
  uint32_t steps;
  spf_template single, pair;
  bool no_second_eos;  /* a text that ends in EOS gets none from the template */
  bool splits_special; /* model input does not parse special tokens by default */
  /* Under SPF_STEP_MANUAL_PREFIX, the tokens that do follow a lone U+2581 when they open a text. */
  const spfast_id *prefixed_ids;
  size_t prefixed_count;
  bool pads_left, truncates_left;
  int32_t pad_type_id;
  bool gives_type_ids, gives_no_mask;
  size_t max_length; /* 0 if unlimited */
  spf_text settings; /* a JSON object of what tokenizer_config.json carries over, such as the chat template */
} spf_family_spec;

static inline void spf_fill_empty_templates(spf_family_spec *family) {
  if (family->single.count == 0) family->single = (spf_template){{{SPF_SLOT_FIRST, 0}}, 1};
  if (family->pair.count == 0) family->pair = (spf_template){{{SPF_SLOT_FIRST, 0}, {SPF_SLOT_SECOND, 1}}, 2};
}

/* Whether a stretch without the dummy prefix keeps leading white space only if a plain space starts it. After
 * punctuation is dropped no stretch starts so, and what the character map makes of it is always kept. */
static inline bool spf_keeps_only_plain_space(const spf_family_spec *family) {
  return (family->steps & SPF_STEP_MANUAL_PREFIX) && !(family->steps & SPF_STEP_DROP_PUNCTUATION);
}

#endif
