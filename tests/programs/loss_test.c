/* svm-train's --loss. */
#include "programs/shell.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "\"$SOURCE\"/data/digits"
#define DIABETES "\"$SOURCE\"/data/diabetes"

static double number_after(const char *text, const char *words) {
    assert_contains(text, words);
    return strtod(strstr(text, words) + strlen(words), NULL);
}

TEST(the_summary_and_the_report_say_how_many_rows_the_model_keeps) {
    const char *summary =
        run_ok(test, "svm-train --loss squared-hinge -g 0.001 -c 10 --report report " DIGITS
                     ".train model");
    const double vectors = number_after(read_text(test, "model"), "total_sv ");
    assert_contains(summary, formatted(test, "1200 rows, %.0f kept", vectors));
    assert_in_range(vectors, 100, 900);
    assert_near(number_after(read_text(test, "report"), "\"rows_kept\":"), vectors, 0);
    assert_contains(read_text(test, "report"), "\"loss\": \"squared-hinge\"");
    assert_contains(
        run_ok(test, "svm-train -s 3 --loss huber --huber-threshold 20 " DIABETES ".train model"),
        "Huber threshold 20,");
}

TEST(p_changes_nothing_without_its_loss_and_says_so) {
    run_ok(test, "svm-train -s 3 " DIABETES ".train plain");
    assert_contains(run(test, "svm-train -s 3 -p 30 " DIABETES ".train model").err,
                    "-p has no effect without --loss epsilon");
    run_ok(test, "cmp plain model");
}

TEST(flags_that_do_not_suit_the_loss_are_refused_before_the_data_is_read) {
    static const char *const cases[][2] = {
        {"-s 3 --loss epsilon --epsilon 0.1", "needs -p"},
        {"-s 3 --loss epsilon -p -1", "-p must not be negative"},
        {"--loss huber", "add -s 3"},
        {"-s 3 --loss squared-hinge", "is for classes"},
        {"-s 3 --huber-threshold 1", "needs --loss huber"},
        {"--loss hinge", "squared, squared-hinge, epsilon or huber"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        assert_command_fails(test, formatted(test, "svm-train %s absent", cases[i][0]),
                             cases[i][1]);
}

/* LIBSVM's own gets 99% by five folds. */
TEST(a_loss_can_be_cross_validated_and_give_probabilities) {
    assert_true(
        number_after(
            run_ok(test, "svm-train --loss squared-hinge -g 0.001 -c 10 -v 5 " DIGITS ".train"),
            "Accuracy =") > 98);
    run_ok(test, "svm-train --loss squared-hinge -g 0.001 -c 10 -b 1 -w3 2 " DIGITS ".train model");
    assert_true(number_after(run_ok(test, "svm-predict -b 1 " DIGITS ".test model out"),
                             "Accuracy =") > 95);
    run_ok(test, "svm-train -s 3 --loss huber -b 1 " DIABETES ".train model");
    assert_contains(read_text(test, "model"), "probA");
}

/* LIBSVM gets 99.90% and 98.70%. */
TEST(the_squared_hinge_is_as_accurate_as_libsvm_with_a_small_part_of_the_rows) {
    static const struct {
        const char *name, *flags;
        double accuracy, most_rows;
    } cases[] = {{"shuttle", "-g 8 -c 1000", 99.88, 3000}, {"ijcnn1", "-g 2 -c 32", 98.8, 4400}};
    require_shared();
    for (int i = 0; i < LENGTH(cases); i++) {
        const char *set = formatted(test, "xzcat " SHARED "/data/%s", cases[i].name);
        run_ok(test, formatted(test, "%s.train.xz | svm-train --loss squared-hinge %s - model", set,
                               cases[i].flags));
        assert_true(number_after(read_text(test, "model"), "total_sv ") <= cases[i].most_rows);
        assert_true(
            number_after(run_ok(test, formatted(test, "%s.test.xz | svm-predict - model out", set)),
                         "Accuracy =") >= cases[i].accuracy);
    }
}
