#include "nn/examples.h"

#include "core/vector.h"
#include "nn/encoding.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>

void plssvm_nn_data_init(plssvm_nn_data *data, size_t size) {
    const plssvm_nn_data defaults = {.steps = 1};
    options_export(data, size, &defaults, sizeof defaults);
}

static const char *fault_of_loss(const examples *examples) {
    const plssvm_nn *network = examples->network;
    const plssvm_nn_data *data = &examples->data;
    int64_t before = examples->layers - 1;
    while (before >= 0 && network->layers[before]->in.sequence &&
           !network->layers[before]->out.sequence)
        before--;
    if (before >= 0 && !examples->dataset && loss_includes(network, network->layers[before]))
        return "the loss would repeat a softmax or sigmoid layer; make that the last, or drop it";
    if (!data->targets == !data->classes)
        return "a loss needs either targets or classes";
    if (examples->outputs > 1 || examples->dataset)
        return NULL;
    if (network->info.loss == PLSSVM_NN_LOSS_SOFTMAX)
        return "the softmax of one output is always 1; use the logistic loss";
    return data->classes ? "classes need an output each; for a single output, give targets" : NULL;
}

static const char *fault_of(const examples *examples) {
    const plssvm_nn_data *data = &examples->data;
    if (examples->network->encoding && !examples->dataset)
        return "the network was fitted to a data set, whose features it picks and scales; give it "
               "one through plssvm_nn_predict() or plssvm_nn_features()";
    if (open_branch(examples->network))
        return UNCLOSED_SPLIT;
    if (data->examples < 1 || data->examples > MAX_ROWS || data->steps < 1 ||
        data->steps > MAX_WIDTH)
        return "examples must be from 1 to 2147483647, and steps from 1 to 16777216";
    if (!examples->network->info.takes_sequences && (data->steps != 1 || data->lengths))
        return "the data has steps or lengths, and the network takes no sequences";
    if (!data->inputs && !examples->dataset)
        return "the data has no inputs";
    return examples->scored ? fault_of_loss(examples) : NULL;
}

static void count_example(examples *examples, int64_t length) {
    examples->longest = larger(examples->longest, length);
    examples->total_steps += length;
    examples->total_rows += rows_for(examples, length);
}

plssvm_status examples_complete(monitor *monitor, const plssvm_nn_data *given, examples *examples) {
    const plssvm_nn *network = examples->network;
    plssvm_nn_data *data = &examples->data;
    *data = plssvm_nn_data_of(0, NULL);
    TRY(options_import(monitor, given, data, sizeof *data));
    examples->out = shape_after(network, examples->layers);
    examples->outputs = values_of(examples->out);
    examples->target_width = data->classes ? 1 : examples->outputs;
    const char *fault = fault_of(examples);
    if (fault)
        return FAIL(monitor, PLSSVM_ERROR_ARGUMENT, "%s", fault);
    for (int64_t example = 0; example < data->examples; example++) {
        const int64_t length = length_of(examples, example);
        if (length < 1 || length > data->steps)
            return FAIL(monitor, PLSSVM_ERROR_DATA,
                        "example %" PRId64 ": its length is %" PRId64
                        "; it must be from 1 to the %" PRId64 " steps",
                        example, length, data->steps);
        count_example(examples, length);
    }
    return PLSSVM_OK;
}

/* The data set that holds an example, whose number becomes that of its row there. */
static const plssvm_dataset *dataset_of(const examples *examples, int64_t *example) {
    if (!examples->dataset || *example < examples->dataset->rows.rows)
        return examples->dataset;
    *example -= examples->dataset->rows.rows;
    return examples->second_dataset;
}

example_name name_example(const examples *examples, int64_t example) {
    example_name name;
    const plssvm_dataset *dataset = dataset_of(examples, &example);
    if (dataset)
        snprintf(name.text, sizeof name.text, "%s: row %" PRId64, dataset->name,
                 row_number(dataset, example));
    else
        snprintf(name.text, sizeof name.text, "example %" PRId64, example);
    return name;
}

static bool fits(double value, real_type type) {
    return fabs(value) <= (type == REAL_FLOAT ? FLT_MAX : DBL_MAX);
}

static const char *why_unfit(double value) {
    return isfinite(value) ? "is too large for float; scale it, or compute in double"
                           : "is not finite";
}

static bool is_input(const plssvm_nn *network, double value, real_type type) {
    return network->words ? value >= 0 && value < (double)network->words && value == floor(value)
                          : fits(value, type);
}

static plssvm_status refuse_input(monitor *monitor, const examples *examples, int64_t example,
                                  int64_t position, double value) {
    const plssvm_nn *network = examples->network;
    char why[128];
    if (network->words)
        snprintf(why, sizeof why,
                 "is %.15g, and the embedding's words are the whole numbers from 0 to %" PRId64,
                 value, network->words - 1);
    else
        snprintf(why, sizeof why, "%s", why_unfit(value));
    const example_name name = name_example(examples, example);
    if (examples->dataset)
        return FAIL(
            monitor, PLSSVM_ERROR_DATA, "%s: %s %s", name.text,
            name_feature(examples->dataset, (int32_t)encoding_index(network->encoding, position))
                .letters,
            why);
    return FAIL(monitor, PLSSVM_ERROR_DATA, "%s: input %" PRId64 " of step %" PRId64 " %s",
                name.text, position % network->info.inputs, position / network->info.inputs, why);
}

plssvm_status write_inputs(monitor *monitor, const examples *examples, int64_t example,
                           real_type type, double *columns) {
    const plssvm_nn *network = examples->network;
    const int64_t width = network->info.inputs;
    const int64_t count = length_of(examples, example) * width;
    int64_t row = example;
    const plssvm_dataset *dataset = dataset_of(examples, &row);
    if (dataset)
        encode_row(network->encoding, &dataset->rows, row, count, columns);
    else
        copy_vector(count, examples->data.inputs + example * examples->data.steps * width, columns);
    for (int64_t position = 0; position < count; position++)
        if (!is_input(network, columns[position], type))
            return refuse_input(monitor, examples, example, position, columns[position]);
    return PLSSVM_OK;
}

/* The listed examples' parts of an array that has `width` items for each of their rows. */
static const void *select_rows(pool *pool, const examples *all, const void *array, int64_t width,
                               size_t item_size, const int64_t *list, int64_t count) {
    const int64_t row_bytes = width * (int64_t)item_size;
    const int64_t stride = padded_rows(all) * row_bytes;
    char *copy = array && all->scored ? TAKE(pool, char, count *stride) : NULL;
    for (int64_t i = 0; copy && i < count; i++)
        memcpy(copy + i * stride, (const char *)array + list[i] * stride,
               (size_t)(rows_of_example(all, list[i]).count * row_bytes));
    return copy;
}

plssvm_status examples_select(pool *pool, const examples *all, real_type type, const int64_t *list,
                              int64_t count, examples *selection) {
    const plssvm_nn_data *given = &all->data;
    const int64_t stride = given->steps * all->network->info.inputs;
    const int64_t width = all->target_width;
    double *inputs = TAKE(pool, double, count *stride);
    int64_t *lengths = TAKE(pool, int64_t, count);
    *selection = *all;
    selection->dataset = selection->second_dataset = NULL;
    selection->longest = selection->total_steps = selection->total_rows = 0;
    plssvm_nn_data *data = &selection->data;
    data->examples = count;
    data->inputs = inputs;
    data->lengths = lengths;
    data->targets = select_rows(pool, all, given->targets, width, sizeof(double), list, count);
    data->classes = select_rows(pool, all, given->classes, 1, sizeof(int32_t), list, count);
    data->weights = select_rows(pool, all, given->weights, width, sizeof(double), list, count);
    for (int mask = 0; mask < PLSSVM_NN_MASKS; mask++)
        data->masks[mask] =
            select_rows(pool, all, given->masks[mask], 1, sizeof(bool), list, count);
    TRY(pool->status);
    for (int64_t i = 0; i < count; i++) {
        TRY(write_inputs(pool->monitor, all, list[i], type, inputs + i * stride));
        lengths[i] = length_of(all, list[i]);
        count_example(selection, lengths[i]);
    }
    return PLSSVM_OK;
}

static uint8_t masks_of(const plssvm_nn_data *data, int64_t row) {
    unsigned masks = 0;
    for (unsigned mask = 0; mask < PLSSVM_NN_MASKS; mask++)
        masks |= (unsigned)(data->masks[mask] && data->masks[mask][row]) << mask;
    return (uint8_t)(masks || data->masks[PLSSVM_NN_TRAINING] ? masks : 1U << PLSSVM_NN_TRAINING);
}

static plssvm_status check_target(monitor *monitor, const examples *examples, int64_t row,
                                  real_type type, double target, double weight) {
    const char *what = examples->data.classes ? "class" : "target";
    const char *fault = NULL;
    if (examples->data.classes) {
        if (target < 0 || target >= (double)examples->outputs)
            fault = "is neither -1 nor the number of an output, counted from 0";
    } else if (!fits(target, type)) {
        fault = why_unfit(target);
    } else if (examples->network->info.loss != PLSSVM_NN_LOSS_SQUARED &&
               (target < 0 || target > 1)) {
        fault = "is not a probability, as this loss needs";
    }
    if (!fault && (weight < 0 || !fits(weight, type))) {
        what = "weight";
        fault = weight < 0 ? "is negative" : why_unfit(weight);
        target = weight;
    }
    const int64_t example = row / padded_rows(examples);
    return fault ? FAIL(monitor, PLSSVM_ERROR_DATA, "%s: the %s %g %s",
                        name_example(examples, example).text, what, target, fault)
                 : PLSSVM_OK;
}

plssvm_status write_targets(monitor *monitor, const examples *examples, int64_t row, real_type type,
                            double *column, row_role *role) {
    const plssvm_nn_data *data = &examples->data;
    const int64_t width = examples->target_width;
    const bool together = examples->network->info.loss == PLSSVM_NN_LOSS_SOFTMAX;
    uint8_t masks = masks_of(data, row);
    for (int64_t i = 0; masks && together && data->targets && i < width; i++)
        masks = isnan(data->targets[row * width + i]) ? 0 : masks;
    int64_t count = 0;
    for (int64_t i = 0, at = row * width; i < width; i++, at++) {
        const double target = data->classes   ? data->classes[at]
                              : data->targets ? data->targets[at]
                                              : NAN;
        const bool counts = masks && (data->classes ? target != -1 : !isnan(target));
        column[i] = counts ? target : 0;
        column[width + i] = !counts ? 0 : data->weights ? data->weights[at] : 1;
        TRY(check_target(monitor, examples, row, type, column[i], column[width + i]));
        count += counts * (data->classes ? examples->outputs : 1);
    }
    if (together)
        count = count > 0;
    *role = (row_role){(int32_t)count, count > 0 ? masks : 0};
    column[2 * width] = role->masks >> PLSSVM_NN_TRAINING & 1;
    return PLSSVM_OK;
}
