/* The index of Megatron's indexed dataset. Numbers are little-endian, and nothing is aligned.
 *
 *   signature, u64 version, u8 type of the ids, u64 S (sequences), u64 D (documents + 1)
 *   S x i32   the ids in each sequence
 *   S x i64   the byte of the .bin file at which it starts
 *   D x i64   the first sequence of each document, and then S
 */
#ifndef CLI_MEGATRON_H
#define CLI_MEGATRON_H

#include "base/text.h"

#define MEGATRON_SIGNATURE SPF_LITERAL("MMIDIDX\0\0")

enum {
  MEGATRON_VERSION = 1,
  MEGATRON_HEADER_SIZE = 34,
  MEGATRON_INT32 = 4,
  MEGATRON_UINT16 = 8,
  MEGATRON_SMALLEST_INT32_VOCABULARY = 65500
};

#endif
