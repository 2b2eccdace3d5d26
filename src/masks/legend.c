#include "masks/legend.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void tally_add(Tally *tally, Sighting sighting) {
    for (int i = 0; i < tally->count; i++)
        if (tally->values[i].value == sighting.value) {
            if (tally->values[i].pixels)
                tally->values[i].pixels += sighting.pixels;
            else
                tally->values[i] = sighting;
            return;
        }
    if (tally->count < TALLY_MOST_VALUES)
        tally->values[tally->count++] = sighting;
    else
        tally->others += sighting.pixels;
}

bool value_means_on(int value) {
    return value == 1 || value == UINT8_MAX || value == UINT16_MAX;
}

tc_mask_value_text tc_mask_value_name(int value) {
    tc_mask_value_text name;
    if (value >= TC_COLOUR)
        snprintf(name.text, sizeof name.text, "#%06x", (unsigned)(value - TC_COLOUR));
    else
        snprintf(name.text, sizeof name.text, "%d", value);
    return name;
}

tc_status value_parse(const char *text, int *value) {
    const bool is_colour = *text == '#';
    char *end;
    const long number = strtol(text + is_colour, &end, is_colour ? 16 : 10);
    REQUIRE(!*end && end > text && labs(number) < TC_COLOUR &&
                (!is_colour || (end == text + 7 && number >= 0)),
            "a mask's value is a whole number, or a colour such as #ff0000, not \"%s\"", text);
    const bool is_grey = number == (number & 0xff) * 0x010101;
    *value = (int)number;
    if (is_colour)
        *value = is_grey ? *value & 0xff : *value + TC_COLOUR;
    return TC_OK;
}

ValueList values_listed(const int *values, int count) {
    ValueList list = {""};
    char *end = list.text;
    for (int i = 0; i < count; i++)
        end += sprintf(end, "%s%s", i ? ", " : "", tc_mask_value_name(values[i]).text);
    return list;
}

tc_status legend_begin(const tc_mask_options *options, tc_legend *legend) {
    REQUIRE(!options->foreground || !options->background,
            "name the foreground or the background, not both");
    const char *named = options->foreground ? options->foreground : options->background;
    *legend = (tc_legend){
        .has_rest = named, .rest = options->background != NULL, .ignores = options->ignore};
    if (options->ignore)
        TRY(value_parse(options->ignore, &legend->ignored));
    if (named) {
        TRY(value_parse(named, &legend->values[1 - legend->rest]));
        REQUIRE(!legend->ignores || legend->ignored != legend->values[1 - legend->rest],
                "%s cannot be both a class and ignored", named);
    }
    return TC_OK;
}

static int compare_values(const void *a, const void *b) {
    return (*(const int *)a > *(const int *)b) - (*(const int *)a < *(const int *)b);
}

/* One value is a class, and the commonest of the others stands for them all. */
static tc_status finish_two(const Tally *all, const int *values, int count, tc_legend *legend) {
    int *named = &legend->values[1 - legend->rest];
    const bool is_binary = count == 2 && values[0] == 0 && value_means_on(values[1]);
    if (is_binary && value_means_on(*named))
        *named = values[1];
    if (!bsearch(named, values, count, sizeof *values, compare_values))
        return FAIL(TC_BAD_DATA, "no mask has the value %s; they have %s%s",
                    tc_mask_value_name(*named).text, values_listed(values, count).text,
                    all->others ? " and more" : "");
    uint64_t most = 0;
    for (const Sighting *seen = all->values; seen < all->values + all->count; seen++)
        if (seen->value != *named && seen->pixels > most) {
            most = seen->pixels;
            legend->values[legend->rest] = seen->value;
        }
    if (is_binary)
        legend->values[legend->rest] = values[*named == 0];
    legend->count = 2;
    legend->has_rest = count > 2;
    legend->rest = legend->has_rest ? legend->rest : 0;
    return TC_OK;
}

tc_status legend_finish(const Tally *all, bool mixes_ons, tc_legend *legend) {
    int values[TALLY_MOST_VALUES];
    int count = 0;
    int ons = 0;
    for (int i = 0; i < all->count; i++)
        if (all->values[i].pixels) {
            values[count++] = all->values[i].value;
            ons += value_means_on(all->values[i].value);
        }
    qsort(values, count, sizeof *values, compare_values);
    if (count == 0)
        return FAIL(TC_BAD_DATA, "the masks have no labelled pixels");
    if (count == 1)
        return FAIL(TC_BAD_DATA,
                    "every labelled pixel has the value %s, and training needs two classes "
                    "(transparency is not read)",
                    tc_mask_value_name(values[0]).text);
    if (!mixes_ons && values[0] == 0 && ons == count - 1) {
        values[1] = values[count - 1];
        count = 2;
    }
    if (legend->has_rest)
        return finish_two(all, values, count, legend);
    if (count > TC_MOST_MASK_CLASSES)
        return FAIL(
            TC_TOO_LARGE,
            "the masks have more than %d values, as those with soft edges or numbered objects do; "
            "name the foreground or the background, and all other values make the other class",
            TC_MOST_MASK_CLASSES);
    legend->count = count;
    memcpy(legend->values, values, count * sizeof *values);
    return TC_OK;
}

int legend_class_of(const tc_legend *legend, int value) {
    if (legend->ignores && value == legend->ignored)
        return TC_UNLABELLED;
    for (int i = 0; i < legend->count; i++)
        if (legend->values[i] == value)
            return i;
    if (legend->has_rest)
        return legend->rest;
    for (int i = 0; legend->count == 2 && i < 2; i++)
        if (value_means_on(value) && value_means_on(legend->values[i]) &&
            legend->values[1 - i] == 0)
            return i;
    return NO_CLASS;
}
