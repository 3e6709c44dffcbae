/* What the parts of the tokenizer.json writer share. A failed allocation marks `out` as failed, and the
 * parts go on as best they can. */
#ifndef SPF_FORMATS_HF_WRITE_STEPS_WRITER_H
#define SPF_FORMATS_HF_WRITE_STEPS_WRITER_H

#include "formats/hf_write/steps/regex.h"
#include "formats/stored/digest.h"
#include "spec/spec.h"

/* The file's own marks are made of the noncharacters U+FDD0 to U+FDEF. */
enum { SPF_FIRST_MARK = 0xFDD0, SPF_LAST_MARK = 0xFDEF };
#define SPF_MARK_LEAD "\xEF\xB7\x90"
#define SPF_MARK_BETWEEN SPF_MARK_LEAD "\xEF\xB7\x91" /* between two character-map rules */
#define SPF_MARK_INSIDE SPF_MARK_LEAD "\xEF\xB7\x92"  /* between two characters of one rule */
#define SPF_MARK_FIRST "\xEF\xB7\xAC"                 /* starts the first stretch */
#define SPF_MARK_SPACED "\xEF\xB7\xAD"                /* starts a stretch that starts with a space */
#define SPF_MARK_UNKNOWN "\xEF\xB7\xAE"               /* stands for any unknown character */
#define SPF_MARK_HIDDEN "\xEF\xB7\xAF"                /* on both sides of the id that starts a hidden name */

/* Leads the text through the character map. Unlike a noncharacter, it needs no mark before it. */
enum { SPF_START_CHARACTER = 0x10FFFD };
#define SPF_MARK_START "\xF4\x8F\xBF\xBD"

/* How the file gives the dummy prefix. */
typedef enum spf_prefixing {
  SPF_NO_PREFIX,
  SPF_PREFIX_BY_NORMALIZER,
  SPF_PREFIX_BY_METASPACE,
  SPF_PREFIX_TAKEN_BACK /* the normalizer gives one to each stretch; a split drops all but the first */
} spf_prefixing;

/* One id of model.vocab. */
typedef struct spf_vocab_entry {
  spf_text name;
  int32_t piece;  /* -1 unless SentencePiece finds this name in text */
  bool is_hidden; /* under a name that no text spells */
} spf_vocab_entry;

/* `tokenizers` would take `text` for one token, and is stopped at its character [begin, end). */
typedef struct spf_guard {
  spf_text text;
  size_t begin, end;
} spf_guard;

typedef struct spf_writer {
  const spf_spec *spec;
  bool is_exact;
  spf_prefixing prefixing;
  spf_buffer *out, *warnings;
  spf_arena arena;
  spf_buffer regex; /* the pattern being built */

  bool has_regex;
  size_t decoder_at; /* in `out` */

  spf_vocab_entry *entries;
  size_t entry_count;   /* later ids are added tokens only */
  uint8_t *piece_types; /* as in the spec, but 0 for a piece that the file cannot find in text */
  spf_text *user_pieces;
  size_t user_count;
  spf_text *isolated; /* those of them that a Split must keep out of merges */
  size_t isolated_count;
  spf_buffer guards;     /* spf_guard */
  bool guards_replace;   /* the character is replaced by an unknown one; else the text is split after it */
  double reserved_score; /* Unigram: of the entries that are no piece */
  bool splits_words;     /* Unigram: the text may be split before each space */
} spf_writer;

static inline void *spf_writer_allocate(spf_writer *self, size_t count, size_t size) {
  void *memory = spf_arena_allocate(&self->arena, count, size);
  if (!memory) self->out->failed = true;
  return memory;
}

static inline spf_buffer spf_writer_buffer(const spf_writer *self) {
  return (spf_buffer){.allocator = &self->spec->allocator};
}

static inline void spf_writer_release(spf_writer *self, spf_buffer *buffer) {
  if (buffer->failed) self->out->failed = true;
  spf_buffer_free(buffer);
}

static inline void spf_put(spf_writer *self, const char *json) {
  spf_buffer_append_string(self->out, json);
}

/* The type of the piece that the file finds for `text`, or 0. */
static inline int spf_found_type(const spf_writer *self, spf_text text) {
  int32_t piece = spf_find_piece(self->spec, text);
  return piece < 0 ? 0 : self->piece_types[piece];
}

static inline spf_text spf_one_character(spf_text text, size_t at) {
  return (spf_text){text.data + at, spf_utf8_size(text.data[at])};
}

static inline const char *spf_space_of(const spf_spec *spec) {
  return spec->normalizer.escape_whitespace ? SPF_SPACE_MARK : " ";
}

/* lists.c. Each step and item is written with a comma after it, and spf_end_list takes back the last. */
void spf_end_list(spf_writer *self, const char *closing);
void spf_put_replace_text(spf_writer *self, const char *text, const char *content);
void spf_put_replace_regex(spf_writer *self, const char *regex, const char *content);
/* These two take the pattern in `regex`, and leave that empty. */
void spf_put_replace(spf_writer *self, spf_text content);
void spf_put_split(spf_writer *self, const char *behavior);
/* Adds "cause, as in <example>". The example is a normalized text, or empty. */
void spf_warn(spf_writer *self, const char *cause, spf_text example);

/* vocabulary.c */
bool spf_plan_vocabulary(spf_writer *self);
void spf_hide_entry(spf_writer *self, size_t id);
void spf_write_added_tokens(spf_writer *self);
spf_digest spf_write_vocabulary(spf_writer *self);

/* guards.c */
void spf_plan_guards(spf_writer *self);
/* Builds the pattern that matches where the guards act. */
void spf_build_guard_regex(spf_writer *self, bool is_whole_word);

/* merges.c */
spf_digest spf_write_merges(spf_writer *self);

/* normalizer.c, pretokenizer.c: the steps of one Sequence each. */
void spf_write_normalizers(spf_writer *self);
void spf_write_pre_tokenizers(spf_writer *self);

/* rules.c: applies the character map as SentencePiece does. If it returns true, SPF_MARK_BETWEEN is left in
 * the text; with `marks_deleted`, also wherever the map deleted a character. */
bool spf_write_character_map(spf_writer *self, bool marks_deleted);
void spf_put_precompiled(spf_writer *self);

/* template.c */
void spf_write_post_processor(spf_writer *self);

/* rewrite.c: gives back a file that another converter wrote, with the templates of the spec. */
void spf_rewrite_published(spf_writer *self);

/* block.c: the object that spf_read_own_json reads, on one line. */
void spf_write_block(spf_writer *self, const spf_digests *digests);

#endif
