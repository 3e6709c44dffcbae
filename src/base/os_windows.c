/* The narrow calls of Windows read paths in the host program's code page, so these use the wide ones. */
#include "base/os.h"

#ifdef _WIN32

#include <direct.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <sys/stat.h>
#include <windows.h>

enum { LONGEST_PATH = 4096 };

typedef wchar_t wide_path[LONGEST_PATH];

static bool widen(const char *path, wide_path wide) {
  if (MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, LONGEST_PATH)) return true;
  errno = GetLastError() == ERROR_INSUFFICIENT_BUFFER ? ENAMETOOLONG : EILSEQ;
  return false;
}

spf_path_kind spf_path_kind_of(const char *path) {
  wide_path wide;
  if (!widen(path, wide)) return SPF_PATH_ABSENT;
  DWORD attributes = GetFileAttributesW(wide);
  if (attributes == INVALID_FILE_ATTRIBUTES) return SPF_PATH_ABSENT;
  return attributes & FILE_ATTRIBUTE_DIRECTORY ? SPF_PATH_FOLDER : SPF_PATH_FILE;
}

FILE *spf_os_open(const char *path) {
  wide_path wide;
  return widen(path, wide) ? _wfopen(wide, L"rb") : NULL;
}

/* msvcrt's fopen has no "x" mode. */
FILE *spf_os_create(const char *path) {
  wide_path wide;
  if (!widen(path, wide)) return NULL;
  int descriptor = _wopen(wide, _O_WRONLY | _O_CREAT | _O_EXCL | _O_BINARY, _S_IREAD | _S_IWRITE);
  if (descriptor < 0) return NULL;
  FILE *file = _fdopen(descriptor, "wb");
  if (!file) {
    (void)_close(descriptor);
    (void)_wunlink(wide);
  }
  return file;
}

bool spf_os_rename(const char *from, const char *to) {
  wide_path wide_from, wide_to;
  if (!widen(from, wide_from) || !widen(to, wide_to)) return false;
  if (MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING)) return true;
  errno = GetLastError() == ERROR_ACCESS_DENIED || GetLastError() == ERROR_SHARING_VIOLATION ? EACCES : EIO;
  return false;
}

bool spf_os_remove(const char *path) {
  wide_path wide;
  return widen(path, wide) && _wunlink(wide) == 0;
}

bool spf_os_create_folder(const char *path) {
  wide_path wide;
  return widen(path, wide) && _wmkdir(wide) == 0;
}

bool spf_os_remove_folder(const char *path) {
  wide_path wide;
  return widen(path, wide) && _wrmdir(wide) == 0;
}

bool spf_os_list(const char *path, void (*visit)(void *context, const char *name), void *context) {
  wide_path wide;
  _WDIR *folder = widen(path, wide) ? _wopendir(wide) : NULL;
  if (!folder) return false;
  for (const struct _wdirent *entry; (entry = _wreaddir(folder));) {
    char name[3 * MAX_PATH];
    if (WideCharToMultiByte(CP_UTF8, 0, entry->d_name, -1, name, sizeof name, NULL, NULL))
      visit(context, name);
  }
  (void)_wclosedir(folder);
  return true;
}

#endif
