/* Flags, messages and files of svm-train and svm-predict. */
#include "programs/shell.h"

#include <jansson.h>
#include <stdlib.h>
#include <string.h>

static void write_data(fixture *test) {
    const table table = make_table(test, 500, 4, 2, 1);
    write_table(&table, "data");
}

TEST(training_names_the_model_after_the_data_and_prints_one_summary) {
    const outcome result = run(test, "svm-train \"$SOURCE/tests/fixtures/three.train\"");
    assert_int_equal(result.status, 0);
    assert_string_equal(result.err, "");
    assert_contains(result.out, "Trained on CPU");
    assert_contains(result.out, ": 18 rows, 1 iteration, residual ");
    assert_string_equal(strchr(result.out, '\n') - 2, " s\n");
    assert_true(exists("three.train.model"));
}

TEST(two_points_give_the_scores_worked_out_by_hand) {
    write_text("data", "1 1:1\n-1 1:-1\n");
    assert_string_equal(
        run_ok(test, "svm-train -q -s 3 -t 0 -e 1e-10 data m && svm-predict -q data m out"), "");
    char *scores = read_text(test, "out");
    assert_near(strtod(scores, &scores), 2.0 / 3, 1e-15);
    assert_near(strtod(scores, &scores), -2.0 / 3, 1e-15);
    assert_string_equal(run_ok(test, "svm-train -q -t 0 -e 1 data m && svm-predict data m out"),
                        "Accuracy = 100% (2/2) (classification)\n");
}

TEST(a_kernel_that_overflows_leaves_no_model) {
    write_text("data", "1 1:1000\n-1 1:-1000\n");
    assert_command_fails(test, "svm-train -t 1 -g 1 -d 60 data m", "overflows; scale the features");
    assert_int_equal(count_files(), 1);
}

TEST(the_long_flags_of_plssvm_mean_what_ours_do) {
    write_data(test);
    run_ok(test,
           "svm-train -t 1 -d 2 -g 0.5 -r 1 -c 3 -e 1e-4 --max-iter 90 --one-vs-all data a && "
           "svm-train --kernel_type 1 --degree 2 --gamma 0.5 --coef0 1 --cost=3 --epsilon 1e-4 "
           "--max_iter 90 --classification oaa --quiet data b && cmp a b");
    const outcome result = run(test, "svm-train --kernel_type 4 --one-vs-all data m");
    assert_string_equal(
        result.err,
        "svm-train: note: the model is one-vs-all, so LIBSVM's own programs cannot read it\n");
    assert_contains(read_text(test, "m"), "kernel_type laplacian\n");
}

TEST(a_matern_model_names_its_kernel_and_is_read_back) {
    /* With targets 1 and -1 at r = 1 and C = 1, the first row's score is (1 - k) / (2 - k). */
    static const char *const names[] = {"exponential", "matern32", "matern52"};
    static const char *const scores[] = {"0.3873", "0.3406", "0.3224"};
    write_text("data", "1 1:1\n-1 1:3\n");
    for (int i = 0; i < LENGTH(names); i++) {
        const outcome result = run(
            test, formatted(test, "svm-train -s 3 -t %s -g 0.25 data m && svm-predict data m out",
                            names[i]));
        assert_contains(result.err, "has a kernel that LIBSVM lacks");
        assert_contains(read_text(test, "m"),
                        formatted(test, "kernel_type %s\ngamma 0.25\n", names[i]));
        assert_contains(read_text(test, "out"), scores[i]);
    }
}

TEST(weights_of_classes_and_of_rows_are_the_same_thing) {
    write_text("data", "1 1:1\n-1 1:2\n1 1:4\n-1 1:5\n");
    write_text("words", "up 1:1\ndown 1:2\nup 1:4\ndown 1:5\n");
    write_text("weights", "2\n3\n2\n3\n");
    const outcome result =
        run(test, "svm-train -q -w+1 2 -w-1 3 -w7 2 data a && svm-train -q --weights weights data "
                  "b && cmp a b && "
                  "svm-train -q -wdown 3 -wup 2 words c && sed 's/up down/1 -1/' c | cmp - a");
    assert_int_equal(result.status, 0);
    assert_string_equal(result.err,
                        "svm-train: warning: class label 7 specified in weight is not found\n");
    assert_command_fails(test, "svm-train --weights weights data weights", "would replace weights");
}

TEST(cross_validation_prints_its_result_and_writes_no_model) {
    write_text("data", "1 1:1\n1 1:2\n1 1:3\n-1 1:11\n-1 1:12\n-1 1:13\n-1 1:2.5\n");
    const outcome result = run(test, "svm-train -q -t 0 -v 7 data model");
    assert_string_equal(result.out, "Cross Validation Accuracy = 85.7143%\n");
    assert_string_equal(result.err, "svm-train: warning: -v writes no model\n");
    assert_int_equal(count_files(), 1);
    /* Without features, each row is predicted by the mean of the others. */
    write_text("data", "1\n2\n6\n");
    assert_string_equal(run_ok(test, "svm-train -s 3 -v 3 data"),
                        "Cross Validation Mean squared error = 10.5\n"
                        "Cross Validation Squared correlation coefficient = 1\n");
}

TEST(flags_reach_the_model_and_the_last_value_wins) {
    write_data(test);
    const outcome result =
        run(test, "svm-train -s 1 -s 0 -b 1 -t 2 --kernel=polynomial -d 2.0 -g 9 -g 0.25 -r -0 "
                  "-r 1.5 -m 0.5 -h 0 -p 0.1 -b 0 data --threads 3 -- -m");
    assert_string_equal(result.err, "svm-train: note: -h and -n have no effect on an LS-SVM\n"
                                    "svm-train: note: -p has no effect without --loss epsilon\n");
    assert_contains(read_text(test, "-m"),
                    "kernel_type polynomial\ndegree 2\ngamma 0.25\ncoef0 1.5\n");
}

TEST(a_bad_flag_is_named_and_no_model_is_written) {
    static const char *const cases[][2] = {
        {"-c 0", "-c needs a positive number"},
        {"-c abc", "-c needs a positive number, not 'abc'"},
        {"-e nan", "-e needs"},
        {"-g -1", "-g (--gamma) must not be negative"},
        {"-g 1,5", "-g needs"},
        {"-d 2.5", "-d needs a whole number"},
        {"-t 7", "-t needs 0 (linear)"},
        {"-s 1", "use -s 0"},
        {"-s 4", "use -s 3"},
        {"-s 2", "no one-class"},
        {"-m 0", "-m needs"},
        {"-m 0.001", "needs at least 80000 bytes"},
        {"--threads -1", "--threads needs"},
        {"--backend opencl", "--backend needs auto|openmp|cuda|hip"},
        {"--tile fast", "--tile needs auto|portable"},
        {"--device 99", "no device 99"},
        {"--device 0,99", "no device 99"},
        {"--device 0,", "--device needs a whole number"},
        {"--precision half", "--precision needs"},
        {"--max-iter 0", "--max-iter needs"},
        {"--prec float", "--prec is not an option"},
        {"--quiet=1", "--quiet takes no value"},
        {"-b cuda", "a backend is named by --backend"},
        {"-v 1", "-v needs a whole number from 2"},
        {"--cost 0", "--cost needs a positive number"},
        {"--kernel_type 6", "--kernel_type needs"},
        {"--classification ova", "--classification needs oao|oaa"},
        {"--solver cg_explicit", "--solver is PLSSVM's"},
        {"--use_float_as_real_type", "use --precision float"},
        {"--target_platform=gpu_amd", "use --backend"},
        {"--weights absent", "cannot open absent"},
        {"extra", "too many file names"},
        {"-c", "-c needs a value"},
        {"-c 1e200", "-c (--cost) must be"},
        {"-w+1 -2", "-w+1 needs a number that is not negative"},
        {"-w 2", "-w needs its class"},
    };
    write_data(test);
    for (int i = 0; i < LENGTH(cases); i++)
        assert_command_fails(test, formatted(test, "svm-train data model %s", cases[i][0]),
                             cases[i][1]);
    assert_command_fails(test, "svm-predict data", "Usage: svm-predict");
    assert_int_equal(count_files(), 1);
}

TEST(a_gpu_that_is_asked_for_by_name_never_falls_back) {
    write_data(test);
    for (plssvm_backend gpu = PLSSVM_BACKEND_CUDA; gpu <= PLSSVM_BACKEND_HIP; gpu++) {
        const char *name = plssvm_backend_name(gpu);
        const char *command = formatted(test, "svm-train --backend %s data", name);
        if (plssvm_device_count(gpu) == 0)
            assert_command_fails(test, command, formatted(test, "%s backend", name));
        else
            assert_null(strstr(run_ok(test, command), "CPU"));
    }
}

TEST(help_and_version_succeed) {
    assert_contains(run_ok(test, "svm-train --help"), "--max_iter N");
    assert_contains(run_ok(test, "svm-predict --help"), "test_file model_file output_file");
    assert_contains(run_ok(test, "svm-predict --version"),
                    PLSSVM_VERSION "\nopenmp: device 0: CPU");
}

TEST(a_malformed_line_leaves_an_earlier_model_whole) {
    write_text("data", "1 1:1\n-1 1:2\n1 1:0.5abc\n");
    write_text("model", "earlier");
    assert_command_fails(test, "svm-train data model",
                         "svm-train: data: line 3: '1:0.5abc': the value is not a number\n");
    assert_string_equal(read_text(test, "model"), "earlier");
}

/* The data file does not exist either, so these messages come before it is read. */
TEST(an_output_that_cannot_be_written_is_found_before_the_work) {
    assert_command_fails(test, "svm-train data absent/model", "cannot write absent/model");
    assert_command_fails(test, "svm-train --report absent/report data",
                         "cannot write absent/report");
    assert_command_fails(test, "svm-predict data model absent/out", "cannot write absent/out");
}

TEST(no_command_writes_over_its_own_input) {
    write_data(test);
    const char *before = read_text(test, "data");
    assert_command_fails(test, "svm-train data ./data", "would replace data");
    assert_command_fails(test, "svm-train --report ./m data m", "would replace m");
    assert_command_fails(test, "ln -s m link && svm-train --report link data m", "would replace m");
    assert_false(exists("m"));
    assert_command_fails(test, "svm-train data m && svm-predict data m data", "would replace data");
    assert_string_equal(read_text(test, "data"), before);
}

TEST(standard_input_and_output_carry_the_same_bytes_as_files) {
    write_data(test);
    run_ok(test, "svm-train data a && gzip <data | svm-train - /dev/stdout >b && svm-train data "
                 "/dev/stdout | cmp - a && cmp a b");
    run_ok(test, "svm-predict data a out && svm-predict - a /dev/stdout <data | cmp - out");
}

TEST(an_output_named_by_its_descriptor_is_appended_to) {
    write_data(test);
    write_text("log", "earlier\n");
    run_ok(test, "svm-train data m && svm-predict data m /dev/fd/3 3>>log");
    assert_contains(read_text(test, "log"), "earlier\n1\n");
}

TEST(test_rows_that_may_not_mean_what_they_say_get_a_warning) {
    write_data(test);
    write_text("rows", "1:1\n\n2:1\n");
    assert_contains(run(test, "svm-train data m && svm-predict rows m out").err,
                    "Write a row of zeros as 1:0");
    write_text("rows", "\n1:1\n2:1\n\n");
    assert_string_equal(run(test, "svm-predict rows m out").err, "");
    write_text("rows", "1 1:1\n1,2 2:0,5\n");
    assert_contains(run(test, "svm-predict rows m out").err,
                    "row 2 reads as 1.2, which is not a class");
}

TEST(rows_without_labels_are_predicted_and_not_scored) {
    write_data(test);
    assert_string_equal(
        run_ok(test, "svm-train -q data m && cut -d' ' -f2- data >bare && svm-predict bare m a"),
        "");
    run_ok(test, "svm-predict data m b && cmp a b");
}

TEST(warnings_are_printed_even_when_quiet) {
    write_data(test);
    outcome result = run(test, "svm-train -q --max-iter 1 -e 1e-12 data model");
    assert_int_equal(result.status, 0);
    assert_contains(result.err,
                    "warning: stopped at the limit of 1 iterations, with a residual of ");
    result = run(test, "grep '^2' data >one && svm-train -q one model");
    assert_contains(result.err, "only one class");
    assert_contains(read_text(test, "model"),
                    "nr_class 1\ntotal_sv 0\nrho\nlabel 2\nnr_sv 0\nSV\n");
}

static void assert_has_keys_of(json_t *report, json_t *released) {
    const char *key;
    json_t *value;
    json_object_foreach(released, key, value) {
        json_t *own = json_object_get(report, key);
        assert_true(own && (json_typeof(own) == json_typeof(value) ||
                            (json_is_boolean(own) && json_is_boolean(value))));
    }
}

TEST(the_report_describes_the_run_and_keeps_every_released_key) {
    write_data(test);
    const char *summary =
        run_ok(test, "svm-train -c 8 --seed 5 --precision double --threads 1 --report r.json data");
    json_t *report = json_load_file("r.json", 0, NULL);
    json_t *released = json_load_file(SOURCE_FOLDER "/tests/fixtures/0.1/report.json", 0, NULL);
    assert_true(report && released);
    assert_has_keys_of(report, released);
    assert_has_keys_of(json_object_get(report, "seconds"), json_object_get(released, "seconds"));
    assert_int_equal(json_integer_value(json_object_get(report, "rows")), 500);
    assert_int_equal(json_integer_value(json_object_get(report, "seed")), 5);
    assert_int_equal(json_integer_value(json_object_get(report, "threads")), 1);
    assert_string_equal(json_string_value(json_object_get(report, "precision")), "double");
    assert_string_equal(json_string_value(json_object_get(report, "residual_check")), "full");
    assert_contains(summary, formatted(test, "residual %.2g,",
                                       json_real_value(json_object_get(report, "residual"))));
    json_decref(report);
    json_decref(released);
}

/* OpenBLAS would map 128 MiB for each core as it is loaded, and as much for each thread that calls
 * it. */
TEST(under_a_limit_on_addresses_a_program_works_or_names_the_limit) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* which maps terabytes */
#endif
    if (plssvm_backend_built(PLSSVM_BACKEND_CUDA) || plssvm_backend_built(PLSSVM_BACKEND_HIP))
        skip(); /* whose libraries alone may not fit */
    const table table = make_table(test, 300, 4, 3, 1);
    write_table(&table, "data");
    run_ok(test, "svm-train data expected");
    static const char *const commands[] = {"svm-train --help", "svm-train --threads 40 data model",
                                           "svm-predict data expected out", "svm-tune data model",
                                           "nn-train --epochs 1 data network"};
    for (int limit = 100000; limit <= 700000; limit += 100000)
        for (int i = 0; i < LENGTH(commands); i++) {
            const outcome result =
                run(test, formatted(test, "ulimit -v %d; timeout 60 %s", limit, commands[i]));
            assert_in_range(result.status, 0, limit < (i == 0 ? 300000 : 500000));
            if (result.status != 0)
                assert_contains(result.err, formatted(test, " %d", limit));
        }
    assert_command_fails(test, "ulimit -d 100000; timeout 60 svm-train --help", "ulimit -d 100000");
    assert_command_fails(test, "ulimit -d 200000; timeout 60 svm-train data model",
                         "ulimit -d is 200000");
    run_ok(test, "ulimit -v 4000000; OMP_NUM_THREADS=3 svm-train --report report data model");
    assert_contains(read_text(test, "report"), "\"threads\": 3");
}
