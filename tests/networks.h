/* Small networks and their examples, for the tests. */
#ifndef PLSSVM_TESTS_NETWORKS_H
#define PLSSVM_TESTS_NETWORKS_H

#include "oracle.h"

/* Replaces the test's network. */
plssvm_nn *make_network(fixture *test, int64_t inputs, bool sequences, plssvm_nn_loss_kind loss,
                        const char *layers);

/* sin(phase + 0.7 i + 0.013 i^2) times the amplitude, which fixtures/pytorch.py computes alike. */
double *wave(fixture *test, int64_t count, double amplitude, double phase);

/* Sets all parameters to a wave, so that no bias or peephole is zero. */
void set_wave_parameters(fixture *test, double amplitude);

/* Five examples for the test's network. Sequences have 4, 1, 3, 4 and 2 steps, and NaN after them.
 */
enum { EXAMPLES = 5, STEPS = 4 };
plssvm_nn_data wave_examples(fixture *test);

/* The rows of outputs that the test's network gives for the data. */
int64_t output_rows(fixture *test, const plssvm_nn_data *data);

plssvm_nn_pass_options pass_in(plssvm_precision precision);

/* A copy of the parameters. */
double *parameters_now(fixture *test);

#endif
