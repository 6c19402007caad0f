/* Models and range files go both ways between these programs and LIBSVM's. */
#include "programs/shell.h"

#include <stdlib.h>

/* Both programs predict `rows` with `model`: the same labels or values, and the same lines. */
static void assert_same_predictions(fixture *test, const char *rows) {
    assert_string_equal(
        run_ok(test, formatted(test, "svm-predict %s model ours", rows)),
        run_ok(test, formatted(test, "\"$LIBSVM/svm-predict\" %s model theirs", rows)));
    char *ours = read_text(test, "ours");
    char *theirs = read_text(test, "theirs");
    assert_true(theirs[0]);
    while (theirs[1])
        assert_near(strtod(ours, &ours), strtod(theirs, &theirs), 1e-8);
    assert_string_equal(ours, "\n");
}

static void require_libsvm(void) {
    if (!exists(LIBSVM_FOLDER "/svm-grid") && !getenv("CI"))
        skip();
}

TEST(libsvm_predicts_the_same_from_our_models_and_we_from_its) {
    static const char *const cases[][2] = {
        {"digits", "-g 0.001 -c 10"},
        {"digits", "-t 1 -d 2 -r 1 -g 0.001"},
        {"digits", "-t 0 -c 0.01"},
        {"diabetes", "-s 3 -g 0.1 -c 3"},
        {"diabetes", "-s 3 -t 1 -r 1"},
        {"diabetes", "-s 3 -t 0"},
        {"diabetes", "-s 3 -t 3 -g 0.02 -r -1"},
    };
    require_libsvm();
    for (int i = 0; i < 2 * LENGTH(cases); i++) {
        const char *set = formatted(test, "\"$SOURCE\"/data/%s", cases[i / 2][0]);
        run_ok(test, formatted(test, "%ssvm-train -q %s %s.train model",
                               i % 2 ? "\"$LIBSVM\"/" : "", cases[i / 2][1], set));
        assert_same_predictions(test, formatted(test, "%s.test", set));
    }
}

TEST(libsvm_reads_the_unusual_models_too) {
    require_libsvm();
    const table table = make_table(test, 120, 2, 12, 1);
    write_table(&table, "data");
    run_ok(test, "svm-train -t 0 data model"); /* more classes than features */
    assert_same_predictions(test, "data");
    run_ok(test, "svm-train --landmarks 30 data model");
    assert_same_predictions(test, "data");
    run_ok(test, "svm-train --landmarks 12 data model"); /* one for each class */
    assert_same_predictions(test, "data");
    run_ok(test, "svm-train --loss squared-hinge -c 100 data model");
    assert_same_predictions(test, "data");
    run_ok(test, "svm-train -s 3 --loss epsilon -p 3 data model");
    assert_same_predictions(test, "data");
    run_ok(test, "svm-train -s 3 --loss huber data model");
    assert_same_predictions(test, "data");
    run_ok(test, "grep '^3 ' data | svm-train - model");
    assert_same_predictions(test, "data");
    write_text("data", "-1 0:1 2000000000:2\n1\n1 0:-1\n-1 2000000000:1\n");
    run_ok(test, "svm-train -g 1 data model");
    assert_same_predictions(test, "data");
}

TEST(every_type_of_model_that_libsvm_writes_is_read) {
    require_libsvm();
    for (int type = 0; type <= 4; type++) {
        const char *set = type < 2 ? "\"$SOURCE\"/data/digits" : "\"$SOURCE\"/data/diabetes";
        run_ok(test, formatted(test, "\"$LIBSVM/svm-train\" -q -s %d -n 0.2 -g %g %s.train model",
                               type, type < 2 ? 0.001 : 0.1, set));
        assert_same_predictions(test, formatted(test, "%s.test", set));
    }
}

TEST(probabilities_are_those_that_libsvm_finds_from_the_same_model) {
    require_libsvm();
    for (int variant = 0; variant < 4; variant++) {
        const table table = make_table(test, 150, 3, variant & 2 ? 5 : 2, 1);
        write_table(&table, "data");
        run_ok(test, formatted(test, "%ssvm-train -q -b 1 data model",
                               variant & 1 ? "\"$LIBSVM\"/" : ""));
        assert_string_equal(run_ok(test, "svm-predict -b 1 data model ours"),
                            run_ok(test, "\"$LIBSVM/svm-predict\" -b 1 data model theirs"));
        assert_string_equal(read_text(test, "ours"), read_text(test, "theirs"));
    }
}

TEST(a_precomputed_kernel_may_be_trained_on_any_rows_in_any_order) {
    require_libsvm();
    const table rows = make_table(test, 40, 3, 3, 1);
    const table kernel = kernel_table(
        test, &(plssvm_train_options){.kernel = PLSSVM_KERNEL_RBF, .gamma = 1}, &rows, &rows);
    write_table(&rows, "rows");
    write_table(&kernel, "kernel");
    run_ok(test,
           "awk '{ $1 = $1 \" 0:\" NR; print }' kernel >all && pick='NR % 4 { print } NR == 6 { "
           "print }' && "
           "awk \"$pick\" all | tac >some && awk \"$pick\" rows | tac | svm-train -g 1 - plain && "
           "svm-predict --decision-values rows plain expected");
    for (int theirs = 1; theirs >= 0; theirs--) {
        run_ok(test,
               formatted(test, "%ssvm-train -q -t 4 some model", theirs ? "\"$LIBSVM\"/" : ""));
        assert_same_predictions(test, "all");
    }
    run_ok(test, "svm-predict --decision-values kernel model out && cmp out expected");
    assert_contains(run(test, "sed '2s/ 30:.*//' all | svm-predict - model out").err,
                    "a row ends at index 29");
    assert_command_fails(test, "svm-train -t 4 kernel",
                         "row 1: a precomputed kernel's row must begin with 0:serial");
}

TEST(the_grid_search_of_libsvm_finds_the_best_of_our_results) {
    require_libsvm();
    const table table = make_table(test, 90, 3, 2, 1);
    write_table(&table, "data");
    const char *printed =
        run_ok(test, "\"$LIBSVM/svm-grid\" -svmtrain '" PROGRAM_FOLDER "/svm-train' -gnuplot null "
                     "-log2c -2,4,3 -log2g 6,-2,-4 -v 3 data | tail -n 1");
    char *rest;
    const double cost = strtod(printed, &rest);
    const double gamma = strtod(rest, &rest);
    const double rate = strtod(rest, NULL);
    assert_true(gamma < 64 && rate > 60);
    assert_string_equal(
        run_ok(test, formatted(test, "svm-train -c %g -g %g -v 3 data", cost, gamma)),
        formatted(test, "Cross Validation Accuracy = %g%%\n", rate));
}

TEST(scaled_rows_and_range_files_have_the_bytes_of_libsvm) {
    /* Debian's build rounds the bounds to float, so these are all floats. */
    static const char *const flags[] = {"", "-l 0", "-l -3 -u 1e7 -y 0 1",
                                        "-l 0 -u 0.000244140625"};
    require_libsvm();
    const table table = make_table(test, 400, 9, 0, 0.6);
    write_table(&table, "noise.train");
    run_ok(test, "awk 'NR < 30 { print $0, \"12:\" NR }' noise.train >noise.test && cp "
                 "\"$SOURCE\"/data/digits.* .");
    for (int i = 0; i < 2 * LENGTH(flags); i++)
        run_ok(
            test,
            formatted(
                test,
                "set -e; set -- %s; flags='%s'; svm-scale $flags -s range $1.train >ours;"
                "\"$LIBSVM/svm-scale\" $flags -s their-range $1.train | cmp - ours; cmp "
                "range their-range;"
                "svm-scale --force -l 5 -r range - ours <$1.test; \"$LIBSVM/svm-scale\" -r range "
                "$1.test | cmp - ours",
                i % 2 ? "digits" : "noise", flags[i / 2]));
}
