/* Outputs: a write that fails must not end the caller, and no file may be lost. */
#include "harness.h"

#include <fcntl.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static volatile sig_atomic_t signals;

static void count_signal(int number) {
    (void)number;
    signals++;
}

static plssvm_status write_to_closed_pipe(fixture *test) {
    int ends[2];
    plssvm_output *output;
    assert_int_equal(pipe(ends), 0);
    assert_ok(plssvm_output_open(test->context, formatted(test, "/dev/fd/%d", ends[1]), &output));
    close(ends[0]);
    close(ends[1]);
    const plssvm_status status = plssvm_output_write(test->context, output, "text", 4);
    plssvm_output_free(output);
    return status;
}

static void *read_one_byte(void *descriptor) {
    char byte;
    const ssize_t count = read(*(int *)descriptor, &byte, 1);
    close(*(int *)descriptor);
    return count == 1 ? descriptor : NULL;
}

/* As under `| head`, the reader leaves in the middle of a write. */
static plssvm_status write_to_closing_pipe(fixture *test) {
    int ends[2];
    plssvm_output *output;
    pthread_t reader;
    assert_int_equal(pipe(ends), 0);
    const size_t size = 2 * (size_t)fcntl(ends[1], F_GETPIPE_SZ);
    assert_ok(plssvm_output_open(test->context, formatted(test, "/dev/fd/%d", ends[1]), &output));
    close(ends[1]);
    assert_int_equal(pthread_create(&reader, NULL, read_one_byte, &ends[0]), 0);
    const plssvm_status status = plssvm_output_write(test->context, output, NEW(char, size), size);
    plssvm_output_free(output);
    pthread_join(reader, NULL);
    return status;
}

static plssvm_status write_past_limit(fixture *test) {
    plssvm_output *output;
    struct rlimit limit;
    assert_ok(plssvm_output_open(test->context, "file", &output));
    getrlimit(RLIMIT_FSIZE, &limit);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){2, limit.rlim_max});
    const plssvm_status status = plssvm_output_write(test->context, output, "text", 4);
    setrlimit(RLIMIT_FSIZE, &limit);
    plssvm_output_free(output);
    return status;
}

static const struct {
    int signal;
    plssvm_status (*write)(fixture *test);
    const char *words;
} FAULTS[] = {{SIGPIPE, write_to_closed_pipe, "Broken pipe"},
              {SIGPIPE, write_to_closing_pipe, "Broken pipe"},
              {SIGXFSZ, write_past_limit, "File too large"}};

TEST(a_closed_pipe_or_a_limit_on_size_is_an_error_and_sends_the_caller_no_signal) {
    for (int i = 0; i < LENGTH(FAULTS); i++) {
        struct sigaction before;
        signals = 0;
        sigaction(FAULTS[i].signal, &(struct sigaction){.sa_handler = count_signal}, &before);
        assert_fails(FAULTS[i].write(test), PLSSVM_ERROR_FILE, FAULTS[i].words);
        assert_int_equal(signals, 0);
        raise(FAULTS[i].signal); /* which must not have been left blocked */
        assert_int_equal(signals, 1);
        sigaction(FAULTS[i].signal, &before, NULL);
    }
    assert_int_equal(count_files(), 0);
}

TEST(a_failed_write_does_not_take_a_signal_that_the_caller_has_waiting) {
    for (int i = 0; i < LENGTH(FAULTS); i++) {
        struct sigaction before;
        sigset_t own;
        signals = 0;
        sigemptyset(&own);
        sigaddset(&own, FAULTS[i].signal);
        sigaction(FAULTS[i].signal, &(struct sigaction){.sa_handler = count_signal}, &before);
        pthread_sigmask(SIG_BLOCK, &own, NULL);
        raise(FAULTS[i].signal);
        assert_fails(FAULTS[i].write(test), PLSSVM_ERROR_FILE, FAULTS[i].words);
        assert_int_equal(signals, 0);
        pthread_sigmask(SIG_UNBLOCK, &own, NULL);
        assert_int_equal(signals, 1);
        sigaction(FAULTS[i].signal, &before, NULL);
    }
}

static plssvm_output *output_of(fixture *test, const char *path) {
    plssvm_output *output;
    assert_ok(plssvm_output_open(test->context, path, &output));
    assert_ok(plssvm_output_write(test->context, output, "later", 5));
    return output;
}

static bool can_exchange_names(void) {
    write_text("one", "");
    write_text("other", "");
    const bool can = renameat2(AT_FDCWD, "one", AT_FDCWD, "other", RENAME_EXCHANGE) == 0;
    unlink("one");
    unlink("other");
    return can;
}

TEST(a_rename_that_fails_undoes_those_before_it) {
    if (!can_exchange_names())
        skip();
    write_text("old", "earlier");
    plssvm_output *outputs[] = {output_of(test, "old"), output_of(test, "new"),
                                output_of(test, "blocked"), output_of(test, "last")};
    assert_int_equal(mkdir("blocked", 0700), 0);
    assert_fails(plssvm_output_commit_all(test->context, outputs, LENGTH(outputs)),
                 PLSSVM_ERROR_FILE, "cannot write blocked: Is a directory");
    for (int i = 0; i < LENGTH(outputs); i++)
        plssvm_output_free(outputs[i]);
    assert_string_equal(read_text(test, "old"), "earlier");
    assert_int_equal(count_files(), 2);
}

TEST(outputs_that_are_committed_together_leave_no_copy_of_the_earlier_files) {
    write_text("first", "earlier");
    write_text("second", "earlier");
    plssvm_output *outputs[] = {output_of(test, "first"), output_of(test, "second")};
    assert_ok(plssvm_output_commit_all(test->context, outputs, LENGTH(outputs)));
    assert_string_equal(read_text(test, "first"), "later");
    assert_string_equal(read_text(test, "second"), "later");
    assert_int_equal(count_files(), 2);
    for (int i = 0; i < LENGTH(outputs); i++)
        plssvm_output_free(outputs[i]);
}

TEST(two_outputs_to_one_file_are_not_committed) {
    plssvm_output *outputs[] = {output_of(test, "file"), output_of(test, "./file")};
    assert_fails(plssvm_output_commit_all(test->context, outputs, LENGTH(outputs)),
                 PLSSVM_ERROR_FILE, "writing ./file would replace file");
    for (int i = 0; i < LENGTH(outputs); i++)
        plssvm_output_free(outputs[i]);
    assert_int_equal(count_files(), 0);
}

static void write_gzipped(const char *path, const char *text) {
    gzFile file = gzopen(path, "w");
    gzputs(file, text);
    assert_int_equal(gzclose(file), Z_OK);
}

TEST(a_data_file_is_spared_in_any_spelling) {
    enum { BARE_ROWS = 100000 };
    char *late_entry = NEW(char, sizeof "1\n" * BARE_ROWS);
    char *end = late_entry;
    for (int row = 0; row < BARE_ROWS; row++)
        end = stpcpy(end, "1\n");
    stpcpy(end, "2 1:1\n");
    const char *const spellings[] = {
        "1 1:0.5\n",
        "1:0.5",
        "\xef\xbb\xbf\r\r+1\t2:.5\r",
        "# svm_type\n% notes\nThe title\n1 qid:7 0:0\n",
        "1,1:0,5,3:1\n",
        "1;1:\342\210\2221;\n",
        "<=50K\302\2401:1\n",
        "svm_type\nSV 1:1\n",
        "SV\nrho 1:1\n",
        "1,2 1:nan\n",
        "% iris\n\n@RELATION iris\n",
        "@attribute a real\n@data\n1\n",
        "<5,y\n1,a\n2,b\n",
        "mass\n1.5\nNA\n2\n",
        "a,p\na,p\nb,q\nb,q\n",
        "name, city\nAnn, Rome\nAnn, Rome\n",
        late_entry,
    };
    for (int i = 0; i < LENGTH(spellings); i++) {
        write_text("-", spellings[i]);
        write_gzipped("packed", spellings[i]);
        assert_fails(plssvm_output_spare_data(test->context, "-"), PLSSVM_ERROR_DATA,
                     "- is a data file");
        assert_fails(plssvm_output_spare_data(test->context, "packed"), PLSSVM_ERROR_DATA,
                     "packed is a data file");
    }
    write_text("colours.csv", "colour\nred\nblue\n");
    assert_fails(plssvm_output_spare_data(test->context, "colours.csv"), PLSSVM_ERROR_DATA,
                 "is a data file");
    write_text("packed", "BZh91AY&SY");
    assert_fails(plssvm_output_spare_data(test->context, "packed"), PLSSVM_ERROR_DATA,
                 "packed cannot be read as text, and may be a data file");
    assert_string_equal(test->warnings, "");
}

TEST(results_are_not_taken_for_data) {
    static const char *const results[] = {
        "",
        "1\n-1\n",
        "labels cat dog\ncat 0.9 0.1\n",
        "x\n-1 1\n1 0 4\n",
        "# PLSSVM's\nkernel_type linear\nsvm_type c_svc\nSV\n1 1:1\n",
        "plssvm_network 1\nlayer lstm:48:clip=1\n",
        "{\n \"name\": \"run at 12:30 today\"\n}\n",
        "name,report,backend,device,workload,kernel\nrun 12:30,a,openmp,CPU,form,rbf\n",
        "prediction\n\"a, b\"\n",
        "Smith, John\nDoe, Jane\nSmith, John\n",
        "a,b\nc\na,b\n",
        "None\n1\nNone\n",
        "<=50K\n>50K\n",
    };
    for (int i = 0; i < LENGTH(results); i++) {
        write_text("plain", results[i]);
        write_gzipped("packed", results[i]);
        assert_ok(plssvm_output_spare_data(test->context, "plain"));
        assert_ok(plssvm_output_spare_data(test->context, "packed"));
    }
    assert_ok(plssvm_output_spare_data(test->context, "absent"));
}

TEST(looking_for_data_takes_nothing_from_a_pipe) {
    static const char row[] = "1 1:1\n";
    char left[sizeof row] = "";
    assert_int_equal(mkfifo("pipe", 0600), 0);
    const int pipe = open("pipe", O_RDWR | O_NONBLOCK);
    assert_int_equal(write(pipe, row, sizeof row), sizeof row);
    assert_ok(plssvm_output_spare_data(test->context, "pipe"));
    assert_int_equal(read(pipe, left, sizeof left), sizeof row);
    close(pipe);
}
