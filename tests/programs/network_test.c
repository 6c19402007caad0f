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
        {"nn-train --shape 8 missing m", "--shape needs HEIGHTxWIDTH"},
        {"nn-train --shape 8x8x missing m", "--shape needs HEIGHTxWIDTH"},
        {"nn-train --shape 7x8 " DIGITS ".train m", "has 64 features, and 7x8x1 values are 56"},
        {"nn-train --shape 28x28 " DIGITS ".train m", "end one with 784:0"},
        {"nn-train --shape 8x8 --layers conv:4:7,maxpool:3 missing m",
         "3 does not fit in an image of 2x2x4"},
        {"nn-train --layers conv:4:3 missing m", "give --steps or --shape"},
        {"nn-train --layers split,dense:9,branch,add " DIGITS ".train m",
         "gives 9 values, and another 61"},
        {"nn-train --layers split,relu " DIGITS ".train m", "a split is never closed"},
        {"nn-train --from m --layers relu missing m", "--layers is for a new network"},
        {"nn-train --freeze 1 missing m", "--freeze needs --from"},
        {"nn-train --from m --freeze relu missing m", "layer 2 (relu) has no parameters"},
        {"nn-train --from m --html m missing new", "would replace"},
        {"nn-train --validation 0.2 --validation-file held missing m", "give one"},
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

TEST(a_convolution_reads_digits_as_images) {
    assert_true(score_of(test,
                         "nn-train -q --shape 8x8 --layers conv:16:3:padding=same,relu,maxpool:2 "
                         "--epochs 10 --rate 0.01 " DIGITS ".train m && nn-predict " DIGITS
                         ".test m out") > 90);
}

/* Each pixel is (10 c + y + x / 2) for its channel, line and place in the line. */
TEST(an_image_has_its_channels_last_and_each_is_scaled_as_one) {
    write_text("data", "1 1:0 2:10 3:0.5 4:10.5 5:1 6:11 7:1.5 8:11.5\n2 1:0 2:10 3:0.5 4:10.5 5:1 "
                       "6:11 7:1.5 8:11.5\n");
    assert_contains(run_ok(test, "nn-train -q --shape 2x2x2 --raw --layers mean data m && "
                                 "nn-predict --features mean data m -"),
                    "1 1:0.75 2:10.75 \n");
    assert_contains(
        run_ok(
            test,
            "nn-train -q --shape 2x2x2 --layers max data m && nn-predict --features max data m -"),
        " 2:1.34164 \n");
}

TEST(a_row_ends_at_its_last_index_or_at_its_last_cell_with_a_value) {
    write_text("data", "1 1:4 2:2 3:0\n2 1:6\n1 2:8\n2\n");
    write_text("new", "1 1:1 9:8\n");
    write_text("data.csv", "a,b,c,class\n4,2,3,1\n6,,,2\n0,8,0,1\n");
    const char *train =
        "nn-train -q --steps auto --raw --layers mean %s m && nn-predict --features mean %s m -";
    assert_string_equal(run_ok(test, formatted(test, train, "data", "data")),
                        "1 1:2 \n2 1:6 \n1 1:4 \n2 \n");
    assert_string_equal(run_ok(test, "nn-predict --features mean new m -"), "1 1:1 \n");
    assert_string_equal(run_ok(test, formatted(test, train, "data.csv", "data.csv")),
                        "1 1:3 \n2 1:6 \n1 1:4 \n");
}

/* A row's class is the sign of its last step, and zeros after that would hide it. */
TEST(sequences_of_any_length_are_read_up_to_their_own_end) {
    run_ok(
        test,
        "awk 'BEGIN { for (i = 0; i < 400; i++) { row = \"\"; for (t = 1; t <= 2 + i % 37; t++) { "
        "x = sin(i * t * t + t) > 0 ? 1 : -1; row = row \" \" t \":\" x }; print x row } }' >data");
    assert_true(score_of(test, "nn-train -q --steps auto --layers gru:4 --rate 0.03 --epochs 5 "
                               "data m && nn-predict data m out") == 100);
    assert_contains(run(test, "nn-train --steps 38 --layers gru:4 --epochs 1 data m").err,
                    "make the steps auto");
}

TEST(given_vectors_may_be_listed_in_order_or_by_their_words) {
    write_text("data", "a 1:2 2:1\nb 1:1\n");
    write_text("plain", "0 0 0\n1 2 3\n4 5 6\n");
    write_text("numbered", "2 3\r\n2 4 5 6\r\n1 1 2 3\r\n");
    assert_string_equal(run_ok(test, "for file in plain numbered; do nn-train -q --steps auto "
                                     "--layers embedding:3:3:frozen,max --vectors $file data m && "
                                     "nn-predict --features 1 data m -; done | sort -u"),
                        "a 1:4 2:5 3:6 4:1 5:2 6:3 \nb 1:1 2:2 3:3 \n");
    const char *train = "nn-train --steps auto --layers embedding:%s,max --vectors %s data m";
    assert_command_fails(test, formatted(test, train, "4:3", "plain"),
                         "has 3 vectors, and the embedding has 4");
    assert_command_fails(test, formatted(test, train, "3:4", "plain"), "must hold the 4 values");
    assert_command_fails(test, formatted(test, train, "2:3", "numbered"), "words are 0 to 1");
    write_text("new", "a 1:1 2:3\n");
    assert_command_fails(test, "nn-predict new m out",
                         "new: row 1: feature 2 is 3, and the embedding's words");
}

TEST(training_goes_on_from_a_saved_network_and_leaves_frozen_layers_alone) {
    const double before = score_of(test, "nn-train -q --epochs 1 " DIGITS
                                         ".train m && nn-predict --features 1 " DIGITS
                                         ".test m hidden && nn-predict " DIGITS ".test m out");
    assert_true(score_of(test, "nn-train -q --from m --freeze 1 --epochs 9 " DIGITS
                               ".train m && nn-predict --features 1 " DIGITS
                               ".test m - | cmp - hidden && nn-predict " DIGITS
                               ".test m out") > before + 10);
    run_ok(test, "nn-train -q --from m --freeze none --epochs 1 " DIGITS
                 ".train m && ! nn-predict --features 1 " DIGITS ".test m - | cmp -s - hidden");
    write_text("other", "3 1:1\n11 2:1\n");
    assert_command_fails(test, "nn-train --from m other m",
                         "row 2 has the class 11, and the network has no output");
    write_text("rows", "down 1:1 2:-3\nup 1:1 2:2\n");
    run_ok(test, "nn-train -q --from " FIXTURES "sequences.network rows m");
}

/* The second file has its columns in another order, and meets its classes in another. */
TEST(a_table_goes_on_and_validates_by_the_names_of_its_columns_and_classes) {
    write_text("first.csv", "x,colour,kind\n1,red,cat\n2,blue,dog\n1.5,red,cat\n2.5,blue,dog\n");
    write_text("second.csv", "kind,colour,x\ndog,blue,2\ncat,red,1\n");
    const char *printed =
        run_ok(test, "nn-train --rate 0.05 --validation-file second.csv first.csv m | tail -1");
    assert_true(strtod(strstr(printed, "validation") + strlen("validation"), NULL) < 0.01);
    printed = run_ok(test, "nn-train --from m --epochs 1 second.csv m | head -1");
    assert_true(strtod(strstr(printed, "loss") + strlen("loss"), NULL) < 0.01);
}

/* Its labels contradict the training's, so each epoch is worse than the one before. */
TEST(a_validation_file_chooses_the_epoch_and_the_page_shows_it) {
    write_text("<b>", "1 1:1\n2 1:-1\n");
    write_text("held", "2 1:1\n1 1:-1\n");
    assert_contains(run_ok(test, "nn-train --validation-file held --html page '<b>' m"),
                    "epoch 1 of 11 kept");
    const char *page = read_text(test, "page");
    assert_contains(page, "Epoch 1 of 11 kept");
    assert_contains(page, "<title>epoch 11: ");
    assert_contains(page, "&#60;b&#62;");
}

TEST(a_class_weight_multiplies_the_losses_of_its_rows) {
    write_text("data", "cat 1:1\ndog 1:1\ncat 1:2\n");
    write_text("weights", "1\n9\n1\n");
    run_ok(test, "nn-train -q -wdog 9 data a && nn-train -q --weights weights data b && cmp a b && "
                 "nn-train -q data c && ! cmp -s a c");
}

TEST(a_table_validates_a_training_on_a_libsvm_file) {
    write_text("data", "1 1:1 2:4\n2 1:2 2:3\n1 1:1 2:5\n2 1:3 2:3\n");
    write_text("held", "1 1:1 2:6\n2 1:4 2:3\n");
    write_text("held.csv", "x,y,class\n1,6,1\n4,3,2\n");
    run_ok(test, "nn-train -q --validation-file held data a && "
                 "nn-train -q --validation-file held.csv data b && cmp a b");
}

TEST(a_table_of_steps_may_grow_or_shrink_and_its_empty_cells_are_zeros) {
    write_text("data.csv", "a,b,c,class\n4,,2,1\n,,6,2\n");
    write_text("wide.csv", "a,b,c,d,class\n1,2,3,6,1\n");
    write_text("narrow.csv", "class,a\n2,5\n");
    write_text("bare.csv", "1,2,3\n4,5,6\n");
    write_text("swapped.csv", "b,a,class\n1,2,1\n");
    run_ok(test, "nn-train -q --steps auto --raw --layers mean data.csv m");
    assert_string_equal(
        run_ok(test,
               "for file in data wide narrow; do nn-predict --features mean $file.csv m -; done"),
        "1 1:2 \n2 1:2 \n1 1:3 \n2 1:5 \n");
    assert_command_fails(test, "nn-predict bare.csv m out", "say which column is the label");
    assert_string_equal(run_ok(test, "nn-predict --label 1 --features mean bare.csv m -"),
                        "1 1:2.5 \n4 1:5.5 \n");
    write_text("renamed.csv", "a,b,c,target\n1,2,3,1\n");
    assert_command_fails(test, "nn-predict renamed.csv m out", "say which column is the label");
    assert_command_fails(test, "nn-predict swapped.csv m out", "their order matters");
    assert_string_equal(run_ok(test, "nn-train -q --steps 3 --raw --layers mean data.csv m && "
                                     "nn-predict --features mean data.csv m -"),
                        "1 1:2 \n2 1:2 \n");
}

TEST(a_saved_network_stays_if_no_epoch_validates_better) {
    run_ok(test, "nn-train -q --epochs 9 " DIGITS ".train m && cp m before");
    assert_contains(run(test, "nn-train --from m --rate 5 --epochs 2 " DIGITS ".train m").err,
                    "so it is unchanged");
    run_ok(test, "cmp m before");
}

/* The first two rows differ only in their first step, which a reverse layer reads last. */
TEST(last_follows_a_reverse_layer_through_a_dense_one) {
    write_text("data", "1 1:1 2:0 3:0\n2 1:-1 2:0 3:0\n1 1:0 2:0 3:1\n");
    assert_true(score_of(test, "nn-train -q --steps 3 --layers gru:4:reverse,dense:4 --rate 0.05 "
                               "data m && nn-predict data m out") == 100);
}

TEST(networks_of_the_second_format_still_predict) {
    write_text("words", "a 1:2 2:1\nb 1:1\n");
    write_text("images", "1 1:2 4:1 12:1\n2 1:1\n");
    assert_string_equal(
        run_ok(test, "for name in words images; do nn-predict -q -b 1 --precision double $name "
                     "$SOURCE/tests/fixtures/0.2/$name.network -; done"),
        "labels a b\na 0.796848 0.203152\na 0.51775 0.48225\nlabels 1 2\n2 0.108152 0.891848\n1 "
        "0.576805 0.423195\n");
}
