/* Classes for nodes, and how often they are right. */
#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/names.h"
#include "ops/nearest.h"
#include "som/som.h"

static tc_status check_rows(const tc_som *som, const int *nodes, size_t count,
                            const tc_labels *labels) {
    REQUIRE(som && nodes, "a map and its rows' nodes are needed");
    REQUIRE(!labels || (labels->classes && labels->names && labels->class_count > 0),
            "labels need classes and their names");
    if (labels && labels->class_count > TC_MAX_NODE_CLASSES)
        return FAIL(TC_TOO_LARGE, "%d classes are more than the limit of %d", labels->class_count,
                    TC_MAX_NODE_CLASSES);
    for (size_t row = 0; row < count; row++) {
        REQUIRE(nodes[row] >= -1 && nodes[row] < som->info.nodes, "there is no node %d",
                nodes[row]);
        REQUIRE(!labels ||
                    (labels->classes[row] >= -1 && labels->classes[row] < labels->class_count),
                "there is no class %d", labels->classes[row]);
    }
    return TC_OK;
}

/* The commonest of `count` ballots, the lowest of equals, or -1. `votes` starts and ends as 0s. */
static int elect(const uint16_t *ballots, size_t count, size_t *votes) {
    int winner = -1;
    for (size_t i = 0; i < count; i++)
        votes[ballots[i]]++;
    for (size_t i = 0; i < count; i++)
        if (winner < 0 || votes[ballots[i]] + (ballots[i] < winner) > votes[winner])
            winner = ballots[i];
    for (size_t i = 0; i < count; i++)
        votes[ballots[i]] = 0;
    return winner;
}

/* The ballots are sorted by node, since a table of nodes by classes could be vast. */
static tc_status hold_vote(int node_count, const int *nodes, size_t count, const tc_labels *labels,
                           int *classes) {
    AUTO_FREE size_t *starts = NULL;
    AUTO_FREE size_t *votes = NULL;
    AUTO_FREE uint16_t *ballots = NULL;
    TRY(ALLOCATE(starts, node_count + 1));
    TRY(ALLOCATE(votes, labels->class_count));
    TRY(ALLOCATE(ballots, count));
    for (size_t row = 0; row < count; row++)
        if (nodes[row] >= 0 && labels->classes[row] >= 0)
            starts[nodes[row]]++;
    for (int node = 1; node <= node_count; node++)
        starts[node] += starts[node - 1];
    if (starts[node_count] == 0)
        return FAIL(TC_BAD_DATA, "no row has both a class and a node");
    for (size_t row = 0; row < count; row++)
        if (nodes[row] >= 0 && labels->classes[row] >= 0)
            ballots[--starts[nodes[row]]] = (uint16_t)labels->classes[row];
    for (int node = 0; node < node_count; node++)
        classes[node] = elect(ballots + starts[node], starts[node + 1] - starts[node], votes);
    return TC_OK;
}

/* The nodes with a class become a map, onto which all the nodes are mapped as rows. */
static tc_status spread_classes(const tc_som *som, Store *store, int *classes) {
    const size_t columns = som->info.columns;
    AUTO_FREE float *labelled = NULL;
    AUTO_FREE int *their_classes = NULL;
    AUTO_FREE int *nearest = NULL;
    TRY(ALLOCATE(labelled, som_weights(som)));
    TRY(ALLOCATE(their_classes, som->info.nodes));
    TRY(ALLOCATE(nearest, som->info.nodes));
    int count = 0;
    for (int node = 0; node < som->info.nodes; node++)
        if (classes[node] >= 0) {
            memcpy(labelled + count * columns, som->codebook + node * columns,
                   columns * sizeof(float));
            their_classes[count++] = classes[node];
        }
    const Contest contest = {
        .rows = som->info.nodes,
        .nodes = count,
        .columns = (int)columns,
        .data = {store_copy(store, som->codebook, som_weights(som)), (int)columns},
        .codebook = store_copy(store, labelled, count * columns)};
    const Slice winners = store_floats(store, som->info.nodes);
    TRY(store->status);
    Sequence sequence = {.device = store->device};
    nearest_add_search(&sequence, &contest, TC_METRIC_EUCLIDEAN, (Ranks){.winners = winners});
    TRY(sequence_run_once(&sequence));
    TRY(slice_read(winners, nearest, som->info.nodes));
    for (int node = 0; node < som->info.nodes; node++)
        if (classes[node] < 0)
            classes[node] = their_classes[nearest[node]];
    return TC_OK;
}

tc_status tc_som_label(tc_som *som, tc_device *device, const int *nodes, size_t count,
                       const tc_labels *labels) {
    TRY(check_rows(som, nodes, count, labels));
    REQUIRE(device, "labelling needs a device");
    AUTO_FREE int *classes = NULL;
    TRY(ALLOCATE(classes, som->info.nodes));
    if (labels) {
        TRY(hold_vote(som->info.nodes, nodes, count, labels, classes));
        Store store = {.device = device};
        const tc_status status = spread_classes(som, &store, classes);
        store_release(&store);
        TRY(status);
    }
    TRY(som_set_class_names(som, labels ? labels->names : NULL, labels ? labels->class_count : 0));
    memcpy(som->classes, classes, som->info.nodes * sizeof *classes);
    memset(som->hits, 0, som->info.nodes * sizeof *som->hits);
    for (size_t row = 0; row < count; row++)
        if (nodes[row] >= 0)
            som->hits[nodes[row]]++;
    return TC_OK;
}

/* One of the rows' classes. */
typedef struct Outcome {
    int known_as; /* to the map, or -1 */
    size_t rows, right;
} Outcome;

tc_status tc_som_judge(const tc_som *som, const int *nodes, size_t count, const tc_labels *labels,
                       tc_som_score *score) {
    REQUIRE(labels && score, "judging needs labels, and a place for the score");
    TRY(check_rows(som, nodes, count, labels));
    const tc_labels *own = &som->info.labels;
    REQUIRE(own->class_count > 0, "the map was trained without labels");
    AUTO_FREE Outcome *outcomes = NULL;
    AUTO_FREE size_t *said = NULL;
    TRY(ALLOCATE(outcomes, labels->class_count));
    TRY(ALLOCATE(said, own->class_count));
    for (int i = 0; i < labels->class_count; i++)
        outcomes[i].known_as = names_find(own->names, own->class_count, labels->names[i]);
    for (size_t row = 0; row < count; row++)
        if (nodes[row] >= 0 && labels->classes[row] >= 0) {
            Outcome *outcome = &outcomes[labels->classes[row]];
            outcome->rows++;
            outcome->right += own->classes[nodes[row]] == outcome->known_as;
            said[own->classes[nodes[row]]]++;
        }

    *score = (tc_som_score){0};
    int present = 0;
    for (const Outcome *outcome = outcomes; outcome < outcomes + labels->class_count; outcome++) {
        present += outcome->rows > 0;
        score->count += outcome->rows;
        score->accuracy += (double)outcome->right;
        if (outcome->known_as < 0)
            score->unknown += outcome->rows;
        else if (outcome->right > 0)
            score->macro_f +=
                2 * (double)outcome->right / (double)(outcome->rows + said[outcome->known_as]);
    }
    score->accuracy = present ? score->accuracy / (double)score->count : NAN;
    score->macro_f = present ? score->macro_f / present : NAN;
    return TC_OK;
}
