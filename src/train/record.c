/* The table of flags knows each one's field, so these need not be in proto/model.proto, which the core build
 * carries too. */
#include "train/record.h"

#include "base/bits.h"

enum { VARINT = 0, SIZED = 2, FIXED_32 = 5 }; /* protobuf's wire types */
enum { TRAINER_FIELD = 2, NORMALIZER_FIELD = 3, RULE_NAME_FIELD = 1 };

static void put_varint(spf_buffer *out, uint64_t value) {
  for (; value >= 0x80; value >>= 7) spf_buffer_append(out, &(uint8_t){(uint8_t)(value | 0x80)}, 1);
  spf_buffer_append(out, &(uint8_t){(uint8_t)value}, 1);
}

static void put_number(spf_buffer *out, unsigned field, uint64_t value) {
  put_varint(out, field << 3 | VARINT);
  put_varint(out, value);
}

static void put_text(spf_buffer *out, unsigned field, spf_text text) {
  put_varint(out, field << 3 | SIZED);
  put_varint(out, text.size);
  spf_buffer_append_text(out, text);
}

static void put_if_changed(spf_buffer *out, const spf_flag *flag, const void *value, const void *usual) {
  const spf_symbol_list *list = value;
  switch (flag->kind) {
  case SPF_FLAG_SWITCH:
    if (*(const bool *)value != *(const bool *)usual) put_number(out, flag->field, *(const bool *)value);
    break;
  case SPF_FLAG_INTEGER:
    if (spf_load64(value) != spf_load64(usual)) put_number(out, flag->field, spf_load64(value));
    break;
  case SPF_FLAG_FRACTION:
    if (spf_load32(value) == spf_load32(usual)) break;
    put_varint(out, flag->field << 3 | FIXED_32);
    spf_buffer_append(out, value, sizeof(float));
    break;
  case SPF_FLAG_LIST:
    for (size_t i = 0; i < list->count; i++) put_text(out, flag->field, list->symbols[i]);
    break;
  default:
    if (!spf_text_equal(*(const spf_text *)value, *(const spf_text *)usual))
      put_text(out, flag->field, *(const spf_text *)value);
  }
}

static spfast_status record(const spf_train_flags *flags, spf_arena *arena, spf_buffer *message,
                            spf_buffer *out, spfast_error *error) {
  spf_train_flags defaults;
  SPF_TRY(spf_read_train_flags(&defaults, NULL, 0, arena, error));
  for (size_t i = 0; spf_flag_at(i); i++) {
    const spf_flag *flag = spf_flag_at(i);
    if (flag->field)
      put_if_changed(message, flag, (const char *)flags + flag->offset,
                     (const char *)&defaults + flag->offset);
  }
  put_text(out, TRAINER_FIELD, spf_buffer_text(message));
  message->size = 0;
  put_text(message, RULE_NAME_FIELD,
           flags->normalization_rule_tsv.size ? SPF_LITERAL("user_defined") : flags->normalization_rule_name);
  put_text(out, NORMALIZER_FIELD, spf_buffer_text(message));
  return message->failed || out->failed ? spf_out_of_memory(error) : SPFAST_OK;
}

spfast_status spf_record_flags(const spf_train_flags *flags, spf_buffer *out, spfast_error *error) {
  spf_arena arena = {.allocator = out->allocator};
  spf_buffer message = {.allocator = out->allocator};
  spfast_status status = record(flags, &arena, &message, out, error);
  spf_buffer_free(&message);
  spf_arena_free(&arena);
  return status;
}
