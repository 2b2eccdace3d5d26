/* Text as a sheet: whatever the table reader takes, and somoclu's dense, .lrn and .wts files, whose
 * lines may start with # or %. A large file is read a page at a time, and again when it is needed.
 */
#include <ctype.h>
#include <stdlib.h>
#include <strings.h>

#include "core/file.h"
#include "core/memory.h"
#include "io/format.h"
#include "io/sheet.h"
#include "io/table.h"

enum {
    PAGE_BYTES = 8 << 20,
    LARGEST_WHOLE_BYTES = 48 << 20,
    LRN_LINES = 4 /* of the header: rows, columns, types and names */
};

typedef struct Page {
    int64_t start, end;
    size_t first_row;    /* among the sheet's */
    size_t lines_before; /* for messages */
} Page;

typedef struct TextSheet {
    tc_table *table; /* laid out by the first page, and holding any */
    Page *pages;     /* and one more, past the last */
    size_t page_count, held;
    size_t header_rows;
    bool is_marked; /* with lines that start with # or % */
    bool tabs_are_spaces;
    char *header[LRN_LINES];
} TextSheet;

/* ---- Marked lines ---- */

static char *line_after(char *line) {
    line += strcspn(line, "\r\n");
    return line + (*line != '\0');
}

static void judge_style(const Datasheet *sheet, TextSheet *self, char *text) {
    if (name_ends_with(sheet->path, ".csv") || name_ends_with(sheet->path, ".tsv"))
        return;
    char *line = text;
    while (*line && strchr("#%\r\n", *line))
        line = line_after(line);
    const size_t length = strcspn(line, "\r\n");
    self->is_marked =
        name_ends_with(sheet->path, ".lrn") ||
        (strspn(line, "0123456789+-.eEnNaA \t") >= length && strcspn(line, "0123456789") < length);
    self->tabs_are_spaces = self->is_marked && memchr(line, ' ', length);
}

/* Blank lines keep the others' numbers right. */
static tc_status blank_marked_lines(TextSheet *self, char *text, bool keeps_header) {
    size_t kept = 0;
    for (char *line = text; *line; line = line_after(line)) {
        if (*line != '#' && *line != '%')
            continue;
        const size_t length = strcspn(line, "\r\n");
        if (*line == '%' && keeps_header && kept < LRN_LINES) {
            self->header[kept] = memory_printf("%.*s", (int)length - 1, line + 1);
            if (!self->header[kept++])
                return TC_OUT_OF_MEMORY;
        }
        memset(line, ' ', length);
    }
    for (char *tab = text; self->tabs_are_spaces && (tab = strchr(tab, '\t'));)
        *tab = ' ';
    return TC_OK;
}

/* The third line gives each column's type: 1 for data, 3 for a class, 9 for the key, 0 to ignore.
 */
static tc_status take_lrn_header(Datasheet *sheet, TextSheet *self, size_t columns) {
    if (strtoull(self->header[0], NULL, 10) != sheet->rows)
        return FAIL(TC_BAD_DATA, "its header promises%s rows, but it has %zu", self->header[0],
                    sheet->rows);
    AUTO_FREE const char **names = NULL;
    TRY(ALLOCATE(names, columns + 1));
    size_t named = 0;
    char *line = self->header[3];
    const char *separators = line && strchr(line + strspn(line, " \t"), '\t') ? "\t" : " \t";
    for (char *name; named <= columns && (name = strsep(&line, separators));) {
        name += strspn(name, " ");
        for (char *end = name + strlen(name); end > name && end[-1] == ' ';)
            *--end = '\0';
        if (*name)
            names[named++] = name;
    }
    TRY(sheet_set_columns(sheet, named == columns ? names : NULL, columns));
    char *types = self->header[2];
    for (size_t i = 0; i <= columns; i++) {
        const char *start = types;
        const long type = strtol(start, &types, 10);
        if ((types == start) != (i == columns))
            return FAIL(TC_BAD_DATA, "its header does not give a type to each of its %zu columns",
                        columns);
        if (i < columns && type != 1)
            sheet->roles[i] = type == 3 ? ROLE_CLASS : ROLE_OTHER;
    }
    return TC_OK;
}

/* ---- Pages ---- */

/* Just past the first line break from `from` on. */
static tc_status find_line_end(const Datasheet *sheet, int64_t from, int64_t *end) {
    char window[4096];
    for (*end = sheet->file_size; from + (int64_t)sizeof window <= sheet->file_size;
         from += sizeof window) {
        TRY(file_read_part(sheet->path, from, window, sizeof window));
        const char *found = memchr(window, '\n', sizeof window);
        if (found) {
            *end = from + (found - window) + 1;
            break;
        }
    }
    return TC_OK;
}

static tc_status load_page(Datasheet *sheet, size_t index) {
    TextSheet *self = sheet->state;
    const Page *page = &self->pages[index];
    tc_table *table = self->table;
    const bool is_new = !table->census;
    self->held = SIZE_MAX;
    memory_free(table->text.memory);
    table->text.memory = NULL;
    TRY(text_read(sheet->path, page->start, page->end, CELLS_PADDING, table->options.threads,
                  &table->text));
    if (is_new)
        judge_style(sheet, self, table->text.start);
    if (self->is_marked) {
        TRY(blank_marked_lines(self, table->text.start, is_new && !self->header[0]));
        table->options.header = TC_HEADER_ABSENT;
    }
    TRY(table_split(table, page->lines_before));
    if (is_new) {
        TRY(table_lay_out(table));
        self->header_rows = (size_t)(table->body - table->cells.rows);
    } else {
        TRY(table_take_body(table, index == 0 ? self->header_rows : 0));
    }
    self->held = index;
    return TC_OK;
}

/* A page that ends inside a quoted cell is made longer. */
static tc_status add_page(Datasheet *sheet) {
    TextSheet *self = sheet->state;
    Page *pages = memory_resized(self->pages, self->page_count + 2, sizeof *pages);
    if (!pages)
        return TC_OUT_OF_MEMORY;
    self->pages = pages;
    Page *page = &pages[self->page_count];
    tc_status status;
    int64_t bytes = sheet->file_size > LARGEST_WHOLE_BYTES ? PAGE_BYTES : LARGEST_WHOLE_BYTES;
    do {
        TRY(find_line_end(sheet, page->start + bytes, &page->end));
        status = load_page(sheet, self->page_count);
        bytes *= 2;
    } while (status == TC_BAD_DATA && self->table->cells.ends_in_quotes &&
             page->end < sheet->file_size);
    TRY(status);
    sheet->rows += self->table->info.rows;
    page[1] =
        (Page){page->end, page->end, sheet->rows, page->lines_before + self->table->cells.lines};
    self->page_count++;
    return TC_OK;
}

static tc_status turn_to(Datasheet *sheet, size_t row) {
    TextSheet *self = sheet->state;
    size_t index =
        self->held < self->page_count && self->pages[self->held].first_row <= row ? self->held : 0;
    while (self->pages[index + 1].first_row <= row)
        index++;
    if (index == self->held)
        return TC_OK;
    tc_status status = load_page(sheet, index);
    if (status == TC_OK &&
        self->table->info.rows != self->pages[index + 1].first_row - self->pages[index].first_row) {
        self->held = SIZE_MAX;
        status = FAIL(TC_FILE_FAILED, "it changed while it was read");
    }
    return status == TC_OK ? TC_OK : FAIL(status, "%s: %s", sheet->path, tc_error_message());
}

/* ---- The reader ---- */

static Role role_of(const tc_table *table, size_t column) {
    const char *name = table->names[column];
    if (strcasecmp(name, "label") == 0 || strcasecmp(name, "class") == 0)
        return ROLE_CLASS;
    const bool is_key = strcasecmp(name, "id") == 0 || strcasecmp(name, "key") == 0 ||
                        strcasecmp(name, "index") == 0;
    return tc_table_is_numeric(table, column) && !is_key ? ROLE_DATA : ROLE_OTHER;
}

static tc_status open_text(Datasheet *sheet) {
    TextSheet *self;
    TRY(ALLOCATE(self, 1));
    sheet->state = self;
    TRY(ALLOCATE(self->pages, 1));
    TRY(table_create(sheet->path,
                     &(tc_table_options){.threads = sheet->threads, .listener = sheet->listener},
                     &self->table));
    do
        TRY(add_page(sheet));
    while (self->pages[self->page_count].start < sheet->file_size);

    const tc_table_info *info = &self->table->info;
    if (self->header[2])
        return take_lrn_header(sheet, self, info->columns);
    TRY(sheet_set_columns(sheet, info->has_header ? info->names : NULL, info->columns));
    for (size_t column = 0; column < info->columns; column++)
        sheet->roles[column] = role_of(self->table, column);
    return TC_OK;
}

static tc_status read_text(Datasheet *sheet, size_t first, size_t rows, const size_t *columns,
                           size_t count, float *values) {
    const TextSheet *self = sheet->state;
    for (const size_t end = first + rows; first < end;) {
        TRY(turn_to(sheet, first));
        const Page *page = &self->pages[self->held];
        tc_table part = *self->table;
        part.body += first - page->first_row;
        part.info.rows = (page[1].first_row < end ? page[1].first_row : end) - first;
        TRY(tc_table_numbers(&part, columns, count, TC_MISSING_AS_NAN, values));
        first += part.info.rows;
        values += part.info.rows * count;
    }
    return TC_OK;
}

static tc_status cell_text(Datasheet *sheet, size_t row, size_t column, const char **text) {
    const TextSheet *self = sheet->state;
    TRY(turn_to(sheet, row));
    *text = tc_table_text(self->table, row - self->pages[self->held].first_row, column);
    return TC_OK;
}

static void close_text(void *state) {
    TextSheet *self = state;
    tc_table_destroy(self->table);
    for (size_t i = 0; i < LRN_LINES; i++)
        memory_free(self->header[i]);
    memory_free(self->pages);
    memory_free(self);
}

const SheetReader text_sheet_reader = {open_text, read_text, cell_text, close_text};
