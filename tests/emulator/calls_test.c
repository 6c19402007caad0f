/* How often the backend calls the vendor's runtime. On a card, each call takes microseconds. */
#include "backend/training.h"
#include "backends/device_matrix.h"
#include "emulator/counts.h"

#include <stdlib.h>

/* A symmetric product in double with a vector of ones. Every seventh row lies at 2 and the others
 * at 0, so a kernel value, 2^(-distance^2 / 2), is 1 or 1/4. */
typedef struct simple_product {
    device *device;
    device_rows rows;
    product_block block;
    product_term term;
    kernel_product *product;
    double *in;
    double *out;
} simple_product;

static simple_product *start_product(fixture *test, int64_t count) {
    const kernel_function kernel = {.form = KERNEL_EXP2_DOT, .degree = 1};
    double *values = NEW(double, count *ROW_ALIGNMENT);
    double *offsets = NEW(double, count);
    const int64_t column_bytes = count * REAL_DOUBLE;
    simple_product *simple = NEW(simple_product, 1);
    *simple = (simple_product){
        .device = device_of(test),
        .rows = {.type = REAL_DOUBLE, .count = count, .features = 8, .stride = ROW_ALIGNMENT},
        .block = {{0, count}, {0, count}, {0, 1}},
        .in = NEW(double, count),
        .out = NEW(double, count)};
    for (int64_t i = 0; i < count; i++)
        simple->in[i] = 1;
    for (int64_t i = 0; i < count; i += 7) {
        values[i * ROW_ALIGNMENT] = 2;
        offsets[i] = -2;
    }
    device *device = simple->device;
    device_rows *rows = &simple->rows;
    assert_ok(buffer_send(device, values, column_bytes * ROW_ALIGNMENT, &rows->values));
    assert_ok(buffer_send(device, offsets, column_bytes, &rows->offsets));
    assert_ok(device->ops->adopt_rows(device, &kernel, rows));
    const product_plan plan = {kernel, rows,          rows, true,  &simple->block,
                               1,      &simple->term, 1,    count, count};
    assert_ok(device->ops->product_create(device, &plan, &simple->product));
    return simple;
}

static emulator_counts count_product(fixture *test, simple_product *simple) {
    emulator_take_counts();
    assert_ok(simple->device->ops->product_apply(simple->product, NULL, simple->in, simple->out));
    const double at_two = (double)divide_up(simple->rows.count, 7);
    const double at_zero = (double)simple->rows.count - at_two;
    for (int64_t i = 0; i < simple->rows.count; i++)
        assert_near(simple->out[i], i % 7 ? at_zero + at_two / 4 : at_two + at_zero / 4, 1e-11);
    return emulator_take_counts();
}

static void end_product(simple_product *simple) {
    const device_ops *ops = simple->device->ops;
    ops->product_free(simple->product);
    ops->release(simple->device, simple->rows.values);
    ops->release(simple->device, simple->rows.offsets);
}

static bool buffers_are_cached(void) {
    return !getenv("PLSSVM_GPU_UNCACHED");
}

TEST(on_the_device_a_repeated_product_makes_few_calls_and_allocates_nothing) {
    simple_product *simple = start_product(test, 300);
    count_product(test, simple);
    const emulator_counts counts = count_product(test, simple);
    end_product(simple);
    const bool pinned = !getenv("EMULATOR_PINNED");
    assert_int_equal(counts.uploads, pinned ? 1 : 3); /* the blocks, the terms and the vector */
    assert_int_equal(counts.launches, 2); /* the tiles, and the conversion of their sums */
    assert_int_equal(counts.waits, 1);
    assert_int_equal(counts.downloads, 1);
    assert_int_equal(counts.pageable_copies, pinned ? 0 : 4);
    assert_int_equal(counts.pinned_allocations, 0);
    assert_int_equal(counts.allocations == 0, buffers_are_cached());
}

TEST(on_the_device_a_queue_waits_once_for_all_its_work) {
    enum { DOUBLINGS = 10 };
    device *device = device_of(test);
    double value = 1;
    matrix number;
    assert_ok(matrix_create(device, REAL_DOUBLE, 1, 1, &number));
    assert_ok(matrix_write(device, &number, &value, 1));
    const row_sums doubling = {.terms = number, .add = true, .sums = number};

    device_queue *queue;
    emulator_take_counts();
    assert_ok(device->ops->queue_open(device, DOUBLINGS, &queue));
    for (int i = 0; i < DOUBLINGS; i++)
        device->ops->queue_sum(queue, &doubling);
    /* Another operation has another stream, and waiting for that one starts none of this work. */
    double early;
    assert_ok(matrix_read(device, &number, &early, 1));
    assert_ok(device->ops->queue_finish(queue));
    const emulator_counts counts = emulator_take_counts();

    assert_ok(matrix_read(device, &number, &value, 1));
    device->ops->release(device, number.data);
    assert_near(early, 1, 0);
    assert_near(value, 1 << DOUBLINGS, 0);
    assert_int_equal(counts.launches, DOUBLINGS);
    assert_int_equal(counts.waits, 2); /* one of them for the early read */
    assert_int_equal(counts.allocations, 0);
}

/* With so many operations for an entry, a tile of 64 by 64 takes a twentieth of a second, and a
 * task up to eight times that. So does a task among a million wide rows, in double on a slow card.
 */
static const double SLOW_ENTRY = 3.6e6;
enum { SLOW_ROWS = 1050 };

static simple_product *start_slow_product(fixture *test) {
    device_costs *costs = &device_of(test)->costs;
    costs->double_factor = 1;
    costs->kernel_entry = SLOW_ENTRY;
    costs->read_byte = SLOW_ENTRY / sizeof(double);
    return start_product(test, SLOW_ROWS);
}

TEST(on_the_device_a_slow_card_gets_launches_of_under_a_quarter_of_a_second) {
    const double card_rate = 2 * 300e9; /* the emulator has two processors */
    const double seconds = SLOW_ENTRY * SLOW_ROWS * SLOW_ROWS / 2 / card_rate;
    simple_product *simple = start_slow_product(test);
    int64_t bytes = INT64_C(1) << 30;
    double stored;
    simple->device->ops->product_store(simple->product, &bytes, &stored);
    const emulator_counts forming = count_product(test, simple);
    const emulator_counts reading = count_product(test, simple);
    end_product(simple);
    assert_near(stored, 1, 0);
    assert_in_range(forming.launches, (uint64_t)(seconds / 0.25), (uint64_t)(seconds / 0.05));
    assert_in_range(reading.launches, (uint64_t)(seconds / 0.25), (uint64_t)(seconds / 0.05));
}

static bool cancel_at_once(const plssvm_progress *progress, void *user_data) {
    *(double *)user_data = progress->fraction;
    return false;
}

TEST(a_product_that_was_cancelled_within_its_tasks_is_right_the_next_time) {
    simple_product *simple = start_slow_product(test);
    monitor *monitor = simple->device->monitor;
    double done = -1;
    monitor_begin(monitor);
    monitor->on_progress = cancel_at_once;
    monitor->user_data = &done;
    const plssvm_status status =
        simple->device->ops->product_apply(simple->product, NULL, simple->in, simple->out);
    monitor->on_progress = NULL;
    monitor_begin(monitor);
    assert_int_equal(status, PLSSVM_CANCELLED);
    assert_true(done > 0 && done < 0.05);
    simple->device->costs.kernel_entry = 1; /* so that whole tasks are launched */
    count_product(test, simple);
    end_product(simple);
}

/* The calls depend on the classes, the rank and the iterations, but not on the rows. This has
 * letter's 325 pairs, and so few rows that one block of the factors does. Letter's own rank and
 * iterations take less than three times the calls. */
TEST(the_pairs_of_26_classes_take_under_1000_waits_and_2000_copies_all_of_pinned_memory) {
    const table table = make_table(test, 26 * INT64_C(6), 16, 26, 1);
    plssvm_train_options options = options_for(&table, PLSSVM_KERNEL_RBF, 0.1, 16);
    test->context->largest_direct = 1;
    device_of(test);
    emulator_take_counts();
    assert_tolerance_holds(test, &table, &options);
    const emulator_counts counts = emulator_take_counts();
    assert_in_range(3 * counts.waits, 1, 1000);
    assert_in_range(3 * (counts.uploads + counts.downloads), 1, 2000);
    assert_int_equal(counts.pageable_copies, 0);
}

static void take_and_release(fixture *test, int64_t bytes) {
    void *buffer = NULL;
    assert_ok(buffer_create(device_of(test), bytes, &buffer));
    device_of(test)->ops->release(device_of(test), buffer);
}

TEST(a_discarded_large_buffer_makes_room_in_the_cache_for_those_in_use) {
    const int64_t whole_cache = INT64_C(1) << 30; /* a 32nd of the emulator's memory */
    if (!buffers_are_cached())
        skip();
    int64_t free_bytes; /* asking for them empties the cache */
    assert_ok(device_of(test)->ops->free_memory(device_of(test), &free_bytes));
    take_and_release(test, whole_cache);
    emulator_take_counts();
    for (int round = 0; round < 10; round++) {
        take_and_release(test, 1000);
        take_and_release(test, 5000);
    }
    assert_int_equal(emulator_take_counts().allocations, 2);
    take_and_release(test, whole_cache);
    assert_int_equal(emulator_take_counts().allocations, 1);
}
