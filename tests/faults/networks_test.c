/* Networks and matrices, short of memory. */
#include "faults/starve.h"
#include "networks.h"

#include <string.h>

#define FIXTURES SOURCE_FOLDER "/tests/fixtures/"
#define LAYERS "delays:taps=1/0,lstm:2:name=a,dropout:0.2,recurrent:2,mean,dense:2:optimizer=sgd"

static plssvm_nn_train_options one_epoch(void) {
    plssvm_nn_train_options options = plssvm_nn_train_defaults();
    options.epochs = 1;
    return options;
}

static void copy_parameters(const plssvm_nn *network, double *results) {
    memcpy(results, plssvm_nn_parameters(network),
           (size_t)plssvm_nn_describe(network)->parameters * sizeof(double));
}

static plssvm_status build(plssvm_context *context, const void *input, double *results) {
    (void)input;
    plssvm_nn_options options = plssvm_nn_defaults();
    options.inputs = 2;
    options.sequences = 1;
    plssvm_nn *network;
    TRY(plssvm_nn_create(context, &options, &network));
    const plssvm_status status = plssvm_nn_add_text(context, network, LAYERS);
    if (status == PLSSVM_OK)
        copy_parameters(network, results);
    /* Layers that a failure leaves behind spoil the results of the run that follows it. */
    results[MOST_RESULTS - 1] += status != PLSSVM_OK && plssvm_nn_describe(network)->layers > 0;
    plssvm_nn_free(network);
    return status;
}

static plssvm_status copy_network(plssvm_context *context, const void *path, double *results) {
    (void)results;
    plssvm_nn *network;
    TRY(plssvm_nn_load(context, path, &network));
    const plssvm_status status = plssvm_nn_save(context, network, JOB_FILE);
    plssvm_nn_free(network);
    return status;
}

TEST(building_loading_and_saving_networks_survive_each_failed_allocation) {
    static const char *const names[] = {"arrays", "regression", "sequences"};
    starve(test, "building", build, NULL);
    for (int i = 0; i < LENGTH(names); i++)
        starve(test, names[i], copy_network, formatted(test, FIXTURES "0.1/%s.network", names[i]));
}

typedef struct lesson {
    plssvm_nn *network;
    const double *parameters; /* before the training */
    plssvm_nn_data data;
} lesson;

static plssvm_status pass(plssvm_context *context, const void *input, double *results) {
    const lesson *lesson = input;
    plssvm_nn_score scores[PLSSVM_NN_MASKS];
    TRY(plssvm_nn_outputs(context, lesson->network, &lesson->data, NULL, results + 1));
    TRY(plssvm_nn_loss(context, lesson->network, &lesson->data, NULL, scores));
    results[0] = scores[PLSSVM_NN_TRAINING].sum;
    return plssvm_nn_gradient(context, lesson->network, &lesson->data, NULL, scores,
                              results + MOST_RESULTS / 2);
}

/* Only a success puts the parameters back, so a failure that moves them spoils the next run. */
static plssvm_status learn(plssvm_context *context, const void *input, double *results) {
    const lesson *lesson = input;
    const plssvm_nn_train_options options = one_epoch();
    TRY(plssvm_nn_train(context, lesson->network, &lesson->data, &options));
    copy_parameters(lesson->network, results);
    memcpy(plssvm_nn_parameters(lesson->network), lesson->parameters,
           (size_t)plssvm_nn_describe(lesson->network)->parameters * sizeof(double));
    return PLSSVM_OK;
}

static lesson lesson_of(fixture *test, bool sequences, const char *layers) {
    static const int32_t classes[EXAMPLES] = {0, 1, 1, 0, 1};
    lesson made = {.network = make_network(test, 2, sequences, PLSSVM_NN_LOSS_SOFTMAX, layers)};
    made.parameters = parameters_now(test);
    made.data = wave_examples(test);
    made.data.classes = classes;
    return made;
}

TEST(card_or_cpu_a_network_survives_each_failed_allocation) {
    const bool on_cpu = test->options.backend == PLSSVM_BACKEND_OPENMP;
    const lesson lesson = lesson_of(test, on_cpu, on_cpu ? LAYERS : "dense:2");
    starve(test, "passes", pass, &lesson);
    starve(test, "training", learn, &lesson);
}

static plssvm_status fit(plssvm_context *context, const void *dataset, double *results) {
    plssvm_nn_fit_options options = plssvm_nn_fit_defaults();
    options.layers = "recurrent:3";
    options.steps = 2;
    options.validation = 0.3;
    const plssvm_nn_train_options training = one_epoch();
    plssvm_nn *network;
    plssvm_dataset *features;
    plssvm_metrics *metrics;
    plssvm_status status;
    TRY(plssvm_nn_fit(context, dataset, &options, &training, &network));
    TRY_OR_CLEAN(
        plssvm_nn_predict(context, network, dataset, NULL, results, results + 100, results + 200));
    TRY_OR_CLEAN(plssvm_nn_metrics_create(context, network, PLSSVM_DETAIL_CLASSES, &metrics));
    plssvm_metrics_free(metrics);
    TRY_OR_CLEAN(plssvm_nn_features(context, network, dataset, NULL, &features));
    results[300] = (double)plssvm_dataset_nonzeros(features);
    plssvm_dataset_free(features);
cleanup:
    plssvm_nn_free(network);
    return status;
}

TEST(a_network_for_a_data_set_survives_each_failed_allocation) {
    write_text("data", "cat 1:1\ndog 2:1\ncat 1:2\ndog 2:3\ncat 1:4 2:1\ndog 2:2\ncat 1:3\n");
    plssvm_dataset *dataset;
    assert_ok(plssvm_dataset_read(test->context, "data", &dataset));
    starve(test, "fitting and predicting", fit, dataset);
    plssvm_dataset_free(dataset);
}

static plssvm_status fit_words(plssvm_context *context, const void *dataset, double *results) {
    plssvm_nn_fit_options options = plssvm_nn_fit_defaults();
    options.layers = "embedding:5:1,split,conv:2:2,max,branch,gru:1:bidirectional,last,join";
    options.steps = PLSSVM_NN_STEPS_AUTO;
    options.validation_set = dataset;
    options.vectors_path = "vectors";
    plssvm_nn_train_options training = one_epoch();
    training.resumes = 1;
    plssvm_nn *network;
    plssvm_nn *copy = NULL;
    char *bytes = NULL;
    size_t size;
    plssvm_status status;
    TRY(plssvm_nn_fit(context, dataset, &options, &training, &network));
    TRY_OR_CLEAN(plssvm_nn_refit(context, network, dataset, NULL, &training));
    TRY_OR_CLEAN(plssvm_nn_to_bytes(context, network, &bytes, &size));
    TRY_OR_CLEAN(plssvm_nn_from_bytes(context, bytes, size, &copy));
    status = plssvm_nn_predict(context, copy, dataset, NULL, NULL, results, NULL);
cleanup:
    plssvm_bytes_free(bytes);
    plssvm_nn_free(copy);
    plssvm_nn_free(network);
    return status;
}

TEST(a_network_for_words_survives_each_failed_allocation) {
    write_text("data", "cat 1:1\ndog 1:2 2:1\ncat 1:4 2:1 3:3\n");
    write_text("vectors", "4 0.5\n");
    plssvm_dataset *dataset;
    assert_ok(plssvm_dataset_read(test->context, "data", &dataset));
    starve(test, "words", fit_words, dataset);
    plssvm_dataset_free(dataset);
}

static plssvm_status multiply(plssvm_context *context, const void *input, double *results) {
    (void)input;
    plssvm_matrix *whole;
    plssvm_matrix *halves[2] = {0};
    plssvm_status status;
    TRY(plssvm_matrix_create(context, PLSSVM_PRECISION_FLOAT, 2, 4, &whole));
    TRY_OR_CLEAN(plssvm_matrix_upload(context, whole, (double[]){1, 2, 3, 4, 5, 6, 7, 8}, 2));
    for (int64_t half = 0; half < 2; half++)
        TRY_OR_CLEAN(plssvm_matrix_view(context, whole, 0, 2, 2 * half, 2, &halves[half]));
    TRY_OR_CLEAN(
        plssvm_matrix_multiply(context, 1, halves[0], true, halves[0], false, 1, halves[1]));
    TRY_OR_CLEAN(plssvm_matrix_clip(context, whole, 2, 30));
    status = plssvm_matrix_download(context, whole, results, 2);
cleanup:
    plssvm_matrix_free(whole);
    plssvm_matrix_free(halves[0]);
    plssvm_matrix_free(halves[1]);
    return status;
}

TEST(card_or_cpu_matrices_survive_each_failed_allocation) {
    starve(test, "matrices", multiply, NULL);
}
