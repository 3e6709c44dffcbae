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

/* Work that only the caller's thread can do. */
typedef struct spf_errand {
  void (*run)(void *context); /* NULL if there is none, or it has been done */
  void *context;
} spf_errand;

static inline void spf_run_errand(spf_errand *errand) {
  spf_errand taken = *errand;
  errand->run = NULL;
  if (taken.run) taken.run(taken.context);
}

/* As spf_run_in_order, but the caller's thread runs the errand before it takes any task. */
spfast_status spf_run_with_errand(spf_errand *errand, size_t task_count, size_t threads, spf_task_step work,
                                  spf_task_step commit, void *context);

/* The processors that this process may run on. */
size_t spf_processor_count(void);

#endif
