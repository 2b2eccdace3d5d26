#include "io/cells.h"

#include <csv.h>

#include "core/memory.h"
#include "core/threads.h"

enum {
    SAMPLE_BYTES = 256 << 10,
    LEAST_PIECE_BYTES = 1 << 20,
    MOST_PIECES = 64
};

/* A run of whole lines, and what libcsv has made of it so far. */
typedef struct Piece {
    _Alignas(64) char *text; /* each is written by its own thread */
    size_t size;
    char separator;
    char *end; /* of the cells, which never overtake the text that they come from */
    Row row;
    size_t rows_seen;
    int terminator; /* of the latest row */
    Cells cells;
    size_t capacity;
    tc_status status;
} Piece;

/* libcsv leaves the spaces inside quotes, and no-break spaces anywhere. */
static void trim(const char **cell, size_t *length) {
    const char *start = *cell;
    const char *end = start + *length;
    for (bool is_done = false; !is_done && start < end;) {
        if (*start == ' ')
            start++;
        else if (end[-1] == ' ')
            end--;
        else if (*start == '\xc2' && end - start >= 2 && start[1] == '\xa0')
            start += 2;
        else if (end[-1] == '\xa0' && end - start >= 2 && end[-2] == '\xc2')
            end -= 2;
        else
            is_done = true;
    }
    *cell = start;
    *length = (size_t)(end - start);
}

static void take_cell(void *bytes, size_t length, void *context) {
    Piece *piece = context;
    const char *cell = length ? bytes : "";
    trim(&cell, &length);
    if (length == 0 && piece->separator == ' ')
        return;
    memcpy(piece->end, cell, length);
    piece->end[length] = '\0';
    piece->end += length + 1;
    piece->row.count++;
    if (length)
        piece->row.extent = piece->row.count;
}

static tc_status keep_row(Piece *piece) {
    Cells *cells = &piece->cells;
    if (cells->count == piece->capacity) {
        Row *more = memory_resized(cells->rows, 2 * piece->capacity + 256, sizeof *more);
        if (!more)
            return TC_OUT_OF_MEMORY;
        cells->rows = more;
        piece->capacity = 2 * piece->capacity + 256;
    }
    piece->row.number = piece->rows_seen;
    cells->rows[cells->count++] = piece->row;
    return TC_OK;
}

static void end_row(int terminator, void *context) {
    Piece *piece = context;
    piece->rows_seen += !(piece->terminator == '\r' && terminator == '\n' && piece->row.count == 0);
    piece->terminator = terminator;
    if (piece->row.extent && piece->status == TC_OK)
        piece->status = keep_row(piece);
    piece->row = (Row){.cells = piece->end};
}

/* Most lines of a large table have no quote, space or other byte that needs thought. Those are cut
 * where they lie, several times as fast as by libcsv. `end` is past the line's break. */
static bool take_plain_line(Piece *piece, char *line, char *end) {
    end -= end - line > 1 && end[-2] == '\r' ? 2 : 1;
    const size_t length = (size_t)(end - line);
    const char separator = piece->separator;
    uint8_t is_unusual = length == 0 || length >= UINT32_MAX || separator == ' ';
    for (size_t i = 0; i < length; i++)
        is_unusual |= ((signed char)line[i] <= '"') & (line[i] != separator);
    if (is_unusual || end[-1] == separator)
        return false;
    uint32_t count = 1;
    for (size_t i = 0; i < length; i++) {
        count += line[i] == separator;
        line[i] = line[i] == separator ? '\0' : line[i];
    }
    *end = '\0';
    piece->row = (Row){.cells = line, .count = count, .extent = count};
    piece->end = end + 1;
    end_row('\n', piece);
    return true;
}

/* TC_BAD_DATA means that the text ends inside quotes. */
static void split_piece(Piece *piece) {
    struct csv_parser parser;
    csv_init(&parser, CSV_REPALL_NL);
    csv_set_delim(&parser, (unsigned char)piece->separator);
    piece->row.cells = piece->end = piece->text;
    char *const end = piece->text + piece->size;
    bool is_in_quotes = false;
    for (char *line = piece->text, *next; line < end; line = next) {
        char *line_break = memchr(line, '\n', (size_t)(end - line));
        next = line_break ? line_break + 1 : end;
        if (line_break && !is_in_quotes && take_plain_line(piece, line, next))
            continue;
        const size_t size = (size_t)(next - line);
        piece->terminator = 0;

        if (csv_parse(&parser, line, size, take_cell, end_row, piece) != size)
            piece->status = TC_OUT_OF_MEMORY;
        is_in_quotes = piece->terminator != '\n';
    }
    /* Strict only now, because an inch sign in a cell is harmless. */
    csv_set_opts(&parser, CSV_STRICT | CSV_STRICT_FINI);
    if (csv_fini(&parser, take_cell, end_row, piece) != 0 && piece->status == TC_OK)
        piece->status = TC_BAD_DATA;
    csv_free(&parser);
}

/* A line break is sure to end a row only after the last quote. */
static int cut_into_pieces(char *text, size_t size, char separator, int threads, Piece *pieces) {
    char *const end = text + size;
    const char *last_quote = threads > 1 ? memrchr(text, '"', size) : NULL;
    const size_t share = size / (threads < MOST_PIECES ? threads : MOST_PIECES) + LEAST_PIECE_BYTES;
    int count = 0;
    do {
        const char *from = (size_t)(end - text) > share ? text + share : end;
        from = last_quote && last_quote > from ? last_quote : from;
        char *line_end = memchr(from, '\n', (size_t)(end - from));
        char *next = line_end ? line_end + 1 : end;
        pieces[count++] = (Piece){.text = text, .size = next - text, .separator = separator};
        text = next;
    } while (text < end);
    return count;
}

static tc_status join(Piece *whole, const Piece *piece) {
    Cells *cells = &whole->cells;
    Row *rows = memory_resized(cells->rows, cells->count + piece->cells.count, sizeof *rows);
    if (!rows)
        return TC_OUT_OF_MEMORY;
    cells->rows = rows;
    for (size_t i = 0; i < piece->cells.count; i++) {
        rows[cells->count] = piece->cells.rows[i];
        rows[cells->count++].number += whole->rows_seen;
    }
    whole->rows_seen += piece->rows_seen;
    return piece->status;
}

tc_status cells_split(char *text, size_t size, size_t lines_before, char separator, int threads,
                      Cells *cells) {
    Piece pieces[MOST_PIECES];
    const int count = cut_into_pieces(text, size, separator, threads, pieces);
    pieces[0].rows_seen = lines_before;
    threads_prepare();
#pragma omp parallel for num_threads(count) if (count > 1)
    for (int i = 0; i < count; i++)
        split_piece(&pieces[i]);

    tc_status status = pieces[0].status;
    for (int i = 1; i < count; i++) {
        if (status == TC_OK)
            status = join(&pieces[0], &pieces[i]);
        memory_free(pieces[i].cells.rows);
    }
    *cells = pieces[0].cells;
    cells->lines = pieces[0].rows_seen - lines_before;
    cells->ends_in_quotes = status == TC_BAD_DATA;
    if (status == TC_BAD_DATA)
        return FAIL(status, "a quote in row %zu is never closed", pieces[0].rows_seen + 1);
    return status == TC_OK ? TC_OK : FAIL(status, "out of memory");
}

uint32_t cells_usual_width(const Cells *cells, bool of_extent, size_t *rows_that_agree) {
    const Row *rows = cells->rows;
    const size_t sampled = cells_sampled(cells->count);
    uint32_t usual = 0;
    *rows_that_agree = 0;
    for (size_t i = 0; i < sampled; i++) {
        const uint32_t width = of_extent ? rows[i].extent : rows[i].count;
        size_t agree = 0;
        for (size_t j = i; j < sampled; j++)
            agree += (of_extent ? rows[j].extent : rows[j].count) == width;
        if (agree > *rows_that_agree || (agree == *rows_that_agree && width > usual)) {
            usual = width;
            *rows_that_agree = agree;
        }
    }
    return usual;
}

/* The share of the first rows that `separator` cuts into the same number of cells; 0 for one cell.
 * Spaces count only between numbers, since they are common in labels. */
static tc_status rate_separator(const char *text, size_t size, char separator, double *rating) {
    AUTO_FREE char *copy = NULL;
    TRY(ALLOCATE(copy, size + CELLS_PADDING));
    memcpy(copy, text, size);
    Cells cells;
    const tc_status status = cells_split(copy, size, 0, separator, 1, &cells);
    AUTO_FREE Row *rows = cells.rows;
    if (status == TC_OUT_OF_MEMORY)
        return status;

    size_t agree;
    const size_t sampled = cells_sampled(cells.count);
    *rating = cells_usual_width(&cells, false, &agree) > 1 ? (double)agree / (double)sampled : 0;
    if (*rating > 0 && separator == ' ' &&
        !(number_is_one(rows[sampled / 2].cells) && number_is_one(row_cell(&rows[sampled / 2], 1))))
        *rating = 0;
    return TC_OK;
}

/* Commas come late, because they may be decimal marks. */
tc_status cells_find_separator(const char *text, size_t size, char *separator) {
    double best = 0;
    *separator = ',';
    for (const char *candidate = "\t;,| "; *candidate && best < 1; candidate++) {
        double rating = 0;
        if (*candidate != ' ' || best == 0)
            TRY(rate_separator(text, size < SAMPLE_BYTES ? size : SAMPLE_BYTES, *candidate,
                               &rating));
        if (rating > best) {
            best = rating;
            *separator = *candidate;
        }
    }
    return TC_OK;
}
