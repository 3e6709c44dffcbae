/* What the command and the Python binding ask of an encoder beyond spfast.h, for a job of many calls. */
#ifndef SPF_API_LONG_JOBS_H
#define SPF_API_LONG_JOBS_H

#include "base/thread.h"

/* Says that about so much text is coming, so that the cache grows in one step. */
void spf_encoder_expect(spfast_encoder *encoder, size_t text_size);

/* A batch call runs the errand on the caller's thread before that encodes anything, and while the encoder's
 * other threads have begun. So reading and writing overlap with encoding, without more threads than were
 * asked for. Other calls, and one that fails early, may leave it undone. */
void spf_encoder_give_errand(spfast_encoder *encoder, spf_errand errand);
/* Runs it now, unless a call has. */
void spf_encoder_finish_errand(spfast_encoder *encoder);

#endif
