/* The Flow Cytometry Standard, 2.0 to 3.2, in list mode: a header of offsets, a TEXT segment of
 * keywords and values, and then the events. */
#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "core/file.h"
#include "core/memory.h"
#include "core/names.h"
#include "io/fields.h"
#include "io/format.h"
#include "io/number.h"

enum {
    HEADER_BYTES = 58,
    MOST_TEXT_BYTES = 16 << 20,
    MOST_PARAMETERS = 4096,
    FLUORESCENCE_COFACTOR = 150,
    MASS_COFACTOR = 5
};

typedef struct Keyword {
    const char *name;
    char *value;
} Keyword;

typedef struct Fcs {
    Fields table;
    char *text;
    Keyword *keywords; /* sorted */
    size_t keyword_count;
    const char **spill_channels;
    float *spill_matrix;
} Fcs;

/* ---- Keywords ---- */

static char *trimmed(char *text) {
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1]))
        text[--length] = '\0';
    return text + strspn(text, " ");
}

/* Ends the word at `*next` in place. In a value, a doubled delimiter stands for itself; after a
 * keyword it can only be an empty value, which the standard forbids and instruments write. */
static char *take_word(char **next, const char *end, char delimiter, bool is_value) {
    char *word = *next;
    char *to = word;
    char *from = word;
    for (; from < end; *to++ = *from++) {
        if (*from != delimiter)
            continue;
        if (!is_value || from == word || from + 1 == end || from[1] != delimiter)
            break;
        from++;
    }
    *to = '\0';
    *next = from < end ? from + 1 : from;
    return trimmed(word);
}

static int compare_keywords(const void *a, const void *b) {
    return strcasecmp(((const Keyword *)a)->name, ((const Keyword *)b)->name);
}

static tc_status read_keywords(const Datasheet *sheet, Fcs *fcs, int64_t first, int64_t last) {
    if (first < HEADER_BYTES || last <= first)
        return FAIL(TC_BAD_DATA, "the FCS header does not say where its TEXT is");
    if (last >= sheet->file_size)
        return FAIL_CUT_SHORT();
    if (last - first >= MOST_TEXT_BYTES)
        return FAIL(TC_TOO_LARGE, "its TEXT is larger than the limit of %d bytes", MOST_TEXT_BYTES);
    const size_t size = (size_t)(last - first + 1);
    TRY(ALLOCATE(fcs->text, size + 1 + NUMBER_PADDING));
    TRY(ALLOCATE(fcs->keywords, size / 2 + 1));
    TRY(file_read_part(sheet->path, first, fcs->text, size));
    const char *end = fcs->text + size;
    for (char *next = fcs->text + 1; next < end;) {
        Keyword *keyword = &fcs->keywords[fcs->keyword_count++];
        keyword->name = take_word(&next, end, *fcs->text, false);
        keyword->value = take_word(&next, end, *fcs->text, true);
    }
    qsort(fcs->keywords, fcs->keyword_count, sizeof(Keyword), compare_keywords);
    return TC_OK;
}

/* Empty if the keyword is absent. */
static char *value_of(const Fcs *fcs, const char *name) {
    static char absent[1 + NUMBER_PADDING];
    const Keyword *found = bsearch(&(Keyword){name, NULL}, fcs->keywords, fcs->keyword_count,
                                   sizeof(Keyword), compare_keywords);
    return found ? found->value : absent;
}

/* Of $PnN and the like. */
static char *parameter_value(const Fcs *fcs, size_t column, const char *suffix) {
    char name[48];
    snprintf(name, sizeof name, "$P%zu%s", column + 1, suffix);
    return value_of(fcs, name);
}

/* -1 unless the text is a whole number. */
static int64_t count_in(const char *text) {
    char *end;
    errno = 0;
    const long long count = strtoll(text, &end, 10);
    return end == text || end[strspn(end, " ")] || count < 0 || errno ? -1 : count;
}

static int64_t header_offset(const char *header, size_t nth) {
    char digits[9] = {0};
    memcpy(digits, header + 10 + 8 * nth, 8);
    return count_in(digits);
}

/* Takes the next of a list of numbers; NaN if it is none. */
static double take_number(char **list) {
    double value;
    return *list && number_parse(trimmed(strsep(list, ",")), '.', &value) ? value : NAN;
}

/* ---- Parameters ---- */

static tc_status describe_field(const Fcs *fcs, size_t column, Field *field) {
    const char *own_type = parameter_value(fcs, column, "DATATYPE");
    const char *type = *own_type ? own_type : value_of(fcs, "$DATATYPE");
    const int64_t bits = count_in(parameter_value(fcs, column, "B"));
    const bool is_integer = strcasecmp(type, "I") == 0;
    if (is_integer ? bits != 8 && bits != 16 && bits != 32 && bits != 64
                   : strcasecmp(type, bits == 32 ? "F" : "D") != 0 || (bits != 32 && bits != 64))
        return FAIL(TC_BAD_DATA, "parameter %zu has type \"%.8s\" and %.8s bits, which is not read",
                    column + 1, type, parameter_value(fcs, column, "B"));
    *field = (Field){.kind = is_integer ? SAMPLE_UNSIGNED : SAMPLE_FLOAT, .bytes = (int)bits / 8};
    if (!is_integer)
        return TC_OK;
    char *range = parameter_value(fcs, column, "R");
    char *amplification = parameter_value(fcs, column, "E");
    field->range = take_number(&range);
    if (!(field->range >= 1 && isfinite(field->range)))
        return FAIL(TC_BAD_DATA, "parameter %zu has no range", column + 1);
    const double used_bits = ceil(log2(field->range));
    field->bits = used_bits < (double)bits ? (int)used_bits : 0;
    field->decades = take_number(&amplification);
    field->least = take_number(&amplification);
    field->least = field->least > 0 ? field->least : 1; /* the standard's reading of "4,0" */
    return TC_OK;
}

static bool starts_with(const char *text, const char *start) {
    return strncasecmp(text, start, strlen(start)) == 0;
}

/* The higher, the likelier that a column is a marker. */
static int rank_of(const char *name, const char *marker) {
    static const char *const BOOKKEEPING[] = {"Time",   "HDR-T",  "Event", "Cell_length",
                                              "Center", "Offset", "Width", "Residual"};
    static const char *const SCATTER[] = {"FSC", "SSC", "FS ", "SS ", "FS-", "SS-"};
    for (size_t i = 0; i < COUNT_OF(BOOKKEEPING); i++)
        if (starts_with(name, BOOKKEEPING[i]) || strcasecmp(marker, "Time") == 0)
            return 0;
    for (size_t i = 0; i < COUNT_OF(SCATTER); i++)
        if (starts_with(name, SCATTER[i]))
            return 1;
    return *marker && strcmp(marker, name) != 0 ? 3 : 2;
}

static tc_status name_columns(Datasheet *sheet, const Fcs *fcs, size_t count) {
    AUTO_FREE const char **names = NULL;
    TRY(ALLOCATE(names, 2 * count));
    const char **markers = names + count;
    int best = 1;
    sheet->usual_cofactor = FLUORESCENCE_COFACTOR;
    for (size_t i = 0; i < count; i++) {
        names[i] = parameter_value(fcs, i, "N");
        markers[i] = parameter_value(fcs, i, "S");
        if (!*names[i])
            return FAIL(TC_BAD_DATA, "parameter %zu has no name", i + 1);
        best = rank_of(names[i], markers[i]) > best ? rank_of(names[i], markers[i]) : best;
        if (name_ends_with(names[i], "Di") || name_ends_with(names[i], "Dd")) /* dual counts */
            sheet->usual_cofactor = MASS_COFACTOR;
    }
    TRY(sheet_set_columns(sheet, names, count));
    for (size_t i = 0; i < count; i++)
        sheet->roles[i] = rank_of(names[i], markers[i]) == best ? ROLE_DATA : ROLE_OTHER;
    return names_copy(markers, count, &sheet->markers);
}

static tc_status read_spillover(Datasheet *sheet, Fcs *fcs) {
    static const char *const NAMES[] = {"$SPILLOVER", "SPILL", "$SPILL", "SPILLOVER"};
    char *list = value_of(fcs, NAMES[0]);
    for (size_t i = 1; i < COUNT_OF(NAMES) && !*list; i++)
        list = value_of(fcs, NAMES[i]);
    const int64_t count = *list ? count_in(strsep(&list, ",")) : 0;
    if (count < 0 || count > (int64_t)sheet->columns || count > TC_MAX_SPILL_CHANNELS)
        return FAIL(TC_BAD_DATA, "its spillover does not start with a number of its channels");
    TRY(ALLOCATE(fcs->spill_channels, (size_t)count));
    TRY(ALLOCATE(fcs->spill_matrix, (size_t)(count * count)));
    for (int i = 0; i < count && list; i++) {
        const char *channel = trimmed(strsep(&list, ","));
        const int64_t number = count_in(channel); /* some programs write n for $PnN */
        const bool is_number = number > 0 && number <= (int64_t)sheet->columns &&
                               names_find(sheet->names, (int)sheet->columns, channel) < 0;
        fcs->spill_channels[i] = is_number ? sheet->names[number - 1] : channel;
    }
    for (int i = 0; i < count * count; i++) {
        const double value = take_number(&list);
        if (!(fabs(value) < 1e9))
            return FAIL(TC_BAD_DATA, "its spillover matrix lacks number %d of %d", i + 1,
                        (int)(count * count));
        fcs->spill_matrix[i] = (float)value;
    }
    sheet->spillover = (tc_spillover){(int)count, fcs->spill_channels, fcs->spill_matrix};
    return TC_OK;
}

/* ---- Events ---- */

/* The last byte's offset is often written one too high, so $TOT decides where there is one. */
static tc_status place_events(Datasheet *sheet, Fcs *fcs, const char *header) {
    const char *order = value_of(fcs, "$BYTEORD");
    fcs->table.is_big_endian = strcmp(order, "4,3,2,1") == 0 || strcmp(order, "2,1") == 0;
    if (!fcs->table.is_big_endian && !starts_with(order, "1,2"))
        return FAIL(TC_BAD_DATA, "the byte order \"%.20s\" is not read", order);
    int64_t first = header_offset(header, 2);
    int64_t last = header_offset(header, 3);
    const int64_t stated_first = count_in(value_of(fcs, "$BEGINDATA"));
    if (first > 0 && stated_first > 0 && first != stated_first)
        return FAIL(TC_BAD_DATA, "its header and its TEXT disagree on where the events start");
    if (first <= 0 || last <= 0) { /* too far for the header's eight digits */
        first = stated_first;
        last = count_in(value_of(fcs, "$ENDDATA"));
    }
    if (first < HEADER_BYTES)
        return FAIL(TC_BAD_DATA, "it does not say where its events are");
    const int64_t row_bytes = (int64_t)fcs->table.row_bytes;
    const int64_t room = last < first ? 0 : (last - first + 1) / row_bytes;
    int64_t events = count_in(value_of(fcs, "$TOT"));
    events = events < 0 ? room : events;
    if (first > sheet->file_size || events > (sheet->file_size - first) / row_bytes)
        return FAIL_CUT_SHORT();
    if (events > room + 1)
        return FAIL(TC_BAD_DATA, "it claims %lld events, but has room for %lld", (long long)events,
                    (long long)room);
    fcs->table.start = first;
    sheet->rows = (size_t)events;
    return TC_OK;
}

static tc_status open_fcs(Datasheet *sheet) {
    Fcs *fcs;
    TRY(ALLOCATE(fcs, 1));
    sheet->state = fcs;
    char header[HEADER_BYTES];
    TRY(file_read_part(sheet->path, 0, header, sizeof header));
    TRY(read_keywords(sheet, fcs, header_offset(header, 0), header_offset(header, 1)));
    const char *mode = value_of(fcs, "$MODE");
    if (*mode && strcasecmp(mode, "L") != 0)
        return FAIL(TC_BAD_DATA, "it holds histograms, and not a list of events");
    const int64_t count = count_in(value_of(fcs, "$PAR"));
    if (count < 1 || count > MOST_PARAMETERS)
        return FAIL(TC_BAD_DATA, "$PAR must give 1 to %d parameters", MOST_PARAMETERS);
    TRY(ALLOCATE(fcs->table.fields, (size_t)count));
    for (size_t i = 0; i < (size_t)count; i++) {
        Field *field = &fcs->table.fields[i];
        TRY(describe_field(fcs, i, field));
        field->offset = (int64_t)fcs->table.row_bytes;
        fcs->table.row_bytes += field->bytes;
    }
    TRY(name_columns(sheet, fcs, (size_t)count));
    TRY(read_spillover(sheet, fcs));
    if (count_in(value_of(fcs, "$NEXTDATA")) > 0)
        listener_tell(sheet->listener, "%s: only the first of its data sets is read", sheet->path);
    return place_events(sheet, fcs, header);
}

static void close_fcs(void *state) {
    Fcs *fcs = state;
    memory_free(fcs->table.fields);
    memory_free(fcs->text);
    memory_free(fcs->keywords);
    memory_free(fcs->spill_channels);
    memory_free(fcs->spill_matrix);
    memory_free(fcs);
}

const SheetReader fcs_sheet_reader = {open_fcs, fields_read, NULL, close_fcs};
