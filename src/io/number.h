/* Numbers as people and spreadsheets write them, whatever this process's locale. */
#ifndef TERCET_IO_NUMBER_H
#define TERCET_IO_NUMBER_H

#include <stdbool.h>

/* So many bytes after a text's zero byte must be readable too. */
enum {
    NUMBER_PADDING = 8
};

/* Reads all of `text` with `mark` ('.' or ',') before the decimals. The other mark, a space or an
 * apostrophe may part the thousands. Gives the end of the text, or NULL if it is no number. The
 * value is good to a few units in a double's last place, which is ample for a float. */
const char *number_parse(const char *text, char mark, double *value);

/* With either mark. */
bool number_is_one(const char *text);

/* Whether the text is empty, or a usual way to say that a number is missing. */
bool number_is_missing(const char *text);

#endif
