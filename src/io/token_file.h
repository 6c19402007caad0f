/* Text that is a sequence of tokens with a checksum: network files, and a model's preparation.
 *
 * The checksum is of the tokens, each followed by a space, so it survives a change of line ends or
 * blanks. If the text is `commented`, each line begins with `#`, which hides it from LIBSVM. */
#ifndef PLSSVM_IO_TOKEN_FILE_H
#define PLSSVM_IO_TOKEN_FILE_H

#include "context/context.h"
#include "core/names.h"
#include "io/output.h"
#include "io/tokens.h"

/* Set the first three fields. After a failure, which the monitor keeps, it writes nothing more. */
typedef struct token_writer {
    plssvm_context *context;
    plssvm_output *output;
    bool commented;

    bool within_line;
    uLong checksum;
    char *text;
    int64_t used;
    int64_t capacity;
} token_writer;

/* `after` is a space or a line feed. */
void put_token(token_writer *writer, const char *token, char after);
void put_name(token_writer *writer, const char *name, char after); /* escaped */
void put_number(token_writer *writer, double value, char after);
void put_word_line(token_writer *writer, const char *key, const char *word);
void put_count_line(token_writer *writer, const char *key, int64_t count);

/* Writes the checksum, frees the buffer, and returns the first failure. */
plssvm_status token_writer_finish(token_writer *writer);

/* Set the first three fields, and call token_reader_start(). */
typedef struct token_reader {
    text_source *source;
    locale_t c_locale;
    bool commented;

    text token;     /* the next one; empty at the end */
    uLong checksum; /* of those before it */
} token_reader;

plssvm_status token_reader_start(token_reader *reader);
plssvm_status token_advance(token_reader *reader);

/* Fails, saying what should have been in place of the next token. */
plssvm_status token_refuse(const token_reader *reader, const char *expected);

bool peek_number(const token_reader *reader, double *value);

plssvm_status take_word(token_reader *reader, const char *word);
plssvm_status take_number(token_reader *reader, double *value);
plssvm_status take_whole(token_reader *reader, int64_t lowest, int64_t highest, int64_t *value);
plssvm_status take_count(token_reader *reader, const char *key, int64_t lowest, int64_t highest,
                         int64_t *value);

/* Adds a name that the table must lack. */
plssvm_status take_name(token_reader *reader, bool escaped, name_table *names);

/* Takes the checksum, which must be right, and must end the file. */
plssvm_status token_reader_finish(token_reader *reader);

#endif
