/* Tables and stored scalings, from C. */
#include "harness.h"

#include <stdio.h>

static plssvm_dataset *read_table(fixture *test, const char *text) {
    plssvm_dataset *dataset;
    write_text("table", text);
    assert_ok(plssvm_dataset_read(test->context, "table", &dataset));
    return dataset;
}

static plssvm_model *fit_plane(fixture *test, const char *text) {
    plssvm_train_options options = plssvm_train_defaults();
    options.task = PLSSVM_TASK_REGRESSION;
    options.kernel = PLSSVM_KERNEL_LINEAR;
    options.cost = 1e9;
    plssvm_dataset *dataset = read_table(test, text);
    plssvm_model *model;
    assert_ok(plssvm_train(test->context, dataset, &options, &model));
    plssvm_dataset_free(dataset);
    return model;
}

/* y = 2 x, plus 10 for b. */
TEST(a_table_that_was_read_on_its_own_is_predicted_by_the_models_columns) {
    plssvm_model *model = fit_plane(test, "x,c,y\n1,a,2\n2,b,14\n3,a,6\n6,b,22\n");
    plssvm_dataset *rows = read_table(test, "c,note,x\nb,hello,5\nb,again,7\n");
    double predicted[2];
    assert_ok(plssvm_predict(test->context, model, rows, NULL, predicted));
    assert_near(predicted[0], 20, 1e-5);
    assert_near(predicted[1], 24, 1e-5);

    plssvm_metrics *metrics;
    const plssvm_metrics_summary *summary;
    assert_ok(plssvm_metrics_create(test->context, model, PLSSVM_DETAIL_TOTALS, &metrics));
    assert_ok(plssvm_metrics_add(test->context, metrics, rows, predicted, NULL));
    assert_ok(plssvm_metrics_summarize(test->context, metrics, &summary));
    assert_int_equal(summary->rows, 0); /* x is no label */
    plssvm_metrics_free(metrics);
    plssvm_dataset_free(rows);

    rows = read_table(test, "x,c,y\n,b,0\n100,a,0\n"); /* the mean of training is 3 */
    assert_ok(plssvm_predict(test->context, model, rows, NULL, predicted));
    assert_near(predicted[0], 16, 1e-5);
    plssvm_dataset_free(rows);
    plssvm_model_free(model);
}

TEST(the_order_of_dates_that_one_piece_shows_holds_for_the_next) {
    plssvm_model *model = fit_plane(test, "d,y\n13/01/2024,13\n20/01/2024,20\n");
    write_text("new", "d\n01/14/2024\n02/01/2024\n");
    plssvm_reader_options options = plssvm_reader_defaults();
    options.schema = plssvm_model_schema(model);
    options.piece_rows = 1;
    plssvm_reader *reader;
    assert_ok(plssvm_reader_open(test->context, "new", &options, &reader));
    for (int row = 0; row < 2; row++) {
        plssvm_dataset *piece;
        double predicted;
        assert_ok(plssvm_reader_next(test->context, reader, &piece));
        assert_ok(plssvm_predict(test->context, model, piece, NULL, &predicted));
        assert_near(predicted, row == 0 ? 14 : 32, 1e-4);
        plssvm_dataset_free(piece);
    }
    plssvm_reader_free(reader);
    plssvm_model_free(model);
}

TEST(a_predictor_scales_the_features_of_an_array) {
    plssvm_model *model = fit_plane(test, "x,c,y\n1,a,2\n2,b,14\n3,a,6\n6,b,22\n");
    const plssvm_schema *schema = plssvm_model_schema(model);
    assert_int_equal(plssvm_model_describe(model)->scaling, PLSSVM_SCALING_STANDARD);
    assert_int_equal(plssvm_schema_columns(schema), 3);
    assert_string_equal(plssvm_schema_name(schema, 1), "c");
    assert_int_equal(plssvm_schema_features(schema, 1), 2);
    plssvm_predictor *predictor;
    const double rows[] = {0, 0, 1, 4, 1, 0};
    double predicted[2];
    assert_ok(plssvm_predictor_create(test->context, model, NULL, &predictor));
    for (int count = 1; count <= 2; count++) {
        assert_ok(plssvm_predictor_dense(predictor, count, 3, rows, predicted, NULL, NULL));
        assert_near(predicted[count - 1], count == 1 ? 10 : 8, 1e-5);
    }
    assert_fails(plssvm_predictor_dense(predictor, 1, 2, rows, predicted, NULL, NULL),
                 PLSSVM_ERROR_DATA, "became 3 features");
    plssvm_predictor_free(predictor);
    plssvm_model_free(model);
}

TEST(sparse_rows_stay_sparse_when_they_are_scaled_or_have_nominal_attributes) {
    plssvm_dataset *dataset = read_table(
        test, "@relation r\n@attribute a {0,1}\n@attribute b real\n@attribute c real\n"
              "@attribute class {p,q}\n@data\n{0 1}\n{1 -5,3 q}\n{2 7}\n{3 q}\n{0 1,3 q}\n");
    assert_int_equal(plssvm_dataset_nonzeros(dataset), 4);
    plssvm_train_options options = plssvm_train_defaults();
    for (options.scaling = PLSSVM_SCALING_STANDARD; options.scaling <= PLSSVM_SCALING_RANGE;
         options.scaling++) {
        plssvm_model *model;
        const int64_t *starts;
        assert_ok(plssvm_train(test->context, dataset, &options, &model));
        plssvm_model_view_vectors(model, &starts, &(const int32_t *){0}, &(const double *){0});
        assert_int_equal(starts[5], 4);
        plssvm_model_free(model);
    }
    plssvm_dataset_free(dataset);
}

static void write_long_table(const char *last_line) {
    FILE *file = fopen("table", "w");
    fputs("x;c;y\n", file);
    for (int row = 0; row < 400000; row++) /* only the first windows have cells of two lines */
        fprintf(file, "%d,5;\"k%d%s\";c%d\n", row, row / 100000,
                row < 100000 ? "\n\n\n\n\n\n." : "", row / 150000);
    fputs(last_line, file);
    fclose(file);
}

TEST(threads_that_share_a_table_agree_on_its_words_and_lines) {
    test->options.threads = 3;
    restart_context(test);
    write_long_table("");
    plssvm_dataset *dataset;
    const int64_t *starts;
    const int32_t *indices;
    const double *values;
    assert_ok(plssvm_dataset_read(test->context, "table", &dataset));
    plssvm_dataset_view_csr(dataset, &starts, &indices, &values);
    assert_int_equal(plssvm_dataset_rows(dataset), 400000);
    for (int64_t row = 0; row < 400000; row++) {
        assert_true(values[starts[row]] == (double)row + 0.5);
        assert_int_equal(indices[starts[row] + 1], 2 + row / 100000);
        assert_int_equal(plssvm_dataset_labels(dataset)[row], row / 150000);
    }
    plssvm_dataset_free(dataset);
    write_long_table("oops;k0;c0\n");
    assert_fails(plssvm_dataset_read(test->context, "table", &dataset), PLSSVM_ERROR_DATA,
                 "line 1000002, column 'x'");
    write_long_table("1;k0\n");
    assert_fails(plssvm_dataset_read(test->context, "table", &dataset), PLSSVM_ERROR_DATA,
                 "line 1000002 has 2 cells");
}
