/* Models go both ways between these programs and LIBSVM's. */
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
    if (!exists(LIBSVM_FOLDER "/svm-scale") && !getenv("CI"))
        skip();
}

TEST(libsvm_predicts_the_same_from_our_models_and_we_from_its) {
    static const char *const cases[][2] = {
        {"digits", "-g 0.001 -c 10"},   {"digits", "-t 1 -d 2 -r 1 -g 0.001"},
        {"digits", "-t 0 -c 0.01"},     {"diabetes", "-s 3 -g 0.1 -c 3"},
        {"diabetes", "-s 3 -t 1 -r 1"}, {"diabetes", "-s 3 -t 0"},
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
    run_ok(test, "grep '^3 ' data | svm-train - model");
    assert_same_predictions(test, "data");
    write_text("data", "-1 0:1 2000000000:2\n1\n1 0:-1\n-1 2000000000:1\n");
    run_ok(test, "svm-train -g 1 data model");
    assert_same_predictions(test, "data");
}
