#include "detect/finder.h"

#include "core/memory.h"
#include "core/names.h"
#include "detect/counter.h"
#include "metrics/classes.h"
#include "pixels/ct_window.h"

enum {
    USUAL_SETS = 15,
    USUAL_DETECTORS = 8,
    USUAL_SPAN = 64,
    LEAST_HALVED_SIDE = 32,
    MOST_USUAL_SIDE = 128,
    USUAL_MAP_SIDE = 8,
    /* Levelled sets carry over to brighter and darker patients, but brightness is evidence too. */
    SETS_FOR_ONE_UNLEVELLED = 3,
    SCAN_STEPS_A_PATCH = 16 /* about; heat is averaged over half a patch anyway */
};

/* Halving averages out much of a scanner's noise, and lets a window see twice as far. */
static int usual_side(int span) {
    const int side = larger(span / 2, smaller(span, LEAST_HALVED_SIDE));
    return larger(TC_LEAST_PATCH_SIDE, smaller(side, MOST_USUAL_SIDE));
}

static tc_status complete_design(tc_finder_design *design) {
    design->sets = design->sets ? design->sets : USUAL_SETS;
    design->detectors = design->detectors ? design->detectors : USUAL_DETECTORS;
    design->span = design->span ? design->span : design->side ? design->side : USUAL_SPAN;
    design->side = design->side ? design->side : usual_side(design->span);
    design->map_side = design->map_side ? design->map_side : USUAL_MAP_SIDE;
    REQUIRE(design->sets >= 1 && design->sets <= TC_MOST_DETECTOR_SETS,
            "a finder has 1 to %d sets, not %d", TC_MOST_DETECTOR_SETS, design->sets);
    REQUIRE(design->detectors >= 1 && design->detectors <= TC_MOST_DETECTORS,
            "a set has 1 to %d detectors, not %d", TC_MOST_DETECTORS, design->detectors);
    TRY(counter_check_patches(&(tc_patches){.side = design->side}));
    REQUIRE(design->span >= 1 && design->span <= TC_MAX_SIDE, "a patch spans 1 to %d pixels",
            TC_MAX_SIDE);
    REQUIRE(design->map_side >= 2 && design->map_side <= TC_MOST_FINDER_MAP_SIDE,
            "the map's side is from 2 to %d nodes, not %d", TC_MOST_FINDER_MAP_SIDE,
            design->map_side);
    return ct_window_check(design->window);
}

Member finder_member(const tc_finder *finder, int index) {
    const Member *stack = &finder->stack;
    const size_t before = index;
    const size_t detectors = finder->info.design.detectors;
    const size_t nodes = finder_nodes(finder);
    return (Member){stack->facts + before,
                    stack->parents + before * PARENTS * detectors,
                    stack->fitness + before * PARENTS,
                    stack->moments + before * 2 * detectors,
                    stack->codebook + before * nodes * detectors,
                    stack->shares + before * nodes * finder->info.class_count};
}

static tc_status make_members(tc_finder *finder) {
    Member *stack = &finder->stack;
    const size_t sets = finder->info.design.sets;
    const size_t detectors = finder->info.design.detectors;
    const size_t nodes = finder_nodes(finder);
    TRY(ALLOCATE(stack->facts, sets));
    TRY(ALLOCATE(stack->parents, sets * PARENTS * detectors));
    TRY(ALLOCATE(stack->fitness, sets * PARENTS));
    TRY(ALLOCATE(stack->moments, sets * 2 * detectors));
    TRY(ALLOCATE(stack->codebook, sets * nodes * detectors));
    TRY(ALLOCATE(stack->shares, sets * nodes * finder->info.class_count));
    for (int i = 0; i < (int)sets; i++)
        stack->facts[i] = (tc_detector_set){.detectors = finder_member(finder, i).parents,
                                            .is_levelled = i % SETS_FOR_ONE_UNLEVELLED != 0};
    finder->info.sets = stack->facts;
    return TC_OK;
}

void finder_take_stock(tc_finder *finder) {
    tc_finder_info *info = &finder->info;
    int begun = 0;
    double fitness = 0;
    info->generations = info->voters = 0;
    for (const tc_detector_set *set = info->sets; set < info->sets + info->design.sets; set++) {
        begun += set->generations > 0;
        fitness += set->fitness;
        info->generations += set->generations;
        info->voters += set->has_map;
    }
    info->fitness = fitness / larger(begun, 1);
}

static tc_status furnish(tc_finder *finder, const char *const *classes, int count) {
    tc_finder_info *info = &finder->info;
    const tc_finder_design *design = &info->design;
    TRY(complete_design(&info->design));
    REQUIRE(count >= 2, "a finder has two classes or more");
    if (count > TC_MOST_FINDER_CLASSES)
        return FAIL(TC_TOO_LARGE, "%d classes are more than the limit of %d", count,
                    TC_MOST_FINDER_CLASSES);
    for (int i = 0; i < count; i++)
        REQUIRE(names_find(classes, i, classes[i]) < 0, "two classes are named %s", classes[i]);
    TRY(names_copy(classes, count, &finder->classes));
    info->fit = (tc_fit){design->side, design->side, 1, ct_window_ends(design->window)};
    info->classes = finder->classes;
    info->class_count = count;
    info->positive = classes_guess_positive(classes, count);
    info->scan_step = design->side / SCAN_STEPS_A_PATCH | 1; /* odd, so that it has a middle */
    return make_members(finder);
}

tc_status tc_finder_create(const tc_finder_design *design, const char *const *classes, int count,
                           tc_finder **finder) {
    TRY(ALLOCATE(*finder, 1));
    if (design)
        (*finder)->info.design = *design;
    return finder_keep_if_ok(furnish(*finder, classes, count), finder);
}

tc_status finder_keep_if_ok(tc_status status, tc_finder **finder) {
    if (status != TC_OK) {
        tc_finder_destroy(*finder);
        *finder = NULL;
    }
    return status;
}

void tc_finder_destroy(tc_finder *finder) {
    if (!finder)
        return;
    memory_free(finder->classes);
    memory_free(finder->stack.facts);
    memory_free(finder->stack.parents);
    memory_free(finder->stack.fitness);
    memory_free(finder->stack.moments);
    memory_free(finder->stack.codebook);
    memory_free(finder->stack.shares);
    memory_free(finder);
}

const tc_finder_info *tc_finder_describe(const tc_finder *finder) {
    return &finder->info;
}

tc_status tc_finder_find(const tc_finder *finder, const char *name, int *index) {
    return classes_find(finder->info.classes, finder->info.class_count, name, index);
}

tc_status tc_finder_set_positive(tc_finder *finder, const char *name) {
    int index;
    TRY(tc_finder_find(finder, name, &index));
    finder->info.positive = index;
    return TC_OK;
}

/* A tap takes about a multiply-add's time: it is three instructions, on four times the lanes. */
double tc_finder_work(const tc_finder *finder, double count) {
    const tc_finder_design *design = &finder->info.design;
    return count * design->side * design->side * design->sets * design->detectors *
           TC_DETECTOR_TAPS;
}
