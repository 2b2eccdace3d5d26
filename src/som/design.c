/* A design's defaults and limits. */
#include <math.h>

#include "core/memory.h"
#include "som/som.h"

const char *const RULE_NAMES[] = {"batch", "online", "ring", NULL};
const char *const NEIGHBOURHOOD_NAMES[] = {"gaussian", "bubble", "mexican-hat", NULL};
const char *const START_NAMES[] = {"usual", "random", "sample", "pca", NULL};
const char *const SCALING_NAMES[] = {"auto", "none", "standard", "range", NULL};

enum {
    LARGEST_USUAL_SIDE = 50,
    BATCH_EPOCHS = 30,
    ONLINE_EPOCHS = 20,
    ONLINE_STEPS_A_NODE = 500, /* Kohonen's advice; a large table gives them in fewer epochs */
    RING_EPOCHS = 50,
    RING_NODES_A_ROW = 8,
    LARGEST_USUAL_RING = 1 << 14
};

static double or_else(double value, double usual) {
    return value > 0 ? value : usual;
}

static tc_status complete_lattice(tc_som_design *design, size_t rows) {
    tc_lattice *lattice = &design->lattice;
    const bool is_ring = design->rule == TC_RULE_RING;
    REQUIRE(lattice->width >= 0 && lattice->height >= 0 && (lattice->width || !lattice->height),
            "a map cannot be %d x %d", lattice->width, lattice->height);
    if (!lattice->width && is_ring) {
        lattice->width = (int)fmin(RING_NODES_A_ROW * (double)rows, LARGEST_USUAL_RING);
    } else if (!lattice->width) { /* about 5 sqrt(rows) nodes, with an even side */
        const double side = 2 * round(sqrt(5 * sqrt((double)rows)) / 2);
        lattice->width = lattice->height = (int)fmin(side, LARGEST_USUAL_SIDE);
    }
    lattice->height += !lattice->height;
    const int64_t nodes = (int64_t)lattice->width * lattice->height;
    if (nodes > TC_MAX_NODES)
        return FAIL(TC_TOO_LARGE, "a map of %d x %d has more than the limit of %d nodes",
                    lattice->width, lattice->height, TC_MAX_NODES);
    REQUIRE(nodes >= 2, "a map needs at least two nodes");
    REQUIRE(!is_ring || !lattice->is_hexagonal, "the ring is not hexagonal");
    if (is_ring)
        *lattice = (tc_lattice){(int)nodes, 1, .is_toroidal = true};
    REQUIRE(!lattice->is_hexagonal || !lattice->is_toroidal || lattice->height % 2 == 0,
            "a hexagonal torus needs an even height, not %d", lattice->height);
    return TC_OK;
}

static int usual_epochs(const tc_som_design *design, size_t rows) {
    if (design->rule != TC_RULE_ONLINE)
        return design->rule == TC_RULE_RING ? RING_EPOCHS : BATCH_EPOCHS;
    const double nodes = (double)design->lattice.width * design->lattice.height;
    return (int)fmin(ceil(ONLINE_STEPS_A_NODE * nodes / (double)rows), ONLINE_EPOCHS);
}

static tc_status complete_schedule(tc_som_design *design, size_t rows) {
    const double numbers[] = {design->epochs,      design->cooling_epochs, design->first_radius,
                              design->last_radius, design->first_rate,     design->last_rate,
                              design->tolerance};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        REQUIRE(numbers[i] >= 0 && numbers[i] <= TC_MAX_EPOCHS,
                "epochs, radii, rates and the tolerance run from 0 to %d, which %.9g does not",
                TC_MAX_EPOCHS, numbers[i]);
    const bool is_ring = design->rule == TC_RULE_RING;
    if (design->cooling == TC_COOLING_USUAL)
        design->cooling = is_ring ? TC_COOLING_EXPONENTIAL : TC_COOLING_LINEAR;
    if (!design->epochs)
        design->epochs = usual_epochs(design, rows);
    if (!design->cooling_epochs)
        design->cooling_epochs =
            is_ring || design->tolerance > 0 ? (design->epochs + 1) / 2 : design->epochs;
    REQUIRE(design->cooling_epochs <= design->epochs, "the radius cannot fall for %d of %d epochs",
            design->cooling_epochs, design->epochs);

    const double side = fmax(design->lattice.width, design->lattice.height);
    const double usual_last = design->neighbourhood == TC_MEXICAN_HAT ? 2 : 1.1;
    design->last_radius = or_else(design->last_radius, is_ring ? 0.5 : usual_last);
    design->first_radius =
        or_else(design->first_radius, fmax(side / (is_ring ? 4 : 2), design->last_radius));
    design->first_rate = or_else(design->first_rate, is_ring ? 0.4 : 0.5);
    design->last_rate = or_else(design->last_rate, fmin(design->first_rate, 0.01));
    REQUIRE(design->first_rate <= 1 && design->last_rate <= 1, "a rate cannot be above 1");
    return TC_OK;
}

tc_status tc_som_complete_design(const tc_som_design *design, size_t rows,
                                 tc_som_design *complete) {
    REQUIRE(complete && rows > 0, "a design needs a place, and at least one row");
    *complete = design ? *design : (tc_som_design){0};
    REQUIRE((unsigned)complete->rule <= TC_RULE_RING &&
                (unsigned)complete->neighbourhood <= TC_MEXICAN_HAT &&
                (unsigned)complete->start <= TC_START_PCA &&
                (unsigned)complete->cooling <= TC_COOLING_EXPONENTIAL &&
                (unsigned)complete->scaling <= TC_SCALING_RANGE,
            "the design has a rule, neighbourhood, start, cooling or scaling that does not exist");
    REQUIRE(complete->neighbourhood != TC_MEXICAN_HAT || complete->rule == TC_RULE_ONLINE,
            "the Mexican hat has negative weights, which only the online rule can use");
    if (complete->rule == TC_RULE_RING)
        complete->neighbourhood = TC_BUBBLE;
    if (complete->start == TC_START_USUAL)
        complete->start = complete->rule == TC_RULE_RING ? TC_START_RANDOM : TC_START_PCA;
    TRY(complete_lattice(complete, rows));
    return complete_schedule(complete, rows);
}
