/* The file from top to bottom. */
#include "formats/hf_write/write.h"

#include "formats/hf_write/decoder.h"
#include "formats/hf_write/normalizer.h"
#include "formats/hf_write/original.h"
#include "formats/hf_write/post_processor.h"
#include "formats/hf_write/pre_tokenizer.h"
#include "formats/hf_write/spaces.h"
#include "formats/hf_write/vocabulary/merges.h"
#include "formats/hf_write/vocabulary/simulate.h"
#include "formats/stored/write.h"

static spfast_status check_merge_work(const spf_spec *spec, spfast_error *error) {
  uint64_t work = 0;
  for (size_t id = 0; spec->algorithm != SPFAST_UNIGRAM && id < spec->id_count; id++) {
    uint64_t size = spf_id_text(spec, (spfast_id)id).size;
    work += size * size;
  }
  if (work <= SPF_MAX_MERGE_WORK) return SPFAST_OK;
  return spf_fail(error, SPFAST_ERROR_LIMIT,
                  "the model has too many long pieces to list their merges: their squared sizes add up to "
                  "over the limit of 2^28");
}

/* A character model is written as BPE, and so is a word model that falls back to bytes. */
static bool is_written_as_bpe(const spf_spec *spec) {
  return spec->algorithm != SPFAST_UNIGRAM && (spec->algorithm != SPFAST_WORD || spec->byte_fallback);
}

/* Writes the model's settings, and leaves its object open for the vocabulary and the merges. */
static void open_model(const spf_file_vocab *vocab, const spf_guards *guards, spf_json_writer *file) {
  const spf_spec *spec = vocab->spec;
  spfast_id unknown_id = spf_unknown_id(spec);
  spf_json_open_object(file, "model", SPF_JSON_INDENTED);
  if (spec->algorithm == SPFAST_UNIGRAM) {
    spf_json_put_string(file, "type", "Unigram");
    /* `tokenizers` needs an id here even if every unknown character falls back to bytes. */
    spf_json_put_integer(file, "unk_id", spf_piece_id(spec, spf_unknown_stand_in(spec)));
    spf_json_put_bool(file, "byte_fallback", spec->byte_fallback);
    return;
  }
  spf_json_put_string(file, "type", is_written_as_bpe(spec) ? "BPE" : "WordLevel");
  if (unknown_id >= 0)
    spf_json_put_text(file, "unk_token", vocab->names[unknown_id]);
  else
    spf_json_put_null(file, "unk_token");
  if (!is_written_as_bpe(spec)) return;
  spf_json_put_null(file, "dropout");
  spf_json_put_null(file, "continuing_subword_prefix");
  spf_json_put_null(file, "end_of_word_suffix");
  spf_json_put_bool(file, "fuse_unk", true);
  spf_json_put_bool(file, "byte_fallback", spec->byte_fallback);
  spf_json_put_bool(file, "ignore_merges", spec->algorithm == SPFAST_WORD || guards->isolated_count > 0);
}

static void write_up_to_decoder(spf_writer *self, const spf_file_vocab *vocab, spf_guards *guards,
                                spf_json_writer *file) {
  spf_json_open_object(file, NULL, SPF_JSON_INDENTED);
  spf_json_put_string(file, "version", "1.0");
  spf_json_put_null(file, "truncation");
  spf_json_put_null(file, "padding");
  spf_write_added_tokens(vocab, file);
  spf_put_normalizers(self, vocab, guards);
  spf_write_steps(self, file, "normalizer", "normalizers", false);
  spf_put_pre_tokenizers(self, vocab, guards);
  spf_write_steps(self, file, "pre_tokenizer", "pretokenizers", true);
  spf_json_put_key(file, SPF_LITERAL("post_processor"));
  spf_write_post_processor(vocab, file);
}

/* The block holds digests of the file around it. To get them as a reader will, this finishes a draft of the
 * file without the block and the long tables, and parses it. `draft` is a copy of the file's writer, and the
 * output is cut back to where it was. */
static spfast_status digest_draft(spf_writer *self, const spf_file_vocab *vocab, const spf_guards *guards,
                                  spf_json_writer draft, spf_digests *digests, spfast_error *error) {
  size_t size = draft.out->size;
  spf_write_decoder(self, vocab, NULL, &draft);
  open_model(vocab, guards, &draft);
  spf_json_close(&draft);
  spf_json_close(&draft);
  if (self->failed || draft.out->failed) return spf_out_of_memory(error);
  cJSON *root;
  SPF_TRY(spf_json_parse(&self->arena, spf_buffer_text(draft.out), &root, error));
  digests->pipeline = spf_digest_pipeline(root);
  digests->added_tokens = spf_digest_added_tokens(root, self->spec->id_count);
  digests->post_processor = spf_digest_tree(spf_json_get(root, "post_processor"));
  draft.out->size = size;
  return SPFAST_OK;
}

static spfast_status write_file(spf_writer *self, const spf_file_vocab *vocab, spf_guards *guards,
                                spf_buffer *out, spfast_error *error) {
  const spf_spec *spec = self->spec;
  /* Enough for real models, so that the buffer need not be copied as it grows. */
  spf_buffer_reserve(out,
                     spec->piece_text.size * 5 + spec->id_count * 16 + spec->normalizer.map_bytes.size * 2);
  spf_json_writer file = {.out = out};
  write_up_to_decoder(self, vocab, guards, &file);

  spf_digests digests = {.vocab = spf_digest_vocab(vocab)};
  SPF_TRY(digest_draft(self, vocab, guards, file, &digests, error));
  spf_merge_list merges = spf_list_merges(vocab);
  digests.merges = merges.digest;
  spf_buffer block = spf_writer_buffer(self);
  spf_write_block(&block, spec, (spf_written_vocab){vocab->names, vocab->count, vocab->piece_types},
                  &digests);

  spf_write_decoder(self, vocab, &block, &file);
  open_model(vocab, guards, &file);
  spf_write_vocab(vocab, &file);
  if (is_written_as_bpe(spec)) spf_write_merges(&merges, spec, &file);
  spf_json_close(&file);
  spf_json_close(&file);
  spf_buffer_append_string(out, "\n");
  if (SPF_ITEM_COUNT(spf_piece_merge, merges.items) > SPF_MAX_MERGES || out->size > SPF_MAX_FILE_SIZE)
    spf_messages_add(self->warnings,
                     "the file is over spfast's limit of %zu merges or %zu MB, so only `tokenizers` can load "
                     "it; keep the model",
                     SPF_MAX_MERGES, SPF_MAX_FILE_SIZE >> 20);
  spf_writer_release(self, &block);
  spf_writer_release(self, &merges.items);
  return SPFAST_OK;
}

static spfast_status write_spec(spf_writer *self, bool is_lone_file, spf_buffer *out, spfast_error *error) {
  SPF_TRY(check_merge_work(self->spec, error));
  spf_plan_spaces(self, is_lone_file);
  spf_file_vocab vocab;
  if (!spf_plan_vocab(&vocab, self)) return spf_out_of_memory(error);
  spf_guards guards;
  spf_plan_guards(&guards, &vocab);
  spfast_status status = write_file(self, &vocab, &guards, out, error);
  spf_writer_release(self, &guards.list);
  return status;
}

spfast_status spf_export_json(const spf_spec *spec, spfast_style style, bool is_lone_file, spf_buffer *json,
                              spf_buffer *warnings, spfast_error *error) {
  spf_writer self = {spec, .is_exact = style == SPFAST_STYLE_EXACT, .warnings = warnings};
  self.arena.allocator = &spec->allocator;
  self.regex = spf_writer_buffer(&self);
  self.steps = spf_writer_buffer(&self);
  spfast_status status = SPFAST_OK;
  if (spec->original.json.size)
    spf_write_original(&self, is_lone_file, json);
  else
    status = write_spec(&self, is_lone_file, json, error);
  spf_writer_release(&self, &self.regex);
  spf_writer_release(&self, &self.steps);
  spf_arena_free(&self.arena);
  bool failed = self.failed || json->failed || warnings->failed;
  return status == SPFAST_OK && failed ? spf_out_of_memory(error) : status;
}
