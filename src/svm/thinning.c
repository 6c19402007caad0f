#include "svm/thinning.h"

#include "core/random.h"

#include <math.h>

int64_t thinned_count(thinning thinning, int64_t rows) {
    return smaller(rows, larger((int64_t)ceil(thinning.share * (double)rows), thinning.fewest));
}

plssvm_status thin_rows(pool *pool, const plssvm_model *model, thinning thinning, uint64_t seed,
                        thinned_rows *sample) {
    enum { STREAM = 0x7468696e }; /* any that the solver does not use */
    *sample = (thinned_rows){.groups = TAKE(pool, span, model->group_count)};
    TRY(pool->status);
    for (int64_t index = 0; index < model->group_count; index++) {
        sample->groups[index] =
            (span){sample->count, thinned_count(thinning, model->groups[index].count)};
        sample->count += sample->groups[index].count;
    }
    sample->rows = TAKE(pool, int64_t, sample->count);
    sample->weights = TAKE(pool, double, sample->count);
    TRY(pool->status);
    random_stream random = random_stream_of(seed, STREAM);
    int64_t taken = 0;
    for (int64_t index = 0; index < model->group_count; index++) {
        const span all = model->groups[index];
        const span own = sample->groups[index];
        /* Each row is taken with the chance of what is still wanted over what is left. */
        for (int64_t row = 0; row < all.count; row++)
            if (random_uniform(&random) * (double)(all.count - row) <
                (double)(own.first + own.count - taken)) {
                sample->weights[taken] = (double)all.count / (double)own.count;
                sample->rows[taken++] = all.first + row;
            }
    }
    return PLSSVM_OK;
}
