/* Layers side by side, in a flat list: split, a branch's layers, branch, the next one's, ..., and
 * join or add.
 *
 * The input of each marker after the split is the result of a branch. Following `enclosing` from
 * the join thus visits all the results, last first, and ends at the split. */
#include "nn/layer.h"

#include <string.h>

/* A gradient that waits for the backward pass to reach its marker. A branch holds that of its own
 * input. A split holds the sum of what the branches after its first send back. */
enum { HELD };

static bool is_split(const layer *layer) {
    return is_kind(layer, PLSSVM_NN_SPLIT);
}

static void lay_out_split(layer *layer) {
    layer->out = layer->in;
    layer->scratch[HELD] = (shape){layer->info.inputs, EACH_INPUT};
}

static void split_forward(const stage *stage) {
    copy_values(stage, stage->in, stage->out);
}

static void split_backward(const stage *stage) {
    SWEEP(stage, stage->in_gradient, add,
          FROM(each(stage->out_gradient), each(stage->scratch[HELD])));
}

const layer_kind split_kind = {"split", .lay_out = lay_out_split, split_forward, split_backward};

static void lay_out_branch(layer *layer) {
    lay_out_split(layer);
    if (layer->enclosing)
        layer->out = split_of(layer)->in;
    else
        REFUSE_SHAPE(layer, "no split is open before it");
}

static void branch_forward(const stage *stage) {
    copy_values(stage, split_stage(stage)->in, stage->out);
}

static void branch_backward(const stage *stage) {
    const matrix sum = split_stage(stage)->scratch[HELD];
    if (stage->out_gradient.data)
        SWEEP(stage, sum, add, FROM(each(sum), each(stage->out_gradient)));
    if (stage->in_gradient.data)
        copy_values(stage, stage->scratch[HELD], stage->in_gradient);
}

const layer_kind branch_kind = {"branch", .lay_out = lay_out_branch, branch_forward,
                                branch_backward};

static void check_result(layer *join, const value_shape *result) {
    const value_shape *last = &join->in;
    const bool adds = is_kind(join, PLSSVM_NN_ADD);
    if (result->sequence != last->sequence || result->image.height != last->image.height ||
        result->image.width != last->image.width || (adds && result->channels != last->channels))
        REFUSE_SHAPE(join, "one branch gives %s, and another %s", name_shape(result).text,
                     name_shape(last).text);
    else if (last->sequence && memcmp(&result->steps, &last->steps, sizeof last->steps) != 0)
        REFUSE_SHAPE(join, "its branches give sequences of different lengths; end each in max or "
                           "mean, or give the convolutions padding=same");
}

static void lay_out_join(layer *join) {
    if (!join->enclosing || is_split(join->enclosing)) {
        REFUSE_SHAPE(
            join, "it needs a split and a branch before it, as in split,dense:4,branch,dense:4,%s",
            join->kind->name);
        return;
    }
    value_shape *out = &join->out;
    for (const layer *marker = join->enclosing; !is_split(marker); marker = marker->enclosing) {
        check_result(join, &marker->in);
        const bool adds = is_kind(join, PLSSVM_NN_ADD);
        const int64_t reversed = marker->in.reversed;
        const bool apart = adds ? reversed == out->reversed
                                : reversed == 0 || (reversed > 0 && out->reversed == out->channels);
        out->reversed = !apart ? MIXED_DIRECTIONS : adds ? reversed : out->reversed + reversed;
        out->channels += adds ? 0 : marker->in.channels;
    }
}

/* The rows of the join's outputs, or of their gradient, that a marker's result goes to. `end` is
 * where the next result's rows begin, and is moved to where these do. */
static matrix share_of(const stage *join, matrix all, const stage *marker, int64_t *end) {
    const int64_t channels = marker->layer->in.channels;
    *end = is_kind(join->layer, PLSSVM_NN_ADD) ? 0 : *end - channels;
    return rows_of(recut(all, join->layer->out.channels), *end, channels);
}

static void join_forward(const stage *join) {
    int64_t end = join->layer->out.channels;
    for (const stage *marker = join; !is_split(marker->layer); marker = marker->enclosing) {
        const matrix share = share_of(join, join->out, marker, &end);
        const bool adds = marker != join && is_kind(join->layer, PLSSVM_NN_ADD);
        SWEEP(join, share, add,
              FROM(each(recut(marker->in, share.rows)), adds ? each(share) : (operand){0}));
    }
}

static void join_backward(const stage *join) {
    int64_t end = join->layer->out.channels;
    for (const stage *marker = join; !is_split(marker->layer); marker = marker->enclosing) {
        const matrix share = share_of(join, join->out_gradient, marker, &end);
        if (marker->in_gradient.data)
            copy_values(
                join, share,
                recut(marker == join ? join->in_gradient : marker->scratch[HELD], share.rows));
    }
    SWEEP(join, split_stage(join)->scratch[HELD], fill, .constants = {0});
}

const layer_kind join_kind = {"join", .lay_out = lay_out_join, join_forward, join_backward};
const layer_kind add_kind = {"add", .lay_out = lay_out_join, join_forward, join_backward};
