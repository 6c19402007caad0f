#include "table/matching.h"

#include "io/name_token.h"

#include <inttypes.h>
#include <math.h>

/* Whether a column may hold features, or the label that the caller did not choose. */
static bool is_open(const table_layout *layout, int64_t column) {
    return !is_passed_over(layout, column) && !layout->columns[column].chosen;
}

static int64_t open_columns(const table_layout *layout) {
    int64_t count = 0;
    for (int64_t column = 0; column < layout_width(layout); column++)
        count += is_open(layout, column);
    return count;
}

static void add_label(column_match *match, int64_t column) {
    match->label = match->labels == 0 ? column : match->label;
    match->targets[column] = (schema_column){ROLE_LABEL, .first_feature = ++match->labels};
}

static plssvm_status start_match(pool *pool, const table_layout *layout, column_match *match) {
    *match = (column_match){TAKE(pool, schema_column, layout_width(layout)), .label = NO_LABEL};
    TRY(pool->status);
    for (int64_t column = 0; column < layout_width(layout); column++)
        if (layout->columns[column].chosen)
            add_label(match, column);
    return PLSSVM_OK;
}

plssvm_status match_training_labels(pool *pool, const table_layout *layout, column_match *match) {
    TRY(start_match(pool, layout, match));
    if (match->labels == 0 && layout_training_label(layout) != NO_LABEL)
        add_label(match, layout_training_label(layout));
    return PLSSVM_OK;
}

/* Rows that are to be predicted may well lack the label that training would take. */
static int64_t label_without_schema(const table_layout *layout, const plssvm_schema *schema) {
    const int64_t label = layout_training_label(layout);
    if (label == NO_LABEL || label == layout->chosen_label)
        return label;
    const bool present =
        layout->format == FORMAT_CSV
            ? !schema || open_columns(layout) > schema->features
            : layout->columns[label].type == TYPE_NOMINAL ||
                  text_equals_in_any_case(text_of(layout->names.names[label]), "class");
    return present ? label : NO_LABEL;
}

static plssvm_status match_numbers(monitor *monitor, const table_layout *layout,
                                   const plssvm_schema *schema, column_match *match) {
    if (match->labels == 0 && label_without_schema(layout, schema) != NO_LABEL)
        add_label(match, label_without_schema(layout, schema));
    for (int64_t column = 0; column < layout_width(layout); column++) {
        if (is_passed_over(layout, column) || match->targets[column].role == ROLE_LABEL)
            continue;
        if (layout->columns[column].type >= TYPE_NOMINAL)
            return FAIL(monitor, PLSSVM_ERROR_DATA,
                        "%s: '%s' is not numeric, and only a model of a table has categories",
                        layout->file, name_quote(layout->names.names[column]).letters);
        match->targets[column] =
            (schema_column){ROLE_NUMBER, .fill = NAN, .first_feature = ++match->features};
    }
    if (schema && layout->format == FORMAT_CSV && match->features < schema->features)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64 " columns of features, and the model needs %" PRId64,
                    layout->file, match->features, schema->features);
    return PLSSVM_OK;
}

static void take(const table_layout *layout, int64_t column, const schema_column *wanted,
                 column_match *match) {
    if (gives_features(wanted))
        match->targets[column] = *wanted;
    if (wanted->role == ROLE_LABEL && layout->chosen_label == LABEL_NOT_CHOSEN)
        add_label(match, column);
}

static plssvm_status match_by_name(monitor *monitor, const table_layout *layout,
                                   const plssvm_schema *schema, column_match *match) {
    for (int64_t index = 0; index < schema_width(schema); index++) {
        const char *name = schema->names.names[index];
        const int64_t column = names_find(&layout->names, name, strlen(name));
        if (column >= 0 && !layout->columns[column].ignored) {
            take(layout, column, &schema->columns[index], match);
        } else if (gives_features(&schema->columns[index])) {
            monitor_record(monitor, PLSSVM_ERROR_DATA,
                           "%s %s the column '%s', which the model needs; it has ", layout->file,
                           column < 0 ? "lacks" : "is to be read without",
                           name_quote(name).letters);
            append_names(monitor, &layout->names);
            return PLSSVM_ERROR_DATA;
        }
    }
    if (layout->chosen_label == LABEL_NOT_CHOSEN &&
        match->labels < schema_count(schema, ROLE_LABEL)) {
        match->label = NO_LABEL; /* some of several are of no use */
        match->labels = 0;
    }
    return PLSSVM_OK;
}

/* The table may lack the columns that training ignored, and the label. Only its width tells. */
static plssvm_status match_by_order(monitor *monitor, const table_layout *layout,
                                    const plssvm_schema *schema, column_match *match) {
    const int64_t ignored = schema_count(schema, ROLE_IGNORED);
    const int64_t labels = layout->chosen_label < 0 ? schema_count(schema, ROLE_LABEL) : 0;
    const int64_t needed = schema_feature_columns(schema);
    const int64_t spare = open_columns(layout) - needed;
    const bool has_ignored = spare == ignored || spare == ignored + labels;
    const bool has_label = spare == labels || spare == ignored + labels;
    if ((spare != 0 && !has_ignored && !has_label) ||
        (spare > 0 && spare == ignored && spare == labels))
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s has %" PRId64 " columns, which cannot be matched by their order with the "
                    "model's %" PRId64 "; %s only "
                    "the %" PRId64 " that hold features",
                    layout->file, open_columns(layout), schema_width(schema),
                    worded(monitor, "give both files a header, or use --ignore to leave",
                           "give a data frame with the model's names, or leave"),
                    needed);
    for (int64_t index = 0, column = 0; index < schema_width(schema); index++) {
        const schema_column *wanted = &schema->columns[index];
        if ((wanted->role == ROLE_IGNORED && !has_ignored) ||
            (wanted->role == ROLE_LABEL && !(has_label && labels > 0)))
            continue;
        while (!is_open(layout, column))
            column++;
        take(layout, column++, wanted, match);
    }
    return PLSSVM_OK;
}

/* Each column becomes the next feature, unless it is ignored or a label, here or in the schema. */
static plssvm_status match_steps(monitor *monitor, const table_layout *layout,
                                 const plssvm_schema *schema, column_match *match) {
    bool has_unknown = false;
    for (int64_t column = 0; column < layout_width(layout); column++) {
        const char *name = layout->names.names[column];
        const int64_t index =
            schema->named && layout->named ? names_find(&schema->names, name, strlen(name)) : -1;
        const schema_column step = {ROLE_NUMBER, .first_feature = match->features + 1};
        const schema_column *wanted = index >= 0 ? &schema->columns[index] : &step;
        if (!is_open(layout, column))
            continue;
        if (gives_features(wanted) && wanted->first_feature != ++match->features)
            return FAIL(monitor, PLSSVM_ERROR_DATA,
                        "%s: the columns are steps, so their order matters; '%s' is number %" PRId64
                        " among them, and was number %" PRId64 " in training",
                        layout->file, name_quote(name).letters, match->features,
                        wanted->first_feature);
        take(layout, column, wanted, match);
        has_unknown |= index < 0;
    }
    if (has_unknown && match->labels == 0 && layout->chosen_label == LABEL_NOT_CHOSEN)
        return FAIL(monitor, PLSSVM_ERROR_DATA,
                    "%s: the network takes any number of steps, so say which column is the "
                    "label, if any: --label COLUMN, or --label none",
                    layout->file);
    return PLSSVM_OK;
}

plssvm_status match_columns(pool *pool, const table_layout *layout, const plssvm_schema *schema,
                            column_match *match) {
    TRY(start_match(pool, layout, match));
    /* Without names, a table as wide as in training has its label where that had it. */
    if (schema && schema->open_ended &&
        ((schema->named && layout->named) || layout_width(layout) != schema_width(schema) ||
         layout->chosen_label == NO_LABEL))
        return match_steps(pool->monitor, layout, schema, match);
    if (schema_width(schema) == 0)
        return match_numbers(pool->monitor, layout, schema, match);
    match->features = schema->features;
    return schema->named && layout->named ? match_by_name(pool->monitor, layout, schema, match)
                                          : match_by_order(pool->monitor, layout, schema, match);
}
