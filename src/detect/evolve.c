#include "detect/evolve.h"

#include <string.h>

#include "cluster/cluster.h"
#include "core/clock.h"
#include "core/hash.h"
#include "core/memory.h"
#include "detect/breed.h"

enum {
    USUAL_GENERATIONS = 200,
    MOST_GENERATIONS = 10000000,
    USUAL_BROOD = 64,
    USUAL_ROWS = 10000,
    MOST_USUAL_COPIES = 8,
    MOST_COPIES = 64
};

static const double pace_memory = 0.8;    /* how much of a rank's pace outlasts a generation */
static const double idle_optimism = 0.98; /* so that a rank with no share is tried again */

/* ---- Settings ---- */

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
    const int enough = larger(smaller((int)(USUAL_ROWS / (count + 1)), MOST_USUAL_COPIES), 1);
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
    const int numbers[] = {settings->brood, settings->copies, settings->is_plain,
                           finder->info.design.detectors, finder->info.design.map_side};
    uint64_t hash = hash_bytes(settings->seed, numbers, sizeof numbers);
    hash = hash_bytes(hash, patches->pixels, patches->count * patches->side * patches->side);
    for (size_t i = 0; i < patches->count; i++)
        hash = hash_mix(hash + set->labels[i]) + (set->groups ? set->groups[i] : 0);
    return hash;
}

static tc_status check_job(tc_finder *finder, const tc_patch_set *set,
                           const tc_evolution *settings) {
    const tc_finder_info *info = &finder->info;
    TRY(counter_check_patches(&set->patches));
    TRY(counter_check_patches(
        &(tc_patches){.count = set->patches.count * settings->copies, .side = info->design.side}));
    REQUIRE(set->patches.side == info->design.side, "the finder takes patches of side %d, not %d",
            info->design.side, set->patches.side);
    const uint64_t own = fingerprint(finder, set, settings);
    if (info->generations > 0 && own != finder->fingerprint)
        return FAIL(TC_BAD_DATA, "the evolution began with other patches or settings");
    finder->fingerprint = own;
    return cluster_agree(settings->cluster,
                         hash_mix(own + info->generations) + settings->generations,
                         "patches, settings and checkpoint");
}

/* ---- The population ---- */

static int set_size(const Population *population) {
    return population->finder->info.design.detectors;
}

/* A generation's draws depend on nothing before it, so that a run can be taken up anywhere. */
static void seed_generation(const Population *population, int generation, Random *random) {
    random_seed(random, hash_mix(population->settings.seed) + generation + 1);
}

static tc_status seat_parents(Population *population) {
    tc_finder *finder = population->finder;
    const int size = set_size(population);
    Random random;
    seed_generation(population, -1, &random);
    for (int slot = 0; slot < PARENTS * size; slot++) {
        if (finder->info.generations == 0)
            finder->parents[slot] = breed_founder(&random);
        population->detectors[slot] = finder->parents[slot];
        population->sets[slot] = slot;
    }
    for (int first = 0; first < PARENTS * size; first += size)
        TRY(jury_count(&population->jury, finder->parents + first, population->sets + first, size));
    return TC_OK;
}

tc_status population_start(Population *population, tc_finder *finder, tc_device *device,
                           const tc_patch_set *set, const tc_evolution *evolution) {
    *population =
        (Population){.finder = finder, .settings = complete(*evolution, set->patches.count)};
    const tc_evolution *settings = &population->settings;
    const size_t brood = settings->brood;
    const size_t ranks = cluster_size(settings->cluster);
    TRY(tc_evolution_check(evolution));
    TRY(check_job(finder, set, settings));
    population->slot_count = PARENTS * set_size(population) + settings->brood;
    TRY(jury_start(&population->jury, device, finder, set, settings, population->slot_count));
    TRY(ALLOCATE(population->detectors, population->slot_count));
    TRY(ALLOCATE(population->is_taken, population->slot_count));
    TRY(ALLOCATE(population->sets, (PARENTS + brood) * set_size(population)));
    TRY(ALLOCATE(population->fresh_slots, brood));
    TRY(ALLOCATE(population->fresh, brood));
    TRY(ALLOCATE(population->shares, ranks));
    TRY(ALLOCATE(population->paces, ranks));
    TRY(ALLOCATE(population->news, brood + ranks + 1));
    TRY(ALLOCATE(population->feature, population->jury.pool.rows));
    for (size_t rank = 0; rank < ranks; rank++)
        population->paces[rank] = 1;
    return seat_parents(population);
}

void population_release(Population *population) {
    jury_release(&population->jury);
    memory_free(population->detectors);
    memory_free(population->is_taken);
    memory_free(population->sets);
    memory_free(population->fresh_slots);
    memory_free(population->fresh);
    memory_free(population->shares);
    memory_free(population->paces);
    memory_free(population->news);
    memory_free(population->feature);
}

/* A child is a parent with one detector mutated. Now and then it has another from a second parent.
 */
static void breed(Population *population) {
    const int size = set_size(population);
    memset(population->is_taken, 0, population->slot_count * sizeof *population->is_taken);
    for (int i = 0; i < PARENTS * size; i++)
        population->is_taken[population->sets[i]] = true;
    Random random;
    seed_generation(population, population->finder->info.generations, &random);
    for (int child = 0, slot = 0; child < population->settings.brood; child++, slot++) {
        int *set = population->sets + (PARENTS + child) * size;
        memcpy(set, population->sets + random_below(&random, PARENTS) * size, size * sizeof *set);
        if (random_below(&random, 4) == 0) {
            const uint32_t lent = random_below(&random, PARENTS * size);
            set[lent % size] = population->sets[lent];
        }
        while (population->is_taken[slot])
            slot++;
        int *changed = &set[random_below(&random, size)];
        population->fresh[child] = breed_mutant(&random, &population->detectors[*changed]);
        population->detectors[slot] = population->fresh[child];
        population->fresh_slots[child] = *changed = slot;
    }
}

/* ---- Sharing the work ---- */

void share_by_pace(const double *paces, int ranks, int children, int *shares) {
    memset(shares, 0, ranks * sizeof *shares);
    for (int child = 0; child < children; child++) {
        int first = 0;
        for (int rank = 1; rank < ranks; rank++)
            if ((shares[rank] + 1) * paces[rank] < (shares[first] + 1) * paces[first])
                first = rank;
        shares[first]++;
    }
}

/* The first generation builds kernels, so the second is the first that tells a rank's pace. */
static void learn_paces(Population *population, const double *seconds) {
    const double memory = population->generations_here == 1 ? 0 : pace_memory;
    for (int rank = 0; rank < cluster_size(population->settings.cluster); rank++) {
        double *pace = &population->paces[rank];
        const int share = population->shares[rank];
        if (population->generations_here > 0)
            *pace = share ? memory * *pace + (1 - memory) * seconds[rank] / share
                          : idle_optimism * *pace;
    }
    population->generations_here++;
}

static tc_status judge(Population *population) {
    const tc_cluster *cluster = population->settings.cluster;
    const int brood = population->settings.brood;
    const int ranks = cluster_size(cluster);
    share_by_pace(population->paces, ranks, brood, population->shares);
    const int count = population->shares[cluster_rank(cluster)];
    int first = 0;
    for (int rank = 0; rank < cluster_rank(cluster); rank++)
        first += population->shares[rank];

    double *news = population->news;
    memset(news, 0, (brood + ranks + 1) * sizeof *news);
    const double started = clock_seconds();
    if (count > 0) {
        TRY(jury_count(&population->jury, population->fresh + first,
                       population->fresh_slots + first, count));
        TRY(jury_judge(&population->jury,
                       population->sets + (PARENTS + first) * set_size(population), count,
                       news + first));
    }
    news[brood + cluster_rank(cluster)] = clock_seconds() - started;
    news[brood + ranks] = population->wants_to_stop;
    TRY(cluster_reduce(cluster, news, brood + ranks + 1, TC_SUM_DOUBLES));
    learn_paces(population, news + brood);
    population->is_stopped = news[brood + ranks] > 0;
    return TC_OK;
}

/* Sending a feature takes far less time than counting it again on every rank. */
static tc_status spread_feature(Population *population, int child) {
    const tc_cluster *cluster = population->settings.cluster;
    if (cluster_size(cluster) == 1)
        return TC_OK;
    int owner = 0;
    for (int end = population->shares[0]; end <= child; end += population->shares[owner])
        owner++;
    const Pool *pool = &population->jury.pool;
    const Slice place =
        slice_after(pool->values, (size_t)population->fresh_slots[child] * pool->pitch);
    if (owner == cluster->rank)
        TRY(slice_read(place, population->feature, pool->rows));
    TRY(cluster_broadcast(cluster, population->feature, pool->rows * sizeof(float), owner));
    return owner == cluster->rank ? TC_OK : slice_write(place, population->feature, pool->rows);
}

/* ---- Selection ---- */

/* Of equals the elder survives. Founders have a fitness of 0, and so give way to their children. */
static tc_status select_parents(Population *population) {
    tc_finder *finder = population->finder;
    const int size = set_size(population);
    const int brood = population->settings.brood;
    double fitness[PARENTS + TC_MOST_BROOD];
    memcpy(fitness, finder->fitness, sizeof finder->fitness);
    memcpy(fitness + PARENTS, population->news, brood * sizeof *fitness);
    int sets[PARENTS * TC_MOST_DETECTORS];
    double best[PARENTS];
    for (int place = 0; place < PARENTS; place++) {
        int fittest = 0;
        for (int i = 1; i < PARENTS + brood; i++)
            fittest = fitness[i] > fitness[fittest] ? i : fittest;
        if (fittest >= PARENTS)
            TRY(spread_feature(population, fittest - PARENTS));
        memcpy(sets + place * size, population->sets + fittest * size, size * sizeof *sets);
        best[place] = fitness[fittest];
        fitness[fittest] = -1;
    }
    memcpy(population->sets, sets, (size_t)PARENTS * size * sizeof *sets);
    memcpy(finder->fitness, best, sizeof best);
    for (int i = 0; i < PARENTS * size; i++)
        finder->parents[i] = population->detectors[sets[i]];
    finder->info.fitness = best[0];
    finder->info.has_map = false;
    finder->info.generations++;
    return TC_OK;
}

tc_status population_advance(Population *population) {
    breed(population);
    TRY(judge(population));
    return select_parents(population);
}

tc_status tc_finder_evolve(tc_finder *finder, tc_device *device, const tc_patch_set *set,
                           const tc_evolution *evolution) {
    __attribute__((cleanup(population_release))) Population population = {0};
    TRY(population_start(&population, finder, device, set,
                         evolution ? evolution : &(tc_evolution){0}));
    const tc_evolution *settings = &population.settings;
    const tc_finder_info *info = &finder->info;
    while (info->generations < settings->generations && !population.is_stopped) {
        TRY(population_advance(&population));
        if (settings->progress && !settings->progress(settings->context, (double)info->generations /
                                                                             settings->generations))
            population.wants_to_stop = true;
        /* Other ranks hear of it with the next generation's news. */
        population.is_stopped |= population.wants_to_stop && cluster_size(settings->cluster) == 1;
    }
    TRY(jury_make_map(&population.jury, finder));
    if (info->generations < settings->generations)
        return FAIL(TC_CANCELLED, "evolution was stopped after %d of %d generations",
                    info->generations, settings->generations);
    return TC_OK;
}
