/* Where svm-scale goes beyond LIBSVM's. */
#include "programs/shell.h"

#include <string.h>

TEST(scaling_keeps_index_zero_text_labels_and_rows_without_labels) {
    write_text("data", "cat 0:1 1:5\ndog 0:3 1:5\n");
    assert_string_equal(run_ok(test, "svm-scale -s range data"), "cat 0:-1 \ndog 0:1 \n");
    assert_string_equal(read_text(test, "range"), "x\n-1 1\n0 1 3\n");
    write_text("data", "0:2\n0:4 7:1\n");
    const outcome result = run(test, "svm-scale -r range data");
    assert_string_equal(result.out, "1:0 \n0:2 \n");
    assert_contains(result.err, "warning: data: feature 7 was not seen");
}

TEST(a_range_file_of_plssvm_is_read) {
    write_text("range", "# created at 2024-01-01 10:00:00\nx\n0 1\n1 2.0e+00 6.0e+00\n2 3 3\n");
    write_text("data", "1 1:3 2:3\n");
    assert_string_equal(run_ok(test, "svm-scale --restore_filename range data"), "1 1:0.25 \n");
}

TEST(bad_scaling_is_refused_before_anything_is_written) {
    static const char *const cases[][2] = {
        {"-l 1 data", "-l must be below -u"},   {"-y 1 0 data", "-y needs its lower bound first"},
        {"data -y 1", "-y needs two values"},   {"-s a -r b data", "choose one"},
        {"-s data data", "would replace data"}, {"-y 0 1 data", "has text labels"},
        {"data >>data", "would replace data"},  {"data >/dev/full", "No space left"},
    };
    write_text("data", "cat 1:1\ndog 1:2\n");
    for (int i = 0; i < LENGTH(cases); i++)
        assert_command_fails(test, formatted(test, "svm-scale %s", cases[i][0]), cases[i][1]);
    assert_int_equal(count_files(), 1);
}

TEST(ranges_that_overflow_or_are_cut_short_do_not_pass_in_silence) {
    write_text("range", "x\n-1 1\n1 0 25");
    write_text("data", "1 1:1e308\n2 1:-1e308\n");
    assert_command_fails(test, "svm-scale -s range data", "feature 1 overflows");
    write_text("data", "1 1:25\n");
    const outcome result = run(test, "svm-scale -r range data -");
    assert_string_equal(result.out, "1 1:1 \n");
    assert_contains(result.err, "range may be cut short");
}

TEST(a_long_file_is_scaled_in_pieces_with_one_warning) {
    write_text("range", "x\n0 1\n1 0 4\n");
    const outcome result =
        run(test, "yes '3 1:1 2:1' | head -n 1200000 | svm-scale -r range - | uniq -c");
    assert_string_equal(result.out, "1200000 3 1:0.25 \n");
    assert_string_equal(strchr(result.err, '\n'), "\n");
}
