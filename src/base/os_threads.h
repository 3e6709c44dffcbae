/* Threads, and a monitor: a lock with one condition to wait for. For thread.c alone. */
#ifndef SPF_BASE_OS_THREADS_H
#define SPF_BASE_OS_THREADS_H

#include <stdbool.h>
#include <stddef.h>

/* WebAssembly has threads only under -pthread. */
#if defined(SPFAST_NO_THREADS) || (defined(__wasm__) && !defined(_REENTRANT))

typedef int spf_monitor, spf_os_thread;
#define SPF_MONITOR_START 0
#define SPF_THREAD_RESULT int
#define spf_monitor_enter(monitor) ((void)(monitor))
#define spf_monitor_leave(monitor) ((void)(monitor))
#define spf_monitor_wait(monitor) ((void)(monitor))
#define spf_monitor_wake_all(monitor) ((void)(monitor))
#define spf_monitor_end(monitor) ((void)(monitor))
#define spf_os_thread_start(thread, function, argument) false
#define spf_os_thread_join(thread) ((void)(thread))

static inline long spf_os_processor_count(void) {
  return 1;
}

#elif defined(_WIN32)

#include <windows.h>

typedef struct spf_monitor {
  SRWLOCK lock;
  CONDITION_VARIABLE condition;
} spf_monitor;
typedef HANDLE spf_os_thread;
#define SPF_MONITOR_START                                                                                    \
  { SRWLOCK_INIT, CONDITION_VARIABLE_INIT }
#define SPF_THREAD_RESULT DWORD WINAPI
#define spf_monitor_enter(monitor) AcquireSRWLockExclusive(&(monitor)->lock)
#define spf_monitor_leave(monitor) ReleaseSRWLockExclusive(&(monitor)->lock)
#define spf_monitor_wait(monitor)                                                                            \
  SleepConditionVariableSRW(&(monitor)->condition, &(monitor)->lock, INFINITE, 0)
#define spf_monitor_wake_all(monitor) WakeAllConditionVariable(&(monitor)->condition)
#define spf_monitor_end(monitor) ((void)(monitor))

static inline bool spf_os_thread_start(HANDLE *thread, LPTHREAD_START_ROUTINE function, void *argument) {
  *thread = CreateThread(NULL, 0, function, argument, 0, NULL);
  return *thread != NULL;
}

static inline void spf_os_thread_join(HANDLE thread) {
  WaitForSingleObject(thread, INFINITE);
  CloseHandle(thread);
}

static inline long spf_os_processor_count(void) {
  DWORD_PTR allowed = 0, all = 0;
  GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all);
  long count = 0;
  for (; allowed; allowed &= allowed - 1) count++;
  return count;
}

#else

#include <pthread.h>
#include <sched.h>
#include <unistd.h>

typedef struct spf_monitor {
  pthread_mutex_t lock;
  pthread_cond_t condition;
} spf_monitor;
typedef pthread_t spf_os_thread;
#define SPF_MONITOR_START                                                                                    \
  { PTHREAD_MUTEX_INITIALIZER, PTHREAD_COND_INITIALIZER }
#define SPF_THREAD_RESULT void *
#define spf_monitor_enter(monitor) pthread_mutex_lock(&(monitor)->lock)
#define spf_monitor_leave(monitor) pthread_mutex_unlock(&(monitor)->lock)
#define spf_monitor_wait(monitor) pthread_cond_wait(&(monitor)->condition, &(monitor)->lock)
#define spf_monitor_wake_all(monitor) pthread_cond_broadcast(&(monitor)->condition)
#define spf_os_thread_start(thread, function, argument)                                                      \
  (pthread_create(thread, NULL, function, argument) == 0)
#define spf_os_thread_join(thread) pthread_join(thread, NULL)

static inline void spf_monitor_end(spf_monitor *monitor) {
  pthread_cond_destroy(&monitor->condition);
  pthread_mutex_destroy(&monitor->lock);
}

static inline long spf_os_processor_count(void) {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof allowed, &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  return sysconf(_SC_NPROCESSORS_ONLN);
}

#endif

#endif
