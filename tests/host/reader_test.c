/* Reading in pieces, text labels, ARFF and weights. */
#include "data/dataset.h"
#include "oracle.h"

#include <stdio.h>
#include <string.h>

/* The rows as text, with their labels' names. */
static const char *spell(fixture *test, const char *contents, plssvm_label_kind labels) {
    plssvm_reader_options options = plssvm_reader_defaults();
    options.labels = labels;
    plssvm_reader *reader;
    plssvm_dataset *dataset = NULL;
    write_text("data", contents);
    const bool failed = plssvm_reader_open(test->context, "data", &options, &reader) ||
                        plssvm_reader_next(test->context, reader, &dataset);
    plssvm_reader_free(reader);
    if (failed)
        return plssvm_last_error(test->context);
    const csr *rows = &dataset->rows;
    const char *text = "";
    for (int64_t row = 0; row < rows->rows; row++) {
        const char *name =
            dataset->labels ? plssvm_dataset_label_name(dataset, dataset->labels[row]) : "";
        text = name ? formatted(test, "%s<%s>", text, name)
                    : formatted(test, "%s%g", text, dataset->labels[row]);
        for (int64_t entry = rows->starts[row]; entry < rows->starts[row + 1]; entry++)
            text = formatted(test, "%s %d:%g", text, rows->indices[entry], rows->values[entry]);
        text = formatted(test, "%s;", text);
    }
    plssvm_dataset_free(dataset);
    return text;
}

TEST(labels_are_text_only_if_all_are_words_or_if_that_is_asked_for) {
    static const char *const cases[][2] = {
        {"cat 1:1\n<=50K 2:1\ncat\n", "<cat> 1:1;<<=50K> 2:1;<cat>;"},
        {"1 1:1\n\nl 1:2\n", "data: line 3: 'l': the label is not a number, and that of line 1 is "
                             "one; to take both for text, see --use_strings_as_labels"},
        {"l 1:1\n1 1:2\n", "data: line 1: 'l': the label is not a number, and that of line 2 is "
                           "one; to take both for text, see --use_strings_as_labels"},
        {"cat 1:1\n1:2\n", "data: line 2: '1:2': the label is missing, and other rows have one"},
        {"C# 1:1#x\nC 1:2 #y\n", "<C#> 1:1;<C> 1:2;"},
        {"F#m#7 1:1\n", "<F#m#7> 1:1;"},
        {"1 1:1\n2#x#y\n", "1 1:1;2;"},
        {"1 1:1\n2 a#:1#x\n", "data: line 2: 'a#:1': the index is not a whole number"},
        {"1 a:0.5\n", "data: line 1: 'a:0.5': the index is not a whole number"},
        {"1,2\n0,3\n", "2 1:1;3;"},
        {"nan 1:1\n", "data: line 1: 'nan': the label is not finite"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        assert_string_equal(spell(test, cases[i][0], PLSSVM_LABELS_AUTO), cases[i][1]);
    assert_string_equal(spell(test, "01 1:1\n1 1:2\nx\n", PLSSVM_LABELS_TEXT),
                        "<01> 1:1;<1> 1:2;<x>;");
}

TEST(arff_rows_read_as_their_header_says) {
    static const char *const cases[][2] = {
        {"% notes\n\n@RELATION r\r\n@ATTRIBUTE 'a b' REAL\r\n@attribute class{-1, +1}\n"
         "@Attribute c numeric % cm\n@data\n% rows\n1.5,+1,0\n\n 0 , -1 , '2' % last",
         "1 1:1.5;-1 2:2;"},
        {"@relation r\n@attribute a integer\n@attribute b real\n@attribute kind {no,'yes, "
         "sure'}\n@data\n"
         "{1 2,2 'yes, sure'}\n{ 0 1 }\n{}\n3\t4\tno\n",
         "<yes, sure> 2:2;<no> 1:1;<no>;<no> 1:3 2:4;"},
        {"@relation r\n@attribute class real\n@attribute a real\n@data\n0.25,1\n{1 2}\n",
         "0.25 1:1;0 1:2;"},
        {"@relation r\n@attribute a real\n@attribute class {7,8}\n@data\n{0 1}\n", "7 1:1;"},
        {"@relation r\n@attribute a real\n"
         "@attribute class {00000000000000000000000000000000000000007,8}\n@data\n{0 1}\n",
         "7 1:1;"},
        {"@relation r\n@attribute a real\n@attribute c {01,2,1}\n@data\n5,1\n6,01\n{0 7}\n",
         "<1> 1:5;<01> 1:6;<01> 1:7;"},
        {"@relation r\n@attribute a real\n@attribute c {0,-0}\n@data\n5,0\n6,-0\n",
         "<0> 1:5;<-0> 1:6;"},
        {"@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n", "2 1:1;"},
        {"@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n1,?\n", "<> 1:1;"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        assert_string_equal(spell(test, cases[i][0], PLSSVM_LABELS_AUTO), cases[i][1]);
    assert_string_equal(test->warnings, "");
}

TEST(malformed_arff_is_refused_with_its_line) {
    assert_contains(spell(test, "@relation r\n@attribute s relational\n", PLSSVM_LABELS_AUTO),
                    "line 2: 's': an attribute must be numeric");
    static const char *const cases[][2] = {
        {"@data\n1,x\n2\n", "line 6: '2': the row has too few values"},
        {"@data\n1,x,3\n", "line 5: '3': the row has more values"},
        {"@data\n1,x,{3}\n", "or a weight"},
        {"@data\n?,x\n", "left out: 'a' (empty)"},
        {"@data\n,x\n", "the value is missing"},
        {"@data\n1,z\n", "'z': the value is not one of those in the header"},
        {"@data\n{2 1}\n", "'2': the index is past the last attribute"},
        {"@data\n{0 1,0 2}\n", "comes twice"},
        {"@data\n{0 1\n", "no closing brace"},
        {"@data\n", "is empty"},
        {"", "has no @data line"},
        {"@attribute d date\n@data\n1,x,today\n", "column 'd': 'today': the value is not a date"},
        {"@data 1,x\n", "the rows must begin on the next line"},
        {"1,x\n", "line 4: '1,x': a header line must begin"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        assert_contains(
            spell(test,
                  formatted(test, "@relation r\n@attribute a real\n@attribute c {x,y}\n%s",
                            cases[i][0]),
                  PLSSVM_LABELS_AUTO),
            cases[i][1]);
}

TEST(a_comma_in_a_label_is_decimal_only_where_values_have_one_too) {
    static const char *const cases[][2] = {
        {"1,2 1:1\n2,3 2:1\n3 1:2\n", "line 1: '1,2': the label looks like a list"},
        {"3 1:0.5\n1,0 1:1\n", "line 2: '1,0': the label looks like a list"},
        {"1,5,1:1,2:3\n", "line 1: '1,5': the label looks like a list"},
        {"1,2,3 1:0,5\n", "line 1: '1,2,3': the label is a list"},
        {"1,2 1:1\n3 1:0,5\n", "1.2 1:1;3 1:0.5;"},
        {"1,2:3\n", "1 2:3;"},
    };
    for (int i = 0; i < LENGTH(cases); i++)
        assert_contains(spell(test, cases[i][0], PLSSVM_LABELS_AUTO), cases[i][1]);
    assert_string_equal(spell(test, "1,2 1:1\n", PLSSVM_LABELS_TEXT), "<1,2> 1:1;");
}

TEST(a_decimal_comma_and_index_zero_count_however_late_they_come) {
    enum { ROWS = 700000 };
    FILE *file = fopen("data", "w");
    for (int row = 1; row < ROWS; row++)
        fputs("1,5 1:1\n", file);
    fputs("2 1:0,5 0:0\n", file);
    fclose(file);
    plssvm_reader_options options = plssvm_reader_defaults();
    options.piece_rows = ROWS / 7;
    test->options.threads = 2;
    restart_context(test);
    plssvm_reader *reader;
    assert_ok(plssvm_reader_open(test->context, "data", &options, &reader));
    for (int pieces = 0; pieces < 7; pieces++) {
        plssvm_dataset *piece;
        assert_ok(plssvm_reader_next(test->context, reader, &piece));
        assert_near(piece->labels[0], 1.5, 0);
        assert_true(pieces > 0 || !plssvm_reader_met_index_zero(reader));
        plssvm_dataset_free(piece);
    }
    assert_true(plssvm_reader_met_index_zero(reader));
    plssvm_reader_free(reader);
}

TEST(a_piece_tells_nothing_of_the_rows_after_it) {
    write_text("data", "1 1:1 2:0\n1.5 9:1\n2.5 1:1\n");
    plssvm_reader_options options = plssvm_reader_defaults();
    options.piece_rows = 1;
    plssvm_reader *reader;
    assert_ok(plssvm_reader_open(test->context, "data", &options, &reader));
    static const char *const odd_labels[] = {"", "line 2: '1.5'", "row 3: 2.5"};
    for (int row = 0; row < 3; row++) {
        plssvm_dataset *piece;
        assert_ok(plssvm_reader_next(test->context, reader, &piece));
        assert_int_equal(plssvm_dataset_features(piece), row ? 9 : 2);
        assert_string_equal(piece->odd_label, odd_labels[row]);
        plssvm_dataset_free(piece);
    }
    plssvm_reader_free(reader);
}

TEST(pieces_end_at_the_same_rows_for_any_number_of_threads) {
    enum { ROWS = 300000, PIECE = 70001 };
    FILE *file = fopen("data", "w");
    for (int row = 0; row < ROWS; row++)
        fprintf(file, "class%d 1:%d 2:1\n", row / 1000, row + 1);
    fclose(file);
    for (int threads = 1; threads <= 4; threads++) {
        test->options.threads = threads;
        restart_context(test);
        plssvm_reader_options options = plssvm_reader_defaults();
        options.piece_rows = threads % 2 ? PIECE : 0;
        options.piece_nonzeros = threads % 2 ? 0 : 2 * PIECE - 1;
        plssvm_reader *reader;
        plssvm_dataset *piece;
        assert_ok(plssvm_reader_open(test->context, "data", &options, &reader));
        for (int first = 0; first < ROWS; first += PIECE) {
            assert_ok(plssvm_reader_next(test->context, reader, &piece));
            assert_int_equal(piece->rows.rows, smaller(PIECE, ROWS - first));
            for (int row = 0; row < piece->rows.rows; row += 7) {
                char name[16];
                snprintf(name, sizeof name, "class%d", (first + row) / 1000);
                assert_string_equal(plssvm_dataset_label_name(piece, piece->labels[row]), name);
                assert_near(piece->rows.values[piece->rows.starts[row]], first + row + 1, 0);
            }
            plssvm_dataset_free(piece);
        }
        assert_ok(plssvm_reader_next(test->context, reader, &piece));
        assert_null(piece);
        plssvm_reader_free(reader);
    }
}

static plssvm_status read_in_pieces(fixture *test, const char *first_line) {
    FILE *file = fopen("data", "w");
    fputs(first_line, file);
    for (int row = 0; row < 500000; row++) /* more than a window */
        fputs("1,25\n", file);
    fclose(file);
    plssvm_reader_options options = plssvm_reader_defaults();
    options.piece_rows = 1000;
    plssvm_reader *reader;
    plssvm_status status = plssvm_reader_open(test->context, "data", &options, &reader);
    for (bool more = true; status == PLSSVM_OK && more;) {
        plssvm_dataset *piece;
        status = plssvm_reader_next(test->context, reader, &piece);
        more = piece != NULL;
        plssvm_dataset_free(piece);
    }
    plssvm_reader_free(reader);
    return status;
}

TEST(pieces_of_a_table_without_a_schema_hold_only_numbers) {
    assert_ok(read_in_pieces(test, "0,5\n"));
    assert_fails(read_in_pieces(test, "x,y\nred,5\n"), PLSSVM_ERROR_DATA,
                 "line 2, column 'x': 'red'");
    assert_ok(read_in_pieces(test, "0,5 1:0,0\n"));
}

TEST(a_printed_row_of_zeros_whose_label_has_a_comma_is_not_taken_for_csv) {
    write_text("data", "a,b 1:0\nc 1:0\nd,e 1:2\n");
    plssvm_dataset *dataset;
    plssvm_output *output;
    assert_ok(plssvm_dataset_read(test->context, "data", &dataset));
    assert_ok(plssvm_output_open(test->context, "printed", &output));
    assert_ok(plssvm_dataset_print(test->context, dataset, true, output));
    assert_ok(plssvm_output_commit(test->context, output));
    plssvm_output_free(output);
    plssvm_dataset_free(dataset);
    assert_string_equal(read_text(test, "printed"), "a,b 1:0 \nc \nd,e 1:2 \n");
    assert_string_equal(spell(test, read_text(test, "printed"), PLSSVM_LABELS_AUTO),
                        "<a,b>;<c>;<d,e> 1:2;");
}

TEST(a_weight_file_has_one_weight_for_each_row) {
    static const char *const faults[][2] = {
        {"1\n2\n", "weights has 2 weights, but the data set has 3 rows"},
        {"1\n2\n3\n4\n", "has 4 weights"},
        {"1\n-2\n3\n", "line 2: '-2': the weight is negative"},
        {"1\n2 2\n3\n", "line 2: '2 2': the line must hold one weight"},
        {"1\n2\nx\n", "line 3: 'x': the value is not a number"},
    };
    const table table = make_table(test, 3, 2, 2, 1);
    plssvm_dataset *dataset = dataset_of(test, &table);
    write_text("weights", "\xef\xbb\xbf# by row\r\nweight\r\n0,5\r\n\r\n0\r\n 2e1");
    assert_ok(plssvm_dataset_read_weights(test->context, dataset, "weights"));
    for (int i = 0; i < LENGTH(faults); i++) {
        write_text("weights", faults[i][0]);
        assert_fails(plssvm_dataset_read_weights(test->context, dataset, "weights"),
                     PLSSVM_ERROR_DATA, faults[i][1]);
    }
    assert_memory_equal(dataset->weights, ((double[]){0.5, 0, 20}), 3 * sizeof(double));
    plssvm_dataset_free(dataset);
}
