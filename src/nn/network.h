/* The inside of a network. */
#ifndef PLSSVM_NN_NETWORK_H
#define PLSSVM_NN_NETWORK_H

#include "context/context.h"
#include "nn/layer.h"

enum { MAX_LAYERS = 1024, MAX_PARAMETERS = 1 << 28 };

struct plssvm_nn {
    plssvm_nn_info info;
    value_shape in;
    int64_t words; /* every input is a whole number below this; 0 without an embedding */
    uint64_t seed;
    layer *layers[MAX_LAYERS];
    double *parameters;
    int64_t most_parameters;   /* MAX_PARAMETERS, unless a file really holds more */
    struct encoding *encoding; /* NULL unless it was fitted to a data set */

    /* What a training that resumes has left: all velocities, then all squares; or NULL. */
    double *optimizer_state;
    plssvm_nn_method state_method;
    int64_t state_updates;
    int64_t state_epochs;

    plssvm_nn_report report; /* its `epochs` is 0 until the network is trained */
    char device_name[DEVICE_NAME_SIZE];
};

plssvm_status network_create(monitor *monitor, const plssvm_nn_options *options,
                             plssvm_nn **network);

/* The checks before and after a new layer's shape is inferred. The first imports its optimizer. */
plssvm_status check_layer_options(monitor *monitor, const plssvm_nn *network, layer *layer);
plssvm_status check_layer_shape(monitor *monitor, const plssvm_nn *network, const layer *layer);

/* Checks a layer and appends it, but does not allocate its parameters. */
plssvm_status network_append(monitor *monitor, plssvm_nn *network, const plssvm_nn_layer *options);

/* Allocates and initializes the parameters of the layers from `first` on. `values` is for a layer
 * with PLSSVM_NN_INIT_VALUES. A failure removes those layers. */
plssvm_status network_initialize(monitor *monitor, plssvm_nn *network, int64_t first,
                                 const double *values);

void network_truncate(plssvm_nn *network, int64_t layers);

/* Of the values after so many first layers. */
static inline const value_shape *shape_after(const plssvm_nn *network, int64_t layers) {
    return layers > 0 ? &network->layers[layers - 1]->out : &network->in;
}

/* The split or branch that a new layer would be enclosed by; NULL if all splits are closed. */
const layer *open_branch(const plssvm_nn *network);

#define UNCLOSED_SPLIT "a split is never closed; end its last branch with join or add"

/* Takes over a complete encoding, and sets `*encoding` to NULL. */
void network_adopt(plssvm_nn *network, struct encoding **encoding);

/* Fails unless the network has an encoding. */
plssvm_status require_fitted(monitor *monitor, const plssvm_nn *network);

/* Whether the loss applies this layer's function itself: a softmax or a sigmoid. */
bool loss_includes(const plssvm_nn *network, const layer *layer);

/* The layers before the loss: all but a last one that the loss includes. */
int64_t layers_before_loss(const plssvm_nn *network);

/* About how many multiply-adds the forward pass of one example of `steps` steps takes. */
double network_operations(const plssvm_nn *network, double steps);

/* Sets a layer's parameters as its options say. */
void initialize_layer(const layer *layer, uint64_t seed, int64_t index, const double *values,
                      double *parameters);

#endif
