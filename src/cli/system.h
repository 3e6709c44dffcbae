/* What the program needs from the operating system beyond base/os.h. */
#ifndef CLI_SYSTEM_H
#define CLI_SYSTEM_H

#include <stdbool.h>

enum { STANDARD_INPUT = 0, STANDARD_OUTPUT = 1, STANDARD_ERROR = 2 };

/* Readies the standard streams and arranges that an interrupt calls `on_interrupt`, which must be safe in a
 * signal handler, before it ends the process. Returns the arguments in UTF-8. */
char **system_start(int *count, char **arguments, void (*on_interrupt)(void));
/* An interrupt that arrives between the two takes effect afterwards. No other thread may be running. */
void system_hold_interrupts(void);
void system_release_interrupts(void);
double system_seconds(void);

bool system_is_terminal(int file);
/* Whether both descriptors are open on one regular file. */
bool system_is_same_file(int file, int other);
/* Whether a read would return at once, now or within so many milliseconds. */
bool system_can_read(int file, int milliseconds);

#endif
