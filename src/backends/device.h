/* The one interface that the solver and the networks compute through.
 *
 * Rows and matrices live on the device; vectors and index lists live on the host, in double and
 * int64_t. An operation's results are complete before any later operation reads them. Several
 * threads may call operations at once, but a kernel product serves one thread at a time. The same
 * operation on the same inputs gives the same bits. A failure is recorded in the monitor. */
#ifndef PLSSVM_BACKENDS_DEVICE_H
#define PLSSVM_BACKENDS_DEVICE_H

#include "backends/factor_stack.h"
#include "backends/formulas.h"
#include "backends/profiles.h"
#include "core/monitor.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Each value is the type's size. */
typedef enum real_type { REAL_FLOAT = sizeof(float), REAL_DOUBLE = sizeof(double) } real_type;

/* Column-major: entry (i, j) is at i + j * stride. */
typedef struct matrix {
    real_type type;
    int64_t rows;
    int64_t columns;
    int64_t stride;
    void *data;
} matrix;

/* c = alpha op(a) op(b) + beta c. With beta = 0, c is not read. */
typedef struct multiplication {
    double alpha;
    matrix a;
    bool transpose_a;
    matrix b;
    bool transpose_b;
    double beta;
    matrix c;
} multiplication;

/* The sum along each row of `terms`, times `factors` entry by entry unless its data is NULL. */
typedef struct row_sums {
    matrix terms;
    matrix factors;
    bool add; /* to what `sums` holds */
    matrix sums;
} row_sums;

enum { ROW_ALIGNMENT = 8, ROW_RUN = 128 };

/* Rows of features, numbered from 0. Dense rows are row-major, and padded with zeros to a stride
 * that is a multiple of ROW_ALIGNMENT. Sparse rows are in CSR form, with ascending indices. */
typedef struct device_rows {
    real_type type;
    bool sparse;
    bool rewritten; /* by adopt_rows(), into a form that only the tiles can read */
    int64_t count;
    int64_t features;
    int64_t stride;      /* dense only */
    int64_t nonzeros;    /* sparse only */
    int64_t longest;     /* sparse only: the most entries in a row */
    int64_t fullest_run; /* sparse only: the most in any ROW_RUN consecutive rows */
    double largest_norm; /* no row's squared norm is larger */
    void *values;
    int64_t *starts;
    int32_t *indices;
    /* o(x), one a row. It is -|x|^2 / 2 or less where products are summed, and in a table. */
    void *offsets;
} device_rows;

/* What a tile sums over the features of two rows, and what it then makes of the sum. A radial
 * form's f is its profile, usually f(s) = 2^-s, and its entry of a row with itself is exactly 1. */
typedef enum kernel_form {
    KERNEL_POWER,         /* (x . y + shift) ^ degree */
    KERNEL_TANH,          /* tanh(x . y + shift) */
    KERNEL_EXP2_DOT,      /* f(-o(x) - o(y) - the sum of overlaps) */
    KERNEL_EXP2_DISTANCE, /* f(scale * the sum of gaps - o(x) - o(y)), in double only */
    KERNEL_TABLE, /* feature j of x, for row j of the other side; dense and in double only */
} kernel_form;

/* A distance is a sum of gaps, in which nothing cancels. It is also two rows' own sums less their
 * overlaps, which are cheaper, and zero where either row is. Dense rows in double have
 * overlaps only for METRIC_SQUARES. */
typedef enum kernel_metric {
    METRIC_SQUARES,  /* gap (x - y)^2, overlap x y */
    METRIC_ABSOLUTE, /* gap |x - y|, overlap min(x, y); sparse values must be positive */
    METRIC_CHI,      /* gap (x - y)^2 / (x + y), overlap x y / (x + y) */
} kernel_metric;

typedef struct kernel_function {
    kernel_form form;
    kernel_metric metric;
    int32_t degree; /* 1 for every form but a power */
    double shift;
    double scale;
    radial_profile profile; /* any but PROFILE_EXP2 needs METRIC_SQUARES */
    bool cusp;              /* see NEAR_SHARE; with overlaps, every o(x) must then be -|x|^2 / 2 */
} kernel_function;

/* Whether the tiles sum x . y, as matrix cores can. */
static inline bool sums_products(const kernel_function *kernel) {
    return kernel->form != KERNEL_EXP2_DISTANCE && kernel->form != KERNEL_TABLE &&
           kernel->metric == METRIC_SQUARES;
}

/* One vector that a block multiplies: out[row_offset + i] += sum of K(i, j) in[column_offset + j],
 * with i and j counted from the block's corner. */
typedef struct product_term {
    int64_t row_offset;
    int64_t column_offset;
    int64_t vector; /* which flag of `active` switches it */
} product_term;

/* A rectangle of the kernel matrix, formed once for all its terms. */
typedef struct product_block {
    span rows;
    span columns;
    span terms;
} product_block;

/* A product with a list of blocks. In a symmetric one, `left` is `right`, and each block serves as
 * its transpose too: out[column_offset + j] += sum of K(i, j) in[row_offset + i]. A block's rows
 * and columns then either do not meet, or are equal, and so are its offsets; it counts once.
 * Everything that the plan points to must outlive the product. */
typedef struct product_plan {
    kernel_function kernel;
    const device_rows *left;  /* the rows of K */
    const device_rows *right; /* its columns: alike, but a table's need no features */
    bool symmetric;
    const product_block *blocks;
    int64_t block_count;
    const product_term *terms;
    int64_t term_count;
    int64_t in_length;
    int64_t out_length;
} product_plan;

static inline bool is_triangle(const product_plan *plan, const product_block *block) {
    return plan->symmetric && block->rows.first == block->columns.first;
}

/* That a product forms of the block. */
static inline double block_entries(const product_plan *plan, const product_block *block) {
    const double entries = (double)block->rows.count * (double)block->columns.count;
    return block->terms.count == 0 ? 0 : is_triangle(plan, block) ? entries / 2 : entries;
}

typedef struct kernel_product kernel_product;
typedef struct device_queue device_queue;

/* What work costs, in operations of a float matrix product. The solver plans by these and never by
 * a clock, so that runs repeat. */
typedef struct device_costs {
    double read_byte;
    double write_byte;          /* to fresh memory */
    double kernel_entry;        /* beside its dot product, in float */
    double float_feature;       /* in a dense dot product in float: 2, or less on matrix cores */
    double sparse_nonzero;      /* in a dot product, in float */
    double double_factor;       /* of arithmetic in double */
    double host_operation;      /* in double, on one thread */
    int64_t fewest_shared_rows; /* of a factor whose products repay the messages of a group */
} device_costs;

/* What it costs to form a kernel value from rows of `length` features, or non-zeros if sparse. */
static inline double entry_cost(const device_costs *costs, const kernel_function *kernel,
                                real_type type, bool sparse, double length) {
    /* Measured on AVX-512: a step of a merge, which is scalar, and a term of each metric. */
    const double merged_nonzero = 60;
    const double term = kernel->metric == METRIC_CHI ? 22 : 4;
    if (kernel->form == KERNEL_TABLE)
        return costs->kernel_entry + 2 * costs->read_byte * (double)type;
    const double of_feature = !sums_products(kernel) ? term
                              : type == REAL_FLOAT   ? costs->float_feature
                                                     : 2;
    const double of_nonzero = kernel->form == KERNEL_EXP2_DISTANCE
                                  ? merged_nonzero
                                  : costs->sparse_nonzero + (sums_products(kernel) ? 0 : term - 2);
    const double of_sum = sparse ? (length + 2) * of_nonzero : length * of_feature;
    return (costs->kernel_entry + of_sum) * (type == REAL_DOUBLE ? costs->double_factor : 1);
}

enum { DEVICE_NAME_SIZE = 320, MAX_PROBE_STEPS = 1 << 17 };

typedef struct device_details {
    char processor[DEVICE_NAME_SIZE];
    char driver[DEVICE_NAME_SIZE];
    const char *compiler;
} device_details;

#ifdef __clang__
#define HOST_COMPILER "Clang " __clang_version__
#else
#define HOST_COMPILER "GCC " __VERSION__
#endif

typedef struct device device;

typedef struct device_ops {
    void (*close)(device *device);
    plssvm_status (*free_memory)(device *device, int64_t *bytes);

    /* Like realloc(), from `kept` bytes to `bytes`. After a failure the buffer is as it was.
     * Want of memory is returned but not recorded, since some callers can do without. */
    plssvm_status (*resize)(device *device, void **buffer, int64_t kept, int64_t bytes);
    void (*release)(device *device, void *buffer);
    plssvm_status (*upload)(device *device, void *buffer, const void *host, int64_t bytes);
    plssvm_status (*download)(device *device, void *host, const void *buffer, int64_t bytes);

    /* Call this once on uploaded rows, before their kernel values are asked for. */
    plssvm_status (*adopt_rows)(device *device, const kernel_function *kernel, device_rows *rows);

    /* c = alpha op(a) op(b) + beta c. With beta = 0, c is not read. Here and in the operations
     * that follow, no matrix may be empty. */
    plssvm_status (*multiply)(device *device, double alpha, const matrix *a, bool transpose_a,
                              const matrix *b, bool transpose_b, double beta, const matrix *c);

    /* out = op(a) in, with sums in double. */
    plssvm_status (*matrix_vector)(device *device, const matrix *a, bool transpose,
                                   const double *in, double *out);

    /* out = op(X) in, with sums in double, where X is a range of sparse rows. */
    plssvm_status (*sparse_vector)(device *device, const device_rows *rows, span range,
                                   bool transpose, const double *in, double *out);

    /* The lower triangle of op(a)' diag(weights) op(a), into a packed square on the host; the upper
     * one is left undefined. Weights are positive. Short runs of products are summed in `sums`, or
     * in the matrix's type if that is wider, and the runs in double. */
    plssvm_status (*gram)(device *device, const matrix *a, bool transpose, const double *weights,
                          real_type sums, double *out);

    /* The squared norm of each row. */
    plssvm_status (*row_norms)(device *device, const matrix *a, double *out);

    /* Row i of `out` becomes row list[i] of `a`. */
    plssvm_status (*gather_rows)(device *device, const matrix *a, const int64_t *list,
                                 const matrix *out);

    /* out(i, j) = k(rows[row_list[i]], rows[column_list[j]]). It is fastest with few rows and many
     * columns. Without a column list, the columns are the rows, and only the lower triangle is
     * defined; only then is the entry of a row with itself exact. */
    plssvm_status (*kernel_block)(device *device, const kernel_function *kernel,
                                  const device_rows *rows, const int64_t *row_list,
                                  const int64_t *column_list, const matrix *out);

    plssvm_status (*product_create)(device *device, const product_plan *plan,
                                    kernel_product **product);

    /* From now on, keeps as many tiles as fit in `*bytes` once they are formed. Sets `*bytes` to
     * what it took, which is less if memory is short, and `*fraction` to the share of the tiles.
     * Call it at most once. It changes no result. */
    void (*product_store)(kernel_product *product, int64_t *bytes, double *fraction);

    /* Overwrites `out`, with zeros where no active term adds anything. `active` may be NULL for
     * all. `in` must be finite. Polls the monitor as it goes. */
    plssvm_status (*product_apply)(kernel_product *product, const bool *active, const double *in,
                                   double *out);
    void (*product_free)(kernel_product *product);

    /* These three are NULL on the CPU. The first is given a stack whose last block holds K at the
     * pivots, STACK_BLOCK for each pair. It turns that into columns of the Cholesky factors, which
     * are zero for a pivot that is dropped, and writes the squared norm of each row's new entries.
     * The second fills the squares. The third applies the active pairs' Woodbury inverses. */
    plssvm_status (*stack_eliminate)(device *device, const factor_stack *stack,
                                     const stack_pivot *pivots, double *gained);
    plssvm_status (*stack_factorize)(device *device, const factor_stack *stack);
    plssvm_status (*stack_apply)(device *device, const factor_stack *stack, const bool *active,
                                 const double *in, double *out);

    /* A queue takes many small pieces of work from one thread, and does them in order, with no
     * allocation and no wait. Its matrices may be empty. Nothing else may touch them until
     * queue_finish(), which waits, reports the first failure, and ends the queue. `operations` is
     * about how many multiply-adds work on the same data, as those of a batch do. */
    plssvm_status (*queue_open)(device *device, double operations, device_queue **queue);
    void (*queue_multiply)(device_queue *queue, const multiplication *job);
    void (*queue_sweep)(device_queue *queue, real_type type, const sweep *job);
    void (*queue_sum)(device_queue *queue, const row_sums *job);
    plssvm_status (*queue_finish)(device_queue *queue);

    /* For finding the device's limits. The first sums a column of ones in double, a whole number of
     * MiB. The second multiplies matrices of ones without touching memory, by the fastest means
     * that its tiles use, and says how many terms the sum of the results should have. */
    plssvm_status (*probe_memory)(device *device, const matrix *ones, double *sum);
    plssvm_status (*probe_arithmetic)(device *device, real_type type, int64_t steps, double *terms,
                                      double *sum);
    void (*describe)(device *device, device_details *details);
} device_ops;

struct device {
    const device_ops *ops;
    struct monitor *monitor;
    plssvm_backend backend;
    int threads;      /* of the host */
    bool host_memory; /* buffers are blocks from malloc() */
    int64_t card;     /* tells a machine's cards apart, however they are numbered; 0 for the host */
    device_costs costs;
    char name[DEVICE_NAME_SIZE];
};

static inline plssvm_status out_of_device_memory(device *device, int64_t bytes) {
    return FAIL(device->monitor, PLSSVM_ERROR_MEMORY,
                "out of memory on %s: could not allocate %.0f bytes", device->name, (double)bytes);
}

static inline int64_t matrix_bytes(const matrix *a) {
    return a->stride * a->columns * (int64_t)a->type;
}

static inline matrix matrix_part(const matrix *a, span rows, span columns) {
    const int64_t corner = (rows.first + columns.first * a->stride) * (int64_t)a->type;
    const matrix part = {a->type, rows.count, columns.count, a->stride, (char *)a->data + corner};
    return part;
}

#ifdef __cplusplus
}
#endif

#endif
