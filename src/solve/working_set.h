/* The rows of a system on which Newton's method works, and the scores of the others.
 *
 * With a sparse loss, most rows have no coefficient, and need only be scored. The working set is
 * the rows that have one, with those of the others that have the largest loss, or are nearest to
 * one. At first it is chosen from a random sample, which grows until it has all the rows. */
#ifndef PLSSVM_SOLVE_WORKING_SET_H
#define PLSSVM_SOLVE_WORKING_SET_H

#include "core/sort.h"
#include "solve/loss.h"
#include "solve/system.h"

/* What it keeps for each row of the system, and for each of its own. */
enum { SYSTEM_ROW_BYTES = 12 * sizeof(double), WORKING_ROW_BYTES = 8 * sizeof(double) };

/* Set the first group of fields, and call working_set_start(). It must not move after that. */
typedef struct working_set {
    const kernel_matrix *kernel;
    device_group *group; /* the kernel's, or NULL */
    const row_subset *subset;
    const uint8_t *partition; /* by row of K, or NULL */
    loss_rows all;
    scored_model model; /* at all the rows; but only the sample's scores are up to date */

    bool has_all;     /* no row can be left out, so there is no choice and no sample */
    double share;     /* of the rows that are in the sample, up to 1 */
    double *joins_at; /* the share at which each row joins it */
    bool *is_member;
    keyed_index *candidates;
    pool pool;

    /* The members, in order. */
    struct {
        kernel_matrix kernel;
        uint8_t *partition;
        loss_rows rows;
        scored_model model;
        pool pool;
    } members;
} working_set;

/* The model must be the best constant. Free the set after a failure too. */
plssvm_status working_set_start(working_set *set, random_stream random);

/* Chooses the members by the model's scores. With `only_grows`, the last ones all stay. */
plssvm_status working_set_choose(working_set *set, bool only_grows);

/* Copies the members' model into that of all the rows. */
void working_set_publish(working_set *set);

void working_set_grow_sample(working_set *set);

/* Scores the sample's other rows; but not those whose last score was more than `margin` from having
 * a loss. */
plssvm_status working_set_score_others(working_set *set, real_type type, double margin);

void working_set_free(working_set *set);

#endif
