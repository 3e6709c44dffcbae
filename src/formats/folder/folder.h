/* The files of a folder. Only a name in its own listing is ever opened, and messages name the file. */
#ifndef SPF_FORMATS_FOLDER_FOLDER_H
#define SPF_FORMATS_FOLDER_FOLDER_H

#include "formats/family/config.h"
#include "formats/folder/read.h"

typedef struct spf_folder {
  spf_folder_source source;
  spfast_error *error;
  spf_arena *arena;    /* for the trees and texts that are read */
  spf_buffer names;    /* of its files, as by spf_messages_add */
  spf_buffer contents; /* of the file last read */
} spf_folder;

/* Close it even after a failure. */
spfast_status spf_folder_open(spf_folder *self, spf_arena *arena, spf_folder_source source,
                              spfast_error *error);
void spf_folder_close(spf_folder *self);

/* The name after `name` in the listing, or the first after NULL; NULL at the end. */
const char *spf_folder_next(const spf_folder *self, const char *name);
bool spf_folder_has(const spf_folder *self, const char *name);
/* `contents` lasts until the next file is read. */
spfast_status spf_folder_read(spf_folder *self, const char *name, spf_text *contents);
/* The file's JSON object or, given a `key`, only that member of it; NULL if there is no such file or member.
 */
spfast_status spf_folder_parse(spf_folder *self, const char *name, const char *key, cJSON **tree);
/* In the arena, as Python's text mode gives it but without a BOM; `data` stays NULL if there is no such file.
 */
spfast_status spf_folder_read_text(spf_folder *self, const char *name, spf_text *text);

#endif
