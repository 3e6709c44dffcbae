/* What the program needs from the operating system. Paths are UTF-8; a call that fails sets errno. */
#ifndef CLI_SYSTEM_H
#define CLI_SYSTEM_H

#include <stdbool.h>
#include <stddef.h>

enum { STANDARD_INPUT = 0, STANDARD_OUTPUT = 1, STANDARD_ERROR = 2 };

typedef enum path_kind { PATH_ABSENT, PATH_FILE, PATH_FOLDER, PATH_DEVICE } path_kind;

/* Makes the standard streams binary and arranges that an interrupt calls `on_interrupt`, which must be safe
 * in a signal handler, before it ends the process. Returns the arguments in UTF-8. */
char **system_start(int *count, char **arguments, void (*on_interrupt)(void));
/* An interrupt that arrives between the two takes effect afterwards. No other thread may be running. */
void system_hold_interrupts(void);
void system_release_interrupts(void);
double system_seconds(void);

/* Follows symbolic links. Pipes count as devices. */
path_kind system_path_kind(const char *path);
/* The path that a symbolic link leads to, or else a copy of `path`. The caller frees it. */
char *system_resolve(const char *path);
/* These three return a file descriptor, or -1. */
int system_open_input(const char *path);
int system_open_device(const char *path);
/* Fails if `path` exists. It gets the permissions of `successor_of`, if there is such a file. */
int system_create(const char *path, const char *successor_of);
/* As much as is there, up to `size`; 0 at the end and -1 on failure. */
ptrdiff_t system_read(int file, char *data, size_t size);
bool system_write(int file, const char *data, size_t size);
bool system_close(int file);
bool system_is_terminal(int file);
bool system_rename(const char *from, const char *to);
void system_remove(const char *path);

/* The functions that make these return NULL on failure. */
typedef struct system_thread system_thread;
system_thread *system_thread_start(void (*run)(void *), void *argument);
void system_thread_join(system_thread *thread);

/* A lock with a condition to wait on. */
typedef struct system_monitor system_monitor;
system_monitor *system_monitor_new(void);
void system_monitor_free(system_monitor *monitor);
void system_enter(system_monitor *monitor);
void system_leave(system_monitor *monitor);
void system_wait(system_monitor *monitor);
void system_wake_all(system_monitor *monitor);

#endif
