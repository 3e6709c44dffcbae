#ifndef _WIN32
#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#endif

#include "system.h"

#ifndef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

static void (*interrupt_callback)(void);
static sigset_t interrupts;

static void handle_interrupt(int number) {
  interrupt_callback();
  signal(number, SIG_DFL);
  raise(number);
}

char **system_start(int *count, char **arguments, void (*on_interrupt)(void)) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
  (void)count;
  interrupt_callback = on_interrupt;
  sigemptyset(&interrupts);
  for (size_t i = 0; i < sizeof numbers / sizeof *numbers; i++) {
    struct sigaction action;
    sigaction(numbers[i], NULL, &action);
    if (action.sa_handler == SIG_IGN) continue; /* as under nohup */
    action.sa_handler = handle_interrupt;
    sigaction(numbers[i], &action, NULL);
    sigaddset(&interrupts, numbers[i]);
  }
  signal(SIGXFSZ, SIG_IGN); /* a file size limit then fails the write, like a full disk */
  return arguments;
}

void system_hold_interrupts(void) {
  pthread_sigmask(SIG_BLOCK, &interrupts, NULL);
}

void system_release_interrupts(void) {
  pthread_sigmask(SIG_UNBLOCK, &interrupts, NULL);
}

double system_seconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

path_kind system_path_kind(const char *path) {
  struct stat status;
  if (stat(path, &status) != 0) return PATH_ABSENT;
  return S_ISREG(status.st_mode) ? PATH_FILE : S_ISDIR(status.st_mode) ? PATH_FOLDER : PATH_DEVICE;
}

char *system_resolve(const char *path) {
  char *resolved = realpath(path, NULL);
  return resolved ? resolved : strdup(path);
}

int system_open_input(const char *path) {
  return open(path, O_RDONLY);
}

int system_open_device(const char *path) {
  return open(path, O_WRONLY);
}

int system_create(const char *path, const char *successor_of) {
  struct stat old;
  bool has_old = stat(successor_of, &old) == 0;
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL, has_old ? 0600 : 0666);
  if (file >= 0 && has_old) fchmod(file, old.st_mode & 0777);
  return file;
}

/* macOS refuses a transfer of 2 GB or more. */
static size_t one_transfer(size_t size) {
  return size < 1U << 30 ? size : 1U << 30;
}

ptrdiff_t system_read(int file, char *data, size_t size) {
  for (;;) {
    ssize_t got = read(file, data, one_transfer(size));
    if (got >= 0 || errno != EINTR) return got;
  }
}

bool system_write(int file, const char *data, size_t size) {
  for (size_t done = 0; done < size;) {
    ssize_t written = write(file, data + done, one_transfer(size - done));
    if (written < 0 && errno != EINTR) return false;
    if (written > 0) done += (size_t)written;
  }
  return true;
}

bool system_close(int file) {
  return close(file) == 0;
}

bool system_is_terminal(int file) {
  return isatty(file);
}

bool system_rename(const char *from, const char *to) {
  return rename(from, to) == 0;
}

void system_remove(const char *path) {
  unlink(path);
}

struct system_thread {
  pthread_t handle;
  void (*run)(void *);
  void *argument;
};

static void *run_thread(void *context) {
  system_thread *thread = context;
  thread->run(thread->argument);
  return NULL;
}

system_thread *system_thread_start(void (*run)(void *), void *argument) {
  system_thread *thread = malloc(sizeof *thread);
  if (!thread) return NULL;
  *thread = (system_thread){.run = run, .argument = argument};
  if (pthread_create(&thread->handle, NULL, run_thread, thread) == 0) return thread;
  free(thread);
  return NULL;
}

void system_thread_join(system_thread *thread) {
  pthread_join(thread->handle, NULL);
  free(thread);
}

struct system_monitor {
  pthread_mutex_t mutex;
  pthread_cond_t condition;
};

system_monitor *system_monitor_new(void) {
  system_monitor *monitor = malloc(sizeof *monitor);
  if (monitor && !pthread_mutex_init(&monitor->mutex, NULL) && !pthread_cond_init(&monitor->condition, NULL))
    return monitor;
  free(monitor);
  return NULL;
}

void system_monitor_free(system_monitor *monitor) {
  pthread_cond_destroy(&monitor->condition);
  pthread_mutex_destroy(&monitor->mutex);
  free(monitor);
}

void system_enter(system_monitor *monitor) {
  pthread_mutex_lock(&monitor->mutex);
}

void system_leave(system_monitor *monitor) {
  pthread_mutex_unlock(&monitor->mutex);
}

void system_wait(system_monitor *monitor) {
  pthread_cond_wait(&monitor->condition, &monitor->mutex);
}

void system_wake_all(system_monitor *monitor) {
  pthread_cond_broadcast(&monitor->condition);
}

#endif
