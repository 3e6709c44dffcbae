/* The command line. */
#ifndef CLI_OPTIONS_H
#define CLI_OPTIONS_H

#include "base/buffer.h"

typedef enum command { CONVERT, ENCODE, DECODE, NORMALIZE, INSPECT, TRAIN, COMMAND_COUNT } command;

typedef enum id_format {
  FORMAT_IDS,
  FORMAT_PIECES,
  FORMAT_JSON,
  FORMAT_U16,
  FORMAT_U32,
  FORMAT_COUNT,
  FORMAT_MEGATRON
} id_format;

typedef struct options {
  command command;
  const char *source;
  char **files; /* "-" if none is named */
  size_t file_count;
  spfast_load_options load;
  spf_buffer special_tokens; /* which `load` points into */
  spf_buffer training_flags; /* spfast_named_text */
  spf_buffer training_files; /* which `files` then points into */
  const char *model_prefix;

  const char *output;
  const char *text;
  const char *jsonl_field;
  size_t threads; /* at most SPF_MAX_THREADS */
  uint32_t flags; /* for encoding or decoding */
  id_format format;
  bool has_format, skips_bad_rows;
  spfast_style style;
  bool samples;
  spfast_sample_options sampling;
  spfast_format to;
  bool force, strict, whole, pieces, json, help;
} options;

static inline bool prints_pieces(const options *given) {
  return given->format == FORMAT_PIECES || given->format == FORMAT_JSON;
}

/* Takes the arguments after the program's name, and reorders them. Bad usage ends the program. */
options parse_options(char **arguments, size_t count);
void free_options(options *parsed);

#endif
