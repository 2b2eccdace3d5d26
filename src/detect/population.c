#include "detect/population.h"

#include <string.h>

#include "core/clock.h"
#include "core/hash.h"
#include "core/memory.h"
#include "detect/breed.h"

/* A generation's draws depend on nothing before it, so that a run can be taken up anywhere. */
static void seed_generation(const Population *population, int generation, Random *random) {
    random_seed(random, hash_mix(population->seed) + generation + 1);
}

/* Sending a feature takes far less time than counting it again on every rank. */
static tc_status spread_feature(Population *population, int slot, int owner) {
    const tc_cluster *cluster = population->crew->cluster;
    if (cluster_size(cluster) == 1)
        return TC_OK;
    const Pool *pool = &population->jury.pool;
    const Slice place = slice_after(pool->values, (size_t)slot * pool->pitch);
    if (owner == cluster->rank)
        TRY(slice_read(place, population->feature, pool->rows));
    TRY(cluster_broadcast(cluster, population->feature, pool->rows * sizeof(float), owner));
    return owner == cluster->rank ? TC_OK : slice_write(place, population->feature, pool->rows);
}

/* The ranks take turns to count them. */
static tc_status seat_parents(Population *population) {
    const tc_cluster *cluster = population->crew->cluster;
    tc_detector *parents = population->member.parents;
    const int size = population->set_size;
    Random random;
    seed_generation(population, -1, &random);
    for (int slot = 0; slot < PARENTS * size; slot++) {
        if (population->member.facts->generations == 0)
            parents[slot] = breed_founder(&random);
        population->detectors[slot] = parents[slot];
        population->sets[slot] = slot;
    }
    for (int i = cluster_rank(cluster); i < PARENTS; i += cluster_size(cluster))
        TRY(jury_count(&population->jury, parents + i * size, population->sets + i * size, size));
    for (int slot = 0; slot < PARENTS * size; slot++)
        TRY(spread_feature(population, slot, slot / size % cluster_size(cluster)));
    return TC_OK;
}

tc_status population_start(Population *population, Member member, tc_device *device,
                           const Syllabus *syllabus, Crew *crew) {
    const int size = syllabus->info->design.detectors;
    const int brood = crew->children;
    *population = (Population){.member = member,
                               .crew = crew,
                               .seed = syllabus->seed,
                               .set_size = size,
                               .slot_count = PARENTS * size + brood};
    TRY(jury_start(&population->jury, device, syllabus, brood, population->slot_count));
    TRY(ALLOCATE(population->detectors, population->slot_count));
    TRY(ALLOCATE(population->is_taken, population->slot_count));
    TRY(ALLOCATE(population->sets, (size_t)(PARENTS + brood) * size));
    TRY(ALLOCATE(population->fresh_slots, brood));
    TRY(ALLOCATE(population->fresh, brood));
    TRY(ALLOCATE(population->feature, population->jury.pool.rows));
    return seat_parents(population);
}

void population_release(Population *population) {
    jury_release(&population->jury);
    memory_free(population->detectors);
    memory_free(population->is_taken);
    memory_free(population->sets);
    memory_free(population->fresh_slots);
    memory_free(population->fresh);
    memory_free(population->feature);
}

/* A child is a parent with one detector mutated, and now and then one from a second parent. */
static void breed(Population *population) {
    const int size = population->set_size;
    memset(population->is_taken, 0, population->slot_count * sizeof *population->is_taken);
    for (int i = 0; i < PARENTS * size; i++)
        population->is_taken[population->sets[i]] = true;
    Random random;
    seed_generation(population, population->member.facts->generations, &random);
    for (int child = 0, slot = 0; child < population->crew->children; child++, slot++) {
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

static tc_status judge(Population *population) {
    Crew *crew = population->crew;
    int first;
    int count;
    crew_divide(crew, &first, &count);
    const double started = clock_seconds();
    if (count > 0) {
        TRY(jury_count(&population->jury, population->fresh + first,
                       population->fresh_slots + first, count));
        TRY(jury_judge(&population->jury,
                       population->sets + (PARENTS + first) * population->set_size, count,
                       crew->news + first));
    }
    return crew_meet(crew, clock_seconds() - started);
}

/* Of equals the elder survives. Founders have a fitness of 0, and so give way to their children. */
static tc_status select_parents(Population *population) {
    const Member *member = &population->member;
    const Crew *crew = population->crew;
    const int size = population->set_size;
    double fitness[PARENTS + TC_MOST_BROOD];
    memcpy(fitness, member->fitness, PARENTS * sizeof *fitness);
    memcpy(fitness + PARENTS, crew->news, crew->children * sizeof *fitness);
    int sets[PARENTS * TC_MOST_DETECTORS];
    double best[PARENTS];
    for (int place = 0; place < PARENTS; place++) {
        int fittest = 0;
        for (int i = 1; i < PARENTS + crew->children; i++)
            fittest = fitness[i] > fitness[fittest] ? i : fittest;
        const int child = fittest - PARENTS;
        if (child >= 0)
            TRY(spread_feature(population, population->fresh_slots[child],
                               crew_judge_of(crew, child)));
        memcpy(sets + place * size, population->sets + fittest * size, size * sizeof *sets);
        best[place] = fitness[fittest];
        fitness[fittest] = -1;
    }
    memcpy(population->sets, sets, (size_t)PARENTS * size * sizeof *sets);
    memcpy(member->fitness, best, sizeof best);
    for (int i = 0; i < PARENTS * size; i++)
        member->parents[i] = population->detectors[sets[i]];
    member->facts->fitness = best[0];
    member->facts->has_map = false;
    member->facts->generations++;
    return TC_OK;
}

tc_status population_advance(Population *population) {
    breed(population);
    TRY(judge(population));
    return select_parents(population);
}
