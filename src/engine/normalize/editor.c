#include "engine/normalize/editor.h"

#include "base/limits.h"

spf_edit_scratch spf_edit_scratch_empty(const spfast_allocator *allocator) {
  spf_buffer empty = {.allocator = allocator};
  return (spf_edit_scratch){{{empty, empty}, {empty, empty}, {empty, empty}, {empty, empty}}, empty};
}

void spf_edit_scratch_shrink(spf_edit_scratch *scratch, size_t kept) {
  for (size_t i = 0; i < SPF_COUNT(scratch->texts); i++) {
    spf_buffer_shrink(&scratch->texts[i].text, kept);
    spf_buffer_shrink(&scratch->texts[i].origins, kept);
  }
  spf_buffer_shrink(&scratch->code_points, kept);
}

spf_editor spf_edit_start(spf_aligned_text *input, spf_edited_text *output, bool keeps_origins) {
  spf_buffer_clear(&output->text);
  spf_buffer_clear(&output->origins);
  return (spf_editor){.input = input, .output = output, .keeps_origins = keeps_origins};
}

static void note_origin(spf_editor *editor, size_t at) {
  uint32_t origin = (uint32_t)spf_origin(editor->input, at);
  spf_buffer_append(&editor->output->origins, &origin, sizeof origin);
}

void spf_edit_replace(spf_editor *editor, size_t begin, size_t end, spf_text replacement) {
  spf_buffer *text = &editor->output->text;
  if (text->size > SPF_MAX_DOCUMENT_SIZE || text->failed || editor->output->origins.failed) return;
  spf_buffer_append_text(text, spf_text_slice(editor->input->text, editor->copied, begin));
  if (begin < editor->head_size)
    editor->new_head_size =
        text->size + replacement.size + (editor->head_size - spf_min(end, editor->head_size));
  spf_buffer_append_text(text, replacement);
  for (size_t at = editor->copied; editor->keeps_origins && at < begin + replacement.size; at++)
    note_origin(editor, spf_min(at, begin));
  editor->copied = end;
  editor->has_changed = true;
}

spfast_status spf_edit_finish(spf_editor *editor) {
  const spf_edited_text *output = editor->output;
  size_t size = editor->input->text.size;
  if (editor->has_changed) spf_edit_replace(editor, size, size, SPF_LITERAL(""));
  if (editor->has_changed && editor->keeps_origins) note_origin(editor, size);
  if (output->text.failed || output->origins.failed) return SPFAST_ERROR_MEMORY;
  if (output->text.size > SPF_MAX_DOCUMENT_SIZE) return SPFAST_ERROR_LIMIT;
  if (!editor->has_changed) return SPFAST_OK;
  *editor->input = (spf_aligned_text){.text = spf_buffer_text(&output->text)};
  if (editor->keeps_origins) editor->input->origins = SPF_ITEMS(const uint32_t, output->origins);
  return SPFAST_OK;
}
