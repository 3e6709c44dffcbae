/* A folder is written all or nothing. The test defines rename and link itself, to make them fail. */
#include "check.h"

#ifdef _WIN32
int main(void) {
  puts("skipped: it replaces calls of POSIX");
  return 0;
}
#else

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "base/transaction.h"

static const spfast_allocator standard = {0};
static const spf_output files[] = {{"out/a", {"new", 3}}, {"out/b", {"new", 3}}, {"out/x/y/c", {"new", 3}}};
static int renames, doomed_rename;
static bool has_hard_links;

int rename(const char *from, const char *to) { // NOLINT(readability-inconsistent-declaration-parameter-name)
  renames++;
  errno = EIO;
  return renames == doomed_rename ? -1 : renameat(AT_FDCWD, from, AT_FDCWD, to);
}

int link(const char *from, const char *to) { // NOLINT(readability-inconsistent-declaration-parameter-name)
  errno = EPERM;
  return has_hard_links ? linkat(AT_FDCWD, from, AT_FDCWD, to, 0) : -1;
}

static spfast_status write_folder(const spf_output *outputs, size_t count, int rename_to_fail) {
  renames = 0;
  doomed_rename = rename_to_fail;
  return spf_write_files(&standard, "out", outputs, count, true, NULL);
}

static void check_and_remove(const char *path, const char *expected) {
  spf_buffer contents = {&standard};
  CHECK_OK(spf_read_file(path, &contents, NULL));
  CHECK(spf_text_equal(spf_buffer_text(&contents), spf_text_of(expected)));
  CHECK(unlink(path) == 0);
  spf_buffer_free(&contents);
}

static void test_a_new_folder_is_taken_back(void) {
  for (int doomed = 1; doomed <= (int)SPF_COUNT(files); doomed++) {
    CHECK(write_folder(files, SPF_COUNT(files), doomed) == SPFAST_ERROR_IO);
    CHECK(spf_path_kind_of("out") == SPF_PATH_ABSENT);
  }
}

/* Fails each rename in turn, until there is none left to fail. rmdir succeeds only if nothing is left over.
 */
static void test_an_old_folder_is_restored(void) {
  const spf_output old[] = {{"out/a", {"old", 3}}, {"out/b", {"old", 3}}, {"out/other", {"old", 3}}};
  bool is_written = false;
  for (int doomed = 1; !is_written; doomed++) {
    CHECK_OK(write_folder(old, SPF_COUNT(old), 0));
    is_written = write_folder(files, SPF_COUNT(files), doomed) == SPFAST_OK;
    CHECK(is_written == (renames < doomed));
    check_and_remove("out/a", is_written ? "new" : "old");
    check_and_remove("out/b", is_written ? "new" : "old");
    check_and_remove("out/other", "old");
    if (is_written) {
      check_and_remove("out/x/y/c", "new");
      CHECK(rmdir("out/x/y") == 0 && rmdir("out/x") == 0);
    }
    CHECK(rmdir("out") == 0);
  }
}

static void test_an_earlier_backup_stays(void) {
  const spf_output old[] = {{"out/a", {"old", 3}}, {"out/b", {"old", 3}}, {"out/b.0.part.old", {"kept", 4}}};
  CHECK_OK(write_folder(old, SPF_COUNT(old), 0));
  CHECK_OK(write_folder(files, 2, 0));
  check_and_remove("out/a", "new");
  check_and_remove("out/b", "new");
  check_and_remove("out/b.0.part.old", "kept");
  CHECK(rmdir("out") == 0);
}

int main(void) {
  char folder[] = "/tmp/spfast-XXXXXX";
  CHECK(mkdtemp(folder) && chdir(folder) == 0);
  test_a_new_folder_is_taken_back();
  test_an_old_folder_is_restored();
  test_an_earlier_backup_stays();
  has_hard_links = true;
  test_an_old_folder_is_restored();
  CHECK(rmdir(folder) == 0);
  return 0;
}

#endif
