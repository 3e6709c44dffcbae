#include "system.h"

#ifdef _WIN32

#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include <shellapi.h>

#include "report.h"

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
  char *text = spf_allocate(&exiting_allocator, (size_t)size, 1);
  WideCharToMultiByte(CP_UTF8, 0, wide, -1, text, size, NULL, NULL);
  return text;
}

char **system_start(int *count, char **arguments, void (*on_interrupt)(void)) {
  interrupt_callback = on_interrupt;
  SetConsoleCtrlHandler(handle_interrupt, TRUE);
  SetConsoleOutputCP(CP_UTF8);
  SetConsoleCP(CP_UTF8);
  for (int file = STANDARD_INPUT; file <= STANDARD_ERROR; file++) _setmode(file, _O_BINARY);

  wchar_t **wide = CommandLineToArgvW(GetCommandLineW(), count);
  if (!wide) fail("out of memory");
  arguments = spf_allocate_zeroed(&exiting_allocator, (size_t)*count + 1, sizeof *arguments);
  for (int i = 0; i < *count; i++) arguments[i] = narrow(wide[i]);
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

static HANDLE handle_of(int file) {
  return (HANDLE)_get_osfhandle(file);
}

bool system_is_terminal(int file) {
  DWORD mode;
  return GetConsoleMode(handle_of(file), &mode); /* _isatty says yes to NUL too */
}

static bool identify(int file, BY_HANDLE_FILE_INFORMATION *identity) {
  if (GetFileType(handle_of(file)) != FILE_TYPE_DISK) return false;
  /* Some network drives give every file the index 0. */
  return GetFileInformationByHandle(handle_of(file), identity) &&
         (identity->nFileIndexHigh || identity->nFileIndexLow);
}

bool system_is_same_file(int file, int other) {
  BY_HANDLE_FILE_INFORMATION a, b;
  return identify(file, &a) && identify(other, &b) && a.dwVolumeSerialNumber == b.dwVolumeSerialNumber &&
         a.nFileIndexHigh == b.nFileIndexHigh && a.nFileIndexLow == b.nFileIndexLow;
}

bool system_can_read(int file, int milliseconds) {
  if (GetFileType(handle_of(file)) == FILE_TYPE_DISK) return true;
  double deadline = system_seconds() + milliseconds / 1000.0;
  DWORD available = 0;
  while (PeekNamedPipe(handle_of(file), NULL, 0, NULL, &available, NULL)) {
    if (available > 0 || system_seconds() >= deadline) break;
    SwitchToThread(); /* the shortest sleep is far longer than the wait */
  }
  return available > 0;
}

#endif
