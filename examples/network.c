/* A network learns that one series repeats another, two steps late, and prints its four taps. */
#include <math.h>
#include <plssvm_c/nn.h>
#include <stdio.h>
#include <stdlib.h>

enum { SERIES = 64, STEPS = 20 };

int main(void) {
    static double inputs[SERIES * STEPS], targets[SERIES * STEPS];
    for (int i = 0; i < SERIES * STEPS; i++) {
        inputs[i] = rand() % 3 - 1;
        targets[i] = i % STEPS < 2 ? NAN : inputs[i - 2]; /* NaN does not count */
    }
    plssvm_nn_data data = plssvm_nn_data_of(SERIES, inputs);
    data.steps = STEPS;
    data.targets = targets;

    plssvm_nn_options shape = plssvm_nn_defaults();
    shape.inputs = 1;
    shape.sequences = 1;
    plssvm_nn_optimizer sgd = plssvm_nn_optimizer_of(PLSSVM_NN_SGD);
    plssvm_nn_layer filter = plssvm_nn_layer_of(PLSSVM_NN_WEIGHTING, 1);
    filter.optimizer = &sgd;

    plssvm_context *context = NULL;
    plssvm_nn *network = NULL;
    const bool failed =
        plssvm_context_create(NULL, &context) || plssvm_nn_create(context, &shape, &network) ||
        plssvm_nn_add_text(context, network, "delays:3") ||
        plssvm_nn_add(context, network, &filter) || plssvm_nn_train(context, network, &data, NULL);
    if (failed)
        fprintf(stderr, "%s\n", plssvm_last_error(context));
    for (int tap = 0; !failed && tap < 4; tap++)
        printf("%.2f%c", fabs(plssvm_nn_parameters(network)[tap]), tap < 3 ? ' ' : '\n');

    plssvm_nn_free(network);
    plssvm_context_free(context);
    return failed;
}
