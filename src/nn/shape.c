#include "nn/shape.h"

#include <inttypes.h>
#include <stdio.h>

shape_name name_shape(const value_shape *shape) {
    char image[48] = "";
    if (shape->image.height > 0)
        snprintf(image, sizeof image, "%" PRId64 "x%" PRId64 "x", shape->image.height,
                 shape->image.width);
    shape_name name;
    snprintf(name.text, sizeof name.text, "%s%s%" PRId64 " values",
             shape->sequence ? "sequences of " : "", image, shape->channels);
    return name;
}
