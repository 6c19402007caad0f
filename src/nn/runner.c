#include "nn/runner.h"

#include "backends/device_matrix.h"
#include "core/memory.h"
#include "core/random.h"

#include <math.h>
#include <stdlib.h>

/* Each matrix starts at a cache line, on any device. */
enum { ALIGNMENT = 128 };

/* A bump allocator. Without `base`, it only measures. `used` is a double so it cannot overflow. */
typedef struct arena {
    char *base;
    real_type type;
    double used;
} arena;

static matrix arena_take(arena *arena, int64_t rows, int64_t columns) {
    const matrix made = {arena->type, rows, columns, rows,
                         arena->base ? arena->base + (int64_t)arena->used : NULL};
    arena->used +=
        ALIGNMENT * ceil((double)rows * (double)columns * (double)arena->type / ALIGNMENT);
    return made;
}

static bool learns(const layer *layer) {
    return layer->info.parameters > 0 && !layer->info.frozen;
}

/* The columns of a layer's matrix for a batch; `columns` is as in the shape of its scratch. */
static int64_t batch_columns(const layer *layer, int64_t columns, int64_t examples, int64_t steps) {
    if (columns == EACH_INPUT || columns == EACH_OUTPUT)
        return examples *
               columns_of_example(columns == EACH_INPUT ? &layer->in : &layer->out, steps);
    return columns == EACH_EXAMPLE ? examples : columns;
}

/* A packed matrix in a flat array. */
static matrix reshape(matrix flat, int64_t first, int64_t rows, int64_t columns) {
    return (matrix){flat.type, rows, columns, rows, rows_of(flat, first, 0).data};
}

/* Whether a stage's outputs depend on a parameter that learns, and so need a gradient. */
static bool follows_learner(const stage *stage) {
    if (is_kind(stage->layer, PLSSVM_NN_BRANCH))
        return split_stage(stage)->in_gradient.data;
    if (!closes_split(stage->layer))
        return stage->learns || stage->in_gradient.data;
    for (const struct stage *split = split_stage(stage); stage != split; stage = stage->enclosing)
        if (stage->in_gradient.data)
            return true;
    return false;
}

/* Allocates a stage's outputs and scratch, and sets its views of the shared matrices. */
static void lay_out_stage(runner *runner, arena *arena, int64_t index) {
    const layer *layer = runner->examples->network->layers[index];
    const int64_t steps = runner->examples->longest;
    stage stage = {layer, .device = runner->device,
                   .learns = runner->use >= USE_GRADIENT && learns(layer)};
    stage.out = arena_take(arena, layer->info.outputs,
                           batch_columns(layer, EACH_OUTPUT, runner->batch, steps));
    for (int i = 0; i < MAX_SCRATCH; i++)
        stage.scratch[i] =
            arena_take(arena, layer->scratch[i].rows,
                       batch_columns(layer, layer->scratch[i].columns, runner->batch, steps));
    if (!arena->base)
        return;
    runner->learns |= stage.learns;
    stage.enclosing = layer->enclosing ? &runner->stages[layer->enclosing->index] : NULL;
    stage.in = index > 0 ? runner->stages[index - 1].out : runner->inputs;
    if (index > 0)
        stage.in_gradient = runner->stages[index - 1].out_gradient;
    if (follows_learner(&stage))
        stage.out_gradient = reshape(runner->deltas[index % 2], 0, stage.out.rows, 0);
    for (int64_t i = 0, first = layer->info.first_parameter; i < MAX_BLOCKS; i++) {
        const shape block = layer->blocks[i].shape;
        stage.parameters[i] = reshape(runner->state.parameters, first, block.rows, block.columns);
        if (runner->use >= USE_GRADIENT)
            stage.gradients[i] = reshape(runner->state.gradient, first, block.rows, block.columns);
        first += block.rows * block.columns;
    }
    runner->stages[index] = stage;
}

static void lay_out(runner *runner, arena *arena) {
    const examples *examples = runner->examples;
    const plssvm_nn *network = examples->network;
    const int64_t count = network->info.parameters;
    const int64_t columns = runner->batch * examples->longest;
    runner->state.parameters = arena_take(arena, count, 1);
    runner->state.gradient = arena_take(arena, count, runner->use >= USE_GRADIENT);
    runner->state.velocity = arena_take(arena, count, runner->use >= USE_TRAINING);
    runner->state.squares = arena_take(arena, count, runner->use >= USE_TRAINING);
    runner->average = arena_take(arena, count, runner->use >= USE_TRAINING);
    runner->best = arena_take(arena, count, runner->use >= USE_TRAINING);
    runner->inputs = arena_take(arena, network->info.inputs, columns);
    runner->state.norm_sums = arena_take(arena, NORM_SUMS, runner->use >= USE_TRAINING);
    runner->state.squared_norm = arena_take(arena, 1, runner->use >= USE_TRAINING);
    runner->targets = arena_take(arena, target_column_height(examples),
                                 runner->batch * rows_for(examples, examples->longest));
    int64_t most_values = 0;
    for (int64_t index = 0; index < examples->layers; index++) {
        const value_shape *out = &network->layers[index]->out;
        most_values =
            larger(most_values, values_of(out) * columns_of_example(out, examples->longest));
    }
    for (int i = 0; i < 2; i++)
        runner->deltas[i] =
            arena_take(arena, most_values, runner->use >= USE_GRADIENT ? runner->batch : 0);
    runner->state.gathered = runner->deltas[0]; /* which is free after the backward pass */
    for (int64_t index = 0; index < examples->layers; index++)
        lay_out_stage(runner, arena, index);
}

double runner_bytes(const runner *runner) {
    struct runner copy = *runner;
    arena arena = {NULL, runner->type, ALIGNMENT};
    lay_out(&copy, &arena);
    return arena.used;
}

plssvm_status runner_create(runner *runner) {
    device *device = runner->device;
    runner->stages = memory_resize(device->monitor, NULL, runner->examples->layers, sizeof(stage));
    if (!runner->stages)
        return PLSSVM_ERROR_MEMORY;
    TRY(buffer_create(device, (int64_t)runner_bytes(runner), &runner->memory));
    char *base = runner->memory;
    lay_out(runner, &(arena){base + -(uintptr_t)base % ALIGNMENT, runner->type, 0});
    return runner_reset(runner, runner->examples->network->parameters);
}

plssvm_status runner_reset(runner *runner, const double *parameters) {
    device *device = runner->device;
    const optimizer_state *state = &runner->state;
    runner->samples = 0;
    TRY(matrix_write(device, &state->parameters, parameters, state->parameters.rows));
    const matrix zeroed[] = {state->gradient, state->velocity, state->squares, runner->average};
    for (int64_t i = 0; i < LENGTH(zeroed); i++)
        TRY(sweep_now(device, zeroed[i], (sweep){.formula = FORMULA_fill}));
    return PLSSVM_OK;
}

void runner_free(runner *runner) {
    if (runner->memory)
        runner->device->ops->release(runner->device, runner->memory);
    free(runner->stages);
}

static void begin_batch(stage *stage, const batch *batch, int64_t index) {
    const layer *layer = stage->layer;
    stage->queue = batch->queue;
    stage->examples = batch->examples;
    stage->steps = columns_of_example(&layer->in, batch->steps);
    stage->lengths = batch->lengths;
    stage->words = batch->words;
    stage->drops = batch->drops;
    stage->seed = random_stream_of(batch->seed, (uint64_t)index).state;
    stage->in.columns = stage->in_gradient.columns = batch->examples * stage->steps;
    stage->out.columns = stage->out_gradient.columns =
        batch_columns(layer, EACH_OUTPUT, batch->examples, batch->steps);
    for (int i = 0; i < MAX_SCRATCH; i++)
        stage->scratch[i].columns =
            batch_columns(layer, layer->scratch[i].columns, batch->examples, batch->steps);
}

static matrix gather(const runner *runner, const batch *batch, matrix all, const int64_t *list,
                     matrix batch_part) {
    queue_sweep(runner->device, batch->queue, batch_part,
                (sweep){.formula = FORMULA_gather, FROM(each(all)), .list = list});
    return batch_part;
}

matrix runner_forward(runner *runner, const batch *batch, matrix all_inputs) {
    matrix values = gather(runner, batch, all_inputs, batch->input_list,
                           columns_of(runner->inputs, 0, batch->examples * batch->steps));
    for (int64_t index = 0; index < runner->examples->layers; index++) {
        stage *stage = &runner->stages[index];
        begin_batch(stage, batch, index);
        stage->layer->kind->forward(stage);
        values = stage->out;
    }
    return values;
}

void runner_loss(runner *runner, const batch *batch, matrix outputs, matrix all_targets,
                 bool learns, matrix losses) {
    static const formula formulas[] = {[PLSSVM_NN_LOSS_SQUARED] = FORMULA_squared_loss,
                                       [PLSSVM_NN_LOSS_LOGISTIC] = FORMULA_logistic_loss,
                                       [PLSSVM_NN_LOSS_SOFTMAX] = FORMULA_softmax_loss};
    const examples *examples = runner->examples;
    const int64_t width = examples->target_width;
    const matrix targets = gather(runner, batch, all_targets, batch->target_list,
                                  columns_of(runner->targets, 0, outputs.columns));
    sweep job = {.formula = formulas[examples->network->info.loss],
                 .depth = outputs.rows,
                 .constants = {examples->data.classes != NULL}};
    if (learns && runner->learns)
        job.operands[LOSS_GRADIENTS] = each(runner->stages[examples->layers - 1].out_gradient);
    job.operands[LOSS_OUTPUTS] = each(outputs);
    job.operands[LOSS_TARGETS] = each(targets);
    job.operands[LOSS_WEIGHTS] = each(rows_of(targets, width, width));
    job.operands[LOSS_TRAINS] = each(rows_of(targets, 2 * width, 1));
    queue_sweep(runner->device, batch->queue, losses, job);
}

void runner_backward(runner *runner, bool accumulates) {
    for (int64_t index = runner->examples->layers - 1; index >= 0; index--) {
        stage *stage = &runner->stages[index];
        stage->accumulates = accumulates;
        if (stage->out_gradient.data || stage->in_gradient.data)
            stage->layer->kind->backward(stage);
    }
}

static void find_squared_norm(runner *runner, device_queue *queue) {
    const optimizer_state *state = &runner->state;
    queue_sweep(runner->device, queue, state->norm_sums, (sweep){.formula = FORMULA_fill});
    for (int64_t index = 0; index < runner->examples->layers; index++)
        if (runner->stages[index].learns)
            add_squared_gradient(&runner->stages[index], state);
    runner->device->ops->queue_sum(
        queue, &(row_sums){recut(state->norm_sums, 1), .sums = state->squared_norm});
}

void runner_update(runner *runner, device_queue *queue, const update *update) {
    for (int64_t index = 0; index < runner->examples->layers; index++)
        runner->stages[index].queue = queue;
    if (update->clip_norm > 0)
        find_squared_norm(runner, queue);
    for (int64_t index = 0; index < runner->examples->layers; index++)
        if (runner->stages[index].learns)
            optimizer_step(&runner->stages[index], &runner->state, update);
}

/* With a weight that falls as 1 / samples, the average spans a fixed fraction of the training. */
void runner_sample(runner *runner, device_queue *queue) {
    const double REACH = 9;
    queue_sweep(runner->device, queue, runner->average,
                (sweep){.formula = FORMULA_blend,
                        FROM(each(runner->state.parameters)),
                        .constants = {REACH / (REACH + (double)runner->samples++)}});
}
