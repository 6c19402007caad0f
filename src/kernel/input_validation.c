#include "kernel/input_validation.h"

#include <inttypes.h>

static plssvm_status check_width(monitor *monitor, const feature_space *space,
                                 const plssvm_dataset *dataset) {
    int64_t last = 0;
    for (int64_t i = 0; i < space->features; i++)
        last = larger(last, space->columns.indices[i]);
    if (last > dataset->features && !dataset->from_file)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64
                    " columns, and lacks the kernel values for training row %" PRId64,
                    dataset->name, dataset->features, last - 1);
    if (last > dataset->features)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s: its rows end at index %" PRId64
                    ", and lack the kernel values for the serial number %" PRId64,
                    dataset->name, dataset->features, last);
    if (dataset->from_file && last > dataset->shortest)
        monitor_warn(monitor,
                     "%s: a row ends at index %" PRId64 ", before the serial number %" PRId64
                     "; its other kernel values count as zero",
                     dataset->name, dataset->shortest, last);
    return PLSSVM_OK;
}

plssvm_status validate_rows(monitor *monitor, const feature_space *space,
                            const plssvm_dataset *dataset, const int64_t *list, int64_t count) {
    if (kernel_is_precomputed(space->kernel))
        return check_width(monitor, space, dataset);
    const csr *rows = &dataset->rows;
    for (int64_t i = 0; (kernel_describe(space->kernel)->traits & NONNEGATIVE) && i < count; i++) {
        const int64_t row = list ? list[i] : i;
        for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
            if (rows->values[entry] < 0)
                return FAIL(monitor, PLSSVM_ERROR_DATA,
                            "%s: row %" PRId64 ": %s is negative, which the chi-squared "
                            "kernel does not allow; scale the features from 0 (%s)",
                            dataset->name, row_number(dataset, row),
                            name_feature(dataset, rows->indices[entry]).letters,
                            worded(monitor, "--scale range", "scale='range'"));
    }
    return PLSSVM_OK;
}
