/* A run between two rounds, as a file; docs/formats.md lists the keys.
 *
 * It holds what has been learnt, and checksums of what that was learnt from. The split, the
 * preprocessing and the random numbers follow from those, and are made again. */
#include "classify/run.h"
#include "cluster/cluster.h"
#include "core/hash.h"
#include "core/memory.h"
#include "model/model.h"

static const char kind[] = "classifier checkpoint";

enum {
    TENSORS = 4
};

typedef struct Position {
    json_int_t epochs, round, best_epoch;
} Position;

/* Checksums are cut short enough to be exact in any reader of JSON. */
static json_int_t shortened(uint64_t checksum) {
    return (json_int_t)(checksum >> 12);
}

static json_int_t settings_checksum(const Run *run) {
    const tc_training *training = &run->training;
    const tc_trainer_options *steps = &training->steps;
    const tc_augmentation *changes = &steps->augmentation;
    const uint64_t counts[] = {classifier_design_checksum(run->classifier),
                               run->classifier->origin,
                               cluster_size(training->cluster),
                               training->epochs,
                               run->agreed ? run->rounds : 0,
                               training->is_per_image,
                               steps->batch,
                               steps->optimizer,
                               steps->seed,
                               changes->mirror,
                               changes->flip};
    const double numbers[] = {training->rate,       training->first_rate, training->clip,
                              training->validation, steps->weight_decay,  changes->rotation,
                              changes->scale,       changes->stretch,     changes->shift,
                              changes->gain,        changes->offset,      changes->colour};
    uint64_t hash = hash_bytes(hash_bytes(0, counts, sizeof counts), numbers, sizeof numbers);
    if (steps->class_weights)
        hash = hash_bytes(hash, run->class_weights,
                          run->classifier->info.class_count * sizeof *run->class_weights);
    return shortened(hash);
}

static void list_tensors(const Run *run, void *state, ModelTensor tensors[TENSORS]) {
    const int epochs = run->history->epoch_count;
    tensors[0] = (ModelTensor){
        "curve", MODEL_F64, 2, {epochs, sizeof(tc_epoch) / sizeof(double)}, run->history->epochs};
    tensors[1] = (ModelTensor){
        "record", MODEL_F64, 1, {sizeof(Record) / sizeof(double)}, (void *)&run->record};
    tensors[2] = (ModelTensor){"state", MODEL_F32, 1, {(int)run->size.whole}, state};
    tensors[3] =
        (ModelTensor){"best", MODEL_F32, 1, {epochs ? (int)run->size.weights : 0}, run->best};
}

tc_status tc_training_save(tc_training_run *run, const char *path) {
    REQUIRE(run->phase != RUN_OVER, "a run that has ended or failed cannot be saved");
    AUTO_FREE float *fetched = NULL;
    if (!run->agreed) {
        TRY(ALLOCATE(fetched, run->size.whole));
        TRY(run->descent->fetch(run, fetched, true));
    }
    ModelTensor tensors[TENSORS];
    list_tensors(run, fetched ? fetched : run->agreed, tensors);
    json_auto_t *description =
        json_pack("{ss sI sI sI si sI si}", "app", run->classifier->info.app, "settings",
                  settings_checksum(run), "pictures", shortened(run->partition.checksum),
                  "state_size", (json_int_t)run->size.whole, "epochs", run->history->epoch_count,
                  "round", (json_int_t)run->round, "best_epoch", run->history->best);
    return model_save(path, kind, description, tensors, TENSORS);
}

static tc_status check_same_run(const Run *run, json_t *description) {
    json_int_t settings;
    json_int_t pictures;
    json_int_t state_size;
    TRY(model_unpack(description, "{sI sI sI}", "settings", &settings, "pictures", &pictures,
                     "state_size", &state_size));
    REQUIRE(settings == settings_checksum(run),
            "it was made with another net, seed, starting model, classes or settings");
    REQUIRE(pictures == shortened(run->partition.checksum),
            "it was made from other pictures, labels or groups");
    REQUIRE((uint64_t)state_size == run->size.whole,
            "it was made with more or less memory on the device, and so in other blocks");
    return TC_OK;
}

static tc_status take_position(Run *run, Position position) {
    REQUIRE(position.epochs >= 0 && position.epochs <= run->training.epochs &&
                (uint64_t)position.round < run->rounds && position.best_epoch >= 0 &&
                position.best_epoch < (position.epochs ? position.epochs : 1),
            "its place lies outside the run");
    run->history->epoch_count = (int)position.epochs;
    run->history->best = (int)position.best_epoch;
    run->round = (size_t)position.round;
    return TC_OK;
}

static tc_status unpack(Run *run, const Model *model, float *state, Position *position) {
    TRY(check_same_run(run, model->description));
    TRY(model_unpack(model->description, "{sI sI sI}", "epochs", &position->epochs, "round",
                     &position->round, "best_epoch", &position->best_epoch));
    TRY(take_position(run, *position));
    ModelTensor tensors[TENSORS];
    list_tensors(run, state, tensors);
    for (int i = 0; i < TENSORS; i++)
        TRY(model_read(model, &tensors[i]));
    return TC_OK;
}

static tc_status read_file(Run *run, const char *path, float *state, Position *position) {
    AUTO_CLOSE Model model = {0};
    TRY(model_load(path, kind, &model));
    const tc_status status = unpack(run, &model, state, position);
    if (status == TC_OK || status == TC_OUT_OF_MEMORY)
        return status;
    return FAIL(TC_BAD_DATA, "%s: training cannot go on from it: %s", path, tc_error_message());
}

/* Sites may differ in their batches, so the first keeps its sums of losses to itself. */
static tc_status tell_other_sites(Run *run, float *state) {
    const tc_cluster *cluster = run->training.cluster;
    TRY(cluster_broadcast(cluster, state, run->size.weights * sizeof *state, 0));
    TRY(cluster_broadcast(cluster, run->best, run->size.weights * sizeof *run->best, 0));
    return cluster_broadcast(cluster, run->history->epochs,
                             run->history->epoch_count * sizeof(tc_epoch), 0);
}

static tc_status resume(Run *run, const char *path) {
    const tc_cluster *cluster = run->training.cluster;
    AUTO_FREE float *loaded = NULL;
    if (!run->agreed)
        TRY(ALLOCATE(loaded, run->size.whole));
    float *state = loaded ? loaded : run->agreed;
    Position position = {.epochs = -1};
    if (path && cluster_rank(cluster) == 0)
        TRY(read_file(run, path, state, &position));
    TRY(cluster_broadcast(cluster, &position, sizeof position, 0));
    if (position.epochs < 0)
        return TC_OK;
    TRY(take_position(run, position));
    TRY(tell_other_sites(run, state));
    for (int epoch = 0; epoch < run->history->epoch_count; epoch++)
        run_shuffle(run);
    return run->descent->load(run, state, true);
}

tc_status tc_training_resume(tc_training_run *run, const char *path) {
    REQUIRE(run->phase == RUN_READY && run->history->epoch_count == 0 && run->round == 0,
            "only a run that has just begun can be resumed");
    const tc_status status = resume(run, path);
    if (status != TC_OK)
        run->phase = RUN_OVER;
    return status;
}
