/* Arrays grow as their numbers arrive, so a false count allocates nothing. */
#include "io/preparation.h"

#include <inttypes.h>
#include <stdlib.h>

static const char *const ROLE_NAMES[ROLES] = {"ignored", "label", "number", "categories",
                                              "contrasts"};

/* In the order of the flags' bits. */
static const char *const NOTATION_NAMES[] = {"point", "comma", "semicolons", "day_first",
                                             "month_first"};

void put_schema(token_writer *writer, const plssvm_schema *schema) {
    put_count_line(writer, "features", schema->features);
    put_count_line(writer, "columns", schema_width(schema));
    put_count_line(writer, "header", schema->named);
    for (int64_t index = 0; index < schema_width(schema); index++) {
        const schema_column *column = &schema->columns[index];
        const name_table *categories = &column->categories;
        put_name(writer, schema->names.names[index], ' ');
        put_token(writer, ROLE_NAMES[column->role], gives_features(column) ? ' ' : '\n');
        for (int bit = 0; column->role == ROLE_NUMBER && bit < LENGTH(NOTATION_NAMES); bit++)
            if (column->notation & 1U << bit)
                put_token(writer, NOTATION_NAMES[bit], ' ');
        if (gives_features(column))
            put_number(writer,
                       column->role == ROLE_NUMBER ? column->fill : (double)categories->count,
                       '\n');
        for (int64_t i = 0; i < categories->count; i++)
            put_name(writer, categories->names[i], '\n');
    }
}

static plssvm_status take_column(token_reader *reader, plssvm_schema *schema) {
    const int64_t index = schema_width(schema);
    TRY(memory_reserve(reader->source->monitor, &schema->columns, &schema->capacity, index + 1,
                       sizeof *schema->columns));
    schema_column *column = &schema->columns[index];
    *column = (schema_column){0};
    TRY(take_name(reader, true, &schema->names));
    while (!text_equals(reader->token, ROLE_NAMES[column->role]))
        if (++column->role == ROLES)
            return token_refuse(reader, "a column's role");
    TRY(token_advance(reader));
    for (int bit = 0; column->role == ROLE_NUMBER && bit < LENGTH(NOTATION_NAMES); bit++)
        if (text_equals(reader->token, NOTATION_NAMES[bit])) {
            column->notation |= 1U << bit;
            TRY(token_advance(reader));
        }
    if (column->role <= ROLE_NUMBER)
        return column->role == ROLE_NUMBER ? take_number(reader, &column->fill) : PLSSVM_OK;
    int64_t count = 0;
    TRY(take_whole(reader, 1, MAX_INDEX, &count));
    while (column->categories.count < count)
        TRY(take_name(reader, true, &column->categories));
    return PLSSVM_OK;
}

plssvm_status take_schema(token_reader *reader, plssvm_schema **schema) {
    monitor *monitor = reader->source->monitor;
    int64_t features = 0;
    int64_t width = 0;
    int64_t named = 0;
    TRY(take_count(reader, "features", 0, MAX_INDEX, &features));
    TRY(take_count(reader, "columns", 0, MAX_INDEX, &width));
    TRY(take_count(reader, "header", 0, width > 0, &named));
    TRY(schema_create(monitor, features, schema));
    (*schema)->named = named;
    while (schema_width(*schema) < width)
        TRY(take_column(reader, *schema));
    if (width > 0)
        TRY(schema_complete(monitor, *schema));
    return (*schema)->features == features
               ? PLSSVM_OK
               : FAIL(monitor, PLSSVM_ERROR_DATA,
                      "%s is damaged: its columns do not make %" PRId64 " features",
                      reader->source->name, features);
}

void put_scaling(token_writer *writer, scaling scaling) {
    put_number(writer, scaling.centre, ' ');
    put_number(writer, scaling.gain, '\n');
}

void put_scalings(token_writer *writer, const scaler *scaler) {
    for (int64_t column = 0; column < scaler->columns.count; column++) {
        put_number(writer, scaler->columns.indices[column], ' ');
        put_scaling(writer, scaler->scalings[column]);
    }
}

plssvm_status take_scaling(token_reader *reader, scaling *scaling) {
    TRY(take_number(reader, &scaling->centre));
    return take_number(reader, &scaling->gain);
}

plssvm_status take_scalings(token_reader *reader, int64_t count, bool consecutive, scaler *scaler) {
    monitor *monitor = reader->source->monitor;
    int32_t *indices = NULL;
    scaling *scalings = NULL;
    int64_t capacities[2] = {0};
    plssvm_status status;
    for (int64_t i = 0, index = -1; i < count; i++) {
        const int64_t highest = consecutive && i > 0 ? smaller(index + 1, MAX_INDEX) : MAX_INDEX;
        TRY_OR_CLEAN(memory_reserve(monitor, &indices, &capacities[0], i + 1, sizeof *indices));
        TRY_OR_CLEAN(memory_reserve(monitor, &scalings, &capacities[1], i + 1, sizeof *scalings));
        TRY_OR_CLEAN(take_whole(reader, index + 1, highest, &index));
        TRY_OR_CLEAN(take_scaling(reader, &scalings[i]));
        indices[i] = (int32_t)index;
    }
    TRY_OR_CLEAN(scaler_start(monitor, scaler, indices, count));
    for (int64_t i = 0; i < count; i++)
        scaler->scalings[i] = scalings[i];
    status = scaler_complete(monitor, scaler);
cleanup:
    free(indices);
    free(scalings);
    return status;
}

token_writer begin_appendix(plssvm_context *context, plssvm_output *output,
                            const plssvm_schema *schema) {
    token_writer writer = {context, output, .commented = true};
    put_count_line(&writer, APPENDIX_KEY, APPENDIX_VERSION);
    put_schema(&writer, schema);
    return writer;
}

plssvm_status open_appendix(text_source *source, locale_t c_locale, token_reader *reader,
                            plssvm_schema **schema) {
    *reader = (token_reader){source, c_locale, .commented = true};
    int64_t version = 0;
    text_source_resume(source);
    TRY(token_reader_start(reader));
    TRY(take_count(reader, APPENDIX_KEY, 1, INT32_MAX, &version));
    if (version > APPENDIX_VERSION)
        return FAIL(source->monitor, PLSSVM_ERROR_DATA,
                    "%s has a preparation of version %" PRId64 ", and plssvm_c " PLSSVM_VERSION
                    " reads up to version %d",
                    source->name, version, APPENDIX_VERSION);
    return take_schema(reader, schema);
}
