/* Network files: they compute, and do so in the same way once saved and loaded again. */
#include "parsers.h"
#include "support.h"

#include <plssvm_c/nn.h>

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <zlib.h>

/* A short file can rightly describe a pass of billions of values. Only small ones are run. */
enum { MOST_VALUES = 1 << 14, ARRAY_STEPS = 3 };

static int64_t steps_of(const plssvm_nn_info *info) {
    return info->steps > 0 ? info->steps : info->takes_sequences ? ARRAY_STEPS : 1;
}

static bool is_small(const plssvm_nn *network) {
    const plssvm_nn_info *info = plssvm_nn_describe(network);
    int64_t values = info->inputs * steps_of(info);
    for (int64_t index = 0; index < info->layers; index++)
        values += plssvm_nn_describe_layer(network, index)->outputs *
                  plssvm_nn_output_steps(network, index + 1, steps_of(info));
    return values <= MOST_VALUES && info->parameters <= MOST_VALUES;
}

static int64_t output_count(const plssvm_nn *network) {
    const plssvm_nn_info *info = plssvm_nn_describe(network);
    return SAMPLE_ROWS * info->outputs * plssvm_nn_output_steps(network, 0, steps_of(info));
}

static bool run_on_arrays(plssvm_context *context, const plssvm_nn *network, double *outputs) {
    const plssvm_nn_info *info = plssvm_nn_describe(network);
    const int64_t count = SAMPLE_ROWS * steps_of(info) * info->inputs;
    double *inputs = allocate(count, sizeof(double));
    for (int64_t i = 0; i < count; i++)
        inputs[i] = (double)(i % 3);
    plssvm_nn_data data = plssvm_nn_data_of(SAMPLE_ROWS, inputs);
    data.steps = steps_of(info);
    const plssvm_status status = plssvm_nn_outputs(context, network, &data, NULL, outputs);
    free(inputs);
    return was_computed(context, status);
}

static bool run_on_rows(plssvm_context *context, const plssvm_nn *network, double *outputs) {
    const plssvm_model_info *head = plssvm_nn_describe(network)->predicts;
    for (int64_t index = 0; index < head->classes; index++)
        for (int64_t other = 0; other < index; other++)
            REQUIRE(head->labels[index] != head->labels[other]);
    plssvm_dataset *rows = sample_rows(context);
    double predictions[SAMPLE_ROWS];
    const bool computed = was_computed(
        context, plssvm_nn_predict(context, network, rows, NULL, predictions, outputs, NULL));
    REQUIRE(!computed || are_finite(SAMPLE_ROWS, predictions));
    plssvm_dataset_free(rows);
    return computed;
}

/* NULL if the outputs overflow. */
static double *outputs_of(plssvm_context *context, const plssvm_nn *network) {
    const plssvm_nn_info *info = plssvm_nn_describe(network);
    double *outputs = allocate(output_count(network), sizeof(double));
    if (!(info->predicts ? run_on_rows : run_on_arrays)(context, network, outputs)) {
        free(outputs);
        return NULL;
    }
    REQUIRE(are_finite(output_count(network), outputs));
    return outputs;
}

static void require_same_outputs(plssvm_context *context, const plssvm_nn *a, const plssvm_nn *b) {
    const int64_t count = output_count(a);
    REQUIRE(count == output_count(b));
    double *of_a = outputs_of(context, a);
    double *of_b = outputs_of(context, b);
    REQUIRE(of_a && of_b ? have_same_bits(count, of_a, of_b) : of_a == of_b);
    free(of_a);
    free(of_b);
}

static void require_same_when_saved(plssvm_context *context, const plssvm_nn *network) {
    const memory_file first = file_of("", 0);
    const memory_file second = file_of("", 0);
    plssvm_nn *again;
    REQUIRE_OK(context, plssvm_nn_save(context, network, first.path));
    REQUIRE_OK(context, plssvm_nn_load(context, first.path, &again));
    REQUIRE_OK(context, plssvm_nn_save(context, again, second.path));
    REQUIRE(files_are_equal(&first, &second));
    if (is_small(network))
        require_same_outputs(context, network, again);
    plssvm_nn_free(again);
    file_close(&first);
    file_close(&second);
}

/* As docs/files.md defines it, for tokens that only white space separates. */
static uLong checksum_of(const char *bytes, size_t size) {
    uLong checksum = 0;
    for (size_t begin = 0, end = 0; begin < size; begin = ++end) {
        while (end < size && !isspace((unsigned char)bytes[end]))
            end++;
        if (end > begin)
            checksum = crc32_z(crc32_z(checksum, (const Bytef *)bytes + begin, end - begin),
                               (const Bytef *)" ", 1);
    }
    return checksum;
}

/* Hardly any mutation would get past the checksum, so an input that has none is given the right
 * one.
 */
static memory_file sealed_file_of(const char *bytes, size_t size) {
    const memory_file file = file_of(bytes, size);
    if (!memmem(bytes, size, "checksum", strlen("checksum"))) {
        char line[32];
        snprintf(line, sizeof line, "\nchecksum %lu\n", checksum_of(bytes, size));
        file_append(&file, line, strlen(line));
    }
    return file;
}

bool check_network(const char *bytes, size_t size) {
    plssvm_context *context = make_context();
    const memory_file file = sealed_file_of(bytes, size);
    plssvm_nn *network;
    const bool accepted =
        was_accepted(context, plssvm_nn_load(context, file.path, &network), &file);
    REQUIRE(accepted == (network != NULL));
    if (accepted)
        require_same_when_saved(context, network);
    plssvm_nn_free(network);
    file_close(&file);
    plssvm_context_free(context);
    return accepted;
}
