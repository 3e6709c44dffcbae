#ifndef _GNU_SOURCE
#define _GNU_SOURCE /* NOLINT: sched_getaffinity */
#endif
#include "base/thread.h"

#include "base/os_threads.h"
#include "base/text.h"

enum { MAX_SLOTS = SPF_MAX_THREADS * SPF_SLOTS_PER_THREAD };

typedef struct schedule {
  spf_task_step work, commit;
  void *context;
  size_t task_count;
  spf_monitor monitor; /* its condition: a slot was freed */
  size_t next_task, next_commit;
  bool is_committing;
  spfast_status status;
  bool is_taken[MAX_SLOTS];
  int finished_slot[MAX_SLOTS]; /* by task modulo MAX_SLOTS: 0, or its slot plus one once its work is done */
} schedule;

/* One of the threads. */
typedef struct runner {
  schedule *shared;
  size_t number;
  spf_os_thread thread;
} runner;

/* Runs a step without the lock. */
static void run_step(runner *self, spf_task_step step, size_t task, size_t slot) {
  schedule *shared = self->shared;
  spf_monitor_leave(&shared->monitor);
  spfast_status status = step(shared->context, task, self->number, slot);
  spf_monitor_enter(&shared->monitor);
  if (shared->status == SPFAST_OK) shared->status = status;
}

/* Whoever finds the next task finished commits it, so that nobody waits for a turn. */
static void commit_finished(runner *self) {
  schedule *shared = self->shared;
  if (shared->is_committing) return;
  shared->is_committing = true;
  while (shared->status == SPFAST_OK && shared->finished_slot[shared->next_commit % MAX_SLOTS]) {
    size_t task = shared->next_commit;
    size_t slot = (size_t)shared->finished_slot[task % MAX_SLOTS] - 1;
    if (shared->commit) run_step(self, shared->commit, task, slot);
    shared->finished_slot[task % MAX_SLOTS] = 0;
    shared->is_taken[slot] = false;
    shared->next_commit++;
    spf_monitor_wake_all(&shared->monitor);
  }
  shared->is_committing = false;
}

static SPF_THREAD_RESULT take_tasks(void *argument) {
  runner *self = argument;
  schedule *shared = self->shared;
  /* Each thread reuses its own slots, whose memory is in its processor's cache. */
  size_t first = self->number * SPF_SLOTS_PER_THREAD, end = first + SPF_SLOTS_PER_THREAD;
  spf_monitor_enter(&shared->monitor);
  while (shared->status == SPFAST_OK && shared->next_task < shared->task_count) {
    size_t slot = first;
    while (slot < end && shared->is_taken[slot]) slot++;
    if (slot == end) {
      spf_monitor_wait(&shared->monitor);
      continue;
    }
    size_t task = shared->next_task;
    shared->next_task++;
    shared->is_taken[slot] = true;
    run_step(self, shared->work, task, slot);
    shared->finished_slot[task % MAX_SLOTS] = (int)slot + 1;
    commit_finished(self);
  }
  spf_monitor_wake_all(&shared->monitor);
  spf_monitor_leave(&shared->monitor);
  return 0;
}

spfast_status spf_run_with_errand(spf_errand *errand, size_t task_count, size_t threads, spf_task_step work,
                                  spf_task_step commit, void *context) {
  schedule shared = {.work = work,
                     .commit = commit,
                     .context = context,
                     .task_count = task_count,
                     .monitor = SPF_MONITOR_START};
  runner runners[SPF_MAX_THREADS] = {{.shared = &shared}};
  size_t started = 1;
  for (; started < spf_min(threads, task_count); started++) {
    runners[started] = (runner){.shared = &shared, .number = started};
    /* If the system has no thread to give, fewer do the work. */
    if (!spf_os_thread_start(&runners[started].thread, take_tasks, &runners[started])) break;
  }
  spf_run_errand(errand);
  take_tasks(&runners[0]);
  for (size_t i = 1; i < started; i++) spf_os_thread_join(runners[i].thread);
  spf_monitor_end(&shared.monitor);
  return shared.status;
}

spfast_status spf_run_in_order(size_t task_count, size_t threads, spf_task_step work, spf_task_step commit,
                               void *context) {
  return spf_run_with_errand(&(spf_errand){0}, task_count, threads, work, commit, context);
}

size_t spf_processor_count(void) {
  long count = spf_os_processor_count();
  return count > 0 ? (size_t)count : 1;
}
