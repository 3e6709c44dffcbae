/* A *snapshot* is a spec as bytes, whatever its source. Users keep snapshots in pickles, so every release
 * reads all earlier versions. docs/snapshots.md describes the format.
 *
 * A *layout* says how each member of a struct is stored. The writer and the reader both follow it. */
#ifndef SPF_FORMATS_SNAPSHOT_LAYOUT_H
#define SPF_FORMATS_SNAPSHOT_LAYOUT_H

#include "spec/spec.h"

#define SPF_SNAPSHOT_MAGIC "spfast\0\x1A"

enum {
  SPF_SNAPSHOT_VERSION = 2, /* a pickle of version 1 holds a tokenizer.json instead */
  SPF_SNAPSHOT_TAG_COUNT = 64
};

#define SPF_MAX_SNAPSHOT_SIZE ((size_t)1 << 30)

typedef enum spf_member_kind {
  SPF_MEMBER_DERIVED,  /* not stored: loading sets it */
  SPF_MEMBER_UNSIGNED, /* a bool, an enum or a count, up to `most` */
  SPF_MEMBER_INT32,
  SPF_MEMBER_TEXT,   /* an spf_text of UTF-8 */
  SPF_MEMBER_BYTES,  /* an spf_text of anything */
  SPF_MEMBER_BUFFER, /* an spf_buffer of bytes */
  SPF_MEMBER_ROLES,  /* an int32_t for each role */
  SPF_MEMBER_TEMPLATE,
  SPF_MEMBER_PIECES,       /* of the spec, with their texts */
  SPF_MEMBER_PIECE_IDS,    /* of the spec; NULL, or one for each piece */
  SPF_MEMBER_NUMBERS,      /* a pointer to items that are made of int32_t, and a count; NULL is not empty */
  SPF_MEMBER_RECORD,       /* a struct */
  SPF_MEMBER_RECORDS,      /* a pointer to up to `most` structs, and a count */
  SPF_MEMBER_RECORD_BUFFER /* an spf_buffer of up to `most` structs */
} spf_member_kind;

typedef struct spf_record_layout spf_record_layout;

typedef struct spf_member {
  const char *name;
  size_t offset, size;
  spf_member_kind kind;
  uint8_t tag; /* 0 if it is not stored */
  uint64_t most;
  const spf_record_layout *layout; /* of its structs */
  size_t count_offset, item_size;
} spf_member;

struct spf_record_layout {
  const spf_member *members;
  size_t count;
  size_t size; /* of the struct */
};

/* That of spf_spec. */
const spf_record_layout *spf_snapshot_layout(void);

/* A piece is this, then its text. */
enum { SPF_PIECE_SCORE_AT = 0, SPF_PIECE_SIZE_AT = 4, SPF_PIECE_TYPE_AT = 6, SPF_PIECE_HEADER_SIZE = 7 };

#endif
