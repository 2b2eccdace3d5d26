#include "settings.h"

#include <limits.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "som/som.h"

enum {
    NOT_GIVEN = INT_MIN
};

static struct {
    char *columns;
    double cofactor, tolerance;
    const char *size, *rule, *neighbourhood, *start, *scaling, *radius, *rate, *cooling;
    int skips_compensation, is_hexagonal, is_toroidal, epochs, cooling_epochs;
} given = {.cofactor = NAN, .epochs = NOT_GIVEN};

struct poptOption input_option_table[] = {
    OPTION("columns", STRING, &given.columns,
           "the columns or markers to use (default: all of numbers; an FCS file's markers)", "A,B"),
    OPTION("cofactor", DOUBLE, &given.cofactor,
           "use asinh(x / C); 0 for x (default: 150 for FCS, 5 for mass cytometry, else 0)", "C"),
    OPTION("no-compensation", NONE, &given.skips_compensation,
           "ignore the spillover matrices of FCS files", NULL),
    OPTION("glyph-side", INT, &record_options.glyph_side,
           "pictures become N x N box sums (default: 16)", "N"),
    OPTION("scaling", STRING, &given.scaling,
           "of columns: auto (the default), none, standard or range", "KIND"),
    POPT_TABLEEND};

struct poptOption design_option_table[] = {
    OPTION("size", STRING, &given.size,
           "nodes across and down, or N on a line or ring (default: by the number of rows)", "WxH"),
    OPTION("hexagonal", NONE, &given.is_hexagonal, "give each node six neighbours", NULL),
    OPTION("toroidal", NONE, &given.is_toroidal, "join opposite edges", NULL),
    OPTION("rule", STRING, &given.rule, "the default is batch, or for pictures SOMGPU's ring",
           "batch|online|ring"),
    OPTION("neighbourhood", STRING, &given.neighbourhood,
           "gaussian (the default), bubble, or mexican-hat, which trains online", "KIND"),
    OPTION("start", STRING, &given.start, "the default is pca, or for the ring random",
           "pca|sample|random"),
    OPTION("epochs", INT, &given.epochs, "passes over the rows", "N"),
    OPTION("cooling-epochs", INT, &given.cooling_epochs, "in how many of them the radius falls",
           "N"),
    OPTION("radius", STRING, &given.radius, "of the neighbourhood, in nodes", "FIRST[,LAST]"),
    OPTION("rate", STRING, &given.rate, "of the online rule and the ring", "FIRST[,LAST]"),
    OPTION("cooling", STRING, &given.cooling,
           "of radius and rate: linear (the default), or exponential: the ring's default",
           "pca|sample|random"),
    OPTION("tolerance", DOUBLE, &given.tolerance,
           "stop when an epoch moves the nodes by less than this share of their spread", "X"),
    SEED_OPTION,
    POPT_TABLEEND};

static char *without_spaces(char *text) {
    for (size_t length = strlen(text); length > 0 && text[length - 1] == ' ';)
        text[--length] = '\0';
    return text + strspn(text, " ");
}

tc_status settings_for_input(const char ***columns) {
    REQUIRE(isnan(given.cofactor) || (given.cofactor >= 0 && isfinite(given.cofactor)),
            "--cofactor takes 0 or more");
    if (!isnan(given.cofactor))
        record_options.cofactor = given.cofactor > 0 ? given.cofactor : -1;
    record_options.skips_compensation = given.skips_compensation;
    if (!given.columns)
        return TC_OK;
    TRY(ALLOCATE(*columns, strlen(given.columns) + 1));
    record_options.columns = *columns;
    for (char *rest = given.columns; rest;) {
        const char *name = without_spaces(strsep(&rest, ","));
        REQUIRE(*name, "--columns has an empty name");
        (*columns)[record_options.column_count++] = name;
    }
    return TC_OK;
}

static tc_status parse_size(tc_lattice *lattice) {
    if (!given.size)
        return TC_OK;
    char *end;
    const long width = strtol(given.size, &end, 10);
    const long height = *end == 'x' || *end == 'X' ? strtol(end + 1, &end, 10) : 1;
    REQUIRE(!*end && width > 0 && height > 0 && width <= INT_MAX && height <= INT_MAX,
            "--size takes a width and a height, such as 20x15, not \"%s\"", given.size);
    lattice->width = (int)width;
    lattice->height = (int)height;
    return TC_OK;
}

/* To the library 0 means the default, so a 0 that is typed becomes next to nothing. */
static tc_status parse_span(const char *option, const char *text, double *first, double *last) {
    if (!text)
        return TC_OK;
    const char *number = text;
    for (double *value = first;; value = last) {
        char *end;
        *value = strtod(number, &end);
        REQUIRE(end != number && *value >= 0 && (!*end || (*end == ',' && value == first)),
                "--%s takes one number or two, FIRST,LAST, not \"%s\"", option, text);
        *value = fmax(*value, 1e-4);
        if (!*end)
            return TC_OK;
        number = end + 1;
    }
}

/* Leaves `index` as it is if the option was not given. */
static tc_status choose(const char *option, const char *value, const char *const *names,
                        int *index) {
    return value ? command_choose(option, value, names, index) : TC_OK;
}

tc_status settings_for_design(bool are_pictures, tc_som_design *design) {
    REQUIRE(given.epochs > 0 || given.epochs == NOT_GIVEN, "--epochs takes 1 or more");
    *design = (tc_som_design){
        .lattice = {.is_hexagonal = given.is_hexagonal, .is_toroidal = given.is_toroidal},
        .epochs = given.epochs > 0 ? given.epochs : 0,
        .cooling_epochs = given.cooling_epochs,
        .tolerance = given.tolerance,
        .seed = (uint64_t)shared_options.seed};
    TRY(parse_size(&design->lattice));
    TRY(parse_span("radius", given.radius, &design->first_radius, &design->last_radius));
    TRY(parse_span("rate", given.rate, &design->first_rate, &design->last_rate));
    int neighbourhood = TC_GAUSSIAN;
    int start = TC_START_USUAL - TC_START_RANDOM; /* counted from the first that can be typed */
    int cooling = TC_COOLING_USUAL - TC_COOLING_LINEAR;
    int scaling = TC_SCALING_AUTO;
    TRY(choose("cooling", given.cooling, (const char *const[]){"linear", "exponential", NULL},
               &cooling));
    TRY(choose("neighbourhood", given.neighbourhood, NEIGHBOURHOOD_NAMES, &neighbourhood));
    TRY(choose("start", given.start, START_NAMES + TC_START_RANDOM, &start));
    TRY(choose("scaling", given.scaling, SCALING_NAMES, &scaling));
    const bool asks_for_plane =
        design->lattice.height > 1 || given.is_hexagonal || given.neighbourhood;
    int rule = are_pictures && !asks_for_plane ? TC_RULE_RING : TC_RULE_BATCH;
    if (neighbourhood == TC_MEXICAN_HAT)
        rule = TC_RULE_ONLINE;
    TRY(choose("rule", given.rule, RULE_NAMES, &rule));
    REQUIRE(rule != TC_RULE_BATCH || !given.rate, "the batch rule has no rate; add --rule online");
    REQUIRE(rule != TC_RULE_RING || !given.neighbourhood || neighbourhood == TC_BUBBLE,
            "the ring's neighbourhood is a bubble");
    design->rule = (tc_rule)rule;
    design->neighbourhood = (tc_neighbourhood)neighbourhood;
    design->start = (tc_start)(TC_START_RANDOM + start);
    design->cooling = (tc_cooling)(TC_COOLING_LINEAR + cooling);
    design->scaling = (tc_scaling)scaling;
    return TC_OK;
}
