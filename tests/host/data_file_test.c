/* Reading data files. */
#include "data/dataset.h"
#include "oracle.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

static plssvm_dataset *read_file(fixture *test, const char *path) {
    plssvm_dataset *dataset;
    assert_ok(plssvm_dataset_read(test->context, path, &dataset));
    return dataset;
}

static void assert_refused(fixture *test, const char *path, const char *words) {
    plssvm_dataset *dataset;
    assert_fails(plssvm_dataset_read(test->context, path, &dataset), PLSSVM_ERROR_DATA, words);
    assert_null(dataset);
}

static void assert_file_holds(fixture *test, const char *path, const table *table) {
    plssvm_dataset *dataset = read_file(test, path);
    const csr *rows = &dataset->rows;
    assert_int_equal(rows->rows, table->rows);
    assert_memory_equal(dataset->labels, table->labels, (size_t)table->rows * sizeof(double));
    int64_t entry = 0;
    for (int64_t i = 0; i < table->rows * table->columns; i++) {
        if (table->values[i] != 0) {
            assert_int_equal(rows->indices[entry], i % table->columns + 1);
            assert_near(rows->values[entry++], table->values[i], 0);
        }
        if ((i + 1) % table->columns == 0)
            assert_int_equal(rows->starts[(i + 1) / table->columns], entry);
    }
    plssvm_dataset_free(dataset);
}

TEST(rows_as_people_save_them_read_as_the_clean_ones_do) {
    const table clean = {2, 3, 2, (double[]){0.5, 0, -1.25, 0, 2, 0}, (double[]){1, -1}, NULL};
    static const char *const spellings[] = {
        "1 1:0.5 3:-1.25\n-1 2:2\n",
        "1 1:0.5 3:-1.25\r\n-1 2:2",
        "1 1:0.5 3:-1.25\r-1 2:2\r",
        "\xef\xbb\xbf\n\n  +1\t1:.5   3:-125E-2 \n\n-1.0 2:+2. 3:0\n\n",
        "# two rows\n1 1:0.5 3:-1.25 # id: 7\n-1 2:2#\n",
        "1,1:0.5,3:-1.25\n-1, 2:2,\n",
        "1;1:0,5;3:-1,25;\n;;\n-1;2:2\n",
        "1,1:0,5,3:-1,25\n-1,2:2\n",
        "1\302\2401:0.5 3:\342\210\2221.25\n\342\210\2221 2:2\n",
        "1 qid:90000000000 3:-1.25 1:0.5 3:-1.25\n-1 qid:1 2:2\n",
        "Two rows, exported in 2024\n1 1:0.5 3:-1.25\n-1 2:2\n",
    };
    for (int i = 0; i < LENGTH(spellings); i++) {
        write_text("data", spellings[i]);
        assert_file_holds(test, "data", &clean);
    }
    assert_string_equal(
        test->warnings,
        "data: line 1: 'Two rows, exported in 2024' is taken for a title, and skipped\n");
}

TEST(a_malformed_line_is_named_with_its_token_and_cause) {
    static const char *const cases[][2] = {
        {"1 2:2 3:. 4:1", "'3:.': the value is not a number"},
        {"1 2:2 4.-0.5", "'4.-0.5': a feature must read index:value"},
        {"1 -2:2", "'-2:2': the index is negative"},
        {"1 2147483648:1", "'2147483648:1': the index is above the limit"},
        {"1 1.5:1", "'1.5:1': the index is not a whole number"},
        {"1 :1", "':1': the index is missing"},
        {"1 2:2 1:1 2:0", "'2:0': the index comes twice"},
        {"1 2:inf", "'2:inf': the value is not finite"},
        {"1 2:NaN", "'2:NaN': the value is not finite"},
        {"1 2:0x10", "'2:0x10': the value is not a number"},
        {"1 2:1e999", "'2:1e999': the value is too large"},
        {"1 2:1e", "'2:1e': the value is not a number"},
        {"1 2: 3:1", "'2:': the value is missing"},
        {"1 2:2,000", "'2:2,000': the value is ambiguous"},
        {"1 2:1\x1b[2J", "'2:1?[2J': the value is not a number"},
        {"l 2:2", "'l': the label is not a number"},
        {"2:2 3:1", "'2:2': the label is missing"},
        {"1,0.5,2", "'1,0.5,2': the line has no index:value pairs"},
        {"1\t0.5\t2", "'1': the line has no index:value pairs"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        write_text("data", formatted(test, "1 1:1\r\n\n%s\n-1 1:x\n", cases[i][0]));
        assert_refused(test, "data", formatted(test, "data: line 3: %s", cases[i][1]));
    }
}

TEST(a_file_that_is_not_data_says_what_it_is) {
    write_text("data", "# nothing\n\n");
    assert_refused(test, "data", "data is empty");
    write_bytes("data",
                "\xff\xfe"
                "1\0 \0",
                6);
    assert_refused(test, "data", "save it as UTF-8");
    write_bytes("data",
                "\xfd"
                "7zXZ\0\0",
                7);
    assert_refused(test, "data", "xz -dc data |");
    write_text("data", "% iris\n\n@RELATION iris\n");
    assert_refused(test, "data", "is ARFF, but has no @data line");
    plssvm_dataset *dataset;
    assert_fails(plssvm_dataset_read(test->context, "absent", &dataset), PLSSVM_ERROR_FILE,
                 "cannot open absent: No such file");
    assert_fails(plssvm_dataset_read(test->context, ".", &dataset), PLSSVM_ERROR_FILE,
                 "Is a directory");
}

TEST(edge_values_are_kept) {
    write_text("data", "0:1e-310 2147483647:0,125 7:1e-999\n");
    plssvm_dataset *dataset = read_file(test, "data");
    assert_null(plssvm_dataset_labels(dataset));
    assert_int_equal(plssvm_dataset_features(dataset), INT32_MAX);
    assert_int_equal(plssvm_dataset_nonzeros(dataset), 2);
    assert_int_equal(dataset->rows.indices[0], 0);
    assert_near(dataset->rows.values[0], 1e-310, 0);
    assert_near(dataset->rows.values[1], 0.125, 0);
    plssvm_dataset_free(dataset);
}

TEST(a_large_file_reads_the_same_wherever_the_threads_cut_it) {
    const table tables[] = {make_table(test, 30000, 12, 3, 0.7), make_table(test, 3, 90000, 0, 1)};
    for (int i = 0; i < LENGTH(tables); i++) {
        write_table(&tables[i], "data");
        for (int threads = 1; threads <= 7; threads += 3) {
            test->options.threads = threads;
            restart_context(test);
            assert_file_holds(test, "data", &tables[i]);
        }
    }
}

/* With lines of an odd length, some window or piece ends between a CR and its LF. */
TEST(the_first_fault_of_a_large_file_gets_its_true_line_number) {
    FILE *file = fopen("data", "w");
    for (int line = 1; line <= 1300000; line++)
        fputs(line == 1250001 || line == 1290000 ? "1 1:x\r\n" : "1 1:1\r\n", file);
    fclose(file);
    for (int threads = 1; threads <= 3; threads++) {
        test->options.threads = threads;
        restart_context(test);
        assert_refused(test, "data", "line 1250001: '1:x'");
    }
}

TEST(a_gzipped_file_is_read_unless_it_is_cut_short) {
    const table table = make_table(test, 500, 4, 2, 1);
    write_table(&table, "data");
    gzFile file = gzopen("data.gz", "w");
    gzputs(file, read_text(test, "data"));
    gzclose(file);
    assert_file_holds(test, "data.gz", &table);
    assert_int_equal(truncate("data.gz", 9000), 0);
    assert_refused(test, "data.gz", "the compressed data is cut short");
}

TEST(what_follows_gzipped_data_is_read_or_refused_and_never_dropped) {
    static const struct {
        const char *tail;
        size_t length;
        const char *words; /* NULL if it is read */
    } cases[] = {{"\0\0\0", 3, NULL},
                 {"2 1:5\n", 6, "followed by something else"},
                 {"\x1f\x8b\x08", 3, "cut short"},
                 {"\n", 1, "followed by something else"}};
    for (int i = 0; i < LENGTH(cases); i++) {
        for (int member = 0; member < 2; member++) {
            gzFile zipped = gzopen("data", member ? "a" : "w");
            gzputs(zipped, "1 1:4\n");
            gzclose(zipped);
        }
        FILE *file = fopen("data", "a");
        fwrite(cases[i].tail, 1, cases[i].length, file);
        fclose(file);
        plssvm_dataset *dataset;
        const plssvm_status status = plssvm_dataset_read(test->context, "data", &dataset);
        assert_fails(status, cases[i].words ? PLSSVM_ERROR_DATA : PLSSVM_OK,
                     cases[i].words ? cases[i].words : "");
        assert_true(cases[i].words || plssvm_dataset_rows(dataset) == 2);
        plssvm_dataset_free(dataset);
    }
}
