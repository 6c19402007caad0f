/* Data files and tables: tidy rows, the same whole and in pieces, that can be scaled and rewritten.
 */
#include "parsers.h"
#include "support.h"

#include <math.h>
#include <string.h>

static void require_tidy(plssvm_context *context, const plssvm_dataset *dataset) {
    const int64_t rows = plssvm_dataset_rows(dataset);
    const features own = features_of(context, dataset);
    REQUIRE(rows > 0);
    for (int64_t row = 0; row < rows; row++)
        for (int64_t entry = own.starts[row], before = -1; entry < own.starts[row + 1]; entry++) {
            REQUIRE(own.indices[entry] > before);
            REQUIRE(own.indices[entry] <= plssvm_dataset_features(dataset));
            REQUIRE(own.values[entry] != 0 && isfinite(own.values[entry]));
            before = own.indices[entry];
        }
    REQUIRE(!plssvm_dataset_labels(dataset) || are_finite(rows, plssvm_dataset_labels(dataset)));
    features_free(&own);
}

static void require_scalable(plssvm_context *context, const plssvm_dataset *dataset) {
    plssvm_ranges *ranges;
    if (!was_computed(context, plssvm_ranges_measure(context, dataset, NULL, &ranges)))
        return;
    plssvm_dataset *scaled;
    REQUIRE_OK(context, plssvm_ranges_apply(context, ranges, dataset, &scaled));
    const features own = features_of(context, scaled);
    for (int64_t entry = 0; entry < plssvm_dataset_nonzeros(scaled); entry++)
        REQUIRE(fabs(own.values[entry]) <= 1);
    features_free(&own);
    plssvm_dataset_free(scaled);
    plssvm_ranges_free(ranges);
}

static plssvm_status open_reader(plssvm_context *context, const memory_file *file,
                                 plssvm_label_kind labels, int64_t piece_rows,
                                 plssvm_reader **reader) {
    plssvm_reader_options options = plssvm_reader_defaults();
    options.labels = labels;
    options.piece_rows = piece_rows;
    return plssvm_reader_open(context, file->path, &options, reader);
}

static plssvm_status read_whole(plssvm_context *context, const memory_file *file,
                                plssvm_label_kind labels, plssvm_dataset **dataset) {
    plssvm_reader *reader;
    *dataset = NULL;
    plssvm_status status = open_reader(context, file, labels, 0, &reader);
    if (status == PLSSVM_OK)
        status = plssvm_reader_next(context, reader, dataset);
    plssvm_reader_free(reader);
    return status;
}

/* `whole` is NULL if the file was refused. */
static void require_same_in_pieces(plssvm_context *context, const memory_file *file,
                                   plssvm_label_kind labels, const plssvm_dataset *whole) {
    const int64_t rows = whole ? plssvm_dataset_rows(whole) : 0;
    plssvm_reader *reader;
    plssvm_status status = open_reader(context, file, labels, 2 + rows / 4, &reader);
    int64_t first = 0;
    for (plssvm_dataset *piece; status == PLSSVM_OK; plssvm_dataset_free(piece)) {
        status = plssvm_reader_next(context, reader, &piece);
        if (!piece)
            break;
        if (whole)
            require_same_rows(context, whole, first, piece);
        first += plssvm_dataset_rows(piece);
    }
    REQUIRE(was_accepted(context, status, file) == (whole != NULL));
    REQUIRE(!whole || first == rows);
    plssvm_reader_free(reader);
}

static void require_same_when_printed(plssvm_context *context, const plssvm_dataset *dataset) {
    const double *labels = plssvm_dataset_labels(dataset);
    const char *first_name = labels ? plssvm_dataset_label_name(dataset, labels[0]) : NULL;
    if (first_name && strchr("%@", first_name[0])) /* that is how ARFF begins */
        return;
    /* The blank line keeps a label from being taken for a compressor's signature. */
    const memory_file file = file_of("\n", 1);
    plssvm_output *output;
    REQUIRE_OK(context, plssvm_output_open(context, file.path, &output));
    REQUIRE_OK(context, plssvm_dataset_print(context, dataset, true, output));
    REQUIRE_OK(context, plssvm_output_commit(context, output));
    plssvm_output_free(output);

    plssvm_dataset *again;
    REQUIRE_OK(context, read_whole(context, &file,
                                   first_name ? PLSSVM_LABELS_TEXT : PLSSVM_LABELS_AUTO, &again));
    REQUIRE(plssvm_dataset_rows(again) == plssvm_dataset_rows(dataset));
    require_same_rows(context, dataset, 0, again);
    plssvm_dataset_free(again);
    file_close(&file);
}

/* Only a table has a label to choose. */
static bool is_table(plssvm_context *context, const memory_file *file) {
    plssvm_reader_options options = plssvm_reader_defaults();
    options.label = "none";
    plssvm_reader *reader;
    const plssvm_status status = plssvm_reader_open(context, file->path, &options, &reader);
    plssvm_reader_free(reader);
    return status != PLSSVM_ERROR_ARGUMENT;
}

/* Pieces follow the schema of the whole, once that has been saved and loaded. They are judged by
 * fewer rows, so they may be refused. */
static void require_pieces_to_follow(plssvm_context *context, const memory_file *file,
                                     const plssvm_dataset *whole) {
    plssvm_ranges *ranges;
    if (!was_computed(context, plssvm_ranges_measure(context, whole, NULL, &ranges)))
        return;
    const memory_file saved = file_of("", 0);
    REQUIRE_OK(context, plssvm_ranges_save(context, ranges, saved.path));
    plssvm_ranges_free(ranges);
    REQUIRE_OK(context, plssvm_ranges_load(context, saved.path, &ranges));
    plssvm_reader_options options = plssvm_reader_defaults();
    options.schema = plssvm_ranges_schema(ranges);
    options.piece_rows = 2;
    plssvm_reader *reader;
    plssvm_status status = plssvm_reader_open(context, file->path, &options, &reader);
    for (plssvm_dataset *piece; status == PLSSVM_OK; plssvm_dataset_free(piece)) {
        status = plssvm_reader_next(context, reader, &piece);
        if (!piece)
            break;
        require_tidy(context, piece);
        REQUIRE(plssvm_dataset_features(piece) == plssvm_dataset_features(whole));
    }
    was_accepted(context, status, file);
    plssvm_reader_free(reader);
    plssvm_ranges_free(ranges);
    file_close(&saved);
}

static bool check_rows(plssvm_context *context, const memory_file *file, plssvm_label_kind labels) {
    plssvm_dataset *dataset;
    const bool accepted = was_accepted(context, read_whole(context, file, labels, &dataset), file);
    REQUIRE(accepted == (dataset != NULL));
    const bool table = is_table(context, file);
    if (!table)
        require_same_in_pieces(context, file, labels, dataset);
    if (accepted)
        require_tidy(context, dataset);
    if (accepted && table)
        require_pieces_to_follow(context, file, dataset);
    else if (accepted)
        require_same_when_printed(context, dataset);
    if (accepted && labels == PLSSVM_LABELS_AUTO)
        require_scalable(context, dataset);
    plssvm_dataset_free(dataset);
    return accepted;
}

static bool check_after(const char *opening, const char *bytes, size_t size) {
    plssvm_context *context = make_context();
    const memory_file file = file_of(opening, strlen(opening));
    file_append(&file, bytes, size);
    const bool accepted = check_rows(context, &file, PLSSVM_LABELS_AUTO);
    check_rows(context, &file, PLSSVM_LABELS_TEXT);
    file_close(&file);
    plssvm_context_free(context);
    return accepted;
}

bool check_data(const char *bytes, size_t size) {
    return check_after("", bytes, size);
}

/* One more such line does no harm, and keeps the fuzzer from straying into the other format. */
bool check_arff(const char *bytes, size_t size) {
    return check_after("@relation fuzzed\n", bytes, size);
}
