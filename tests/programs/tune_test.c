/* svm-tune, and svm-train --landmarks. */
#include "programs/shell.h"

#include <stdlib.h>
#include <string.h>

static double number_after(const char *text, const char *words) {
    assert_contains(text, words);
    return strtod(strstr(text, words) + strlen(words), NULL);
}

TEST(the_flags_that_svm_tune_prints_give_its_model_and_its_estimate) {
    run_ok(test, "head -n 80 \"$SOURCE\"/data/diabetes.train >data");
    const char *out = run_ok(test, "svm-tune -s 3 data");
    assert_contains(out, "Computed exactly, on all rows");
    const char *flags = formatted(test, "-g %.17g -c %.17g", number_after(out, "Best flags: -g "),
                                  number_after(out, " -c "));
    run_ok(test, formatted(test, "svm-train -s 3 %s data again && cmp again data.model", flags));
    const char *folds = run_ok(test, formatted(test, "svm-train -q -s 3 -v 80 %s data", flags));
    assert_near(number_after(out, "error = "), number_after(folds, "error = "), 0.1);
    assert_string_equal(run_ok(test, "svm-tune -q -s 3 -p 0.1 - model <data"),
                        formatted(test, "%s\n", flags));
}

TEST(svm_tune_says_when_a_factor_stood_in_and_confirms_what_a_sample_gave) {
    const table table = make_table(test, 1500, 2, 0, 1);
    write_table(&table, "data");
    const char *out = run_ok(test, "svm-tune -s 3 -g 1 data");
    assert_contains(out, "rank");
    assert_near(number_after(out, "error = "), 0.01 / 3, 0.0005); /* the noise's variance */
    assert_contains(run_ok(test, "svm-tune -s 3 -g 1 -m 8 data"), "Confirmed by");
}

TEST(svm_tune_refuses_before_it_searches_and_leaves_no_file) {
    static const char *const cases[][2] = {
        {"-c 10 data", "chooses the cost itself"},
        {"-v 5 data", "needs no folds"},
        {"-g 0 data", "-g"},
        {"-t 1 -d -1 --html page data", "-d"},
        {"--html data data", "data"},
        {"--html model data model", "model"},
        {"data missing/model", "missing"},
    };
    write_text("data", "1 1:1\n2 1:2\n1 1:0\n2 1:3\n");
    for (int i = 0; i < LENGTH(cases); i++)
        assert_command_fails(test, formatted(test, "svm-tune %s", cases[i][0]), cases[i][1]);
    assert_string_equal(run_ok(test, "ls"), "data\n");
}

TEST(a_landmark_model_is_small_and_accurate_and_says_that_it_is_approximate) {
    const char *out = run_ok(
        test, "svm-train --landmarks 300 -g 0.001 -c 10 \"$SOURCE\"/data/digits.train model");
    assert_contains(out, "approximated by 300 landmarks");
    assert_contains(read_text(test, "model"), "\ntotal_sv 300\n");
    out = run_ok(test, "svm-predict \"$SOURCE\"/data/digits.test model out");
    assert_true(number_after(out, "Accuracy = ") > 94);
    assert_command_fails(test, "svm-train --landmarks 0 \"$SOURCE\"/data/digits.train model",
                         "--landmarks");
}

/* The advice comes before the work, which too little memory then refuses. */
TEST(svm_train_suggests_landmarks_only_before_a_long_exact_solve) {
    run_ok(test, "seq 1000000 | awk '{print $1 % 2, \"1:\" $1 / 1e6}' >data");
    assert_contains(run(test, "svm-train --threads 1 -m 1 data").err, "--landmarks");
    assert_null(strstr(run(test, "head -n 1000 data | svm-train - model").err, "--landmarks"));
}
