#include "svm/far_rows.h"

#include "core/vector.h"

/* Fewer vectors than this do not show the range of the training rows; nor do sparse ones whose
 * columns have fewer entries on average. */
enum { FEWEST_VECTORS = 20, FEWEST_PER_COLUMN = 4 };

enum { SAMPLED_ROWS = 101 };

/* A row is far if its distance from the vectors' bounding box is this share of their mean distance
 * from their centre; or for a radial kernel, if gamma times that distance exceeds the exponent. */
static const double SHARE_OF_NORM = 0.75;
static const double RADIAL_EXPONENT = 5;

static double gap_to(interval range, kernel_metric metric, double value) {
    return norm_term(metric, value - fmin(fmax(value, range.low), range.high));
}

/* `of_empty` is the distance of a row without entries. */
static double distance_from_box(const feature_space *space, const interval *box, double of_empty,
                                const csr *rows, int64_t row) {
    double distance = of_empty;
    for (int64_t at = rows->starts[row]; at < rows->starts[row + 1]; at++) {
        const int64_t feature = feature_of(space, rows->indices[at]);
        const interval range = feature < 0 ? (interval){0, 0} : box[feature];
        distance +=
            gap_to(range, space->metric, rows->values[at]) - gap_to(range, space->metric, 0);
    }
    return distance;
}

static bool most_are_far(const feature_space *space, const interval *box, double limit,
                         const csr *rows) {
    double of_empty = 0;
    for (int64_t feature = 0; feature < space->features; feature++)
        of_empty += gap_to(box[feature], space->metric, 0);
    const int64_t sampled = smaller(SAMPLED_ROWS, rows->rows);
    int64_t far = 0;
    for (int64_t i = 0; i < sampled; i++) {
        const double distance =
            distance_from_box(space, box, of_empty, rows, i * rows->rows / sampled);
        far += space->gamma * (distance - 1e-12 * of_empty) > limit; /* allows for rounding */
    }
    return 2 * far > sampled;
}

/* Whether the rows count from 0 where the model counts from 1, or the other way round. Sparse rows
 * may well lack the model's last index. */
static bool indices_are_shifted(const column_list *columns, const csr *rows) {
    int64_t lowest = MAX_INDEX;
    int64_t highest = -1;
    for (int64_t row = 0; row < rows->rows; row++)
        if (rows->starts[row] < rows->starts[row + 1]) {
            lowest = smaller(lowest, rows->indices[rows->starts[row]]);
            highest = larger(highest, rows->indices[rows->starts[row + 1] - 1]);
        }
    const int64_t first = columns->indices[0];
    const int64_t last = columns->indices[columns->count - 1];
    return (lowest == first - 1 && highest == last - 1) ||
           (lowest == 0 && first > 0 && highest < last) ||
           (lowest == first + 1 && highest == last + 1);
}

plssvm_status warn_of_far_rows(monitor *monitor, const prepared_model *prepared,
                               const plssvm_dataset *dataset) {
    const plssvm_model *model = prepared->model;
    const feature_space *space = &prepared->space;
    const int64_t vectors = model->vectors.rows;
    if (!kernel_is_precomputed(space->kernel) && space->columns.count > 0 && !dataset->cells &&
        indices_are_shifted(&space->columns, &dataset->rows)) {
        monitor_warn(
            monitor,
            "the indices of %s seem to be the model's moved by one, so its predictions may mean "
            "little; %s",
            dataset->name,
            worded(monitor, "check that both files count them from the same number",
                   "check the columns, or zero_based if the rows came from a file"));
        return PLSSVM_OK;
    }
    if (!kernel_is_formed(space->kernel) || model->info.task == PLSSVM_TASK_NOVELTY ||
        vectors < FEWEST_VECTORS ||
        csr_nonzeros(&model->vectors) < FEWEST_PER_COLUMN * space->features)
        return PLSSVM_OK;
    double limit = SHARE_OF_NORM * sum(vectors, prepared->norms) / (double)vectors;
    if (space->radial && space->metric != METRIC_CHI)
        limit = fmin(limit, RADIAL_EXPONENT);
    pool pool = {.monitor = monitor};
    interval *box;
    const plssvm_status status = columns_extremes(&pool, &space->columns, &model->vectors, &box);
    if (status == PLSSVM_OK && most_are_far(space, box, limit, &dataset->rows))
        monitor_warn(
            monitor,
            "most rows of %s lie far outside the model's rows, so their predictions mean "
            "little; %s",
            dataset->name,
            model_scales(model)
                ? "the model scales rows itself, so give them in the units of the training data"
                : worded(
                      monitor,
                      "scale them as the training data was (svm-scale -r), and check that their "
                      "indices are the same",
                      "scale them as the training data was, and check the order of the columns"));
    pool_free(&pool);
    return status;
}
