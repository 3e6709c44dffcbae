/* Reads the vocabulary of a GGUF file as arrays. docs/gguf.md says what each key means. */
#ifndef SPF_FORMATS_GGUF_READ_H
#define SPF_FORMATS_GGUF_READ_H

#include "formats/gguf/keys.h"
#include "spec/spec.h"

/* `bytes` start the file. Unless `file` is NULL, they are its contents so far, and more are read as needed.
 * `arrays` borrows from the bytes and from the spec's scratch arena. What arrays cannot say, such as a
 * warning, goes straight into the spec. */
spfast_status spf_read_gguf(spf_spec *spec, spf_text bytes, spf_file *file, spfast_arrays *arrays,
                            spfast_error *error);

#endif
