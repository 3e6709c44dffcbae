/* Turns the caller's text into sentences for the counter: it finds lines, reads their counts, skips those
 * that SentencePiece skips, and takes a sample if one is asked for. */
#ifndef SPF_TRAIN_LINES_H
#define SPF_TRAIN_LINES_H

#include "engine/model/chance.h"
#include "train/counter.h"

typedef struct spf_line_reader {
  const spf_train_flags *flags;
  spf_counter *counter;
  bool is_in_file;
  spf_buffer partial;               /* the start of a line that the next part continues */
  bool is_overlong;                 /* that line is too long to be used, so the rest of it is not kept */
  uint64_t line_number;             /* of lines that have ended in this file */
  uint64_t taken, too_long, marked; /* sentences, and those skipped for their size or for U+2585 */
  uint64_t weight;                  /* the bytes taken, times their counts */
  spf_buffer sample;
  spf_random random;
} spf_line_reader;

spf_line_reader spf_line_reader_for(spf_counter *counter);
/* A part of a file. `is_last` ends the file, and its last line. */
spfast_status spf_read_part(spf_line_reader *self, spf_text part, bool is_last, spfast_error *error);
/* One sentence, whatever it holds. */
spfast_status spf_read_sentence(spf_line_reader *self, spf_text sentence, spfast_error *error);
/* Hands over all that is held, and tells `warnings` what was skipped. */
spfast_status spf_finish_lines(spf_line_reader *self, spf_buffer *warnings, spfast_error *error);
void spf_line_reader_free(spf_line_reader *self);

#endif
