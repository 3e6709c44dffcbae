/* A folder that a test fills with files. It lies beside the test's program, on every platform. */
#ifndef SPF_TESTS_SCRATCH_H
#define SPF_TESTS_SCRATCH_H

#include <dirent.h>
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "check.h"

enum { SCRATCH_PATH_SIZE = 1024 };

typedef struct scratch_folder {
  char path[SCRATCH_PATH_SIZE];
} scratch_folder;

static inline void scratch_join(const scratch_folder *folder, const char *name, char *path) {
  CHECK(snprintf(path, SCRATCH_PATH_SIZE, "%s/%s", folder->path, name) < SCRATCH_PATH_SIZE);
}

static inline void scratch_clear(const scratch_folder *folder) {
  DIR *listing = opendir(folder->path);
  CHECK(listing);
  for (const struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
    if (entry->d_name[0] == '.') continue;
    char path[SCRATCH_PATH_SIZE];
    scratch_join(folder, entry->d_name, path);
    CHECK(remove(path) == 0);
  }
  CHECK(closedir(listing) == 0);
}

/* `program` is argv[0]. The folder starts empty. */
static inline void scratch_open(scratch_folder *folder, const char *program) {
  CHECK(snprintf(folder->path, SCRATCH_PATH_SIZE, "%s.scratch", program) < SCRATCH_PATH_SIZE);
#ifdef _WIN32
  int result = mkdir(folder->path);
#else
  int result = mkdir(folder->path, 0777);
#endif
  CHECK(result == 0 || errno == EEXIST);
  scratch_clear(folder);
}

static inline void scratch_write(const scratch_folder *folder, const char *name, spfast_text contents) {
  char path[SCRATCH_PATH_SIZE];
  scratch_join(folder, name, path);
  FILE *file = fopen(path, "wb");
  CHECK(file);
  CHECK(fwrite(contents.data, 1, contents.size, file) == contents.size);
  CHECK(fclose(file) == 0);
}

static inline void scratch_copy(const scratch_folder *folder, const char *name, const char *source) {
  static char contents[1 << 19];
  FILE *file = fopen(source, "rb");
  CHECK(file);
  size_t size = fread(contents, 1, sizeof contents, file);
  CHECK(feof(file));
  CHECK(fclose(file) == 0);
  scratch_write(folder, name, (spfast_text){contents, size});
}

#endif
