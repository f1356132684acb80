#include <errno.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <sys/wait.h>

#include "file/folder.h"
#include "file/output.h"

/* The library is linked statically, so these two stand in for the system's. They play file systems
 * that lack nameless files, or that report a failed write only on closing. */

static bool nameless_files_missing, closing_fails;

int access(const char *name, int type)
{
    return nameless_files_missing ? -1 : faccessat(AT_FDCWD, name, type, 0);
}

int close(int fd)
{
    int closed = (int)syscall(SYS_close, fd);
    errno = closing_fails ? EDQUOT : errno;
    return closing_fails ? -1 : closed;
}

static calo_status put(const char *path, bool replace)
{
    return calo_save_text(ctx, blob_of("new", 3), path, replace);
}

static mode_t mode_of(const char *path)
{
    struct stat file;
    ck_assert_int_eq(lstat(path, &file), 0);
    return file.st_mode;
}

START_TEST(replaces_only_when_told_and_keeps_permissions)
{
    nameless_files_missing = _i;
    umask(022);
    OK(put("-a \"b\xff", false));
    ck_assert_int_eq(mode_of("-a \"b\xff") & 0777, 0644);
    put_file("a", LITERAL("old"));
    chmod("a", 0640);
    REFUSED(put("a", false), CALO_BAD_USAGE, "a: already exists; add --force");
    ck_assert_str_eq(text_in("a"), "old");
    OK(put("a", true));
    ck_assert_str_eq(text_in("a"), "new");
    ck_assert_int_eq(mode_of("a") & 0777, 0640);
    ck_assert_int_eq(count_files(), 2);
}
END_TEST

/* In memory, a large file's pages are made before it is written, which sets its length. */
START_TEST(making_room_leaves_no_trace_in_a_file)
{
    const calo_image *picture = noise_picture(1500, 1000, 3, CALO_U8, 1);
    const calo_save_options options = {.format = CALO_FORMAT_PNM};
    CALO_SCOPED const calo_blob *wanted = NULL;
    OK(calo_save_memory(ctx, picture, &options, &wanted));
    const int fd = memfd_create("pictures", 0);
    fcntl(fd, F_SETFL, _i ? O_APPEND : 0);
    for (int copy = 0; copy < 2; copy++)
        OK(calo_save_fd(ctx, picture, fd, &options));
    ck_assert_int_eq(lseek(fd, 0, SEEK_END), 2 * wanted->size);
    uint8_t *bytes = mmap(NULL, 2 * wanted->size, PROT_READ, MAP_SHARED, fd, 0);
    for (int copy = 0; copy < 2; copy++)
        ck_assert_int_eq(memcmp(bytes + copy * wanted->size, wanted->data, wanted->size), 0);
    munmap(bytes, 2 * wanted->size);
    close(fd);
}
END_TEST

static calo_status lose_the_race(calo_context *context, calo_sink *sink, const void *path)
{
    put_file(path, LITERAL("rival"));
    return calo_sink_print(context, sink, "new");
}

START_TEST(spares_a_file_that_appears_meanwhile)
{
    nameless_files_missing = _i;
    REFUSED(calo_write_file(ctx, "a", false, lose_the_race, "a"), CALO_BAD_USAGE, "already exists");
    ck_assert_str_eq(text_in("a"), "rival");
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

START_TEST(a_failed_write_or_close_changes_nothing)
{
    nameless_files_missing = _i;
    put_file("a", LITERAL("old"));
    closing_fails = true;
    calo_status status = put("a", true);
    closing_fails = false;
    REFUSED(status, CALO_SYSTEM_FAILURE, "a: cannot write: disk quota");

    signal(SIGXFSZ, SIG_IGN);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 19, 1 << 19});
    REFUSED(calo_save_text(ctx, blob_starting("", 1 << 20), "a", true), CALO_SYSTEM_FAILURE,
            "a: cannot write: file too large");
    calo_cancel(ctx);
    ck_assert_int_eq(put("b", false), CALO_CANCELLED);
    ck_assert_str_eq(text_in("a"), "old");
    ck_assert_int_eq(count_files(), 1);
}
END_TEST

static calo_status die_half_way(calo_context *context, calo_sink *sink, const void *data)
{
    (void)data;
    CALO_TRY(calo_sink_print(context, sink, "half"));
    CALO_TRY(calo_sink_flush(context, sink));
    raise(SIGKILL);
    return CALO_OK;
}

START_TEST(a_killed_writer_leaves_nothing)
{
    int status;
    if (fork() == 0)
        _exit(calo_write_file(ctx, "a", false, die_half_way, NULL));
    ck_assert(wait(&status) > 0 && WIFSIGNALED(status));
    ck_assert_int_ne(access("a", F_OK), 0);
    bool has_nameless_files = open(".", O_TMPFILE | O_WRONLY, 0600) >= 0;
    ck_assert_int_eq(count_files(), has_nameless_files ? 0 : 1);
}
END_TEST

START_TEST(a_rerun_clears_away_the_hidden_files_of_killed_writers)
{
    nameless_files_missing = true;
    const char *const killed[] = {"a", "b", "./a"};
    for (int i = 0; i < CALO_COUNT(killed); i++) {
        if (fork() == 0)
            _exit(calo_write_file(ctx, killed[i], false, die_half_way, NULL));
        wait(NULL);
    }
    ck_assert_int_eq(count_files(), 3);
    OK(put("a", false));
    ck_assert_int_eq(count_files(), 2);
    OK(put("b", false));
    ck_assert(count_files() == 2 && strcmp(text_in("a"), "new") == 0);
}
END_TEST

static calo_status be_overtaken(calo_context *context, calo_sink *sink, const void *path)
{
    OK(put(path, false));
    return calo_sink_print(context, sink, "late");
}

START_TEST(a_writer_whose_hidden_file_is_cleared_away_has_lost_the_race)
{
    nameless_files_missing = true;
    REFUSED(calo_write_file(ctx, "a", false, be_overtaken, "a"), CALO_BAD_USAGE, "already exists");
    ck_assert(count_files() == 1 && strcmp(text_in("a"), "new") == 0);
}
END_TEST

START_TEST(writes_through_links)
{
    ck_assert(mkdir("in", 0700) == 0 && symlink("../b", "in/a") == 0 && symlink("c", "b") == 0);
    REFUSED(put("in/a", false), CALO_BAD_USAGE, "already exists");
    OK(put("in/a", true));
    put_file("c", LITERAL("old"));
    OK(put("in/a", true));
    ck_assert_str_eq(text_in("c"), "new");
    ck_assert(S_ISLNK(mode_of("in/a")) && S_ISLNK(mode_of("b")));
}
END_TEST

START_TEST(writes_into_fifos_and_descriptors)
{
    char text[32] = "";
    ck_assert_int_eq(mkfifo("fifo", 0600), 0);
    int fifo = open("fifo", O_RDONLY | O_NONBLOCK);
    OK(put("fifo", _i));
    ck_assert(read(fifo, text, sizeof text) == 3 && S_ISFIFO(mode_of("fifo")));

    put_file("log", LITERAL("old "));
    snprintf(text, sizeof text, "/dev/fd/%d", open("log", O_WRONLY | O_APPEND));
    OK(put(text, _i));
    ck_assert_str_eq(text_in("log"), "old new");
}
END_TEST

START_TEST(explains_a_path_that_cannot_be_written)
{
    ck_assert(mkdir("in", 0700) == 0 && symlink("loop", "loop") == 0);
    REFUSED(put("in", _i), CALO_BAD_USAGE, "in: is a folder");
    REFUSED(put("out/a", _i), CALO_BAD_USAGE, "out/a: its folder does not exist");
    REFUSED(put("loop", _i), CALO_BAD_USAGE, "links");
}
END_TEST

void add_tests(TCase *tests)
{
    tcase_add_checked_fixture(tests, enter_folder, leave_folder);
    tcase_add_loop_test(tests, making_room_leaves_no_trace_in_a_file, 0, 2);
    tcase_add_loop_test(tests, replaces_only_when_told_and_keeps_permissions, 0, 2);
    tcase_add_loop_test(tests, spares_a_file_that_appears_meanwhile, 0, 2);
    tcase_add_loop_test(tests, a_failed_write_or_close_changes_nothing, 0, 2);
    tcase_add_test(tests, a_killed_writer_leaves_nothing);
    tcase_add_test(tests, a_rerun_clears_away_the_hidden_files_of_killed_writers);
    tcase_add_test(tests, a_writer_whose_hidden_file_is_cleared_away_has_lost_the_race);
    tcase_add_test(tests, writes_through_links);
    tcase_add_loop_test(tests, writes_into_fifos_and_descriptors, 0, 2);
    tcase_add_loop_test(tests, explains_a_path_that_cannot_be_written, 0, 2);
}
