/* The narrow calls of Windows read paths in the host program's code page, so these use the wide ones. */
#include "base/os.h"

#ifdef _WIN32

#include <direct.h>
#include <errno.h>
#include <fcntl.h>
#include <io.h>
#include <windows.h>

#include "base/bits.h"

typedef wchar_t wide_path[SPF_PATH_CAPACITY];

/* Sets errno from the system's last error, and gives false. */
static bool fail(void) {
  switch (GetLastError()) {
  case ERROR_FILE_NOT_FOUND:
  case ERROR_PATH_NOT_FOUND:
  case ERROR_INVALID_NAME: errno = ENOENT; break;
  case ERROR_FILE_EXISTS:
  case ERROR_ALREADY_EXISTS: errno = EEXIST; break;
  case ERROR_DISK_FULL: errno = ENOSPC; break;
  case ERROR_INSUFFICIENT_BUFFER: errno = ENAMETOOLONG; break;
  case ERROR_NO_UNICODE_TRANSLATION: errno = EILSEQ; break;
  default: errno = EACCES;
  }
  return false;
}

static bool widen(const char *path, wide_path wide) {
  return MultiByteToWideChar(CP_UTF8, MB_ERR_INVALID_CHARS, path, -1, wide, SPF_PATH_CAPACITY) || fail();
}

/* Shared for deletion, so that an interrupt can remove a file that is still open. */
static HANDLE open_handle(const char *path, DWORD access, DWORD disposition, DWORD flags) {
  wide_path wide;
  if (!widen(path, wide)) return INVALID_HANDLE_VALUE;
  DWORD sharing = FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE;
  return CreateFileW(wide, access, sharing, NULL, disposition, flags, NULL);
}

static int open_file(const char *path, DWORD access, DWORD disposition) {
  HANDLE handle = open_handle(path, access, disposition, FILE_ATTRIBUTE_NORMAL);
  if (handle == INVALID_HANDLE_VALUE) {
    fail();
    return -1;
  }
  int file = _open_osfhandle((intptr_t)handle, _O_BINARY);
  if (file < 0) CloseHandle(handle);
  return file;
}

spf_path_kind spf_path_kind_of(const char *path) {
  HANDLE handle = open_handle(path, 0, OPEN_EXISTING, FILE_FLAG_BACKUP_SEMANTICS);
  if (handle == INVALID_HANDLE_VALUE) return SPF_PATH_ABSENT;
  BY_HANDLE_FILE_INFORMATION information;
  spf_path_kind kind = SPF_PATH_OTHER;
  if (GetFileType(handle) == FILE_TYPE_DISK && GetFileInformationByHandle(handle, &information))
    kind = information.dwFileAttributes & FILE_ATTRIBUTE_DIRECTORY ? SPF_PATH_FOLDER : SPF_PATH_FILE;
  CloseHandle(handle);
  return kind;
}

int spf_os_open(const char *path) {
  return open_file(path, GENERIC_READ, OPEN_EXISTING);
}

int spf_os_open_device(const char *path) {
  return open_file(path, GENERIC_WRITE, OPEN_EXISTING);
}

int spf_os_create(const char *path, const char *replaced) {
  (void)replaced; /* permissions come from the folder */
  return open_file(path, GENERIC_WRITE, CREATE_NEW);
}

uint64_t spf_os_file_size(int file) {
  HANDLE handle = (HANDLE)_get_osfhandle(file);
  LARGE_INTEGER size;
  return GetFileType(handle) == FILE_TYPE_DISK && GetFileSizeEx(handle, &size) ? (uint64_t)size.QuadPart : 0;
}

bool spf_os_follow_links(const char *path, char end[SPF_PATH_CAPACITY]) {
  wide_path wide;
  DWORD size = 0;
  HANDLE handle = open_handle(path, 0, OPEN_EXISTING, FILE_ATTRIBUTE_NORMAL);
  if (handle != INVALID_HANDLE_VALUE) {
    size = GetFinalPathNameByHandleW(handle, wide, SPF_PATH_CAPACITY, 0);
    CloseHandle(handle);
  }
  bool has_final_path = size > 0 && size < SPF_PATH_CAPACITY;
  if (!has_final_path && !widen(path, wide)) return false;
  return WideCharToMultiByte(CP_UTF8, 0, wide, -1, end, SPF_PATH_CAPACITY, NULL, NULL) || fail();
}

int spf_os_descriptor_at(const char *path) {
  (void)path;
  return -1;
}

bool spf_os_rename(const char *from, const char *to) {
  wide_path wide_from, wide_to;
  if (!widen(from, wide_from) || !widen(to, wide_to)) return false;
  return MoveFileExW(wide_from, wide_to, MOVEFILE_REPLACE_EXISTING) || fail();
}

bool spf_os_link(const char *from, const char *to) {
  wide_path wide_from, wide_to;
  if (!widen(from, wide_from) || !widen(to, wide_to)) return false;
  return CreateHardLinkW(wide_to, wide_from, NULL) || fail();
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
  wide_path pattern;
  if (!widen(path, pattern)) return false;
  errno = ENAMETOOLONG;
  if (wcslen(pattern) + sizeof "/*" > SPF_PATH_CAPACITY) return false;
  WIN32_FIND_DATAW entry;
  HANDLE search = FindFirstFileW(wcscat(pattern, L"\\*"), &entry);
  if (search == INVALID_HANDLE_VALUE) return fail();
  do {
    char name[3 * MAX_PATH];
    if (WideCharToMultiByte(CP_UTF8, 0, entry.cFileName, -1, name, sizeof name, NULL, NULL))
      visit(context, name);
  } while (FindNextFileW(search, &entry));
  FindClose(search);
  return true;
}

uint64_t spf_os_noise(void) {
  LARGE_INTEGER now;
  QueryPerformanceCounter(&now);
  return spf_mix(GetCurrentProcessId()) + (uint64_t)now.QuadPart;
}

#endif
