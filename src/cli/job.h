/* What one thread of `encode` does by itself: it splits a block into documents, encodes and prints them. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include "blocks.h"

typedef struct job {
  const options *given;
  spfast_encoder *encoder;
  bool is_for_terminal;
  block block;

  /* The result. After a problem it covers the lines before it. */
  bytes printed;
  bytes starts; /* uint64_t: 0, then where each document that ends in this block ends among its ids */
  size_t documents, tokens, lines;
  const char *problem;

  bytes texts, pieces;
  spfast_error error;
} job;

void job_run(job *work);
void job_free(job *work);

#endif
