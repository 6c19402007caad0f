/* svm-train on a terminal, and interrupted. */
#include "programs/shell.h"

#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/inotify.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 300000 };

/* Collects what the terminal shows until the words appear, or the program ends. */
static void watch_until(int terminal, char *screen, size_t size, const char *words) {
    for (size_t used = 0; !strstr(screen, words);) {
        struct pollfd waiting = {terminal, POLLIN, 0};
        used = used > size / 2 ? 0 : used;
        const ssize_t got = poll(&waiting, 1, PATIENCE_MS) == 1
                                ? read(terminal, screen + used, size - 1 - used)
                                : 0;
        if (got <= 0)
            return;
        used += (size_t)got;
        screen[used] = '\0';
    }
}

TEST(long_work_shows_its_progress_and_control_c_leaves_the_earlier_model_whole) {
    const table table = make_table(test, 12000, 12, 2, 1);
    write_table(&table, "data");
    write_text("model", "earlier");
    int terminal;
    const pid_t child = forkpty(&terminal, NULL, NULL, NULL);
    assert_true(child >= 0);
    if (child == 0) { /* with so little memory, this would take thousands of iterations */
        signal(SIGINT, SIG_DFL);
        execle(PROGRAM_FOLDER "/svm-train", "svm-train", "--backend", "openmp", "-m", "2", "-c",
               "1e6", "data", "model", NULL, (char *[]){"TERM=xterm", NULL});
        _exit(EXIT_FAILURE);
    }
    char screen[1 << 14] = "";
    watch_until(terminal, screen, sizeof screen, ", residual ");
    const bool typed = write(terminal, "\x03", 1) == 1;
    int status;
    waitpid(child, &status, 0);
    close(terminal);
    assert_contains(screen, "\rsolving         [");
    assert_contains(screen, ", residual ");
    assert_true(typed && WIFSIGNALED(status) && WTERMSIG(status) == SIGINT);
    assert_string_equal(read_text(test, "model"), "earlier");
    assert_int_equal(count_files(), 2);
}

/* The signal follows the first bytes. Should the writer win the race, its model must be whole. */
TEST(control_c_while_the_model_is_written_leaves_no_partial_file) {
    const table table = make_table(test, 100, 20000, 2, 1);
    write_table(&table, "data");
    write_text("model", "earlier");
    const int watcher = inotify_init();
    assert_true(inotify_add_watch(watcher, ".", IN_MODIFY) >= 0);
    const pid_t child = fork();
    if (child == 0) {
        signal(SIGINT, SIG_DFL);
        execl(PROGRAM_FOLDER "/svm-train", "svm-train", "-q", "data", "model", NULL);
        _exit(EXIT_FAILURE);
    }
    const int events = poll(&(struct pollfd){watcher, POLLIN, 0}, 1, PATIENCE_MS);
    kill(child, SIGINT);
    waitpid(child, NULL, 0);
    close(watcher);
    assert_int_equal(events, 1);
    assert_int_equal(count_files(), 2);
    if (strcmp(read_text(test, "model"), "earlier") != 0)
        run_ok(test, "svm-predict data model out");
}
