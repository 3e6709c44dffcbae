#include "formats/hf_write/decoder.h"

#include "formats/stored/format.h"

static void put_decoders(spf_writer *self, const spf_file_vocab *vocab) {
  const spf_spec *spec = self->spec;
  bool trims = spec->normalizer.remove_extra_whitespace;
  /* A model that trims drops the first space of each piece until there is some text. That differs from
   * dropping all leading spaces only if a piece starts with two. Then each piece keeps a first U+2581 until
   * after Fuse. */
  bool defers_first_spaces = false;
  for (size_t id = 0; self->is_exact && trims && id < vocab->count; id++)
    defers_first_spaces |= spf_text_starts_with(vocab->names[id], SPF_LITERAL(SPF_SPACE_MARK SPF_SPACE_MARK));

  bool has_hidden_names = memchr(vocab->is_hidden, true, vocab->count * sizeof(bool));
  if (has_hidden_names) spf_put_replace(self, "\\A" SPF_MARKER_HIDDEN "[0-9]+" SPF_MARKER_HIDDEN, "");
  if (vocab->has_stand_in) spf_put_replace_text(self, SPF_NEXT_LINE_STAND_IN, SPF_NEXT_LINE);
  if (defers_first_spaces)
    spf_put_replace(self, "(?<=[\\s\\S])" SPF_SPACE_MARK, " ");
  else
    spf_put_replace_text(self, SPF_SPACE_MARK, " ");
  if (spec->byte_fallback) spf_put_step(self, "ByteFallback");
  spf_put_step(self, "Fuse");
  if (!spec->normalizer.escape_whitespace) return;
  if (defers_first_spaces) {
    spf_put_replace(self, "\\A" SPF_SPACE_MARK "+", "");
    spf_put_replace_text(self, SPF_SPACE_MARK, " ");
  } else if (trims && self->is_exact) {
    spf_put_replace(self, "\\A +", "");
  } else if (trims || spec->prefix_space != SPFAST_PREFIX_NEVER) {
    spf_open_step(self, "Strip");
    spf_json_put_string(&self->step, "content", " ");
    spf_json_put_integer(&self->step, "start", 1);
    spf_json_put_integer(&self->step, "stop", 0);
    spf_close_step(self);
  }
}

/* The decoder is the one object where every reader lets an unknown key pass. `tokenizers` 0.x drops that key
 * on saving, though, and without the block we could not read the exact style's regexes back. So in such a
 * file the block is the content of a step that never matches. */
void spf_write_decoder(spf_writer *self, const spf_file_vocab *vocab, const spf_buffer *block,
                       spf_json_writer *file) {
  spf_json_open_object(file, "decoder", SPF_JSON_INDENTED);
  if (block && self->is_exact && self->has_regex)
    spf_put_replace_with(self, SPF_BLOCK_PATTERN, false, spf_buffer_text(block));
  else if (block)
    spf_json_put_raw(file, SPF_BLOCK_KEY, spf_buffer_text(block));
  put_decoders(self, vocab);
  spf_write_sequence(self, file, "decoders");
  spf_json_close(file);
}
