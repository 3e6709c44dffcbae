/* decode --pieces, which reads what encode --format pieces prints. */
#include "commands.h"
#include "input.h"
#include "output.h"
#include "report.h"

typedef struct decoding {
  const spfast_tokenizer *tokenizer;
  const options *given;
  output out;
  spf_buffer spellings; /* the pieces of one sequence, end to end */
  spf_buffer pieces;    /* spf_text; only the sizes are set until `spellings` has stopped growing */
  spf_buffer text;
} decoding;

static bool is_token(const spfast_tokenizer *tokenizer, spf_text text) {
  return spfast_token_to_id(tokenizer, text.data, text.size) != SPFAST_NO_ID;
}

/* "\n" stands for a line feed, unless the vocabulary has the word as it is written. */
static void add_piece(decoding *run, spf_text word) {
  const spf_text escape = SPF_LITERAL("\\n");
  bool may_have_escapes = memchr(word.data, '\\', word.size) && !is_token(run->tokenizer, word);
  char *room = spf_buffer_reserve(&run->spellings, word.size);
  spf_text piece = {0};
  for (size_t at = 0; at < word.size; piece.size++) {
    bool is_escape = may_have_escapes && spf_text_starts_with(spf_text_slice(word, at, word.size), escape);
    room[piece.size] = is_escape ? '\n' : word.data[at];
    at += is_escape ? escape.size : 1;
  }
  run->spellings.size += piece.size;
  spf_buffer_append(&run->pieces, &piece, sizeof piece);
}

static void add_line(decoding *run, spf_text line) {
  while (line.size > 0) {
    spf_text word = spf_take_field(&line, ' ');
    if (word.size > 0) add_piece(run, word);
  }
}

static void end_sequence(decoding *run) {
  spf_text *pieces = SPF_ITEMS(spf_text, run->pieces);
  size_t count = SPF_ITEM_COUNT(spf_text, run->pieces);
  const char *next = run->spellings.data;
  for (size_t i = 0; i < count; i++) {
    pieces[i].data = next;
    next += pieces[i].size;
  }
  size_t size = run->spellings.size;
  spfast_error error;
  spfast_status status;
  do {
    char *room = spf_buffer_scratch(&run->text, size + 1); /* and the line feed */
    status = spfast_decode_pieces(run->tokenizer, pieces, count, run->given->flags, NULL, room, size, &size,
                                  &error);
  } while (status == SPFAST_ERROR_SHORT_BUFFER);
  check(status, &error);
  run->text.data[size] = '\n';
  output_write_prose(&run->out, (spf_text){run->text.data, run->given->whole ? size : size + 1});
  spf_buffer_clear(&run->spellings);
  spf_buffer_clear(&run->pieces);
}

static void decode_file(decoding *run, const char *path) {
  input in = input_open(path, false);
  if (in.refusal) fail("%s %s", in.name, in.refusal);
  spf_text line;
  while (input_read_line(&in, &line)) {
    add_line(run, line);
    if (!run->given->whole) end_sequence(run);
  }
  if (run->given->whole) end_sequence(run);
  input_close(&in);
}

void run_decode_pieces(const spfast_tokenizer *tokenizer, const options *given) {
  if (is_token(tokenizer, SPF_LITERAL(" ")) && !is_token(tokenizer, SPF_LITERAL(SPF_SPACE_MARK)))
    fail("this model's pieces hold spaces, so spaces cannot separate them; decode its ids instead");
  decoding run = {tokenizer,    given,        output_open(given->output, given->force),
                  new_buffer(), new_buffer(), new_buffer()};
  input_check_paths(given->files, given->file_count, &run.out);
  for (size_t i = 0; i < given->file_count; i++) decode_file(&run, given->files[i]);
  output_finish(&run.out);
  spf_buffer_free(&run.spellings);
  spf_buffer_free(&run.pieces);
  spf_buffer_free(&run.text);
}
