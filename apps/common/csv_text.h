/* Text in the CSV files that the programs write. */
#ifndef PLSSVM_APPS_CSV_TEXT_H
#define PLSSVM_APPS_CSV_TEXT_H

#include <stdio.h>

/* Prints a cell in quotes. A spreadsheet will not take it for a formula. */
void print_csv_text(FILE *out, const char *text);

/* Prints the inside of such a cell. */
void print_doubling_quotes(FILE *out, const char *text);

#endif
