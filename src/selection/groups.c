#include "selection/groups.h"

#include "core/sort.h"
#include "core/vector.h"
#include "selection/clumps.h"
#include "selection/copies.h"
#include "svm/scaling.h"

#include <inttypes.h>

typedef struct member {
    int64_t group;
    int64_t row;
} member;

static int compare_members(const void *a, const void *b) {
    const member *left = a;
    const member *right = b;
    return left->group != right->group ? compare_integers(&left->group, &right->group)
                                       : compare_integers(&left->row, &right->row);
}

static plssvm_status take_given(const train_params *params) {
    const plssvm_dataset *dataset = params->dataset;
    pool pool = {.monitor = &params->context->monitor};
    member *members = TAKE(&pool, member, dataset->rows.rows);
    TRY(pool.status);
    int64_t count = 0;
    for (int64_t row = 0; row < dataset->rows.rows; row++)
        if (params->weights[row] > 0)
            members[count++] = (member){dataset->groups[row], row};
    const plssvm_status status =
        sort_items(pool.monitor, members, count, sizeof *members, compare_members);
    for (int64_t i = 1; i < count; i++)
        if (members[i].group == members[i - 1].group)
            params->row_groups[members[i].row] = params->row_groups[members[i - 1].row];
    pool_free(&pool);
    return status;
}

/* Groups that overlap in time cannot be held out whole without training on later rows. */
static plssvm_status check_order(const train_params *params) {
    for (int64_t row = 0, latest = 0; params->options.ordered && row < params->dataset->rows.rows;
         row++) {
        if (params->weights[row] == 0)
            continue;
        if (params->row_groups[row] < latest)
            return FAIL(
                &params->context->monitor, PLSSVM_ERROR_DATA,
                "%s: the rows are ordered, but row %" PRId64 " returns to an earlier group; "
                "group them by their time, or give only the order or the groups",
                params->dataset->name,
                plssvm_dataset_table_row(params->dataset, row) + params->dataset->from_file);
        latest = params->row_groups[row];
    }
    return PLSSVM_OK;
}

plssvm_status find_groups(train_params *params) {
    const plssvm_train_options *options = &params->options;
    const int64_t rows = params->dataset->rows.rows;
    params->row_groups = memory_resize(&params->context->monitor, NULL, rows, sizeof(int64_t));
    if (!params->row_groups)
        return PLSSVM_ERROR_MEMORY;
    for (int64_t row = 0; row < rows; row++)
        params->row_groups[row] = row;
    if (options->grouping == PLSSVM_GROUPING_NONE)
        return PLSSVM_OK;
    if (params->dataset->groups) {
        TRY(take_given(params));
        return check_order(params);
    }
    if (options->ordered) /* new rows may repeat earlier ones just as these do */
        return PLSSVM_OK;
    TRY(group_copies(params));
    if (kernel_is_precomputed(options->kernel))
        return PLSSVM_OK;
    scaled_params scaled;
    plssvm_status status = scale_params(params, &scaled);
    if (status == PLSSVM_OK)
        status = group_clumps(&scaled.params);
    scaled_params_free(&scaled);
    return status;
}
