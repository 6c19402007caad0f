/* From a raw table to predictions, through the programs. */
#include "programs/shell.h"

#include <string.h>

#define PENGUINS "$SOURCE/data/penguins.csv"
#define NEW_PENGUINS "$SOURCE/data/new-penguins.csv"
#define FIXTURES "$SOURCE/tests/fixtures/0.2/"

static const char CLEAN[] = "mass,coat,seen,kind\n"
                            "1250.5,dark blue,2024-01-13,wren\n"
                            ",red,2024-02-01,great tit\n"
                            "-3.25,,2024-03-05,wren\n"
                            "0,red,2024-01-02,great tit\n"
                            "7,dark blue,2024-12-25,wren\n";

TEST(a_table_gives_the_same_model_however_it_was_saved) {
    static const char *const saved[] = {
        /* R's write.csv, write.csv2, and write.table with tabs */
        "\"\",\"mass\",\"coat\",\"seen\",\"kind\"\n\"1\",1250.5,\"dark blue\",2024-01-13,\"wren\"\n"
        "\"2\",NA,\"red\",2024-02-01,\"great tit\"\n\"3\",-3.25,NA,2024-03-05,\"wren\"\n"
        "\"4\",0,\"red\",2024-01-02,\"great tit\"\n\"5\",7,\"dark blue\",2024-12-25,\"wren\"\n",
        "mass;coat;seen;kind\n1250,5;dark blue;2024-01-13;wren\nNA;red;2024-02-01;great tit\n"
        "-3,25;NA;2024-03-05;wren\n0;red;2024-01-02;great tit\n7;dark blue;2024-12-25;wren\n",
        "mass\tcoat\tseen\tkind\na\t1250.5\tdark blue\t2024-01-13\twren\nb\t\tred\t2024-02-01\t"
        "great tit\nc\t-3.25\t\t2024-03-05\twren\nd\t0\tred\t2024-01-02\tgreat tit\n"
        "e\t7\tdark blue\t2024-12-25\twren",
        /* a German spreadsheet, and an American one */
        "\xef\xbb\xbf"
        "Birds, 2024;;;;\r\n;;;;\r\nmass;coat;seen;kind;\r\n"
        "1.250,50;dark blue;13.01.2024;wren;\r\n#N/A;red;01.02.2024;great tit;\r\n;;;;\r\n"
        "-3,25;;05.03.2024;wren;\r\n0,00;red;02.01.2024;great tit;\r\n"
        "7,00;dark blue;25.12.2024;wren;\r\n;;;;\r\n",
        "Birds\rmass, coat, seen, kind\r\"$1,250.50\", dark blue, 1/13/2024, wren\r"
        "-, red, 2/1/2024, great tit\r\r($3.25), n/a, 3/5/2024, wren\r"
        "$0.00, red, 1/2/2024, great tit\r$7.00, dark blue, 12/25/2024, wren\r",
        /* no header; an identifier; a row without a label */
        "1250.5,dark blue,2024-01-13,wren\n?,red,2024-02-01,great tit\n-3.25,?,2024-03-05,wren\n"
        "0,red,2024-01-02,great tit\n7,dark blue,2024-12-25,wren\n",
        "BirdId,mass,ring,coat,seen,kind\n1,1.2505e3,A1,dark blue,2024-01-13,wren\n"
        "2,,B7,red,2024-02-01,great tit\n3,99,C2,green,2020-01-01,\n4,-3.25,A4,,2024-03-05,wren\n"
        "5,0,K9,red,2024-01-02,great tit\n6,7,Z1,dark blue,2024-12-25,wren\n",
        "@relation r\n@attribute mass real\n@attribute coat {red,'dark blue',green}\n"
        "@attribute seen date dd/MM/yy\n@attribute kind {'great tit',wren}\n@data\n"
        "1250.5,'dark blue',13/01/24,wren\n?,red,01/02/24,'great tit'\n-3.25,?,05/03/24,wren\n"
        "0,red,02/01/24,'great tit'\n7,'dark blue',25/12/24,wren\n",
    };
    write_text("clean", CLEAN);
    const char *expected = run_ok(test, "svm-train -q clean - | grep -v '^#'");
    for (int i = 0; i < LENGTH(saved); i++) {
        write_text("saved", saved[i]);
        assert_string_equal(run_ok(test, "svm-train -q --scale standard saved - | grep -v '^#'"),
                            expected);
    }
}

TEST(columns_become_the_features_that_were_worked_out_by_hand) {
    write_text("clean", CLEAN);
    /* The dates are days 19735, 19754, 19787, 19724 and 20082, and the mean mass is 313.5625. */
    const char *model = run_ok(test, "svm-train -q --scale none clean - | cut -d ' ' -f 2-");
    assert_contains(model, "\n1:1250.5 3:1 5:19735 \n1:-3.25 2:1 5:19787 \n1:7 3:1 5:20082 \n"
                           "1:313.5625 4:1 5:19754 \n4:1 5:19724 \n");
    assert_contains(run(test, "svm-train clean model").err,
                    "clean: the label is 'kind'; 2 columns of numbers (1 empty cell filled in), "
                    "and 1 of categories (3 indicators)\n");
}

TEST(an_ambiguous_or_damaged_table_gets_a_message_that_names_the_place) {
    static const char *const cases[][2] = {
        {"x,y\n1,a\n2,b\nabuot 3,a\n4,b\n",
         "line 4, column 'x': 'abuot 3': the value is not a number"},
        {"x,y\n\"1,234\",a\n2,b\n", "line 2, column 'x': '1,234': the number is ambiguous"},
        {"x;z;y\n1.234;0,5;a\n2;1;b\n", "line 2, column 'x': '1.234': the number is ambiguous"},
        {"x,y\n01/02/2024,a\n03/04/2024,b\n",
         "line 2, column 'x': '01/02/2024': the date is ambiguous"},
        {"x,y\n1,a\ninf,b\n", "line 3, column 'x': 'inf': the value is not finite"},
        {"x,y\n1 mm,a\n2 mm,b\n3.5 mm,a\n4 mm,b\n",
         "line 2, column 'x': '1 mm': the column's numbers have a unit"},
        {"x,z,y\n1,2,a\n3,b\n4,5,a\n", "line 3 has 2 cells, and the table has 3 columns"},
        {"x,y\n1,a\n2,b,c\n4,a\n", "line 3 has 3 cells"},
        {"x,y\n1,a\n2,b\n3,\"c\n4,a\n", "line 4: a cell begins with a quote that is never closed"},
        {"x,y\n1,0.5\n2,1.5\n", "column 'y': '0.5': a class label must be one whole number"},
        {"3,oops,1,a\n1,2,3,b\n4,5,6,c\n", "line 1 is ambiguous"},
        {"x,y\nab,p\ncd,q\nef,p\ngh,q\n", "left out: 'x' (identifiers or free text)"},
    };
    for (int i = 0; i < LENGTH(cases); i++) {
        write_text("table", cases[i][0]);
        assert_command_fails(test, "svm-train table model", cases[i][1]);
    }
    assert_command_fails(test, "svm-train --label Species " PENGUINS " model",
                         "has no column 'Species'; it has 'species', 'island'");
    assert_command_fails(test, "svm-train --label 1 $SOURCE/data/digits.train model",
                         "is not a table");
    assert_contains(run(test, "svm-train --label body_mass_g " PENGUINS " model").err, "(-s 3)");
}

TEST(prediction_matches_columns_by_name_and_refuses_a_missing_one) {
    run_ok(test, "svm-train --label species --ignore year " PENGUINS " model");
    const char *expected =
        run_ok(test, "svm-predict -q --decision-values " NEW_PENGUINS " model -");
    static const char *const forms[] = {
        "awk -F, -v OFS=, '{ print $7, \"x\" NR, $5, $6, $2, $4, $3 }'", "sed 1d",
        "sed 1d | cut -d, -f 2-7", "sed 's/,/;/g; s/\\./,/g' | gzip"};
    for (int i = 0; i < LENGTH(forms); i++)
        assert_string_equal(
            run_ok(test, formatted(test,
                                   "cat " NEW_PENGUINS
                                   " | %s | svm-predict -q --decision-values - model -",
                                   forms[i])),
            expected);
    assert_command_fails(test, "cut -d, -f 1-5,7 " NEW_PENGUINS " | svm-predict - model out",
                         "lacks the column 'body_mass_g'");
    assert_command_fails(test, "sed 1d " NEW_PENGUINS " | cut -d, -f 2- | svm-predict - model out",
                         "cannot be matched by their order");
    assert_command_fails(test, "svm-predict $SOURCE/data/digits.test model out", "has no columns");
}

TEST(an_unseen_category_counts_as_none_with_one_warning) {
    write_text("train", "c,y\na,1\nb,3\na,1\nb,3\n");
    write_text("new", "c,y\na,1\nz,\nw,2\n");
    run_ok(test, "svm-train -s 3 -t 0 -c 1e9 train model");
    const outcome result =
        run(test, "svm-predict new model out && awk '{ printf \"%.3f \", $1 }' out");
    assert_contains(result.out, "1.000 2.000 2.000");
    assert_contains(result.err, "line 3, column 'c': training saw no 'z'");
    assert_string_equal(strchr(result.err, '\n'), "\n");
}

TEST(class_names_come_back_as_typed_and_stay_text_in_a_spreadsheet) {
    write_text("t.csv", "x,y\n0,\"=1+1, \"\"so\"\"\"\n10,\xe9\xa6\x99 50%\n20,007\n30,None\n");
    for (int network = 0; network < 2; network++) {
        run_ok(test, network ? "nn-train -q --epochs 2000 --validation 0 t.csv model"
                             : "svm-train -g 9 -b 1 t.csv model");
        const char *program = network ? "nn-predict" : "svm-predict";
        assert_contains(run_ok(test, formatted(test, "%s t.csv model out.csv", program)), "(4/4)");
        assert_string_equal(
            read_text(test, "out.csv"),
            "prediction\n\"'=1+1, \"\"so\"\"\"\n\"\xe9\xa6\x99 50%\"\n\"007\"\n\"None\"\n");
        run_ok(test, formatted(test, "%s -b 1 t.csv model out.csv && %s -b 1 t.csv model out.csv",
                               program, program));
        assert_contains(read_text(test, "out.csv"),
                        "prediction,\"probability =1+1, \"\"so\"\"\",\"probability \xe9");
        assert_string_equal(run_ok(test, formatted(test, "%s -q t.csv model -", program)),
                            "=1+1, \"so\"\n\xe9\xa6\x99 50%\n007\nNone\n");
    }
}

TEST(libsvm_reads_a_model_of_a_table_only_if_that_needs_no_preparation) {
    write_text("table", "y,a,b\n1,0,1\n-1,2,0\n1,0.5,3\n");
    write_text("rows", "1 2:1\n-1 1:2\n1 1:0.5 2:3\n");
    run_ok(test, "svm-train --label y --scale none table model && svm-predict table model ours && "
                 "$LIBSVM/svm-predict rows model theirs && cmp ours theirs");
    run_ok(test, "svm-train --label y table model");
    assert_int_equal(run(test, "$LIBSVM/svm-predict rows model theirs").status, 1);
    assert_command_fails(test, "grep -v '^#' model | svm-predict table - out",
                         "its preparation should follow");
    assert_command_fails(test, "sed 's/^# a /# c /' model | svm-predict table - out", "checksum");
    assert_command_fails(test,
                         "sed 's/preparation 1/preparation 2/' model | svm-predict table - out",
                         "of version 2");
}

TEST(a_model_without_names_takes_a_table_of_numbers_in_order) {
    write_text("rows", "1 2:1\n-1 1:2\n1 1:0.5 2:3\n");
    write_text("labelled", "a,b,y\n0,1,1\n2,0,-1\n0.5,3,1\n");
    write_text("bare", "0,1\n2,0\n0.5,3\n");
    write_text("arff",
               "@relation r\n@attribute a real\n@attribute b real\n@data\n0,1\n2,0\n0.5,3\n");
    run_ok(test,
           "svm-train -s 3 rows model && svm-predict rows model expected && for file in labelled "
           "bare arff; do svm-predict $file model out && cmp out expected || exit; done");
}

TEST(weights_belong_to_the_rows_of_the_file_even_where_some_are_left_out) {
    write_text("all", "x,y\n1,1\n2,\n3,5\n4,2\n");
    write_text("kept", "x,y\n1,1\n3,5\n4,2\n");
    run_ok(test, "printf '1\\n9\\n2\\n3\\n' >w && printf '1\\n2\\n3\\n' >v && svm-train -s 3 "
                 "--weights w all a && svm-train -s 3 --weights v kept b && cmp a b");
    assert_contains(run(test, "svm-train -q -s 3 all a").err,
                    "1 row without a label is left out, at line 3");
}

TEST(saved_ranges_give_a_second_table_the_first_ones_indicators) {
    write_text("first", "c,x,y\nb,0,no way\na,10,yes\nb,5,yes\n");
    write_text("second", "x,y,c\n5,no way,b\n");
    run_ok(test, "svm-scale -l 0 -s ranges first scaled");
    assert_string_equal(run_ok(test, "svm-scale -r ranges second"), "no_way 2:1 3:0.5 \n");
}

TEST(tuning_scales_uneven_rows_and_says_so_in_its_flags) {
    run_ok(test, "awk 'BEGIN { srand(1); for (i = 0; i < 200; i++) { a = rand(); b = rand(); print "
                 "(a > b ? 1 : -1), \"1:\" a, \"2:\" b, \"3:\" 1e4 * rand() } }' >rows");
    assert_contains(run_ok(test, "svm-tune -q rows tuned"), "--scale standard -g ");
    run_ok(test, "svm-train $(svm-tune -q rows tuned) rows trained && cmp tuned trained");
    assert_null(strstr(run_ok(test, "svm-tune -q --scale none rows tuned"), "--scale"));
}

TEST(a_table_is_not_replaced_by_an_output) {
    run_ok(test, "cp " NEW_PENGUINS " new.csv");
    assert_command_fails(test, "svm-train --label species " PENGUINS " new.csv", "is a data file");
    run_ok(test, "cmp " NEW_PENGUINS " new.csv");
}

TEST(each_row_of_a_piped_table_is_answered_as_it_arrives) {
    run_ok(test, "svm-train --label species " PENGUINS " model && mkfifo in out");
    assert_string_equal(run_ok(test,
                               "timeout 60 svm-predict -q - model - <in >out & exec 3>in 4<out; "
                               "sed -n 1p " NEW_PENGUINS
                               " >&3; for line in 2 '$'; do sed -n ${line}p " NEW_PENGUINS
                               " >&3; read -r answer <&4; echo $answer; done; exec 3>&-; wait"),
                        "Adelie\nChinstrap\n");
}

TEST(the_first_files_with_a_preparation_still_open) {
    const char *labels = run_ok(test, "sed 1d " FIXTURES "birds.csv | cut -d, -f 4");
    assert_string_equal(
        run_ok(test, "svm-predict -q " FIXTURES "birds.csv " FIXTURES "birds.model -"), labels);
    assert_string_equal(
        run_ok(test, "nn-predict -q " FIXTURES "birds.csv " FIXTURES "birds.network -"), labels);
    assert_contains(run_ok(test, "svm-scale -r " FIXTURES "birds.range " FIXTURES "birds.csv"),
                    "wren 1:1 3:1 5:0.0307263 \ngreat_tit ");
}

/* The rows of a table as features, on one line. */
static const char *features_of(fixture *test, const char *table) {
    write_text("table", table);
    return run_ok(test, "svm-train -q -s 3 --scale none table model && "
                        "sed '1,/^SV/d; /^#/d' model | cut -d ' ' -f 2- | tr '\\n' '|'");
}

static void assert_refused(fixture *test, const char *table, const char *message) {
    write_text("table", table);
    assert_command_fails(test, "svm-train table model", message);
}

/* Trains a plane that goes through the table's rows. */
static void fit_plane(fixture *test, const char *table) {
    write_text("table", table);
    run_ok(test, "svm-train -q -s 3 -t 0 -c 1e9 -e 1e-12 table model");
}

static const char *predicted(fixture *test, const char *table) {
    write_text("new", table);
    return run_ok(test, "svm-predict -q new model out && awk '{ printf \"%.2f \", $1 }' out");
}

TEST(a_stray_quote_does_not_swallow_the_next_rows) {
    assert_refused(test, "x,c,y\n0,p,b\n1,\"Big\" one,a\n2,p,b\n3,\"p\",a\n4,p,b\n",
                   "line 3: a cell that begins with a quote has a stray one");
    assert_refused(test, "x,c,y\n0,p,b\n1,\"Big,a\n2,p,b\n3,\"p\",a\n4,p,b\n",
                   "line 3: a cell that begins with a quote has a stray one");
    assert_refused(test, "x,\"c\" d,y\n1,p,a\n2,\"p\",b\n3,p,a\n4,p,b\n", "line 1: a cell");
    assert_string_equal(features_of(test, "c,d,y\n5\" disk,\"a \"\"b\"\"\nc\" ,1\n"
                                          "\"a \"b\" c\",\"a \"\"b\"\"\nc\",2\n"),
                        "1:1 3:1 |2:1 3:1 |");
}

TEST(a_model_keeps_the_decimal_mark_and_the_order_of_dates) {
    fit_plane(test, "x\tz\ty\n0,5\t0\t0,5\n2\t0\t2\n1\t1\t1\n");
    assert_contains(read_text(test, "model"), "# x number comma 1.1");
    assert_string_equal(predicted(test, "x\tz\n6,500\t0\n"), "6.50 ");
    assert_string_equal(predicted(test, "x\tz\n6.500\t0.5\n"), "6.50 ");
    write_text("new", "x\tz\n6.500\t0\n");
    assert_command_fails(test, "svm-predict new model out", "'6.500': the number is ambiguous");

    fit_plane(test, "x,z,y\n0.5,0,0.5\n2000,0,2000\n1,1,1\n");
    assert_string_equal(predicted(test, "x,z\n\"1,500\",0\n"), "1500.00 ");
    write_text("new", "x;z\n6.500;0\n");
    assert_command_fails(test, "svm-predict new model out", "'6.500': the number is ambiguous");
    fit_plane(test, "x;z;y\n0.5;0;0.5\n2;0;2\n1;1;1\n");
    assert_string_equal(predicted(test, "x;z\n6.500;0\n"), "6.50 ");

    fit_plane(test, "d,y\n13/01/2024,13\n20/01/2024,20\n");
    assert_string_equal(predicted(test, "d\n02/01/2024\n"), "2.00 ");
    assert_string_equal(predicted(test, "d\n02/01/2024\n01/14/2024\n"), "32.00 14.00 ");
    fit_plane(test, "d,y\n01/13/2024,13\n01/20/2024,20\n");
    assert_string_equal(predicted(test, "d\n02/01/2024\n"), "32.00 ");
}

TEST(a_point_before_three_digits_is_ambiguous_between_semicolons) {
    assert_refused(test, "x;y\n980;a\n1.020;b\n",
                   "line 3, column 'x': '1.020': the number is ambiguous");
    assert_string_equal(features_of(test, "x;y\n1.020;1\n2.5;2\n"), "1:1.02 |1:2.5 |");
    assert_string_equal(features_of(test, "x;y\n1.2e3;1\n2;2\n"), "1:1200 |1:2 |");
}

TEST(a_spare_cell_in_each_row_is_its_name_only_if_it_could_be) {
    assert_refused(test, "x,z\n1.5,-1,0\n2.5,3,1\n", "line 2 has 3 cells, and the table has 2");
    assert_refused(test, "x,z\n1,-1,0\n1,3,1\n", "line 2 has 3 cells, and the table has 2");
    assert_refused(test, "x\n1,5\n2,5\n", "line 2 has 2 cells, and the table has 1");
    assert_refused(test, "x,z,y\n\"1\",5,6,\n\"2\",7,8,\n", "line 1 is ambiguous: the rows below");
    assert_string_equal(features_of(test, "x,y\n9,5,1\n4,7,2\n"), "1:5 |1:7 |");
    assert_string_equal(features_of(test, "x,y\n\"1\",5,1\n\"1.1\",7,2\n"), "1:5 |1:7 |");
    assert_string_equal(features_of(test, "x,y\n0.5,1,\n7,2,\n"), "1:0.5 |1:7 |");
}

TEST(every_row_of_a_new_table_gets_a_prediction) {
    fit_plane(test, "a,p,1\nb,p,2\na,q,11\nb,q,12\n");
    assert_string_equal(predicted(test, "a,p\nb,q\nb,q\n"), "1.00 12.00 12.00 ");
    assert_string_equal(predicted(test, "a,\nb,q\nb,q\n"), "6.00 12.00 12.00 ");
    assert_string_equal(predicted(test, "c,d\nb,q\nb,q\n"), "12.00 12.00 ");
    fit_plane(test, "x,z,y\n1,0,1\n5,0,5\n3,1,3\n");
    assert_string_equal(predicted(test, "x,z\n1,0\n,\n\n5,0\n"), "1.00 3.00 5.00 ");
    assert_string_equal(predicted(test, ",\n1,0\n"), "3.00 1.00 ");
    fit_plane(test, "x,y\n1,1\n5,5\n");
    assert_string_equal(predicted(test, "x\r\n1\r\n\r\n\"\"\r\n5\r\n"), "1.00 3.00 3.00 5.00 ");
}

TEST(the_numbers_that_pandas_gives_to_columns_are_a_header_above_its_index) {
    assert_string_equal(features_of(test, ",0,1,2\n0,5,6,1\n1,7,8,2\n"), "1:5 2:6 |1:7 2:8 |");
    assert_string_equal(features_of(test, ",0,1\n4,6,1\n4,8,2\n"), "1:4 |1:4 2:6 |1:4 2:8 |");
}

TEST(classes_that_look_like_numbers_come_back_as_typed) {
    static const char *const classes[] = {"None\n1\n2\n", "$100\n$200\n$50\n", "100%\n50%\n0%\n",
                                          "2024-01-13\n2024-02-01\n01/02/2024\n"};
    for (int i = 0; i < LENGTH(classes); i++) {
        write_text("classes", classes[i]);
        assert_string_equal(run_ok(test,
                                   "(echo x,y; awk '{ print NR \",\" $0 }' classes) >table && "
                                   "svm-train -q -g 9 table model && svm-predict -q table model -"),
                            classes[i]);
    }
    assert_string_equal(features_of(test, "x,y\n1,$100\n2,None\n3,$200\n"), "1:1 |1:3 |");
}

TEST(the_categories_1_1_and_1_10_stay_apart) {
    fit_plane(test, "v,y\n1.1,1\n1.10,2\nbeta,3\nbeta,3\nbeta,3\n1.1,1\n");
    assert_string_equal(predicted(test, "v\n1.10\n1.1\nbeta\n"), "2.00 1.00 3.00 ");
    assert_string_equal(features_of(test, "x,y\n1.10,1\n1.1,2\n"), "1:1.1 |1:1.1 |");
}

TEST(times_of_day_are_not_taken_for_the_entries_of_libsvm) {
    assert_string_equal(features_of(test, "1.5,08:30,1\n2.5,09:30,2\n"), "1:1.5 2:1 |1:2.5 3:1 |");
    assert_string_equal(features_of(test, "1/1/1970 12:00,1\n1/13/1970 18:00,2\n"),
                        "1:0.5 |1:12.75 |");
    write_text("headed", "y;time\n1;10:30\n2;11:45\n");
    write_text("bare", "1;10:30\n2;11:45\n");
    assert_contains(run(test, "svm-train headed model").err, "the label is 'time'");
    assert_string_equal(
        run_ok(test, "svm-train -q --label 1 bare model && svm-predict -q bare model -"), "1\n2\n");
    assert_contains(run_ok(test, "svm-train -q bare -"),
                    " 10:30 \n"); /* nothing speaks for a table */
}

TEST(a_label_with_a_dash_does_not_make_a_table_of_libsvm_rows_with_tabs) {
    write_text("rows", "1-2\t1:0.5\t2:1\n3-4\t1:2\t2:3\n");
    assert_contains(run_ok(test, "svm-train -q --use_strings_as_labels rows -"), " 1:0.5 2:1 \n");
}

TEST(identifiers_are_told_from_measurements) {
    assert_string_equal(
        features_of(test, "k,x,y\n0000-AB,1,1\n1001-AB,2,2\n1002-AB,3,1\n1003-AB,4,2\n"),
        "1:1 |1:2 |1:3 |1:4 |");
    assert_string_equal(features_of(test, "NO,store_id,y\n10,7,1\n50,900,2\n90,7,1\n10,3,2\n"),
                        "1:10 2:7 |1:50 2:900 |1:90 2:7 |1:10 2:3 |");
    run_ok(test, "awk 'BEGIN { print \"x,z,y\"; for (i = 1; i <= 40; i++) "
                 "print (i % 4 ? \"\" : \"<\") i / 100 \",\" i \",\" i % 2 }' >table");
    assert_command_fails(test, "svm-train table model", "line 5, column 'x': '<0.04'");
}

TEST(a_stray_word_among_the_labels_does_not_stop_prediction) {
    fit_plane(test, "x,y\n1,1\n5,5\n");
    assert_string_equal(predicted(test, "x,y\n2,tbd\n"), "2.00 ");
    assert_string_equal(predicted(test, "x,y\n2,2\n3,tbd\n4,6\n"), "2.00 3.00 4.00 ");
    const outcome result = run(test, "svm-predict new model out");
    assert_contains(result.out, "Mean squared error = 2 ");
    assert_contains(result.err, "line 3, column 'y': 'tbd'");
}

TEST(a_name_keeps_its_hash_sign_unless_numpy_wrote_that) {
    fit_plane(test, "# of rooms,z,y\n1,0,1\n5,0,5\n1,1,1\n");
    assert_string_equal(predicted(test, "z,# of rooms\n0,3\n"), "3.00 ");
    fit_plane(test, "z,# rooms,y\n0,1,1\n0,5,5\n1,1,1\n");
    assert_string_equal(predicted(test, "# rooms,z\n3,0\n"), "3.00 ");
    fit_plane(test, "# x,z,y\n1,0,1\n5,0,5\n1,1,1\n");
    assert_string_equal(predicted(test, "z,x\n0,3\n"), "3.00 ");
}

TEST(a_second_header_is_named_by_its_line) {
    assert_refused(test, "x,y\n1,a\n2,b\nx,y\n3,a\n", "line 4 repeats the header");
}
