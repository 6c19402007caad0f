/* Data sets, scaling, and the files of SVMs, short of memory. */
#include "faults/starve.h"

#include <zlib.h>

#define FIXTURES SOURCE_FOLDER "/tests/fixtures/"

/* Takes the data set over. */
static plssvm_status summarize(plssvm_dataset *dataset, double *results) {
    const uint32_t checksum = plssvm_dataset_checksum(dataset);
    for (int bit = 0; bit < 32; bit++)
        results[bit] = checksum >> bit & 1;
    plssvm_dataset_free(dataset);
    return PLSSVM_OK;
}

static plssvm_status read_data(plssvm_context *context, const void *path, double *results) {
    plssvm_dataset *dataset;
    TRY(plssvm_dataset_read(context, path, &dataset));
    return summarize(dataset, results);
}

static plssvm_status read_pieces(plssvm_context *context, const void *path, double *results) {
    plssvm_reader_options options = plssvm_reader_defaults();
    options.piece_rows = 2;
    plssvm_reader *reader;
    TRY(plssvm_reader_open(context, path, &options, &reader));
    plssvm_dataset *piece;
    plssvm_status status;
    for (; (status = plssvm_reader_next(context, reader, &piece)) == PLSSVM_OK && piece;
         results += 32)
        summarize(piece, results);
    plssvm_reader_free(reader);
    return status;
}

TEST(reading_data_survives_each_failed_allocation) {
    write_text("words", "cat 3:1 1:2\ndog 2:1\ncat 1:4\nbird 900000:1\nemu 1:1\n");
    write_text("arff", "@relation r\n@attribute a numeric\n@attribute b real\n"
                       "@attribute class {yes,'no'}\n@data\n1,2,yes\n{1 3,2 no}\n4,5,no\n");
    gzFile zipped = gzopen("zipped", "w");
    assert_true(gzputs(zipped, read_text(test, FIXTURES "three.train")) > 0);
    assert_int_equal(gzclose(zipped), Z_OK);
    starve(test, "numbers", read_data, FIXTURES "three.train");
    starve(test, "gzip", read_data, "zipped");
    starve(test, "ARFF", read_data, "arff");
    starve(test, "CSV", read_data, SOURCE_FOLDER "/tests/fuzz/corpus/data/spreadsheet.csv");
    starve(test, "ARFF in pieces", read_pieces, "arff");
    starve(test, "words in pieces", read_pieces, "words");
}

static plssvm_status copy_arrays(plssvm_context *context, const void *input, double *results) {
    static const double values[] = {1, 2, 3, 4};
    (void)input;
    plssvm_dataset *dataset;
    TRY(plssvm_dataset_from_dense(context, 2, 2, values, values, &dataset));
    summarize(dataset, results);
    TRY(plssvm_dataset_from_csr(context, 2, 3, (int64_t[]){0, 3, 4}, (int32_t[]){2, 0, 1, 1},
                                values, values, &dataset));
    plssvm_status status = plssvm_dataset_set_weights(context, dataset, values);
    if (status == PLSSVM_OK)
        status = plssvm_dataset_read_weights(context, dataset, "weights");
    summarize(dataset, results + 32);
    return status;
}

TEST(arrays_and_weights_survive_each_failed_allocation) {
    write_text("weights", "1\n2\n");
    starve(test, "arrays", copy_arrays, NULL);
}

/* Without ranges, the rows are printed as they are. */
static plssvm_status print_with(plssvm_context *context, const plssvm_dataset *dataset,
                                const plssvm_ranges *ranges) {
    plssvm_output *output;
    TRY(plssvm_output_check(context, JOB_FILE));
    TRY(plssvm_output_open(context, JOB_FILE, &output));
    plssvm_status status = ranges ? plssvm_ranges_print(context, ranges, dataset, output)
                                  : plssvm_dataset_print(context, dataset, true, output);
    if (status == PLSSVM_OK)
        status = plssvm_output_commit(context, output);
    plssvm_output_free(output);
    return status;
}

static plssvm_status print_data(plssvm_context *context, const void *dataset, double *results) {
    (void)results;
    return print_with(context, dataset, NULL);
}

static plssvm_status scale_anew(plssvm_context *context, const void *dataset, double *results) {
    plssvm_ranges *ranges;
    plssvm_dataset *scaled;
    plssvm_status status;
    TRY(plssvm_ranges_measure(context, dataset, NULL, &ranges));
    TRY_OR_CLEAN(plssvm_ranges_apply(context, ranges, dataset, &scaled));
    summarize(scaled, results);
    status = plssvm_ranges_save(context, ranges, JOB_FILE);
cleanup:
    plssvm_ranges_free(ranges);
    return status;
}

static plssvm_status scale_alike(plssvm_context *context, const void *dataset, double *results) {
    (void)results;
    plssvm_ranges *ranges;
    TRY(plssvm_ranges_load(context, "ranges", &ranges));
    const plssvm_status status = print_with(context, dataset, ranges);
    plssvm_ranges_free(ranges);
    return status;
}

TEST(scaling_and_writing_data_survive_each_failed_allocation) {
    plssvm_dataset *dataset;
    write_text("data", "cat 1:2 3:1\ndog 2:1 2000000000:3\ncat 1:4\n");
    assert_ok(plssvm_dataset_read(test->context, "data", &dataset));
    starve(test, "printing", print_data, dataset);
    starve(test, "new ranges", scale_anew, dataset);
    write_text("ranges", read_text(test, JOB_FILE));
    starve(test, "saved ranges", scale_alike, dataset);
    plssvm_dataset_free(dataset);
}

static plssvm_status copy_model(plssvm_context *context, const void *path, double *results) {
    (void)results;
    plssvm_model *model;
    TRY(plssvm_model_load(context, path, &model));
    char *bytes;
    size_t size;
    plssvm_status status = plssvm_model_to_bytes(context, model, &bytes, &size);
    plssvm_model_free(model);
    TRY(status);
    status = plssvm_model_from_bytes(context, bytes, size, &model);
    plssvm_bytes_free(bytes);
    TRY(status);
    status = plssvm_model_save(context, model, JOB_FILE);
    plssvm_model_free(model);
    return status;
}

TEST(loading_and_saving_models_survive_each_failed_allocation) {
    static const char *const names[] = {"probabilities", "error-scale", "one-class",
                                        "one-vs-all",    "text-labels", "precomputed"};
    for (int i = 0; i < LENGTH(names); i++)
        starve(test, names[i], copy_model, formatted(test, FIXTURES "0.1/%s.model", names[i]));
    starve(test, "preparation", copy_model, FIXTURES "0.2/birds.model");
}

static plssvm_status train_and_predict(plssvm_context *context, const void *path, double *results) {
    plssvm_dataset *datasets[2] = {0};
    plssvm_model *model = NULL;
    plssvm_status status;
    TRY_OR_CLEAN(plssvm_dataset_read(context, path, &datasets[0]));
    TRY_OR_CLEAN(plssvm_dataset_read(context, path, &datasets[1]));
    TRY_OR_CLEAN(plssvm_train(context, datasets[0], NULL, &model));
    status = plssvm_decision_values(context, model, datasets[1], NULL, results);
cleanup:
    plssvm_model_free(model);
    plssvm_dataset_free(datasets[0]);
    plssvm_dataset_free(datasets[1]);
    return status;
}

TEST(preparing_a_table_survives_each_failed_allocation) {
    starve(test, "table", train_and_predict, FIXTURES "0.2/birds.csv");
}
