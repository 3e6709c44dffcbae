/* The file's model.vocab and added_tokens. `tokenizers` takes an added token's id from the vocabulary, or
 * else gives it the next free one, whatever the file says; so the vocabulary has no gaps. An id that text
 * must not give can be *hidden*: its entry gets a name that no text spells. */
#ifndef SPF_FORMATS_HF_WRITE_VOCABULARY_VOCABULARY_H
#define SPF_FORMATS_HF_WRITE_VOCABULARY_VOCABULARY_H

#include "formats/hf_write/steps/writer.h"
#include "formats/stored/digest.h"

typedef struct spf_file_vocab {
  spf_writer *writer;
  const spf_spec *spec;
  size_t count; /* of the entries of model.vocab; later ids are added tokens only */
  /* By id. */
  spf_text *names;
  int32_t *pieces; /* -1 unless SentencePiece finds the name in text */
  bool *is_hidden;

  uint8_t *piece_types;  /* by piece: as in the spec, but 0 for one that the file cannot find in text */
  spf_text *user_pieces; /* the user-defined ones that it can find */
  size_t user_count;
  double reserved_score; /* Unigram: of the entries that are no piece */
  bool has_twins;        /* see spf_find_piece */
  bool has_stand_in;     /* an entry is named SPF_NEXT_LINE_STAND_IN in place of its spelling */
} spf_file_vocab;

/* Names every entry. False if memory ran out. */
bool spf_plan_vocab(spf_file_vocab *self, spf_writer *writer);
void spf_hide_entry(spf_file_vocab *self, size_t id);

void spf_write_added_token(spf_json_writer *file, const spf_token *token, bool is_normalized);
void spf_write_added_tokens(const spf_file_vocab *self, spf_json_writer *file);
spf_digest spf_digest_vocab(const spf_file_vocab *self);
void spf_write_vocab(const spf_file_vocab *self, spf_json_writer *file);

/* The type of the piece that the file finds for `text`, or 0. */
static inline int spf_found_type(const spf_file_vocab *self, spf_text text) {
  int32_t piece = spf_find_piece(self->spec, text);
  return piece < 0 ? 0 : self->piece_types[piece];
}

#endif
