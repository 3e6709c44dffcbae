/* Writes JSON value by value, and puts the commas and the white space between them.
 *
 * `key` names a value in an object. It is NULL in an array, at the top, and after spf_json_put_key. Texts
 * must be valid UTF-8. A failed allocation marks `out` as failed. */
#ifndef SPF_FORMATS_JSON_WRITER_H
#define SPF_FORMATS_JSON_WRITER_H

#include "base/limits.h"
#include "formats/json/tree.h"

/* How the items of one array or object are set out. */
typedef enum spf_json_layout {
  SPF_JSON_COMPACT,   /* with no white space */
  SPF_JSON_SPACED,    /* on one line, with a space after each comma and colon */
  SPF_JSON_INDENTED,  /* each on its own line */
  SPF_JSON_UNINDENTED /* each at the very start of its own line, which keeps a long table small */
} spf_json_layout;

/* Start as {out}. To write a value that will be pasted into an indented file, also set `depth`. */
typedef struct spf_json_writer {
  spf_buffer *out;
  size_t depth;  /* how many arrays and objects are open */
  bool has_item; /* in the innermost one */
  bool has_key;  /* whose value comes next */
  struct {
    uint8_t layout;
    char closing;
  } levels[2 * SPF_MAX_JSON_DEPTH]; /* by depth; enough for a parsed tree inside another */
} spf_json_writer;

void spf_json_open_object(spf_json_writer *self, const char *key, spf_json_layout layout);
void spf_json_open_array(spf_json_writer *self, const char *key, spf_json_layout layout);
void spf_json_close(spf_json_writer *self);

void spf_json_put_key(spf_json_writer *self, spf_text key);
void spf_json_put_text(spf_json_writer *self, const char *key, spf_text text);
void spf_json_put_string(spf_json_writer *self, const char *key, const char *string);
void spf_json_put_base64(spf_json_writer *self, const char *key, spf_text bytes);
void spf_json_put_integer(spf_json_writer *self, const char *key, int64_t value);
void spf_json_put_bool(spf_json_writer *self, const char *key, bool value);
void spf_json_put_null(spf_json_writer *self, const char *key);
/* After so many significant digits, the rest cannot change what a reader of that type gets. */
enum { SPF_FLOAT_DIGITS = 9, SPF_DOUBLE_DIGITS = 18 };
/* A finite value, its fraction cut after `digit_count` significant digits. */
void spf_json_put_float(spf_json_writer *self, const char *key, float value, int digit_count);
/* A value that is JSON already. */
void spf_json_put_raw(spf_json_writer *self, const char *key, spf_text json);
/* A compact copy of a tree from spf_json_parse. */
void spf_json_put_tree(spf_json_writer *self, const char *key, const cJSON *tree);

#endif
