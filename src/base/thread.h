/* Threads that live for one call, so that there is no pool for fork to break. */
#ifndef SPF_BASE_THREAD_H
#define SPF_BASE_THREAD_H

#include "spfast.h"

enum { SPF_MAX_THREADS = 64, SPF_SLOTS_PER_THREAD = 4 };

/* `thread` is below the thread count, and `slot` below SPF_SLOTS_PER_THREAD times that. */
typedef spfast_status (*spf_task_step)(void *context, size_t task, size_t thread, size_t slot);

/* Runs `work` for each task on up to `threads` threads, the caller's (number 0) among them, and then
 * `commit`, one task at a time and in order, unless it is NULL. A slot is a number for the caller's storage,
 * which a task has to itself from one step to the other. Stops at the first failure. */
spfast_status spf_run_in_order(size_t task_count, size_t threads, spf_task_step work, spf_task_step commit,
                               void *context);

typedef void (*spf_job)(void *context);

/* Runs `ours` on the caller's thread. `other` runs on a new one meanwhile if `side_by_side` and the system
 * has one to give, and else afterwards. */
void spf_run_both(spf_job ours, spf_job other, bool side_by_side, void *context);

/* The processors that this process may run on. */
size_t spf_processor_count(void);

#endif
