/* Files of word vectors: a frozen embedding starts with finite values, and keeps them. */
#include "parsers.h"
#include "support.h"

bool check_vectors(const char *bytes, size_t size) {
    plssvm_context *context = make_context();
    const memory_file file = file_of(bytes, size);
    plssvm_dataset *rows;
    REQUIRE_OK(context,
               plssvm_dataset_from_dense(context, 2, 1, (double[]){1, 2}, (double[]){1, 2}, &rows));
    plssvm_nn_fit_options options = plssvm_nn_fit_defaults();
    options.layers = "embedding:4:3:frozen,tanh";
    options.vectors_path = file.path;
    plssvm_nn_train_options training = plssvm_nn_train_defaults();
    training.epochs = 1;
    training.precision = PLSSVM_PRECISION_DOUBLE;
    plssvm_nn *network;
    const bool accepted =
        was_accepted(context, plssvm_nn_fit(context, rows, &options, &training, &network), &file);
    REQUIRE(!accepted ||
            are_finite(plssvm_nn_describe(network)->parameters, plssvm_nn_parameters(network)));
    plssvm_nn_free(network);
    plssvm_dataset_free(rows);
    file_close(&file);
    plssvm_context_free(context);
    return accepted;
}
