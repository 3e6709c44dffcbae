/* The calls that differ between POSIX and Windows. Paths are UTF-8, and a failure sets errno. */
#ifndef SPF_BASE_OS_H
#define SPF_BASE_OS_H

#include "base/file.h"

enum { SPF_PATH_CAPACITY = 4096 };

/* Each gives a file descriptor, or -1. */
int spf_os_open(const char *path);
/* For writing to a device or a named pipe. */
int spf_os_open_device(const char *path);
/* For writing, with the permissions of `replaced` if that exists. Fails with EEXIST if `path` is taken. */
int spf_os_create(const char *path, const char *replaced);
/* 0 for a pipe, and on failure. */
uint64_t spf_os_file_size(int file);

/* Where a chain of symbolic links ends, which need not exist; `path` itself if it is no link. */
bool spf_os_follow_links(const char *path, char end[SPF_PATH_CAPACITY]);
/* The open file descriptor that a path such as /dev/stdout stands for, or -1. */
int spf_os_descriptor_at(const char *path);

/* Replaces `to` in one step. */
bool spf_os_rename(const char *from, const char *to);
/* Gives a file a second name. Not every file system can. */
bool spf_os_link(const char *from, const char *to);
bool spf_os_remove(const char *path);
bool spf_os_create_folder(const char *path);
bool spf_os_remove_folder(const char *path);
/* Calls `visit` for every name, "." and ".." too. */
bool spf_os_list(const char *path, void (*visit)(void *context, const char *name), void *context);

/* Not a secret, but different from one moment and one process to the next. */
uint64_t spf_os_noise(void);

#endif
