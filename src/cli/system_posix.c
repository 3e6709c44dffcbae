#ifndef _WIN32
#undef _XOPEN_SOURCE
#define _XOPEN_SOURCE 700
#endif

#include "system.h"

#ifndef _WIN32

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "report.h"

static void (*interrupt_callback)(void);
static sigset_t interrupts;

static void handle_interrupt(int number) {
  interrupt_callback();
  signal(number, SIG_DFL);
  raise(number);
}

/* The next file to be opened would take the number of a closed stream, and receive what is meant for that.
 * The stand-in is opened in the wrong direction, so using the stream still fails. */
static void occupy_closed_streams(void) {
  for (int file = STANDARD_INPUT; file <= STANDARD_ERROR; file++) {
    if (fcntl(file, F_GETFD) >= 0) continue;
    int stand_in = open("/dev/null", file == STANDARD_INPUT ? O_WRONLY : O_RDONLY);
    if (stand_in != file) fail("a standard stream is closed, and /dev/null cannot take its place");
  }
}

char **system_start(int *count, char **arguments, void (*on_interrupt)(void)) {
  static const int numbers[] = {SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGPIPE};
  (void)count;
  occupy_closed_streams();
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

bool system_is_terminal(int file) {
  return isatty(file);
}

bool system_is_same_file(int file, int other) {
  struct stat a, b;
  if (fstat(file, &a) != 0 || fstat(other, &b) != 0) return false;
  return S_ISREG(a.st_mode) && a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}

bool system_can_read(int file, int milliseconds) {
  struct pollfd wanted = {.fd = file, .events = POLLIN};
  return poll(&wanted, 1, milliseconds) > 0 && !(wanted.revents & POLLNVAL);
}

#endif
