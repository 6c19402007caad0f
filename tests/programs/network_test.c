/* nn-train and nn-predict. */
#include "programs/shell.h"

#include <stdlib.h>
#include <string.h>

#define DIGITS "$SOURCE/data/digits"
#define FIXTURES "$SOURCE/tests/fixtures/0.1/"

/* The number after the first "= " that a command prints. */
static double score_of(fixture *test, const char *command) {
    const char *sign = strstr(run_ok(test, command), "= ");
    assert_non_null(sign);
    return strtod(sign + 2, NULL);
}

TEST(a_network_learns_digits_untuned_and_an_svm_learns_them_from_its_features) {
    const char *printed = run_ok(test, "nn-train " DIGITS ".train");
    assert_contains(printed, "Epoch 1: loss ");
    assert_contains(printed, "\nTrained on CPU");
    assert_true(score_of(test, "nn-predict " DIGITS ".test digits.train.network out") > 90);
    assert_string_equal(run_ok(test, "wc -l <out"), "597\n");
    assert_true(score_of(test,
                         "for part in train test; do nn-predict --features relu " DIGITS
                         ".$part digits.train.network $part; done; svm-train -q -g scale -c 10 "
                         "train && svm-predict test train.model out") > 92);
}

TEST(an_lstm_reads_digits_row_by_row) {
    assert_true(score_of(test,
                         "nn-train -q --layers lstm:24 --steps 8 --epochs 12 --rate 0.01 " DIGITS
                         ".train m && nn-predict " DIGITS ".test m out") > 80);
    run_ok(test,
           "nn-predict --features lstm " DIGITS ".test m out && head -1 out | grep -q ' 192:'");
}

/* Always predicting the mean has a squared error of about 6,000. */
TEST(a_regression_predicts_in_the_units_of_its_labels) {
    assert_true(score_of(test, "nn-train -q -s 3 $SOURCE/data/diabetes.train m && "
                               "nn-predict $SOURCE/data/diabetes.test m out") < 3500);
    assert_command_fails(test, "nn-predict -b 1 $SOURCE/data/diabetes.test m out", "a regression");
    write_text("flat", "5 1:1\n5 1:2\n");
    assert_string_equal(run_ok(test, "nn-train -q -s 3 flat m && nn-predict -q flat m -"),
                        "5\n5\n");
}

TEST(words_as_labels_far_indices_and_huge_values_need_no_preparation) {
    write_text("data", "cat 0:1e200 2000000000:5\ndog 0:3e200 2000000000:5\n");
    write_text("new", "cat 0:1e200 7:9\nbird 0:3e200 2000000000:-1e9\n");
    assert_string_equal(
        run_ok(test, "nn-train -q --rate 0.05 data m && nn-predict new m out && cat out"),
        "Accuracy = 50% (1/2) (classification)\ncat\ndog\n");
    assert_contains(run_ok(test, "nn-predict --features output new m -"), "\nbird 1:");
    assert_command_fails(test, "nn-train --raw data m", "data: row 1: feature 0 is too large");
}

TEST(steps_can_begin_at_an_index_0_that_is_zero_in_every_row) {
    write_text("data", "1 0:0 1:1 2:2 3:3\n2 1:4 2:5 3:6\n");
    assert_command_fails(test, "nn-train --steps 2 data m", "say so (--first-index 0)");
    assert_string_equal(run_ok(test, "nn-train -q --steps 2 --first-index 0 --raw --layers mean "
                                     "data m && nn-predict --features mean data m -"),
                        "1 1:1 2:2 \n2 1:2.5 2:5 \n");
}

TEST(a_rows_weight_decides_between_rows_that_disagree) {
    write_text("data", "1 1:1\n2 1:1\n3 1:1\n1 1:2\n");
    write_text("weights", "1\n9\n0\n1\n");
    assert_contains(run_ok(test, "nn-train -q --weights weights --rate 0.1 data m && "
                                 "nn-predict -q -b 1 data m - | cut -c1-10"),
                    "labels 1 2\n2 0.");
}

TEST(the_same_seed_writes_the_same_network) {
    run_ok(test, "for name in 1a 1b 2a; do nn-train -q --epochs 2 --layers dense:9,dropout:0.2 "
                 "--seed ${name%?} " DIGITS ".train $name; done; cmp 1a 1b && ! cmp 1a 2a");
}

/* The first was written by hand: y = 10 + 2 relu((x3 - 1) / 2 - x7). */
TEST(the_first_releases_networks_still_predict) {
    write_text("rows", "0 3:5 7:0.5\n0 7:1\n");
    assert_string_equal(run_ok(test, "nn-predict -q rows " FIXTURES "regression.network -"),
                        "13\n10\n");
    assert_string_equal(
        run_ok(test, "nn-predict --features hidden rows " FIXTURES "regression.network -"),
        "0 1:1.5 \n0 1:-1.5 \n");
    write_text("rows", "up 1:1 2:2\ndown 1:1 2:-3\n");
    run_ok(test, "(printf '\\357\\273\\277'; sed 's/ /\\t/; s/$/\\r/' " FIXTURES
                 "sequences.network) | gzip >resaved");
    assert_string_equal(run_ok(test, "nn-predict -q -b 1 --precision double rows resaved -"),
                        read_text(test, SOURCE_FOLDER "/tests/fixtures/0.1/sequences.expected"));
}

TEST(slips_get_a_message_and_leave_an_earlier_network_whole) {
    static const char *const cases[][2] = {
        {"nn-train --layers lstm:4 missing m", "give --steps"},
        {"nn-train --layers dense:4,gelu missing m", "layer 2: 'gelu' is none of"},
        {"nn-train --layers lstm:4 --steps 9 " DIGITS ".train m",
         "64 features, which do not divide"},
        {"nn-train --steps 8 --step-features 7 " DIGITS ".train m", "more than 8 steps of 7"},
        {"nn-train -s 2 missing m", "-s needs 0 (classification) or 3"},
        {"nn-train --validation 10 missing m", "--validation needs a number from 0 to below 1"},
        {"nn-train --optimizer sgd --rate 1e9 " DIGITS ".train m", "lower the learning rate"},
        {"nn-train -m 0.01 " DIGITS ".train m", "are free or allowed"},
        {"nn-train --optimizer sgd --momentum 0.9 " DIGITS ".train m", "take a momentum"},
        {"nn-train m m", "would replace"},
        {"nn-predict --features top " DIGITS ".test m out", "the layers are 1 dense named hidden"},
        {"nn-predict " DIGITS ".test " FIXTURES "rbf.model out", "a model for svm-predict"},
        {"nn-predict " DIGITS ".test " FIXTURES "arrays.network out", "knows no labels"},
        {"svm-predict " DIGITS ".test m out", "a network for nn-predict"},
    };
    run_ok(test, "cp " FIXTURES "regression.network m");
    for (int i = 0; i < LENGTH(cases); i++)
        assert_command_fails(test, cases[i][0], cases[i][1]);
    run_ok(test, "cmp " FIXTURES "regression.network m");
    assert_int_equal(count_files(), 1);
    assert_contains(run(test, "nn-train --steps 8 --epochs 1 " DIGITS ".train m").err,
                    "sees only the last step");
    assert_contains(run(test, "nn-train --layers softmax --epochs 1 " DIGITS ".train m").err,
                    "give the hidden layers alone");
}
