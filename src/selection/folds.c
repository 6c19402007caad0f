#include "selection/folds.h"

#include "core/random.h"
#include "core/sort.h"
#include "core/vector.h"
#include "svm/fit.h"

/* The rows of a group have the class and the draw of its first row. */
typedef struct shuffled_row {
    double label; /* its class, or infinity for a row that takes no part */
    uint64_t draw;
    int64_t row;
    int64_t position; /* of its group, among all the groups */
} shuffled_row;

static int compare_rows(const void *a, const void *b) {
    const shuffled_row *left = a;
    const shuffled_row *right = b;
    if (left->label != right->label)
        return left->label < right->label ? -1 : 1;
    if (left->draw != right->draw)
        return left->draw < right->draw ? -1 : 1;
    return compare_integers(&left->row, &right->row);
}

int64_t groups_taking_part(const train_params *params) {
    int64_t count = 0;
    for (int64_t row = 0; row < params->dataset->rows.rows; row++)
        count += params->weights[row] > 0 && params->row_groups[row] == row;
    return count;
}

static plssvm_status shuffle(const train_params *params, shuffled_row *rows) {
    enum { STREAM = 0x666f6c64 }; /* any that the solver does not use */
    const plssvm_dataset *dataset = params->dataset;
    const int64_t *groups = params->row_groups;
    const bool classes = params->options.task == PLSSVM_TASK_CLASSIFICATION;
    random_stream random = random_stream_of(params->options.seed, STREAM);
    for (int64_t row = 0; row < dataset->rows.rows; row++) {
        if (params->weights[row] == 0)
            rows[row] = (shuffled_row){.label = INFINITY};
        else if (groups[row] < row)
            rows[row] = rows[groups[row]];
        else
            rows[row] =
                (shuffled_row){classes ? dataset->labels[row] : 0, .draw = random_bits(&random)};
        rows[row].row = row;
    }
    TRY(sort_items(&params->context->monitor, rows, dataset->rows.rows, sizeof *rows,
                   compare_rows));
    for (int64_t i = 1; i < dataset->rows.rows; i++)
        rows[i].position = rows[i - 1].position + (groups[rows[i].row] != groups[rows[i - 1].row]);
    return PLSSVM_OK;
}

static void keep_shares(const train_params *whole, const shuffled_row *rows, double share,
                        double *weights) {
    const shuffled_row *last = rows + whole->dataset->rows.rows;
    for (const shuffled_row *first = rows, *end = rows; first < last; first = end) {
        double all = 0;
        double kept = 0;
        for (; end < last && end->label == first->label; end++) {
            all += whole->weights[end->row];
            kept += weights[end->row];
        }
        for (const shuffled_row *member = first; kept > 0 && member < end; member++)
            weights[member->row] *= share * all / kept;
    }
}

static plssvm_status prepare(fold *fold, int64_t count) {
    const train_params *params = fold->params;
    monitor *monitor = &params->context->monitor;
    TRY(fit(params, &fold->model));
    TRY(dataset_like(monitor, params->dataset, fold->rows, count, &fold->held_out));
    return csr_select(monitor, params->context->options.threads, &params->dataset->rows, fold->rows,
                      count, &fold->held_out->rows);
}

plssvm_status for_each_fold(const train_params *whole, int64_t folds, bool pooled,
                            plssvm_status (*visit)(void *shared, fold *fold), void *shared) {
    const int64_t rows = whole->dataset->rows.rows;
    folds = smaller(folds, groups_taking_part(whole));
    pool pool = {.monitor = &whole->context->monitor};
    shuffled_row *shuffled = TAKE(&pool, shuffled_row, rows);
    int64_t *held_out = TAKE(&pool, int64_t, rows);
    train_params rest = *whole;
    rest.weights = TAKE(&pool, double, rows);
    rest.for_fold = true;
    plssvm_status status = pool.status;
    if (status == PLSSVM_OK)
        status = shuffle(whole, shuffled);
    for (int64_t index = 0; status == PLSSVM_OK && index < folds; index++) {
        fold fold = {.params = &rest, .rows = held_out};
        int64_t count = 0;
        for (const shuffled_row *at = shuffled; at < shuffled + rows; at++) {
            const bool held = at->position % folds == index;
            rest.weights[at->row] = held ? 0 : whole->weights[at->row];
            if (held)
                held_out[count++] = at->row;
        }
        if (pooled)
            keep_shares(whole, shuffled, 1 - 1 / (double)folds, rest.weights);
        status = prepare(&fold, count);
        rest.advises = false;
        if (status == PLSSVM_OK)
            status = visit(shared, &fold);
        plssvm_model_free(fold.model);
        plssvm_dataset_free(fold.held_out);
        if (fold.is_enough)
            break;
    }
    pool_free(&pool);
    return status;
}
