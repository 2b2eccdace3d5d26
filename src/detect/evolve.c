/* The whole of training: settings, the checks before it, and one population after another. */
#include <math.h>

#include "core/hash.h"
#include "detect/breed.h"
#include "detect/population.h"

enum {
    USUAL_GENERATIONS = 40,
    USUAL_BROOD = 64,
    USUAL_ROWS = 5000,
    MOST_USUAL_COPIES = 8,
    MOST_COPIES = 64
};

tc_status tc_evolution_check(const tc_evolution *evolution) {
    REQUIRE(evolution->generations >= 0 && evolution->generations <= MOST_GENERATIONS,
            "the generations must number from 1 to %d", MOST_GENERATIONS);
    REQUIRE(evolution->brood == 0 ||
                (evolution->brood >= PARENTS && evolution->brood <= TC_MOST_BROOD),
            "a generation has %d to %d children", PARENTS, TC_MOST_BROOD);
    REQUIRE(evolution->copies >= 0 && evolution->copies <= MOST_COPIES,
            "each patch has 1 to %d copies", MOST_COPIES);
    REQUIRE(!evolution->is_plain || evolution->copies <= 1, "plain patches have one copy each");
    return TC_OK;
}

static tc_evolution complete(tc_evolution settings, size_t count) {
    const int enough =
        larger(smaller((int)((USUAL_ROWS + count / 2) / (count + 1)), MOST_USUAL_COPIES), 1);
    settings.generations = settings.generations ? settings.generations : USUAL_GENERATIONS;
    settings.brood = settings.brood ? settings.brood : USUAL_BROOD;
    settings.copies = settings.is_plain ? 1 : settings.copies ? settings.copies : enough;
    return settings;
}

double tc_evolution_work(const tc_finder *finder, const tc_evolution *evolution, size_t count) {
    const tc_evolution settings = complete(*evolution, count);
    return tc_finder_work(finder, (double)count * settings.copies) / finder->info.design.detectors *
           settings.brood * settings.generations;
}

static uint64_t fingerprint(const tc_finder *finder, const tc_patch_set *set,
                            const tc_evolution *settings) {
    const tc_patches *patches = &set->patches;
    const int numbers[] = {settings->brood,
                           settings->copies,
                           settings->is_plain,
                           finder->info.design.sets,
                           finder->info.design.detectors,
                           finder->info.design.map_side};
    uint64_t hash = hash_bytes(settings->seed, numbers, sizeof numbers);
    hash = hash_bytes(hash, patches->pixels, patches->count * patches->side * patches->side);
    for (size_t i = 0; i < patches->count; i++)
        hash = hash_mix(hash + set->labels[i]) + (set->groups ? set->groups[i] : 0);
    return hash;
}

/* An interval that holds every grey of the patches tells nothing. */
static tc_status check_greys(const tc_patches *patches) {
    uint8_t darkest = UINT8_MAX;
    uint8_t brightest = 0;
    for (size_t i = 0; i < patches->count * patches->side * patches->side; i++) {
        darkest = patches->pixels[i] < darkest ? patches->pixels[i] : darkest;
        brightest = patches->pixels[i] > brightest ? patches->pixels[i] : brightest;
    }
    if (patches->count > 0 && brightest - darkest < LEAST_INTERVAL)
        return FAIL(TC_BAD_DATA,
                    "the patches' greys run only from %d to %d of 255, which is too narrow for "
                    "detectors; stretch their contrast, or give CT a window that suits it",
                    darkest, brightest);
    return TC_OK;
}

static tc_status check_job(tc_finder *finder, const tc_patch_set *set,
                           const tc_evolution *settings) {
    const tc_finder_info *info = &finder->info;
    TRY(counter_check_patches(&set->patches));
    if (set->patches.count * settings->copies > TC_MOST_PATCHES)
        return FAIL(TC_TOO_LARGE, "%d copies of %zu patches are more than the limit of %d",
                    settings->copies, set->patches.count, TC_MOST_PATCHES);
    REQUIRE(set->patches.side == info->design.side, "the finder takes patches of side %d, not %d",
            info->design.side, set->patches.side);
    TRY(check_greys(&set->patches));
    const uint64_t own = fingerprint(finder, set, settings);
    if (info->generations > 0 && own != finder->fingerprint)
        return FAIL(TC_BAD_DATA, "the evolution began with other patches or settings");
    if (info->sets[0].generations > settings->generations)
        return FAIL(TC_BAD_DATA, "the evolution has already gone past %d generations",
                    settings->generations);
    finder->fingerprint = own;
    return cluster_agree(settings->cluster,
                         hash_mix(own + info->generations) + settings->generations,
                         "patches, settings and checkpoint");
}

/* Each set has its own folds, copies and founders, so that the sets err in different ways. */
static tc_status evolve_member(tc_finder *finder, int index, tc_device *device,
                               const tc_patch_set *set, const tc_evolution *settings, Crew *crew) {
    const tc_finder_info *info = &finder->info;
    const Member member = finder_member(finder, index);
    if (member.facts->has_map && member.facts->generations >= settings->generations)
        return TC_OK;
    const Syllabus syllabus = {.info = info,
                               .set = set,
                               .copies = settings->copies,
                               .is_plain = settings->is_plain,
                               .is_levelled = member.facts->is_levelled,
                               .seed = hash_mix(hash_mix(settings->seed) + index),
                               .listener = index == 0 ? settings->listener : (tc_listener){0}};
    __attribute__((cleanup(population_release))) Population population = {0};
    TRY(population_start(&population, member, device, &syllabus, crew));
    while (member.facts->generations < settings->generations && !crew->is_stopped) {
        TRY(population_advance(&population));
        finder_take_stock(finder);
        const double done = (double)info->generations / settings->generations / info->design.sets;
        if (settings->progress && !settings->progress(settings->context, fmin(done, 1)))
            crew_ask_to_stop(crew);
    }
    TRY(jury_make_map(&population.jury, &member));
    finder_take_stock(finder);
    return TC_OK;
}

tc_status tc_finder_evolve(tc_finder *finder, tc_device *device, const tc_patch_set *set,
                           const tc_evolution *evolution) {
    const tc_finder_info *info = &finder->info;
    const tc_evolution given = evolution ? *evolution : (tc_evolution){0};
    TRY(tc_evolution_check(&given));
    const tc_evolution settings = complete(given, set->patches.count);
    TRY(check_job(finder, set, &settings));
    __attribute__((cleanup(crew_release))) Crew crew = {0};
    TRY(crew_start(&crew, settings.cluster, settings.brood));
    for (int index = 0; index < info->design.sets && !crew.is_stopped; index++)
        TRY(evolve_member(finder, index, device, set, &settings, &crew));
    for (int index = 0; index < info->design.sets; index++)
        if (info->sets[index].generations < settings.generations || !info->sets[index].has_map)
            return FAIL(TC_CANCELLED, "evolution was stopped after %d of %d generations",
                        info->generations, info->design.sets * settings.generations);
    return TC_OK;
}
