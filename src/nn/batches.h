/* Cuts a round of examples into batches, and lists for the device what each is made of.
 *
 * A batch's part of the list has, one after another: the store's column for each of its input
 * columns, its examples' lengths, the store's column for each of its rows of targets, and for an
 * embedding the number of its different words, and their word_list. */
#ifndef PLSSVM_NN_BATCHES_H
#define PLSSVM_NN_BATCHES_H

#include "nn/runner.h"
#include "nn/store.h"

/* Among the examples of a pass that scores, this fills a position in a batch, and adds nothing. */
enum { BLANK_EXAMPLE = -1 };

typedef struct batch_list {
    const store *store;
    int64_t batch_size;
    int64_t *on_host;
    void *on_device;
    struct occurrence *occurrences; /* a workspace for a batch's words */
} batch_list;

/* The entries of the list for so many examples of the longest length, at most. */
int64_t list_entries(const examples *examples, int64_t count);

/* Set the first two fields. Release `on_device` after a failure too. */
plssvm_status batch_list_allocate(pool *pool, int64_t round_examples, batch_list *list);

/* An iterator over the batches of a round. Set the first two fields. */
typedef struct cursor {
    const int64_t *batch; /* its examples */
    const int64_t *end;   /* of the round */
    int64_t examples;
    int64_t steps;
    span listed;  /* its entries of the list */
    span results; /* its columns of the round's results */
} cursor;

bool next_batch(const batch_list *list, cursor *at);

/* Writes the list for all of a round's batches, and uploads it. Only learning needs the words. */
plssvm_status batch_list_send(batch_list *list, cursor start, bool learns);

/* The fields that say what a batch is made of. */
batch listed_batch(const batch_list *list, const cursor *at);

/* How one of the batch's rows is scored. */
row_role listed_role(const batch_list *list, const cursor *at, int64_t row);

#endif
