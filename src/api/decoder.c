#include "api/objects.h"

#define DECODE_FLAGS ((uint32_t)(SPFAST_CONTINUATION | SPFAST_KEEP_SPECIAL))

struct spfast_decoder {
  spf_stream stream;
};

static spfast_status step(spf_stream *stream, const spfast_id *ids, size_t count, spf_text_output *out,
                          spfast_error *error) {
  size_t done = spf_stream_step(stream, ids, count, out);
  if (done == count) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_ID, "the id %d is out of range: this tokenizer has the ids 0 to %zu",
                  ids[done], stream->surfaces->spec->id_count - 1);
}

static spfast_status decode_whole(const spfast_tokenizer *tokenizer, const spfast_id *ids, size_t count,
                                  uint32_t flags, spf_text_output *out, spfast_error *error) {
  spf_stream stream;
  spf_stream_init(&stream, &tokenizer->surfaces, flags);
  if (count > 0) SPF_TRY(step(&stream, ids, count, out, error));
  spf_stream_end(&stream, out);
  return SPFAST_OK;
}

spfast_status spfast_decode(const spfast_tokenizer *tokenizer, const spfast_id *ids, size_t count,
                            uint32_t flags, char *text, size_t capacity, size_t *size, spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && size != NULL && (ids != NULL || count == 0));
  SPF_REQUIRE((text != NULL || capacity == 0) && (flags & ~DECODE_FLAGS) == 0);
  spf_text_output out = {text, 0, capacity};
  *size = 0;
  SPF_TRY(decode_whole(tokenizer, ids, count, flags, &out, error));
  *size = out.size;
  return spf_check_room(out.size, capacity, error);
}

spfast_status spfast_decode_batch(const spfast_tokenizer *tokenizer, const spfast_id *ids,
                                  const uint64_t *starts, size_t sequence_count, uint32_t flags, char *text,
                                  size_t capacity, uint64_t *text_starts, spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && starts != NULL && text_starts != NULL);
  SPF_REQUIRE((text != NULL || capacity == 0) && (flags & ~DECODE_FLAGS) == 0);
  spf_text_output out = {text, 0, capacity};
  text_starts[0] = 0;
  for (size_t i = 0; i < sequence_count; i++) {
    SPF_REQUIRE(starts[i] <= starts[i + 1] && starts[i + 1] <= starts[sequence_count]);
    size_t count = (size_t)(starts[i + 1] - starts[i]);
    SPF_REQUIRE(ids != NULL || count == 0);
    SPF_TRY(decode_whole(tokenizer, count ? ids + starts[i] : NULL, count, flags, &out, error));
    text_starts[i + 1] = out.size;
  }
  return spf_check_room(out.size, capacity, error);
}

spfast_status spfast_decode_pieces(const spfast_tokenizer *tokenizer, const spfast_text *pieces, size_t count,
                                   uint32_t flags, size_t *starts, char *text, size_t capacity, size_t *size,
                                   spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && size != NULL && (pieces != NULL || count == 0));
  SPF_REQUIRE((text != NULL || capacity == 0) && (flags & ~DECODE_FLAGS) == 0);
  spf_text_output out = {text, 0, capacity};
  *size = 0;
  spf_stream stream;
  spf_stream_init(&stream, &tokenizer->surfaces, flags);
  stream.start = starts;
  if (starts) starts[0] = 0;
  for (size_t i = 0; i < count; i++) {
    spf_text piece = pieces[i];
    SPF_TRY(spf_check_text(&piece, error));
    spf_stream_piece(&stream, piece, &out);
  }
  spf_stream_end(&stream, &out);
  if (starts) starts[count] = out.size; /* with what the denormalizer held back */
  *size = out.size;
  return spf_check_room(out.size, capacity, error);
}

spfast_status spfast_decoder_new(const spfast_tokenizer *tokenizer, uint32_t flags, spfast_decoder **decoder,
                                 spfast_error *error) {
  SPF_REQUIRE(tokenizer != NULL && decoder != NULL && (flags & ~DECODE_FLAGS) == 0);
  *decoder = spf_allocate(&tokenizer->spec.allocator, 1, sizeof **decoder);
  if (!*decoder) return spf_out_of_memory(error);
  spf_stream_init(&(*decoder)->stream, &tokenizer->surfaces, flags);
  return SPFAST_OK;
}

void spfast_decoder_free(spfast_decoder *decoder) {
  if (decoder) spf_release(&decoder->stream.surfaces->spec->allocator, decoder);
}

spfast_status spfast_decoder_step(spfast_decoder *decoder, const spfast_id *ids, size_t count, char *text,
                                  size_t capacity, size_t *size, spfast_error *error) {
  SPF_REQUIRE(decoder != NULL && size != NULL && (ids != NULL || count == 0) &&
              (text != NULL || capacity == 0));
  spf_stream stream = decoder->stream;
  spf_text_output out = {text, 0, capacity};
  *size = 0;
  SPF_TRY(step(&stream, ids, count, &out, error));
  *size = out.size;
  SPF_TRY(spf_check_room(out.size, capacity, error));
  decoder->stream = stream;
  return SPFAST_OK;
}

spfast_status spfast_decoder_flush(spfast_decoder *decoder, char *text, size_t capacity, size_t *size,
                                   spfast_error *error) {
  SPF_REQUIRE(decoder != NULL && size != NULL && (text != NULL || capacity == 0));
  spf_stream stream = decoder->stream;
  spf_text_output out = {text, 0, capacity};
  spf_stream_end(&stream, &out);
  *size = out.size;
  SPF_TRY(spf_check_room(out.size, capacity, error));
  spf_stream_init(&decoder->stream, stream.surfaces, stream.flags);
  return SPFAST_OK;
}

void spfast_decoder_copy(spfast_decoder *to, const spfast_decoder *from) {
  *to = *from;
}
