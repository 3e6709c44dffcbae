/* The file from top to bottom. */
#include "formats/hf_write/write.h"
#include "formats/json/writer.h"

#include "formats/hf_write/steps/writer.h"
#include "formats/json/tree.h"
#include "formats/stored/format.h"

/* Finding a piece's merges takes time and room in the square of its size. Real models stay far below. */
#define MOST_MERGE_WORK ((uint64_t)1 << 28)

static spf_prefixing choose_prefixing(spf_writer *self) {
  const spf_spec *spec = self->spec;
  bool fits_metaspace = spec->normalizer.escape_whitespace && !spec->whitespace_as_suffix;
  if (spec->prefix_space == SPFAST_PREFIX_NEVER) return SPF_NO_PREFIX;
  if (spec->prefix_space == SPFAST_PREFIX_EVERY)
    return !self->is_exact && fits_metaspace && spec->normalizer.remove_extra_whitespace
               ? SPF_PREFIX_BY_METASPACE
               : SPF_PREFIX_BY_NORMALIZER;
  if (!fits_metaspace) {
    spf_warn(self,
             "text after a special token gets the dummy space too, since this model's spaces allow no prefix "
             "mode \"first\"",
             SPF_LITERAL(""));
    return SPF_PREFIX_BY_NORMALIZER;
  }
  if (self->is_exact) return SPF_PREFIX_TAKEN_BACK;
  if (!spec->normalizer.remove_extra_whitespace)
    spf_warn(self, "the standard style adds no dummy prefix before a leading space", SPF_LITERAL(" a"));
  return SPF_PREFIX_BY_METASPACE;
}

static void write_decoders(spf_writer *self) {
  const spf_spec *spec = self->spec;
  bool trims = spec->normalizer.remove_extra_whitespace, has_hidden = false, has_space_runs = false;
  for (size_t id = 0; id < self->entry_count; id++) {
    has_hidden |= self->entries[id].is_hidden;
    has_space_runs |=
        spf_text_starts_with(self->entries[id].name, SPF_LITERAL(SPF_SPACE_MARK SPF_SPACE_MARK));
  }
  /* A model that trims drops the first space of each piece until there is some text. */
  bool keeps_first_marks = self->is_exact && trims && has_space_runs;

  if (has_hidden) spf_put_replace_regex(self, "\\A" SPF_MARK_HIDDEN "[0-9]+" SPF_MARK_HIDDEN, "");
  if (keeps_first_marks)
    spf_put_replace_regex(self, "(?<=[\\s\\S])" SPF_SPACE_MARK, " ");
  else
    spf_put_replace_text(self, SPF_SPACE_MARK, " ");
  if (spec->byte_fallback) spf_put(self, "\n      {\"type\": \"ByteFallback\"},");
  spf_put(self, "\n      {\"type\": \"Fuse\"},");
  if (!spec->normalizer.escape_whitespace) return;
  if (keeps_first_marks) {
    spf_put_replace_regex(self, "\\A" SPF_SPACE_MARK "+", "");
    spf_put_replace_text(self, SPF_SPACE_MARK, " ");
  } else if (trims && self->is_exact) {
    spf_put_replace_regex(self, "\\A +", "");
  } else if (trims || spec->prefix_space != SPFAST_PREFIX_NEVER) {
    spf_put(self, "\n      {\"type\": \"Strip\", \"content\": \" \", \"start\": 1, \"stop\": 0},");
  }
}

/* Writes null for no steps. With `may_be_bare`, one step goes without its Sequence. */
static void write_sequence(spf_writer *self, const char *key, const char *list_key,
                           void (*write_steps)(spf_writer *), bool may_be_bare) {
  spf_buffer *out = self->out;
  spf_buffer_format(out, "\n  \"%s\": ", key);
  size_t start = out->size;
  spf_buffer_format(out, "{\n    \"type\": \"Sequence\",\n    \"%s\": [", list_key);
  size_t first = out->size;
  write_steps(self);
  if (out->failed) return;
  if (out->size == first) {
    out->size = start;
    spf_put(self, "null,");
  } else if (may_be_bare && !memchr(out->data + first + 1, '\n', out->size - first - 1)) {
    const char *step = memchr(out->data + first, '{', out->size - first);
    size_t size = (size_t)(out->data + out->size - step);
    memmove(out->data + start, step, size);
    out->size = start + size;
  } else {
    spf_end_list(self, "\n    ]\n  },");
  }
}

static bool has_merges(const spf_spec *spec) {
  return spec->algorithm != SPFAST_UNIGRAM && (spec->algorithm != SPFAST_WORD || spec->byte_fallback);
}

static void write_model_settings(spf_writer *self) {
  const spf_spec *spec = self->spec;
  spfast_id unknown_id = spf_piece_id(spec, spec->unknown_piece);
  const char *fallback = spec->byte_fallback ? "true" : "false";
  if (spec->algorithm == SPFAST_UNIGRAM) {
    spf_buffer_format(self->out, "\"type\": \"Unigram\",\n    \"unk_id\": %d,\n    \"byte_fallback\": %s",
                      unknown_id, fallback);
    return;
  }
  spf_buffer_format(self->out,
                    "\"type\": \"%s\",\n    \"unk_token\": ", has_merges(spec) ? "BPE" : "WordLevel");
  spf_json_append_string(self->out, self->entries[unknown_id].name);
  if (!has_merges(spec)) return;
  bool takes_whole_words = spec->algorithm == SPFAST_WORD || self->isolated_count > 0;
  spf_buffer_format(
      self->out,
      ",\n    \"dropout\": null,\n    \"continuing_subword_prefix\": null,\n    \"end_of_word_suffix\": null,"
      "\n    \"fuse_unk\": true,\n    \"byte_fallback\": %s,\n    \"ignore_merges\": %s",
      fallback, takes_whole_words ? "true" : "false");
}

/* All but the vocabulary and the merges. The model's object is left open. */
static void write_head(spf_writer *self) {
  spf_put(self,
          "{\n  \"version\": \"1.0\",\n  \"truncation\": null,\n  \"padding\": null,\n  \"added_tokens\": [");
  spf_write_added_tokens(self);
  spf_end_list(self, "\n  ],");
  write_sequence(self, "normalizer", "normalizers", spf_write_normalizers, false);
  write_sequence(self, "pre_tokenizer", "pretokenizers", spf_write_pre_tokenizers, true);
  spf_put(self, "\n  \"post_processor\": ");
  spf_write_post_processor(self);
  spf_put(self, ",");
  self->decoder_at = self->out->size;
  write_sequence(self, "decoder", "decoders", write_decoders, false);
  spf_put(self, "\n  \"model\": {\n    ");
  write_model_settings(self);
}

/* The digests come from the parsed head, as they will when the file is read. */
static spfast_status digest_head(spf_writer *self, size_t start, spf_digests *digests, spfast_error *error) {
  spf_buffer *out = self->out;
  spf_put(self, "}}");
  if (out->failed) return spf_out_of_memory(error);
  cJSON *head;
  SPF_TRY(
      spf_json_parse(out->allocator, spf_text_slice(spf_buffer_text(out), start, out->size), &head, error));
  out->size -= strlen("}}");
  digests->pipeline = spf_digest_pipeline(head);
  digests->added_tokens = spf_digest_added_tokens(head, self->spec->id_count);
  digests->post_processor = spf_digest_tree(spf_json_get(head, "post_processor"));
  spf_json_free(head);
  return SPFAST_OK;
}

/* The decoder is the one object where every reader lets an unknown key pass. `tokenizers` 0.x drops it on
 * saving, though, and our general reader could not run the exact style's regexes without it. So there the
 * block is the content of a step that never matches. */
static void place_block(spf_writer *self, const spf_digests *digests) {
  spf_buffer *out = self->out, block = spf_writer_buffer(self), step = block;
  self->out = &block;
  spf_write_block(self, digests);
  self->out = out;
  bool is_step = self->is_exact && self->has_regex;
  if (is_step) {
    spf_buffer_append_string(&step,
                             "\n      {\"type\": \"Replace\", \"pattern\": {\"String\": \"" SPF_BLOCK_PATTERN
                             "\"}, \"content\": ");
    spf_json_append_string(&step, spf_buffer_text(&block));
    spf_buffer_append_string(&step, "},");
  } else {
    spf_buffer_append_string(&step, "\n    \"spfast\": ");
    spf_buffer_append_text(&step, spf_buffer_text(&block));
    spf_buffer_append_string(&step, ",");
  }
  if (!out->failed && spf_buffer_reserve(out, step.size)) {
    char *end = out->data + out->size, *decoder = out->data + self->decoder_at;
    char *place = (char *)memchr(decoder, is_step ? '[' : '{', (size_t)(end - decoder)) + 1;
    memmove(place + step.size, place, (size_t)(end - place));
    memcpy(place, spf_buffer_text(&step).data, step.size);
    out->size += step.size;
  }
  spf_writer_release(self, &block);
  spf_writer_release(self, &step);
}

static spfast_status write_file(spf_writer *self, spfast_error *error) {
  spf_digests digests = {0};
  size_t start = self->out->size;
  write_head(self);
  SPF_TRY(digest_head(self, start, &digests, error));
  spf_put(self, ",\n    \"vocab\": ");
  digests.vocab = spf_write_vocabulary(self);
  if (has_merges(self->spec)) {
    spf_put(self, ",\n    \"merges\": [");
    if (self->spec->algorithm == SPFAST_BPE) digests.merges = spf_write_merges(self);
    spf_end_list(self, "\n    ]");
  }
  place_block(self, &digests);
  spf_put(self, "\n  }\n}\n");
  return SPFAST_OK;
}

static spfast_status check_merge_work(const spf_spec *spec, spfast_error *error) {
  uint64_t work = 0;
  for (size_t id = 0; spec->algorithm != SPFAST_UNIGRAM && id < spec->id_count; id++) {
    uint64_t size = spf_id_text(spec, (spfast_id)id).size;
    work += size * size;
  }
  if (work <= MOST_MERGE_WORK) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_LIMIT,
                  "the model has too many long pieces to list their merges: their squared sizes add up to "
                  "over the limit of 2^28");
}

static spfast_status write_spec(spf_writer *self, spfast_error *error) {
  const spf_spec *spec = self->spec;
  SPF_TRY(check_merge_work(spec, error));
  self->prefixing = choose_prefixing(self);
  /* Enough for real models, to spare the copying of growth. */
  spf_buffer_reserve(self->out,
                     spec->piece_text.size * 5 + spec->id_count * 16 + spec->normalizer.map_bytes.size * 2);
  if (!spf_plan_vocabulary(self)) return spf_out_of_memory(error);
  spf_plan_guards(self);
  return write_file(self, error);
}

spfast_status spf_export_json(const spf_spec *spec, spfast_style style, spf_buffer *json,
                              spf_buffer *warnings, spfast_error *error) {
  spf_buffer empty = {.allocator = &spec->allocator};
  spf_writer self = {spec,
                     style == SPFAST_STYLE_EXACT,
                     .out = json,
                     .warnings = warnings,
                     .arena = {.allocator = &spec->allocator},
                     .regex = empty,
                     .guards = empty};
  spfast_status status = SPFAST_OK;
  if (spec->original.json.size)
    spf_rewrite_published(&self);
  else
    status = write_spec(&self, error);
  spf_writer_release(&self, &self.regex);
  spf_writer_release(&self, &self.guards);
  spf_arena_free(&self.arena);
  return status == SPFAST_OK && (json->failed || warnings->failed) ? spf_out_of_memory(error) : status;
}
