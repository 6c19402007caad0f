/* Files that claim huge sizes. Memory is capped, so a parser that believed one would run out. */
#include "harness.h"

#include <plssvm_c/nn.h>

#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>
#include <zlib.h>

enum { ROOM_BYTES = 32 << 20, LINE_BYTES = 256 << 20 };

typedef plssvm_status loader(plssvm_context *context, const char *path);

static plssvm_status load_data(plssvm_context *context, const char *path) {
    plssvm_dataset *dataset;
    const plssvm_status status = plssvm_dataset_read(context, path, &dataset);
    plssvm_dataset_free(dataset);
    return status;
}

static plssvm_status load_model(plssvm_context *context, const char *path) {
    plssvm_model *model;
    const plssvm_status status = plssvm_model_load(context, path, &model);
    plssvm_model_free(model);
    return status;
}

static plssvm_status load_ranges(plssvm_context *context, const char *path) {
    plssvm_ranges *ranges;
    const plssvm_status status = plssvm_ranges_load(context, path, &ranges);
    plssvm_ranges_free(ranges);
    return status;
}

static plssvm_status load_network(plssvm_context *context, const char *path) {
    plssvm_nn *network;
    const plssvm_status status = plssvm_nn_load(context, path, &network);
    plssvm_nn_free(network);
    return status;
}

static rlim_t address_space_in_use(void) {
    unsigned long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    assert_non_null(file);
    assert_int_equal(fscanf(file, "%lu", &pages), 1);
    fclose(file);
    return pages * (rlim_t)sysconf(_SC_PAGESIZE);
}

/* Loads the file named "file", with only so many bytes of address space to spare. */
static plssvm_status load_within(fixture *test, loader *load, rlim_t room) {
#ifdef __SANITIZE_ADDRESS__
    skip(); /* its allocator takes from space that it reserved at the start */
#endif
    test->options.threads = 1; /* another thread's stack would count */
    restart_context(test);
    struct rlimit limit;
    assert_int_equal(getrlimit(RLIMIT_AS, &limit), 0);
    const struct rlimit cap = {address_space_in_use() + room, limit.rlim_max};
    assert_int_equal(setrlimit(RLIMIT_AS, &cap), 0);
    const plssvm_status status = load(test->context, "file");
    assert_int_equal(setrlimit(RLIMIT_AS, &limit), 0);
    return status;
}

static plssvm_status load_capped(fixture *test, loader *load) {
    return load_within(test, load, ROOM_BYTES);
}

/* Each case is what follows the opening, and the words of its refusal. */
static void assert_refused(fixture *test, loader *load, const char *opening,
                           const char *const (*cases)[2], int count) {
    for (int i = 0; i < count; i++) {
        write_text("file", formatted(test, "%s%s", opening, cases[i][0]));
        assert_fails(load_capped(test, load), PLSSVM_ERROR_DATA, cases[i][1]);
    }
}

TEST(a_model_that_claims_huge_sizes_is_refused_under_a_memory_cap) {
    static const char *const cases[][2] = {
        {"nr_class 2\ntotal_sv 2147483647\nrho 0\nnr_sv 2147483646 1\nSV\n1 1:1\n",
         "it has 1 vectors, but total_sv is 2147483647"},
        {"nr_class 2\ntotal_sv 9000000000000000000\n",
         "line 5: '9000000000000000000': the value is not a 32-bit integer"},
        {"nr_class 2\ntotal_sv 1\nrho 0\nnr_sv 2147483647 2147483647\nSV\n1 1:1\n",
         "nr_sv adds up to 4294967294, but total_sv is 1"},
        {"nr_class 2147483647\ntotal_sv 1\nSV\n", "nr_class is 2147483647; it must be from 1"},
        {"nr_class 4096\ntotal_sv 1\nrho 0\nSV\n1 1:1\n",
         "line 6: 'rho': it has 1 values, and needs 8386560"},
        {"nr_class 2\ntotal_sv 1\nrho 0\nnr_sv 1 0\nSV\n1 2147483648:1\n",
         "line 9: '2147483648:1': the index is above the limit"},
    };
    assert_refused(test, load_model, "svm_type c_svc\nkernel_type linear\nlabel 1 2\n", cases,
                   LENGTH(cases));
}

TEST(a_network_that_claims_huge_sizes_is_refused_under_a_memory_cap) {
    static const char *const cases[][2] = {
        {"inputs 16777217", "a whole number from 1 to 16777216 should be here"},
        {"inputs 16777216 sequences 0 loss squared steps 0 1 0 1", "file is cut short"},
        {"inputs 1 sequences 0 loss squared layer dense:4000000000",
         "is not a whole number from 0 to 16777216"},
        {"inputs 16777216 sequences 1 loss squared layer lstm:16777216",
         "parameters take the network past the limit of 268435456"},
        {"inputs 16777216 sequences 1 loss squared layer delays:4095",
         "its 68719476736 outputs are past the limit"},
        {"inputs 1 sequences 1 loss squared layer delays:2000000000",
         "is not a whole number from 0 to 4095"},
        {"inputs 16777216 sequences 0 loss squared layer weighting:16 layer bias",
         "layer 2 (bias): its 16 parameters take the network past the limit of 268435456"},
        {"inputs 1 sequences 0 loss squared layer bias parameters 2147483647",
         "'2147483647': the file is damaged: 1 should be here"},
        {"inputs 1 sequences 1 loss squared layer last steps 2147483647",
         "a whole number from 1 to 16777216 should be here"},
        {"inputs 1 sequences 0 loss softmax layer dense:16777216 steps 0 1 0 1 labels 16777216",
         "the labels of a network that can predict them"},
        {"inputs 1 sequences 0 loss squared steps 0 2147483648 0 1",
         "a whole number from 0 to 2147483647 should be here"},
    };
    assert_refused(test, load_network, "plssvm_network 1 ", cases, LENGTH(cases));

    write_text("file", "plssvm_network 1 inputs 16777216 sequences 0 loss squared "
                       "layer weighting:16 parameters 268435456 1");
    assert_fails(load_capped(test, load_network), PLSSVM_ERROR_MEMORY,
                 "file has 268435456 parameters, which need 2147483648 bytes");

    FILE *file = fopen("file", "w");
    fputs("plssvm_network 1 inputs 16777216 sequences 0 loss squared\n", file);
    for (int layer = 0; layer < 100000; layer++)
        fputs("layer relu\n", file);
    fclose(file);
    assert_fails(load_capped(test, load_network), PLSSVM_ERROR_DATA,
                 "line 1026: 'relu': layer 1025 (relu): a network has at most 1024 layers");
}

TEST(a_huge_index_is_refused_under_a_memory_cap) {
    static const char *const in_data[][2] = {
        {"1 99999999999999999999999:1\n", "the index is above the limit of 2147483647"},
        {"@relation r\n@attribute a real\n@data\n{2147483647 1}\n",
         "line 4: '2147483647': the index is past the last attribute"},
        {"@relation r\n@attribute a real\n@data\n{99999999999 1}\n", "above the limit"},
    };
    static const char *const in_ranges[][2] = {
        {"2147483648 0 1\n", "line 3: '2147483648': the index is not a whole number from 0 to"},
        {"1e300 0 1\n", "line 3: '1e300': the index is not a whole number from 0 to"},
    };
    assert_refused(test, load_data, "", in_data, LENGTH(in_data));
    assert_refused(test, load_ranges, "x\n0 1\n", in_ranges, LENGTH(in_ranges));
}

TEST(the_largest_index_loads_under_a_memory_cap) {
    write_text("file", "1 2147483647:1\n");
    assert_ok(load_capped(test, load_data));
    write_text("file", "x\n0 1\n2147483647 0 1\n");
    assert_ok(load_capped(test, load_ranges));
    write_text("file", "svm_type nu_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n"
                       "1 2147483647:1\n");
    assert_ok(load_capped(test, load_model));
    static const char network[] = "plssvm_network 1 inputs 1 sequences 0 loss squared steps 0 "
                                  "2147483647 0 1 regression 0 1 parameters 0 ";
    write_text("file", formatted(test, "%schecksum %lu\n", network,
                                 crc32_z(0, (const Bytef *)network, strlen(network))));
    assert_ok(load_capped(test, load_network));
}

TEST(an_arff_header_with_a_million_classes_is_refused_under_a_memory_cap) {
    FILE *file = fopen("file", "w");
    fputs("@relation r\n@attribute class {0", file);
    for (int label = 1; label < 1000000; label++)
        fprintf(file, ",%d", label);
    fputs("}\n@data\n0\n", file);
    fclose(file);
    assert_fails(load_capped(test, load_data), PLSSVM_ERROR_DATA, "line 2: '131072'");
}

/* Gzipped files can be joined, so a gigabyte takes one megabyte's compressing. */
static void write_endless_line(fixture *test) {
    enum { MEGABYTE = 1 << 20, COPIES = 1024 };
    gzFile packer = gzopen("part", "w");
    assert_int_equal(gzwrite(packer, memset(NEW(char, MEGABYTE), '1', MEGABYTE), MEGABYTE),
                     MEGABYTE);
    assert_int_equal(gzflush(packer, Z_FINISH), Z_OK);
    const size_t size = (size_t)gzoffset(packer);
    const char *part = read_text(test, "part");
    gzclose(packer);
    packer = gzopen("file", "w");
    gzputs(packer, "\n\n");
    gzclose(packer);
    FILE *file = fopen("file", "a");
    for (int copy = 0; copy < COPIES; copy++)
        assert_int_equal(fwrite(part, 1, size, file), size);
    fclose(file);
}

TEST(a_line_that_outgrows_a_memory_cap_is_named) {
    static loader *const loaders[] = {load_data, load_model, load_ranges, load_network};
    write_endless_line(test);
    for (int i = 0; i < LENGTH(loaders); i++)
        assert_fails(load_capped(test, loaders[i]), PLSSVM_ERROR_MEMORY,
                     "out of memory: file: line 3 has no end in its first");
}

TEST(a_line_past_the_limit_is_refused_with_no_more_memory_than_that) {
    static loader *const loaders[] = {load_data, load_model, load_ranges, load_network};
    write_endless_line(test);
    for (int i = 0; i < LENGTH(loaders); i++)
        assert_fails(load_within(test, loaders[i], LINE_BYTES + ROOM_BYTES), PLSSVM_ERROR_DATA,
                     "file: line 3 is longer than the limit of 256 MiB");
}

/* The last line is a row that a comment fills up to `bytes`. */
static void write_long_row(const char *opening, int bytes) {
    FILE *file = fopen("file", "w");
    assert_true(fprintf(file, "%s%-*s\r\n", opening, bytes, "1 1:1 #") > bytes);
    assert_int_equal(fclose(file), 0);
}

TEST(a_line_may_reach_the_limit_and_the_weights_of_a_linear_model_may_pass_it) {
    write_long_row("", LINE_BYTES);
    assert_ok(load_data(test->context, "file"));
    write_long_row("", LINE_BYTES + 2);
    assert_fails(load_data(test->context, "file"), PLSSVM_ERROR_DATA, "line 1 is longer");
    write_long_row("svm_type nu_svr\nkernel_type linear\nnr_class 2\ntotal_sv 1\nrho 0\nSV\n",
                   LINE_BYTES + 2);
    assert_ok(load_model(test->context, "file"));
}

static plssvm_status build_network(plssvm_context *context, const char *path) {
    (void)path;
    plssvm_nn_options options = plssvm_nn_defaults();
    options.inputs = 1000;
    plssvm_nn *network;
    TRY(plssvm_nn_create(context, &options, &network));
    const plssvm_status status = plssvm_nn_add_text(context, network, "weighting:3000");
    plssvm_nn_free(network);
    return status;
}

TEST(layers_that_fit_under_a_memory_cap_only_once_are_refused_before_they_are_filled) {
    assert_fails(load_capped(test, build_network), PLSSVM_ERROR_MEMORY,
                 "the network would have 3000000 parameters");
}
