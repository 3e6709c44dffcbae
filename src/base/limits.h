/* Bounds on what an untrusted file or text may ask of us. docs/limits.md lists them for users. */
#ifndef SPF_BASE_LIMITS_H
#define SPF_BASE_LIMITS_H

#include <stddef.h>

#define SPF_MAX_FILE_SIZE ((size_t)128 << 20)
#define SPF_MAX_IDS ((size_t)1 << 21)    /* pieces, and ids with the added tokens */
#define SPF_MAX_MERGES ((size_t)1 << 22) /* a piece has up to one for each of its characters */
#define SPF_MAX_PIECE_SIZE ((size_t)2048)
#define SPF_MAX_TOKENS ((size_t)100000)
#define SPF_MAX_JSON_DEPTH ((size_t)64)
#define SPF_MAX_GGUF_KEYS ((size_t)65536)
#define SPF_MAX_GGUF_DEPTH ((size_t)8)        /* of arrays in arrays */
#define SPF_MAX_FILES ((size_t)256)           /* of a folder in memory */
#define SPF_MAX_COMPARED_MODELS ((size_t)256) /* with a folder's tokenizer.json */
#define SPF_MAX_CHAT_TEMPLATES ((size_t)256)
/* The sum of the pieces' squared sizes, which the work of finding their merges grows with. */
#define SPF_MAX_MERGE_WORK ((size_t)1 << 28)
#define SPF_MAX_RULES ((size_t)1 << 19)            /* that are compiled into a character map */
#define SPF_MAX_LISTED_PREFIXES ((size_t)1 << 26)  /* of the rules that are listed from one */
#define SPF_MAX_RULE_SIZE ((size_t)128)            /* bytes that one character-map rule reads */
#define SPF_MAX_RULE_EXPANSION ((size_t)64)        /* bytes that it writes for each byte it reads */
#define SPF_MAX_WINDOWS ((size_t)1 << 22)          /* rows that one model input overflows into */
#define SPF_MAX_NBEST_TEXT_SIZE ((size_t)16 << 20) /* after normalization */
#define SPF_MAX_NBEST_EDGES ((size_t)1 << 27)      /* occurrences of pieces in that text */

/* The bytes of a training corpus times their counts, and the characters of its distinct words. */
#define SPF_MAX_TRAINING_WEIGHT (1ULL << 52)
#define SPF_MAX_TRAINING_CHARACTERS ((size_t)1 << (sizeof(size_t) < 8 ? 26 : 30))

/* In one call, before and after normalization. A few ids for each of its bytes can be counted in a size_t. */
#define SPF_MAX_DOCUMENT_SIZE ((size_t)1 << (sizeof(size_t) < 8 ? 28 : 30))

#endif
