/* spfast: an exact, fast SentencePiece tokenizer.
 *
 * Text is a pointer and a size in bytes; it need not be valid UTF-8 or end in NUL. Output goes to the
 * caller's buffer: a short one (NULL with capacity 0 too) gives SPFAST_ERROR_SHORT_BUFFER and the size
 * needed, and the call can be repeated. Every `options` and `error` argument may be NULL. An option struct
 * starts with its own size and means "default" where it is zero:
 *
 *     spfast_load_options options = {sizeof options};
 *
 * So a struct from an older or a newer header works. An option or a flag that this library does not know is
 * refused by every call with SPFAST_ERROR_ARGUMENT. There is no global state, and cJSON's is not used.
 */
#ifndef SPFAST_H
#define SPFAST_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#define SPFAST_VERSION "0.1.0"

#if defined(__GNUC__) && !defined(_WIN32)
#define SPFAST_API __attribute__((visibility("default")))
#else
#define SPFAST_API
#endif

/* ---- Basics ---- */

typedef int32_t spfast_id;
#define SPFAST_NO_ID (-1)

typedef struct spfast_text {
  const char *data;
  size_t size;
} spfast_text;

typedef enum spfast_status {
  SPFAST_OK = 0,
  SPFAST_ERROR_ARGUMENT = 1,     /* the caller passed something that cannot be right */
  SPFAST_ERROR_MEMORY = 2,       /* an allocation failed */
  SPFAST_ERROR_NOT_FOUND = 3,    /* no such file or folder */
  SPFAST_ERROR_IO = 4,           /* reading or writing failed */
  SPFAST_ERROR_EXISTS = 5,       /* the output is there already */
  SPFAST_ERROR_INVALID = 6,      /* the source is damaged, contradictory or not a tokenizer */
  SPFAST_ERROR_UNSUPPORTED = 7,  /* the source is sound, but not of a kind that the call takes */
  SPFAST_ERROR_LIMIT = 8,        /* a documented limit is exceeded */
  SPFAST_ERROR_SHORT_BUFFER = 9, /* the size needed was reported */
  SPFAST_ERROR_ID = 10,          /* an id is out of range */
  SPFAST_ERROR_INEXACT = 11      /* a strict conversion would change ids */
} spfast_status;

typedef struct spfast_error {
  spfast_status status;
  char message[1020]; /* one line of UTF-8, safe to print */
} spfast_error;

/* As malloc and free. Called from several threads at once if the tokenizer is used that way. */
typedef struct spfast_allocator {
  void *(*allocate)(void *context, size_t size);
  void (*release)(void *context, void *memory);
  void *context;
} spfast_allocator;

SPFAST_API const char *spfast_version(void);
/* "x86_64", "arm64", "x86", "arm", "wasm32" or "other". */
SPFAST_API const char *spfast_architecture(void);
/* The vector kernel that a tokenizer loaded now would use: "avx512", "avx2", "neon" or "portable". NULL if
 * the SPFAST_KERNEL environment variable names one that this machine cannot run. */
SPFAST_API const char *spfast_kernel(void);
/* The processors that this process may run on. */
SPFAST_API size_t spfast_default_threads(void);

/* ---- Tokenizer: immutable, shared by any number of threads ---- */

typedef struct spfast_tokenizer spfast_tokenizer;

/* Which stretches of text between special tokens get the dummy prefix. */
typedef enum spfast_prefix_space {
  SPFAST_PREFIX_DEFAULT = 0,
  SPFAST_PREFIX_EVERY = 1,
  SPFAST_PREFIX_FIRST = 2,
  SPFAST_PREFIX_NEVER = 3
} spfast_prefix_space;

typedef struct spfast_load_options {
  size_t struct_size;
  const spfast_allocator *allocator; /* copied; also serves the tokenizer's encoders and decoders */
  const char *family;                /* overrides what the source says; see spfast_family_name */
  const char *language;              /* the language code of a translation family */
  spfast_prefix_space prefix_space;
  bool add_bos; /* the template starts with BOS */
  bool add_eos; /* the template ends with EOS */
  bool target;  /* the target side of a translation family */
  /* Pieces or tokens, by their spelling, that are special too: text gives them only where it is parsed. */
  const char *const *special_tokens;
  size_t special_token_count;
  const char *pad_token; /* the piece or token that pads; it becomes special too */
  bool no_bos, no_eos;   /* take that token out of the template, if it is there */
  uint8_t reserved[6];   /* zero */
} spfast_load_options;

/* Loads a SentencePiece model, a tokenizer.json, a GGUF file or a Hugging Face folder. Paths are UTF-8. */
SPFAST_API spfast_status spfast_load_file(const char *path, const spfast_load_options *options,
                                          spfast_tokenizer **tokenizer, spfast_error *error);
/* Loads a model, a tokenizer.json or a GGUF file, whose keys are enough. `data` is not needed afterwards. */
SPFAST_API spfast_status spfast_load_memory(const void *data, size_t size, const spfast_load_options *options,
                                            spfast_tokenizer **tokenizer, spfast_error *error);

typedef struct spfast_file {
  const char *name; /* such as "tokenizer_config.json" or "additional_chat_templates/rag.jinja" */
  spfast_text contents;
} spfast_file;

/* Loads a Hugging Face folder whose files are in memory. They are not needed afterwards. */
SPFAST_API spfast_status spfast_load_files(const spfast_file *files, size_t count,
                                           const spfast_load_options *options, spfast_tokenizer **tokenizer,
                                           spfast_error *error);
/* Free its encoders and decoders first. NULL is ignored, as by every free function here. */
SPFAST_API void spfast_free(spfast_tokenizer *tokenizer);

/* The whole tokenizer as bytes, with its load options applied, which every later release can load on any
 * machine. The same tokenizer gives the same bytes. */
SPFAST_API spfast_status spfast_snapshot(const spfast_tokenizer *tokenizer, void *data, size_t capacity,
                                         size_t *size, spfast_error *error);
/* `allocator` may be NULL. `data` is not needed afterwards. */
SPFAST_API spfast_status spfast_load_snapshot(const void *data, size_t size,
                                              const spfast_allocator *allocator, spfast_tokenizer **tokenizer,
                                              spfast_error *error);

/* What loading had to guess, one line each; NULL past the last. */
SPFAST_API const char *spfast_load_warning(const spfast_tokenizer *tokenizer, size_t index);
/* The names that `family` takes; NULL past the last. */
SPFAST_API const char *spfast_family_name(size_t index);

/* A report on the tokenizer, for a person or as a JSON object. It does not end in NUL. */
SPFAST_API spfast_status spfast_describe(const spfast_tokenizer *tokenizer, bool as_json, char *text,
                                         size_t capacity, size_t *size, spfast_error *error);

/* ---- Vocabulary: constant time, no allocation; text is borrowed from the tokenizer ---- */

/* Numbered as in the model format and in GGUF. */
typedef enum spfast_token_type {
  SPFAST_TOKEN_INVALID = 0, /* the id is out of range */
  SPFAST_TOKEN_NORMAL = 1,
  SPFAST_TOKEN_UNKNOWN = 2,
  SPFAST_TOKEN_CONTROL = 3,
  SPFAST_TOKEN_USER_DEFINED = 4,
  SPFAST_TOKEN_UNUSED = 5,
  SPFAST_TOKEN_BYTE = 6
} spfast_token_type;

typedef enum spfast_role {
  SPFAST_ROLE_UNK = 0,
  SPFAST_ROLE_BOS = 1,
  SPFAST_ROLE_EOS = 2,
  SPFAST_ROLE_PAD = 3,
  SPFAST_ROLE_SEP = 4,
  SPFAST_ROLE_CLS = 5,
  SPFAST_ROLE_MASK = 6
} spfast_role;

/* Ids run from 0 to one less than this. */
SPFAST_API size_t spfast_vocab_size(const spfast_tokenizer *tokenizer);
/* The stored spelling, such as "▁the" or "<0x0A>". `data` is NULL for an id out of range. */
SPFAST_API spfast_text spfast_id_to_token(const spfast_tokenizer *tokenizer, spfast_id id);
/* What the id stands for: "▁" as a space, a byte piece as its byte, nothing for a control token, the
 * unknown surface for the unknown one. `data` is NULL for an id out of range. */
SPFAST_API spfast_text spfast_id_to_bytes(const spfast_tokenizer *tokenizer, spfast_id id);
SPFAST_API spfast_token_type spfast_id_type(const spfast_tokenizer *tokenizer, spfast_id id);
/* 0 for an id that is not one of the model's pieces. */
SPFAST_API float spfast_id_score(const spfast_tokenizer *tokenizer, spfast_id id);
/* SPFAST_NO_ID if there is no such token. */
SPFAST_API spfast_id spfast_token_to_id(const spfast_tokenizer *tokenizer, const char *text, size_t size);
/* SPFAST_NO_ID if no token has that role. */
SPFAST_API spfast_id spfast_special_id(const spfast_tokenizer *tokenizer, spfast_role role);
/* Whether generation stops at the id: EOS, and the ends of a turn that a GGUF file has. */
SPFAST_API bool spfast_ends_generation(const spfast_tokenizer *tokenizer, spfast_id id);
/* All those ids, in ascending order; SPFAST_NO_ID past the last. */
SPFAST_API spfast_id spfast_end_of_generation_id(const spfast_tokenizer *tokenizer, size_t index);
/* The Jinja source of a chat template, followed by a NUL. A NULL `name` means "default". `data` is NULL if
 * there is no such template. */
SPFAST_API spfast_text spfast_chat_template(const spfast_tokenizer *tokenizer, const char *name);
/* NULL past the last. */
SPFAST_API const char *spfast_chat_template_name(const spfast_tokenizer *tokenizer, size_t index);
/* The size of the longest spelling or bytes of any id. */
SPFAST_API size_t spfast_max_token_size(const spfast_tokenizer *tokenizer);
/* No text of `text_size` bytes gives more ids than this, under any flags. */
SPFAST_API size_t spfast_max_ids(const spfast_tokenizer *tokenizer, size_t text_size);

/* A token that is found in text before the model runs, or that decoding skips. The flags are those of an
 * entry of "added_tokens" in a tokenizer.json. */
typedef struct spfast_added_token {
  spfast_id id;
  bool special, lstrip, rstrip, single_word, normalized;
  uint8_t reserved[3];
} spfast_added_token;

/* Lists them all, by ascending id. */
SPFAST_API spfast_status spfast_get_added_tokens(const spfast_tokenizer *tokenizer,
                                                 spfast_added_token *tokens, size_t capacity, size_t *count,
                                                 spfast_error *error);

/* ---- A tokenizer as arrays, the way GGUF holds it ---- */

typedef enum spfast_algorithm {
  SPFAST_UNIGRAM = 1,
  SPFAST_BPE = 2,
  SPFAST_WORD = 3,
  SPFAST_CHAR = 4
} spfast_algorithm;

/* What an entry is beyond its type. Any of the first four makes it a token that is cut from the text before
 * the model runs: always or, for a control or unknown entry, under SPFAST_PARSE_SPECIAL. */
enum {
  SPFAST_ADDED_TOKEN = 1,
  SPFAST_STRIPS_LEFT = 2,  /* it takes the white space before it */
  SPFAST_STRIPS_RIGHT = 4, /* and after it */
  SPFAST_SINGLE_WORD = 8,  /* it is found only between spaces */
  SPFAST_NOT_IN_TEXT = 16, /* no text gives it */
  SPFAST_ENDS_GENERATION = 32,
  SPFAST_MADE_BY_MODEL =
      64 /* a control entry that the model also makes from parsed text, like a normal one */
};

typedef struct spfast_named_text {
  spfast_text name, text;
} spfast_named_text;

typedef struct spfast_arrays {
  size_t struct_size;
  size_t count;
  const spfast_text *pieces;
  const float *scores;
  const int32_t *types; /* spfast_token_type values */
  spfast_text character_map;
  spfast_text unknown_surface; /* NULL data means " ⁇ " */
  spfast_text denormalizer_map;
  spfast_algorithm algorithm;
  spfast_id bos_id, eos_id, pad_id; /* SPFAST_NO_ID if absent; 0 is an id */
  bool add_bos, add_eos;
  bool add_dummy_prefix;
  bool remove_extra_whitespace;
  bool unescaped_whitespace; /* pieces hold " " in place of "▁" */
  bool whitespace_as_suffix;
  uint8_t literal_spaces;    /* unless 0, a space in a user-defined piece does not stand for "▁" */
  const uint8_t *flags;      /* one for each entry, or NULL */
  const spfast_text *merges; /* "left right", the best first. Unless NULL, they replace BPE's scores. */
  size_t merge_count;
  const spfast_named_text *chat_templates; /* the usual one is named "default" */
  size_t chat_template_count;
  spfast_id unk_id;
  bool has_unk_id; /* without it, the types say which piece is the unknown one */
  uint8_t reserved[3];
} spfast_arrays;

/* Byte fallback is on if there are byte pieces. `arrays` is not needed afterwards. */
SPFAST_API spfast_status spfast_load_arrays(const spfast_arrays *arrays, const spfast_load_options *options,
                                            spfast_tokenizer **tokenizer, spfast_error *error);
/* Fills the three arrays, each of `capacity` entries, and `arrays`, whose struct_size the caller sets. */
SPFAST_API spfast_status spfast_get_arrays(const spfast_tokenizer *tokenizer, spfast_text *pieces,
                                           float *scores, int32_t *types, size_t capacity,
                                           spfast_arrays *arrays, spfast_error *error);

/* ---- Encoder: a word cache and scratch memory, for one thread at a time ---- */

/* After a large call it gives back its large scratch memory. The cache stays. */
typedef struct spfast_encoder spfast_encoder;

#define SPFAST_NO_CACHE ((size_t)1)

typedef struct spfast_encoder_options {
  size_t struct_size;
  size_t cache_bytes; /* the most that the word cache grows to; 0 means 30 MB */
  size_t threads;     /* for batches and large texts; 0 means 1 */
} spfast_encoder_options;

enum {
  SPFAST_ADD_SPECIAL = 1,   /* apply the template, such as a leading BOS */
  SPFAST_PARSE_SPECIAL = 2, /* spellings of special tokens become their ids */
  SPFAST_CONTINUATION = 4   /* the text follows earlier text: no dummy prefix, no trimming at its start */
};

SPFAST_API spfast_status spfast_encoder_new(const spfast_tokenizer *tokenizer,
                                            const spfast_encoder_options *options, spfast_encoder **encoder,
                                            spfast_error *error);
SPFAST_API void spfast_encoder_free(spfast_encoder *encoder);
/* Results do not depend on the thread count. Threads live only during a call. */
SPFAST_API void spfast_encoder_set_threads(spfast_encoder *encoder, size_t threads);
/* Abandons the document that spfast_encode_part has begun, if any. The cache stays. */
SPFAST_API void spfast_encoder_reset(spfast_encoder *encoder);

SPFAST_API spfast_status spfast_encode(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                                       spfast_id *ids, size_t capacity, size_t *count, spfast_error *error);

/* Text i gives ids[starts[i]] up to ids[starts[i + 1]]. `starts` has text_count + 1 entries, and its last
 * is the capacity needed. */
SPFAST_API spfast_status spfast_encode_batch(spfast_encoder *encoder, const spfast_text *texts,
                                             size_t text_count, uint32_t flags, spfast_id *ids,
                                             size_t capacity, uint64_t *starts, spfast_error *error);

/* From the Arrow C data interface. */
struct ArrowSchema;
struct ArrowArray;

/* Gives the rows of a string or binary column, in any number of chunks, as the texts of a batch. They point
 * into the chunks, which stay the caller's to release. A null is an error that names its row. */
SPFAST_API spfast_status spfast_arrow_texts(const struct ArrowSchema *schema,
                                            const struct ArrowArray *const *chunks, size_t chunk_count,
                                            spfast_text *texts, size_t capacity, size_t *count,
                                            spfast_error *error);

/* Encodes one document that arrives in parts, with the ids of spfast_encode on the whole. It takes the
 * first `*consumed` bytes, perhaps none; pass the rest again with more text after it. `is_last` takes all
 * and ends the document. Until then or spfast_encoder_reset, do not use the encoder for anything else. */
SPFAST_API spfast_status spfast_encode_part(spfast_encoder *encoder, const char *text, size_t size,
                                            bool is_last, uint32_t flags, size_t *consumed, spfast_id *ids,
                                            size_t capacity, size_t *count, spfast_error *error);

typedef struct spfast_segment {
  spfast_text text;
  bool is_trusted; /* true for your own template, false for what a user wrote */
} spfast_segment;

/* The ids of the segments joined into one text, in which a special token is recognised only where it lies
 * wholly in trusted segments. SPFAST_PARSE_SPECIAL makes no difference. */
SPFAST_API spfast_status spfast_encode_segments(spfast_encoder *encoder, const spfast_segment *segments,
                                                size_t segment_count, uint32_t flags, spfast_id *ids,
                                                size_t capacity, size_t *count, spfast_error *error);

/* Bytes of the original text. A token from the template has an empty span. */
typedef struct spfast_span {
  size_t begin, end;
} spfast_span;

/* `ids` and `spans` both have `capacity` entries. */
SPFAST_API spfast_status spfast_encode_offsets(spfast_encoder *encoder, const char *text, size_t size,
                                               uint32_t flags, spfast_id *ids, spfast_span *spans,
                                               size_t capacity, size_t *count, spfast_error *error);

/* The spelling of each token; for unknown text, the normalized text itself, as SentencePiece gives it. The
 * spellings are valid until the encoder's next call. `ids` and `pieces` both have `capacity` entries. */
SPFAST_API spfast_status spfast_encode_pieces(spfast_encoder *encoder, const char *text, size_t size,
                                              uint32_t flags, spfast_id *ids, spfast_text *pieces,
                                              size_t capacity, size_t *count, spfast_error *error);

/* As spfast_encode_batch, with the results of the two calls above. `pieces` and `spans` may each be NULL. */
SPFAST_API spfast_status spfast_encode_batch_details(spfast_encoder *encoder, const spfast_text *texts,
                                                     size_t text_count, uint32_t flags, spfast_id *ids,
                                                     spfast_text *pieces, spfast_span *spans, size_t capacity,
                                                     uint64_t *starts, spfast_error *error);

/* ---- Sampling and n-best lists: other ways to divide a text, for training ---- */

/* Unigram and BPE can be sampled, and only Unigram has an n best. Others give SPFAST_ERROR_UNSUPPORTED. */

#define SPFAST_MAX_NBEST 512

typedef struct spfast_sample_options {
  size_t struct_size;
  double alpha;      /* Unigram: a path's weight is exp(alpha * score). BPE: the chance to drop a merge. */
  size_t nbest_size; /* Unigram draws from this many best paths; 0 means all. BPE ignores it. */
  uint64_t seed;
  uint64_t stream; /* a seed has many independent ones; text i of a batch takes stream + i */
  bool has_seed;   /* without one calls differ, except that after a short buffer the draw is repeated */
} spfast_sample_options;

/* A seed and a stream give the same result on every platform. `pieces` and `spans` may be NULL; else they
 * are filled as by spfast_encode_pieces and spfast_encode_offsets. */
SPFAST_API spfast_status spfast_sample(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                                       const spfast_sample_options *options, spfast_id *ids,
                                       spfast_text *pieces, spfast_span *spans, size_t capacity,
                                       size_t *count, spfast_error *error);

/* The results are laid out as by spfast_encode_batch. */
SPFAST_API spfast_status spfast_sample_batch(spfast_encoder *encoder, const spfast_text *texts,
                                             size_t text_count, uint32_t flags,
                                             const spfast_sample_options *options, spfast_id *ids,
                                             size_t capacity, uint64_t *starts, spfast_error *error);

/* The `*found` best paths, best first: `n` of them, unless there are fewer. Path i has scores[i] and gives
 * ids[starts[i]] up to ids[starts[i + 1]], so starts[*found] is the capacity needed. `scores` has `n` entries
 * and `starts` one more. `pieces` and `spans` are as in spfast_sample. */
SPFAST_API spfast_status spfast_nbest(spfast_encoder *encoder, const char *text, size_t size, uint32_t flags,
                                      size_t n, spfast_id *ids, spfast_text *pieces, spfast_span *spans,
                                      size_t capacity, uint64_t *starts, double *scores, size_t *found,
                                      spfast_error *error);

/* ---- Model input: one text or a pair, with template, truncation and padding ---- */

typedef enum spfast_side { SPFAST_SIDE_DEFAULT = 0, SPFAST_SIDE_RIGHT = 1, SPFAST_SIDE_LEFT = 2 } spfast_side;

typedef enum spfast_truncation {
  SPFAST_TRUNCATE_NONE = 0,
  SPFAST_TRUNCATE_LONGEST_FIRST = 1,
  SPFAST_TRUNCATE_ONLY_FIRST = 2,
  SPFAST_TRUNCATE_ONLY_SECOND = 3
} spfast_truncation;

typedef struct spfast_input_options {
  size_t struct_size;
  size_t max_length; /* with truncation, template included; 0 means the source's model_max_length */
  size_t pad_to;     /* a shorter result is padded to this length */
  spfast_truncation truncation;
  spfast_side truncation_side;
  spfast_side padding_side;
  const spfast_id *pad_id; /* NULL means that of the padding token */
} spfast_input_options;

/* `second` may be NULL. So may `type_ids` and `attention_mask`; else they have `capacity` entries too. */
SPFAST_API spfast_status spfast_encode_input(spfast_encoder *encoder, const spfast_text *first,
                                             const spfast_text *second, uint32_t flags,
                                             const spfast_input_options *options, spfast_id *ids,
                                             int32_t *type_ids, int32_t *attention_mask, size_t capacity,
                                             size_t *count, spfast_error *error);

/* What the source says of model input. The caller sets struct_size. */
typedef struct spfast_input_defaults {
  size_t struct_size;
  size_t max_length; /* 0 if unlimited */
  spfast_side truncation_side, padding_side;
  int32_t pad_type_id;
  bool takes_type_ids, takes_attention_mask; /* which inputs the model takes beside the ids */
  bool parses_special;                       /* false if the source sets split_special_tokens */
} spfast_input_defaults;

SPFAST_API spfast_status spfast_get_input_defaults(const spfast_tokenizer *tokenizer,
                                                   spfast_input_defaults *defaults, spfast_error *error);

/* ---- A batch of model inputs: add texts, then write the columns that the model takes ---- */

typedef struct spfast_inputs spfast_inputs;

typedef struct spfast_inputs_options {
  size_t struct_size;
  const spfast_input_options *each; /* truncation and padding, as for one input; may be NULL */
  size_t pad_to_multiple_of;        /* rounds the padded length up */
  size_t stride;                    /* the ids that a window repeats of the one before it */
  bool pads_to_longest;
  bool keeps_overflow; /* what truncation cuts off makes further rows, the windows */
  bool has_words;      /* texts come split into words */
  bool keeps_offsets;  /* for SPFAST_COLUMN_OFFSETS and, without has_words, SPFAST_COLUMN_WORD_IDS */
  bool as_fast;        /* where transformers' fast and slow classes lay out a row differently, as the fast */
  uint8_t reserved[3];
} spfast_inputs_options;

/* One text or a pair. Without has_words, the counts are not read and each text is one spfast_text. */
typedef struct spfast_input {
  const spfast_text *first, *second; /* `second` may be NULL */
  size_t first_count, second_count;
  bool counts_characters; /* its offsets count characters, not bytes */
} spfast_input;

typedef enum spfast_column {
  SPFAST_COLUMN_IDS = 0,
  SPFAST_COLUMN_TYPE_IDS = 1,
  SPFAST_COLUMN_ATTENTION_MASK = 2,
  SPFAST_COLUMN_SPECIAL_MASK = 3, /* 1 for the template's tokens and for padding */
  SPFAST_COLUMN_SEQUENCE_IDS = 4, /* 0 in the first text, 1 in the second, else -1 */
  SPFAST_COLUMN_WORD_IDS = 5,     /* -1 outside the texts */
  SPFAST_COLUMN_OFFSETS = 6       /* two values for each id, as `tokenizers` aligns it in its text or word */
} spfast_column;

typedef struct spfast_row {
  size_t input;  /* the number of the input that it came from */
  size_t length; /* with padding */
} spfast_row;

SPFAST_API spfast_status spfast_inputs_new(const spfast_tokenizer *tokenizer, uint32_t flags,
                                           const spfast_inputs_options *options, spfast_inputs **inputs,
                                           spfast_error *error);
/* Free it before its tokenizer. */
SPFAST_API void spfast_inputs_free(spfast_inputs *inputs);
/* Encodes on the encoder's threads; the texts are not needed afterwards. A call that fails adds nothing. */
SPFAST_API spfast_status spfast_inputs_add(spfast_inputs *inputs, spfast_encoder *encoder,
                                           const spfast_input *added, size_t count, spfast_error *error);
SPFAST_API size_t spfast_inputs_row_count(const spfast_inputs *inputs);
/* All zero past the last. */
SPFAST_API spfast_row spfast_inputs_row(const spfast_inputs *inputs, size_t row);
/* One column of `row_count` rows from `first_row` on, each after the other: with padding, a tensor. */
SPFAST_API spfast_status spfast_inputs_write(const spfast_inputs *inputs, spfast_column column,
                                             size_t first_row, size_t row_count, int64_t *values,
                                             size_t capacity, size_t *count, spfast_error *error);

/* ---- Normalization alone ---- */

/* The text that is divided into pieces: after the family's steps, the character map, trimming and the dummy
 * prefix, with spaces as the pieces spell them. No token is looked for. `origins` may be NULL; else it has
 * capacity + 1 entries, and gets the place in `text` of each byte of the result, and of its end. Another
 * converter's tokenizer.json gives SPFAST_ERROR_UNSUPPORTED. */
SPFAST_API spfast_status spfast_normalize(const spfast_tokenizer *tokenizer, const char *text, size_t size,
                                          char *normalized, size_t *origins, size_t capacity,
                                          size_t *normalized_size, spfast_error *error);

/* A rule of a character map. The longest source that matches is replaced. Both are UTF-8 without NUL. */
typedef struct spfast_rule {
  spfast_text source, result;
} spfast_rule;

/* Writes the precompiled character map that a model or spfast_arrays holds. `allocator` may be NULL. */
SPFAST_API spfast_status spfast_compile_rules(const spfast_rule *rules, size_t count,
                                              const spfast_allocator *allocator, char *map, size_t capacity,
                                              size_t *size, spfast_error *error);
/* The same for the contents of a file of rules, as spm_train's --normalization_rule_tsv takes it. */
SPFAST_API spfast_status spfast_compile_rule_table(const char *table, size_t table_size,
                                                   const spfast_allocator *allocator, char *map,
                                                   size_t capacity, size_t *size, spfast_error *error);
/* The same for "nmt_nfkc", "nfkc", either with "_cf" for case folding, or "identity". The rules follow the
 * Unicode version of utf8proc, and take under 1 MB. */
SPFAST_API spfast_status spfast_compile_named_rules(const char *name, const spfast_allocator *allocator,
                                                    char *map, size_t capacity, size_t *size,
                                                    spfast_error *error);
/* Writes the source and the result of each of the tokenizer's rules, each with a NUL after it. */
SPFAST_API spfast_status spfast_list_rules(const spfast_tokenizer *tokenizer, char *list, size_t capacity,
                                           size_t *size, spfast_error *error);

/* ---- Decoding: the output is valid UTF-8 without a final NUL; the rest of the buffer is scratch ---- */

enum {
  /* SPFAST_CONTINUATION also applies: the ids follow earlier ones, so a leading space stays. */
  SPFAST_KEEP_SPECIAL = 8 /* spell out special tokens, the unknown one too */
};

SPFAST_API spfast_status spfast_decode(const spfast_tokenizer *tokenizer, const spfast_id *ids, size_t count,
                                       uint32_t flags, char *text, size_t capacity, size_t *size,
                                       spfast_error *error);

/* Sequence i is ids[starts[i]] up to ids[starts[i + 1]], and its text is delimited by `text_starts` in the
 * same way. Both have sequence_count + 1 entries; the last of `text_starts` is the capacity needed. */
SPFAST_API spfast_status spfast_decode_batch(const spfast_tokenizer *tokenizer, const spfast_id *ids,
                                             const uint64_t *starts, size_t sequence_count, uint32_t flags,
                                             char *text, size_t capacity, uint64_t *text_starts,
                                             spfast_error *error);

/* Decodes spellings, such as spfast_encode_pieces gives. One that is no token is kept as it is. `starts`
 * may be NULL; else it has count + 1 entries, and piece i gives text[starts[i]] up to text[starts[i + 1]]. A
 * character that takes several pieces belongs to the last; a denormalizer may hold text back for a later
 * piece. */
SPFAST_API spfast_status spfast_decode_pieces(const spfast_tokenizer *tokenizer, const spfast_text *pieces,
                                              size_t count, uint32_t flags, size_t *starts, char *text,
                                              size_t capacity, size_t *size, spfast_error *error);

/* One stream of ids. Its joined output equals spfast_decode's and never splits a character. */
typedef struct spfast_decoder spfast_decoder;

SPFAST_API spfast_status spfast_decoder_new(const spfast_tokenizer *tokenizer, uint32_t flags,
                                            spfast_decoder **decoder, spfast_error *error);
SPFAST_API void spfast_decoder_free(spfast_decoder *decoder);
/* Takes any number of ids. A call that fails leaves the decoder as it was. */
SPFAST_API spfast_status spfast_decoder_step(spfast_decoder *decoder, const spfast_id *ids, size_t count,
                                             char *text, size_t capacity, size_t *size, spfast_error *error);
/* Gives what was held back and starts a new stream. */
SPFAST_API spfast_status spfast_decoder_flush(spfast_decoder *decoder, char *text, size_t capacity,
                                              size_t *size, spfast_error *error);
/* Saves or restores a position, for rollback. Both decoders belong to one tokenizer. */
SPFAST_API void spfast_decoder_copy(spfast_decoder *to, const spfast_decoder *from);

/* ---- Conversion to a tokenizer.json, a folder or a SentencePiece model ---- */

typedef enum spfast_style {
  SPFAST_STYLE_EXACT = 0,   /* as close to SentencePiece as the format allows */
  SPFAST_STYLE_STANDARD = 1 /* the conventional shape, for readers that match it */
} spfast_style;

typedef enum spfast_format {
  SPFAST_FORMAT_BY_NAME = 0, /* a tokenizer.json, saved as a file or a folder according to the path */
  SPFAST_FORMAT_JSON = 1,
  SPFAST_FORMAT_FOLDER = 2,
  SPFAST_FORMAT_MODEL = 3 /* it has no styles */
} spfast_format;

typedef struct spfast_convert_options {
  size_t struct_size;
  spfast_style style;
  bool strict; /* fail with SPFAST_ERROR_INEXACT where there would be a warning */
  spfast_format format;
  uint32_t reserved; /* zero */
} spfast_convert_options;

typedef struct spfast_conversion spfast_conversion;

SPFAST_API spfast_status spfast_convert(const spfast_tokenizer *tokenizer,
                                        const spfast_convert_options *options, spfast_conversion **conversion,
                                        spfast_error *error);
/* The same from a source, and sooner, since no tables for encoding are built. */
SPFAST_API spfast_status spfast_convert_file(const char *path, const spfast_load_options *load_options,
                                             const spfast_convert_options *options,
                                             spfast_conversion **conversion, spfast_error *error);
/* Free it before its tokenizer, if it has one. */
SPFAST_API void spfast_conversion_free(spfast_conversion *conversion);
/* The tokenizer.json, borrowed from the conversion; empty under SPFAST_FORMAT_MODEL. */
SPFAST_API spfast_text spfast_conversion_json(const spfast_conversion *conversion);
/* The SentencePiece model, borrowed from the conversion; empty under any other format. */
SPFAST_API spfast_text spfast_conversion_model(const spfast_conversion *conversion);
/* One line for each cause of ids that differ in `tokenizers`, or for a model in sentencepiece; NULL past the
 * last. */
SPFAST_API const char *spfast_conversion_warning(const spfast_conversion *conversion, size_t index);
/* As spfast_load_warning, for the conversion's source. */
SPFAST_API const char *spfast_conversion_load_warning(const spfast_conversion *conversion, size_t index);
/* Unless a format was chosen, a path ending in ".json" gets that file, and any other a folder for
 * AutoTokenizer. All is written or nothing; without `overwrite`, a file in the way gives SPFAST_ERROR_EXISTS.
 * A replaced file keeps its permissions, a symbolic link is written through, and a folder keeps its other
 * files. */
SPFAST_API spfast_status spfast_conversion_save(const spfast_conversion *conversion, const char *path,
                                                bool overwrite, spfast_error *error);

/* ---- Training a SentencePiece model ---- */

/* For one thread at a time. After a call has failed for its text or for memory, every later one fails alike.
 */
typedef struct spfast_trainer spfast_trainer;

typedef struct spfast_train_options {
  size_t struct_size;
  const spfast_allocator *allocator; /* copied */
  /* Flags of spm_train and their values, both as text: "vocab_size" and "32000". Of two alike the later
   * counts. */
  const spfast_named_text *flags;
  size_t flag_count;
} spfast_train_options;

/* The name of each flag and its default, both followed by a NUL. `name.data` is NULL past the last. */
SPFAST_API spfast_named_text spfast_train_flag(size_t index);

SPFAST_API spfast_status spfast_trainer_new(const spfast_train_options *options, spfast_trainer **trainer,
                                            spfast_error *error);
SPFAST_API void spfast_trainer_free(spfast_trainer *trainer);
/* Takes a file in parts, which may end anywhere; `is_last` ends the file. Each line is a sentence. A byte
 * order mark and the CR of CRLF are dropped. */
SPFAST_API spfast_status spfast_trainer_add(spfast_trainer *trainer, const char *text, size_t size,
                                            bool is_last, spfast_error *error);
/* Takes whole sentences as they are, line feeds included. */
SPFAST_API spfast_status spfast_trainer_add_sentences(spfast_trainer *trainer, const spfast_text *sentences,
                                                      size_t count, spfast_error *error);
/* Ends the input and trains. The same sentences and flags give the same bytes with any number of threads. */
SPFAST_API spfast_status spfast_trainer_finish(spfast_trainer *trainer, spfast_error *error);
/* Does a part of that, for a caller that shows progress or may give up. Repeat until `*progress` is 1. */
SPFAST_API spfast_status spfast_trainer_step(spfast_trainer *trainer, double *progress, spfast_error *error);
/* The model, for spfast_load_memory or a file. It is borrowed from the trainer, and empty until that has
 * finished. */
SPFAST_API spfast_text spfast_trainer_model(const spfast_trainer *trainer);
/* Writes PREFIX.model and PREFIX.vocab as spm_train does, and with the care of spfast_conversion_save. */
SPFAST_API spfast_status spfast_trainer_save(const spfast_trainer *trainer, const char *prefix,
                                             bool overwrite, spfast_error *error);
/* What training skipped, one line each; NULL past the last. */
SPFAST_API const char *spfast_trainer_warning(const spfast_trainer *trainer, size_t index);

/* ---- For spfast's own Python package, and no one else ---- */

SPFAST_API const void *spfast_python_binding(void);

#ifdef __cplusplus
}
#endif

#endif
