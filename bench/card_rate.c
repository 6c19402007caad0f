/* Prints the median seconds of one product with K's triangle, transfers included.
 * Usage: card-rate BACKEND auto|portable|stored ROWS FEATURES */
#include "core/context.h"
#include "timed_product.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { BACKEND = 1, MODE, ROWS, FEATURES, WORDS };

int main(int count, char **words) {
    plssvm_context_options options = plssvm_context_defaults();
    for (plssvm_backend backend = 0; count == WORDS && backend <= PLSSVM_BACKEND_HIP; backend++)
        if (strcmp(words[BACKEND], plssvm_backend_name(backend)) == 0)
            options.backend = backend;
    if (options.backend == PLSSVM_BACKEND_AUTO) {
        fputs("Usage: card-rate BACKEND auto|portable|stored ROWS FEATURES\n", stderr);
        return 1;
    }
    if (strcmp(words[MODE], "portable") == 0)
        options.tile = PLSSVM_TILE_PORTABLE;

    plssvm_context *context;
    device *card;
    timed_product timed = {0};
    double seconds[ROUNDS];
    plssvm_status status;
    TRY_OR_CLEAN(plssvm_context_create(&options, &context));
    TRY_OR_CLEAN(context_device(context, 0, &card));
    TRY_OR_CLEAN(timed_product_create(card, larger(strtol(words[ROWS], NULL, 10), 1),
                                      larger(strtol(words[FEATURES], NULL, 10), 1),
                                      strcmp(words[MODE], "stored") == 0, &timed));
    for (int round = 0; round < ROUNDS; round++)
        TRY_OR_CLEAN(timed_product_run(&timed, &seconds[round]));
    printf("%.6g %s\n", median(seconds), card->name);
cleanup:
    if (status != PLSSVM_OK)
        fprintf(stderr, "card-rate: %s\n", plssvm_last_error(context));
    timed_product_free(&timed);
    plssvm_context_free(context);
    return status != PLSSVM_OK;
}
