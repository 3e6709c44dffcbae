/* The calls on paths that differ between POSIX and Windows. Paths are UTF-8, and a failure sets errno. */
#ifndef SPF_BASE_OS_H
#define SPF_BASE_OS_H

#include <stdio.h>

#include "base/file.h"

FILE *spf_os_open(const char *path);
/* For writing. Fails with EEXIST if the path is taken. */
FILE *spf_os_create(const char *path);
/* Replaces `to` in one step. */
bool spf_os_rename(const char *from, const char *to);
bool spf_os_remove(const char *path);
bool spf_os_create_folder(const char *path);
bool spf_os_remove_folder(const char *path);
/* Calls `visit` for every name, "." and ".." too. */
bool spf_os_list(const char *path, void (*visit)(void *context, const char *name), void *context);

#endif
