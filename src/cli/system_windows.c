#include "system.h"

#ifdef _WIN32

#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <process.h>
#include <stdlib.h>
#include <string.h>
#include <windows.h>

#include <shellapi.h>

enum { WIDE_PATH_SIZE = 32768 };

static void (*interrupt_callback)(void);
static SRWLOCK interrupt_lock = SRWLOCK_INIT;

/* Runs on a thread of its own. It keeps the lock, since the process ends when it returns. */
static BOOL WINAPI handle_interrupt(DWORD event) {
  (void)event;
  AcquireSRWLockExclusive(&interrupt_lock);
  interrupt_callback();
  return FALSE;
}

static char *narrow(const wchar_t *wide) {
  int size = WideCharToMultiByte(CP_UTF8, 0, wide, -1, NULL, 0, NULL, NULL);
  char *text = malloc((size_t)size);
  if (text) WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
  return text;
}

/* A path that is too long becomes the empty one, which no call accepts. */
static const wchar_t *widen(const char *path, wchar_t wide[WIDE_PATH_SIZE]) {
  return MultiByteToWideChar(CP_UTF8, 0, path, -1, wide, WIDE_PATH_SIZE) ? wide : L"";
}

char **system_start(int *count, char **arguments, void (*on_interrupt)(void)) {
  interrupt_callback = on_interrupt;
  SetConsoleCtrlHandler(handle_interrupt, TRUE);
  SetConsoleOutputCP(CP_UTF8);
  SetConsoleCP(CP_UTF8);
  for (int file = STANDARD_INPUT; file <= STANDARD_ERROR; file++) _setmode(file, _O_BINARY);

  wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
  arguments = wide ? calloc((size_t)*count + 1, sizeof *arguments) : NULL;
  for (int i = 0; arguments && i < *count; i++) {
    arguments[i] = narrow(wide[i]);
    if (!arguments[i]) arguments = NULL;
  }
  LocalFree(wide);
  return arguments;
}

void system_hold_interrupts(void) {
  AcquireSRWLockExclusive(&interrupt_lock);
}

void system_release_interrupts(void) {
  ReleaseSRWLockExclusive(&interrupt_lock);
}

double system_seconds(void) {
  LARGE_INTEGER now, frequency;
  QueryPerformanceCounter(&now);
  QueryPerformanceFrequency(&frequency);
  return (double)now.QuadPart / (double)frequency.QuadPart;
}

static void set_errno(void) {
  switch (GetLastError()) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
  case ERROR_INVALID_NAME: errno = ENOENT; break;
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
  case ERROR_DISK_FULL: errno = ENOSPC; break;
  default: errno = EACCES;
  }
}

/* Shared for deletion, so that an interrupt can remove a file that is still open. */
static HANDLE open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags) {
  wchar_t wide[WIDE_PATH_SIZE];
  DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  return CreateFileW(widen(path, wide), access, sharing, NULL, disposition, flags, NULL);
}

static int open_file(const char *path, DWORD access, DWORD disposition) {
  HANDLE handle = open_handle(path, access, disposition, FILE_ATTRIBUTE_NORMAL);
  if (handle != INVALID_HANDLE_VALUE) return _open_osfhandle((intptr_t)handle, _O_BINARY);
  set_errno();
  return -1;
}

path_kind system_path_kind(const char *path) {
  HANDLE handle = open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (handle == INVALID_HANDLE_VALUE) return PATH_ABSENT;
  BY_HANDLE_FILE_INFORMATION information;
  path_kind kind = PATH_DEVICE;
  if (GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &information))
    kind = information.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? PATH_FOLDER : PATH_FILE;
  CloseHandle(handle);
  return kind;
}

char *system_resolve(const char *path) {
  HANDLE handle = open_handle(path, 0, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
  if (handle == INVALID_HANDLE_VALUE) return _strdup(path);
  wchar_t wide[WIDE_PATH_SIZE];
  DWORD size = GetFinalPathNameByHandleW(handle, wide, WIDE_PATH_SIZE, 0);
  CloseHandle(handle);
  return size > 0 && size < WIDE_PATH_SIZE ? narrow(wide) : _strdup(path);
}

int system_open_input(const char *path) {
  return open_file(path, GENERIC_READ, OPEN_EXISTING);
}

int system_open_device(const char *path) {
  return open_file(path, GENERIC_WRITE, OPEN_EXISTING);
}

int system_create(const char *path, const char *successor_of) {
  (void)successor_of; /* permissions come from the folder */
  return open_file(path, GENERIC_WRITE, CREATE_NEW);
}

static unsigned one_transfer(size_t size) {
  return size < 1U << 30 ? (unsigned)size : 1U << 30;
}

ptrdiff_t system_read(int file, char *data, size_t size) {
  return _read(file, data, one_transfer(size));
}

bool system_write(int file, const char *data, size_t size) {
  for (size_t done = 0; done < size;) {
    int written = _write(file, data + done, one_transfer(size - done));
    if (written <= 0) return false;
    done += (size_t)written;
  }
  return true;
}

bool system_close(int file) {
  return _close(file) == 0;
}

bool system_is_terminal(int file) {
  DWORD mode;
  return GetConsoleMode((HANDLE)_get_osfhandle(file), &mode); /* _isatty says yes to NUL too */
}

bool system_rename(const char *from, const char *to) {
  wchar_t wide_from[WIDE_PATH_SIZE], wide_to[WIDE_PATH_SIZE];
  if (MoveFileExW(widen(from, wide_from), widen(to, wide_to), MOVEFILE_REPLACE_EXISTING)) return true;
  set_errno();
  return false;
}

void system_remove(const char *path) {
  wchar_t wide[WIDE_PATH_SIZE];
  DeleteFileW(widen(path, wide));
}

struct system_thread {
  HANDLE handle;
  void (*run)(void *);
  void *argument;
};

static unsigned __stdcall run_thread(void *context) {
  system_thread *thread = context;
  thread->run(thread->argument);
  return 0;
}

system_thread *system_thread_start(void (*run)(void *), void *argument) {
  system_thread *thread = malloc(sizeof *thread);
  if (!thread) return NULL;
  *thread = (system_thread){.run = run, .argument = argument};
  thread->handle = (HANDLE)_beginthreadex(NULL, 0, run_thread, thread, 0, NULL);
  if (thread->handle) return thread;
  free(thread);
  return NULL;
}

void system_thread_join(system_thread *thread) {
  WaitForSingleObject(thread->handle, INFINITE);
  CloseHandle(thread->handle);
  free(thread);
}

struct system_monitor {
  SRWLOCK lock;
  CONDITION_VARIABLE condition;
};

system_monitor *system_monitor_new(void) {
  system_monitor *monitor = malloc(sizeof *monitor);
  if (monitor) *monitor = (system_monitor){SRWLOCK_INIT, CONDITION_VARIABLE_INIT};
  return monitor;
}

void system_monitor_free(system_monitor *monitor) {
  free(monitor);
}

void system_enter(system_monitor *monitor) {
  AcquireSRWLockExclusive(&monitor->lock);
}

void system_leave(system_monitor *monitor) {
  ReleaseSRWLockExclusive(&monitor->lock);
}

void system_wait(system_monitor *monitor) {
  SleepConditionVariableSRW(&monitor->condition, &monitor->lock, INFINITE, 0);
}

void system_wake_all(system_monitor *monitor) {
  WakeAllConditionVariable(&monitor->condition);
}

#endif
