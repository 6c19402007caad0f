#include "svm/row_scorer.h"

#include "backends/openmp/single_row.h"
#include "core/float_mode.h"
#include "core/vector.h"

plssvm_status row_scorer_start(row_scorer *scorer, prepared_model *prepared, device *host,
                               const feature_space *space) {
    if (scorer->prepared)
        return PLSSVM_OK;
    const plssvm_model *model = prepared->model;
    pool_free(&scorer->pool);
    *scorer = (row_scorer){.packing = prepared_model_packing(prepared, host, space, REAL_DOUBLE),
                           .pool = {.monitor = host->monitor}};
    TRY(prepared_model_host_vectors(prepared, &scorer->packing, &scorer->vectors));
    pool *pool = &scorer->pool;
    scorer->row = packing_take_row(&scorer->packing, pool);
    scorer->scattered = TAKE(pool, double, scorer->row.sparse ? scorer->row.features : 0);
    scorer->kernel_values = TAKE(pool, double, round_up(model->vectors.rows, SINGLE_ROW_PADDING));
    scorer->group_sums = TAKE(pool, double, model->width);
    TRY(pool->status);
    scorer->prepared = prepared;
    return PLSSVM_OK;
}

static const double *form_values(const row_scorer *scorer, span range) {
    device_rows others = scorer->vectors;
    others.count = range.count;
    others.values = (double *)others.values + range.first * others.stride;
    others.offsets = (double *)others.offsets + range.first;
    others.starts = others.sparse ? others.starts + range.first : NULL;
    return single_row_form(scorer->packing.device,
                           &(single_row){&scorer->packing.kernel, &scorer->row, &others,
                                         scorer->scattered, scorer->kernel_values});
}

/* `run` is some of the group's vectors, counted from its first, and `values` are theirs. */
static void add_terms(const row_scorer *scorer, int64_t index, span run, const double *values,
                      double *scores) {
    const plssvm_model *model = scorer->prepared->model;
    const span group = model->groups[index];
    const matrix coefficients = {REAL_DOUBLE, run.count, model->width, group.count,
                                 scorer->prepared->coefficients + group.first * model->width +
                                     run.first};
    single_row_sum(scorer->packing.device, &coefficients, values, scorer->group_sums);
    for (int64_t column = 0; column < model->width; column++)
        scores[score_of_column(model, index, column)] += scorer->group_sums[column];
}

static void add_all_terms(const row_scorer *scorer, double *scores) {
    const plssvm_model *model = scorer->prepared->model;
    const double *values = form_values(scorer, (span){0, model->vectors.rows});
    for (int64_t index = 0; index < model->group_count; index++)
        add_terms(scorer, index, (span){0, model->groups[index].count},
                  values + model->groups[index].first, scores);
}

static void add_near_terms(const row_scorer *scorer, const csr *rows, int64_t row, double *scores) {
    const prepared_model *prepared = scorer->prepared;
    double point[MOST_DIMENSIONS];
    write_point(&prepared->space, rows, row, point);
    for (int64_t index = 0; index < prepared->model->group_count; index++) {
        const span group = prepared->model->groups[index];
        span run;
        for (int64_t leaf = 0;
             (run = next_near_run(&prepared->space, &prepared->forest.trees[index], group.count,
                                  (box){point, point}, prepared->reach, &leaf))
                 .count > 0;)
            add_terms(scorer, index, run,
                      form_values(scorer, (span){group.first + run.first, run.count}), scores);
    }
}

/* Whether the vectors that were skipped could decide a label, as they do where rho is 0 and the row
 * is far from all. The margin covers two small scores that are compared with each other. */
static bool needs_far_terms(const prepared_model *prepared, const double *scores) {
    const double MARGIN = 256;
    const plssvm_model *model = prepared->model;
    for (int64_t score = 0;
         model->info.task != PLSSVM_TASK_REGRESSION && score < model->info.scores; score++)
        if (fabs(scores[score] - model->rho[score]) <= MARGIN * prepared->most_skipped)
            return true;
    return false;
}

static void add_kernel_terms(const row_scorer *scorer, const csr *rows, int64_t row,
                             double *scores) {
    const prepared_model *prepared = scorer->prepared;
    if (prepared->reach > 0) {
        add_near_terms(scorer, rows, row, scores);
        if (!needs_far_terms(prepared, scores))
            return;
        memset(scores, 0, (size_t)prepared->model->info.scores * sizeof(double));
    }
    add_all_terms(scorer, scores);
}

void row_scorer_run(row_scorer *scorer, const csr *rows, int64_t row, double norm, double *scores) {
    const plssvm_model *model = scorer->prepared->model;
    memset(scores, 0, (size_t)model->info.scores * sizeof(double));
    if (!is_out_of_reach(scorer->prepared, norm)) {
        pack_one_row(&scorer->packing, rows, row, &scorer->row);
        const unsigned callers_mode = float_mode();
        set_float_mode(callers_mode | FLUSH_SUBNORMALS); /* as in the tiles */
        add_kernel_terms(scorer, rows, row, scores);
        set_float_mode(callers_mode);
    }
    add_scaled(model->info.scores, -1, model->rho, scores);
}
