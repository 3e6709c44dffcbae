/* What the entry points share, and the few that need no object. */
#include "api/objects.h"
#include "base/thread.h"
#include "simd/kernel.h"

const char *spfast_version(void) {
  return SPFAST_VERSION;
}

const char *spfast_architecture(void) {
#if defined(SPF_X86_64)
  return "x86_64";
#elif defined(__aarch64__) || defined(_M_ARM64)
  return "arm64";
#elif defined(__i386__)
  return "x86";
#elif defined(__arm__)
  return "arm";
#elif defined(__wasm32__)
  return "wasm32";
#else
  return "other";
#endif
}

const char *spfast_kernel(void) {
  const spf_kernel *kernel = spf_kernel_chosen();
  return kernel ? kernel->name : NULL;
}

size_t spfast_default_threads(void) {
  return spf_processor_count();
}

static spfast_status read_struct_size(const void *theirs, size_t *size, spfast_error *error) {
  enum { LARGEST_STRUCT = 4096 }; /* above it, the field was surely left unset */
  *size = *(const size_t *)theirs;
  if (*size >= sizeof *size && *size <= LARGEST_STRUCT) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_ARGUMENT, "a struct's struct_size is %zu; set it to its sizeof", *size);
}

spfast_status spf_read_options(void *ours, size_t our_size, const void *theirs, spfast_error *error) {
  memset(ours, 0, our_size);
  if (!theirs) return SPFAST_OK;
  size_t their_size;
  SPF_TRY(read_struct_size(theirs, &their_size, error));
  for (size_t at = our_size; at < their_size; at++)
    if (((const char *)theirs)[at] != 0)
      return spf_fail(error, SPFAST_ERROR_ARGUMENT,
                      "the option at byte %zu of a struct is unknown to spfast " SPFAST_VERSION
                      "; leave it zero or use a newer library",
                      at);
  memcpy(ours, theirs, spf_min(our_size, their_size));
  return SPFAST_OK;
}

spfast_status spf_write_options(void *theirs, const void *ours, size_t our_size, spfast_error *error) {
  size_t their_size;
  SPF_TRY(read_struct_size(theirs, &their_size, error));
  memset(theirs, 0, their_size);
  memcpy(theirs, ours, spf_min(our_size, their_size));
  *(size_t *)theirs = their_size;
  return SPFAST_OK;
}

spfast_status spf_check_text(spf_text *text, spfast_error *error) {
  if (!text->data && text->size > 0)
    return spf_fail(error, SPFAST_ERROR_ARGUMENT, "a text of %zu bytes is NULL", text->size);
  if (!text->data) text->data = "";
  return text->size > SPF_MAX_DOCUMENT_SIZE ? spf_explain(SPFAST_ERROR_LIMIT, error) : SPFAST_OK;
}

spfast_status spf_explain(spfast_status status, spfast_error *error) {
  if (status == SPFAST_OK) return status;
  if (status == SPFAST_ERROR_MEMORY) return spf_out_of_memory(error);
  if (status == SPFAST_ERROR_INVALID)
    return spf_fail(error, status,
                    "the text has a character that is not in the vocabulary, and the tokenizer.json has no "
                    "unknown token; train it with one");
  if (status == SPFAST_ERROR_UNSUPPORTED)
    return spf_fail(error, status,
                    "a step of the tokenizer.json backtracks too much in this text, or grows it too much; "
                    "simplify the step, or use the tokenizers library");
  return spf_fail(error, status,
                  "the document, before or after normalization, is over the limit of %zu MB; "
                  "divide it or encode it in parts",
                  SPF_MAX_DOCUMENT_SIZE >> 20);
}

spfast_status spf_check_room(size_t needed, size_t capacity, spfast_error *error) {
  if (needed <= capacity) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_SHORT_BUFFER, "the output needs room for %zu, but has it for %zu",
                  needed, capacity);
}
