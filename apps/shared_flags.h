/* The flags that several programs have. They set fields of the `program`. */
#ifndef PLSSVM_APPS_SHARED_FLAGS_H
#define PLSSVM_APPS_SHARED_FLAGS_H

#include "command_line.h"

extern const flag COMPUTING_FLAGS[];
extern const flag COMMON_FLAGS[];

/* -b, whose help differs between the programs. */
bool set_probabilities(const argument *argument, void *settings);

#endif
