/* The rate of the data reader, on one thread and on all. Usage: read-rate FILE */
#include <plssvm_c/plssvm.h>

#include <omp.h>
#include <stdio.h>
#include <sys/stat.h>

static bool measure(const char *path, double bytes, int threads) {
    plssvm_context_options options = plssvm_context_defaults();
    options.threads = threads;
    plssvm_context *context = NULL;
    plssvm_dataset *dataset = NULL;
    const double began = omp_get_wtime();
    const bool read = plssvm_context_create(&options, &context) == PLSSVM_OK &&
                      plssvm_dataset_read(context, path, &dataset) == PLSSVM_OK;
    if (read)
        printf("%.0f MB/s on %d", bytes / 1e6 / (omp_get_wtime() - began), threads);
    else
        fprintf(stderr, "read-rate: %s\n", plssvm_last_error(context));
    plssvm_dataset_free(dataset);
    plssvm_context_free(context);
    return read;
}

int main(int count, char **words) {
    struct stat file;
    if (count != 2 || stat(words[1], &file) != 0) {
        fputs("Usage: read-rate FILE\n", stderr);
        return 1;
    }
    if (!measure(words[1], (double)file.st_size, 1))
        return 1;
    fputs(" thread, ", stdout);
    const bool read = measure(words[1], (double)file.st_size, omp_get_max_threads());
    puts("");
    return !read;
}
