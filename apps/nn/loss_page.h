/* nn-train's page: the losses of each epoch, and the network's layers. */
#ifndef PLSSVM_APPS_NN_LOSS_PAGE_H
#define PLSSVM_APPS_NN_LOSS_PAGE_H

#include <plssvm_c/nn.h>

#include <stdio.h>

/* Mean losses; NaN where no row was scored. */
typedef struct epoch_losses {
    double training;
    double validation;
} epoch_losses;

/* `losses` has an entry for each epoch of the network's latest training. */
void print_loss_page(FILE *out, const char *data_name, const plssvm_nn *network,
                     const epoch_losses *losses);

#endif
