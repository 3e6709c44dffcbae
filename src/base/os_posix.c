#include "base/os.h"

#ifndef _WIN32

#include <dirent.h>
#include <sys/stat.h>
#include <unistd.h>

spf_path_kind spf_path_kind_of(const char *path) {
  struct stat info;
  if (stat(path, &info) != 0) return SPF_PATH_ABSENT;
  return S_ISREG(info.st_mode) ? SPF_PATH_FILE : S_ISDIR(info.st_mode) ? SPF_PATH_FOLDER : SPF_PATH_OTHER;
}

FILE *spf_os_open(const char *path) {
  return fopen(path, "rb");
}

FILE *spf_os_create(const char *path) {
  return fopen(path, "wbx");
}

bool spf_os_rename(const char *from, const char *to) {
  return rename(from, to) == 0;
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
  for (const struct dirent *entry; (entry = readdir(folder));) visit(context, entry->d_name);
  (void)closedir(folder);
  return true;
}

#endif
