/* Without this, a 32-bit system can neither open nor write a file of 2 GB or more. */
#undef _FILE_OFFSET_BITS
#define _FILE_OFFSET_BITS 64 // NOLINT(bugprone-reserved-identifier)

#include "base/os.h"

#ifndef _WIN32

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "base/bits.h"

#ifdef __wasi__ /* which has one process, and no permissions */
#define getpid() 0
#define fchmod(file, mode) 0
#endif

spf_path_kind spf_path_kind_of(const char *path) {
  struct stat info;
  if (stat(path, &info) != 0) return SPF_PATH_ABSENT;
  return S_ISREG(info.st_mode) ? SPF_PATH_FILE : S_ISDIR(info.st_mode) ? SPF_PATH_FOLDER : SPF_PATH_OTHER;
}

int spf_os_open(const char *path) {
  return open(path, O_RDONLY | O_CLOEXEC);
}

int spf_os_open_device(const char *path) {
  return open(path, O_WRONLY | O_CLOEXEC);
}

int spf_os_create(const char *path, const char *replaced) {
  struct stat old;
  bool has_old = stat(replaced, &old) == 0;
  int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, has_old ? 0600 : 0666);
  if (file >= 0 && has_old) (void)fchmod(file, old.st_mode & 0777);
  return file;
}

uint64_t spf_os_file_size(int file) {
  struct stat info;
  return fstat(file, &info) == 0 && S_ISREG(info.st_mode) ? (uint64_t)info.st_size : 0;
}

/* N for /dev/fd/N and /proc/self/fd/N, else -1. */
static int descriptor_in_name(const char *path) {
  if (!spf_text_starts_with(spf_text_of(path), SPF_LITERAL("/dev/fd/")) &&
      !spf_text_starts_with(spf_text_of(path), SPF_LITERAL("/proc/self/fd/")))
    return -1;
  const char *digits = strstr(path, "/fd/") + strlen("/fd/");
  char *end;
  long number = strtol(digits, &end, 10);
  return end > digits && *end == '\0' && number <= INT32_MAX ? (int)number : -1;
}

/* It stops at a descriptor, which Linux shows as a link to whatever is open there. */
bool spf_os_follow_links(const char *path, char end[SPF_PATH_CAPACITY]) {
  enum { MAX_LINKS = 40 };
  char target[SPF_PATH_CAPACITY];
  spf_text next = spf_text_of(path);
  size_t folder_size = 0; /* of the link's own folder, where a relative target starts */
  for (int links = 0; links <= MAX_LINKS; links++) {
    errno = ENAMETOOLONG;
    if (folder_size + next.size >= SPF_PATH_CAPACITY) return false;
    memcpy(end + folder_size, next.data, next.size);
    end[folder_size + next.size] = '\0';
    ssize_t size = descriptor_in_name(end) >= 0 ? -1 : readlink(end, target, sizeof target);
    if (size <= 0) return true;
    next = (spf_text){target, (size_t)size};
    const char *slash = strrchr(end, '/');
    folder_size = slash && target[0] != '/' ? (size_t)(slash + 1 - end) : 0;
  }
  errno = ELOOP;
  return false;
}

int spf_os_descriptor_at(const char *path) {
  char end[SPF_PATH_CAPACITY];
  return spf_os_follow_links(path, end) ? descriptor_in_name(end) : -1;
}

bool spf_os_rename(const char *from, const char *to) {
  return rename(from, to) == 0;
}

bool spf_os_link(const char *from, const char *to) {
  return link(from, to) == 0;
}

bool spf_os_remove(const char *path) {
  return unlink(path) == 0;
}

bool spf_os_create_folder(const char *path) {
  return mkdir(path, 0777) == 0;
}

bool spf_os_remove_folder(const char *path) {
  return rmdir(path) == 0;
}

bool spf_os_list(const char *path, void (*visit)(void *context, const char *name), void *context) {
  DIR *folder = opendir(path);
  if (!folder) return false;
  for (;;) {
    errno = 0; /* only this tells a failure from the end */
    const struct dirent *entry = readdir(folder);
    if (!entry) break;
    visit(context, entry->d_name);
  }
  int cause = errno;
  (void)closedir(folder);
  errno = cause;
  return cause == 0;
}

uint64_t spf_os_noise(void) {
  struct timespec now = {0};
  (void)clock_gettime(CLOCK_REALTIME, &now);
  return spf_mix((uint64_t)getpid()) + (uint64_t)now.tv_sec * 1000000000U + (uint64_t)now.tv_nsec;
}

#endif
