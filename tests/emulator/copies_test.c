/* Copies between the host and a card pass through pinned memory, of which there is only so much. */
#include "backends/device_matrix.h"
#include "emulator/allocations.h"
#include "emulator/counts.h"
#include "emulator/many_arrays.h"
#include "oracle.h"

#include <stdlib.h>

enum { MIB = 1 << 20 };

static bool memory_can_be_pinned(void) {
    return !getenv("EMULATOR_PINNED");
}

/* The lengths go from 0 to below `longest`. */
static emulator_counts count_batch(fixture *test, int count, int64_t longest) {
    int64_t *lengths = NEW(int64_t, count);
    int64_t total = 0;
    for (int i = 0; i < count; i++)
        total += lengths[i] = (i + 1) * INT64_C(7919) % longest;
    float *in = NEW(float, total);
    float *out = NEW(float, total + 1);
    for (int64_t i = 0; i < total; i++)
        in[i] = (float)(i + 1);
    device *device = device_of(test);
    emulator_take_counts();
    assert_ok(negate_arrays(device, count, lengths, in, out));
    int64_t wrong = out[total] != 0;
    for (int64_t i = 0; i < total; i++)
        wrong += out[i] != -in[i];
    assert_int_equal(wrong, 0);
    return emulator_take_counts();
}

TEST(on_the_device_a_batch_of_small_arrays_takes_one_copy_each_way) {
    for (int64_t longest = 11; longest < 2000; longest *= 13) {
        const emulator_counts counts = count_batch(test, 325, longest);
        assert_int_equal(counts.waits, 1);
        if (!memory_can_be_pinned())
            continue;
        assert_int_equal(counts.uploads, 1);
        assert_int_equal(counts.downloads, 1);
        assert_int_equal(counts.pageable_copies, 0);
    }
}

TEST(a_batch_that_is_larger_than_a_slab_takes_a_few_copies_and_one_wait) {
    const emulator_counts counts = count_batch(test, 100, 100000); /* about 20 MB each way */
    assert_int_equal(counts.waits, 1);
    assert_in_range(counts.uploads + counts.downloads, 4, 6);
    assert_int_equal(counts.pageable_copies, 0);
}

static emulator_counts count_round_trip(fixture *test, int64_t bytes) {
    device *device = device_of(test);
    char *in = NEW(char, bytes);
    char *out = NEW(char, bytes);
    for (int64_t i = 0; i < bytes; i += 97)
        in[i] = (char)(i % 101);
    void *buffer = NULL;
    emulator_take_counts();
    assert_ok(buffer_send(device, in, bytes, &buffer));
    assert_ok(device->ops->download(device, out, buffer, bytes));
    device->ops->release(device, buffer);
    assert_memory_equal(in, out, bytes);
    return emulator_take_counts();
}

TEST(pinned_memory_is_used_again_and_a_huge_array_goes_directly) {
    assert_int_equal(count_round_trip(test, INT64_C(3) * MIB).pinned_allocations, 1);
    const emulator_counts again = count_round_trip(test, INT64_C(2) * MIB);
    assert_int_equal(again.pinned_allocations + again.pageable_copies, 0);
    assert_int_equal(again.waits, 2); /* making the buffer needs none */
    const emulator_counts huge = count_round_trip(test, INT64_C(17) * MIB);
    assert_int_equal(huge.pageable_copies, 2);
    assert_int_equal(huge.pinned_allocations, 0);
    assert_in_range(emulator_pinned_bytes(), 3 * MIB, 5 * MIB);
}

TEST(copies_go_directly_where_no_more_memory_can_be_pinned) {
    device_of(test);
    setenv("EMULATOR_PINNED", "300000", 1);
    const emulator_counts large = count_round_trip(test, MIB);
    const emulator_counts small = count_round_trip(test, 1000);
    const emulator_counts batch = count_batch(test, 100, 3000);
    unsetenv("EMULATOR_PINNED");
    assert_int_equal(large.pageable_copies, 2);
    assert_int_equal(large.pinned_allocations, 1); /* a refused size is not asked for again */
    assert_int_equal(small.pageable_copies, 0);
    assert_in_range(batch.pageable_copies, 1, batch.uploads + batch.downloads - 1);
}

TEST(training_many_classes_copies_only_through_pinned_memory) {
    const table table = make_table(test, 1000, 6, 5, 1);
    plssvm_dataset *dataset = dataset_of(test, &table);
    const plssvm_train_options options = plssvm_train_defaults();
    plssvm_model *model;
    device_of(test);
    emulator_take_counts();
    assert_ok(plssvm_train(test->context, dataset, &options, &model));
    const emulator_counts counts = emulator_take_counts();
    plssvm_model_free(model);
    plssvm_dataset_free(dataset);
    assert_true(counts.uploads > 0 && counts.downloads > 0);
    assert_int_equal(counts.pageable_copies, 0);
    assert_in_range(counts.pinned_allocations, 0, 2 * device_of(test)->threads);
}
