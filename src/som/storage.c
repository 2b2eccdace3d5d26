/* A map as a model file; docs/formats.md lists the keys. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/finite.h"
#include "core/memory.h"
#include "core/names.h"
#include "model/model.h"
#include "som/som.h"

static const char KIND[] = "som";

enum {
    TENSORS = 7
};

/* The last is stored only if there is a spillover. */
static size_t list_tensors(const tc_som *som, ModelTensor tensors[TENSORS]) {
    const tc_som_info *info = &som->info;
    const int width = info->design.lattice.width;
    const int height = info->design.lattice.height;
    const int channels = info->features.spillover.count;
    const ModelTensor all[TENSORS] = {
        {"hits", MODEL_U64, 2, {height, width}, som->hits},
        {"codebook", MODEL_F32, 3, {height, width, info->columns}, som->codebook},
        {"offsets", MODEL_F32, 1, {info->columns}, som->offsets},
        {"scales", MODEL_F32, 1, {info->columns}, som->scales},
        {"bounds", MODEL_F32, 2, {info->columns, 2}, som->bounds},
        {"node_classes", MODEL_I32, 2, {height, width}, som->classes},
        {"spillover", MODEL_F32, 2, {channels, channels}, som->feature_memory.spillover}};
    memcpy(tensors, all, sizeof all);
    return TENSORS - (channels == 0);
}

/* ---- Writing ---- */

static json_t *pack_design(const tc_som_design *design) {
    const tc_lattice lattice = design->lattice;
    return json_pack("{si si sb sb ss ss ss ss si si s[ff] s[ff] sb sf sI}", "width", lattice.width,
                     "height", lattice.height, "hexagonal", lattice.is_hexagonal, "toroidal",
                     lattice.is_toroidal, "rule", RULE_NAMES[design->rule], "neighbourhood",
                     NEIGHBOURHOOD_NAMES[design->neighbourhood], "start",
                     START_NAMES[design->start], "scaling", SCALING_NAMES[design->scaling],
                     "epochs", design->epochs, "cooling_epochs", design->cooling_epochs, "radius",
                     design->first_radius, design->last_radius, "rate", design->first_rate,
                     design->last_rate, "exponential", design->cooling == TC_COOLING_EXPONENTIAL,
                     "tolerance", design->tolerance, "seed", (json_int_t)design->seed);
}

static json_t *pack_features(const tc_features *features) {
    return json_pack(
        "{so si so sf si ss? ss?}", "columns",
        model_pack_names(features->names, features->glyph_side ? 0 : features->columns),
        "unnamed_width", features->unnamed_width, "spillover_channels",
        model_pack_names(features->spillover.channels, features->spillover.count), "cofactor",
        features->cofactor, "glyph_side", features->glyph_side, "label_column",
        features->label_column, "unlabelled", features->unlabelled);
}

tc_status tc_som_save(const tc_som *som, const char *path) {
    REQUIRE(som && path, "tc_som_save needs a map and a path");
    const tc_som_info *info = &som->info;
    char fingerprint[17];
    snprintf(fingerprint, sizeof fingerprint, "%016" PRIx64, som->fingerprint);
    json_auto_t *description =
        json_pack("{so so so si sb ss}", "design", pack_design(&info->design), "features",
                  pack_features(&info->features), "classes",
                  model_pack_names(info->labels.names, info->labels.class_count), "epochs_done",
                  info->epochs_done, "trained", info->is_trained, "fingerprint", fingerprint);
    ModelTensor tensors[TENSORS];
    return model_save(path, KIND, description, tensors, list_tensors(som, tensors));
}

tc_status tc_som_resume(tc_som *som, const tc_som *checkpoint) {
    REQUIRE(som && checkpoint, "tc_som_resume needs a map and a checkpoint");
    json_auto_t *design = pack_design(&som->info.design);
    json_auto_t *earlier = pack_design(&checkpoint->info.design);
    if (!design || !earlier)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    if (!json_equal(design, earlier))
        return FAIL(TC_BAD_DATA, "the checkpoint was made with other settings");
    if (som->fingerprint != checkpoint->fingerprint ||
        som->info.columns != checkpoint->info.columns)
        return FAIL(TC_BAD_DATA, "the checkpoint was made from other rows, or another start");
    memcpy(som->codebook, checkpoint->codebook, som_weights(som) * sizeof(float));
    som->info.epochs_done = checkpoint->info.epochs_done;
    som->info.is_trained = checkpoint->info.is_trained;
    return TC_OK;
}

/* ---- Reading ---- */

static tc_status unpack_names(const json_t *list, size_t most, const char ***names, int *count) {
    const size_t size = json_array_size(list) < most ? json_array_size(list) : most;
    TRY(ALLOCATE(*names, size));
    return model_unpack_names(list, size, *names, count);
}

static tc_status unpack_design(json_t *object, tc_som_design *complete) {
    tc_som_design design = {0};
    int flags[3];
    const char *names[4];
    json_int_t seed;
    TRY(model_unpack(object, "{si si sb sb ss ss ss ss si si s[FF] s[FF] sb sF sI}", "width",
                     &design.lattice.width, "height", &design.lattice.height, "hexagonal",
                     &flags[0], "toroidal", &flags[1], "rule", &names[0], "neighbourhood",
                     &names[1], "start", &names[2], "scaling", &names[3], "epochs", &design.epochs,
                     "cooling_epochs", &design.cooling_epochs, "radius", &design.first_radius,
                     &design.last_radius, "rate", &design.first_rate, &design.last_rate,
                     "exponential", &flags[2], "tolerance", &design.tolerance, "seed", &seed));
    design.lattice.is_hexagonal = flags[0];
    design.lattice.is_toroidal = flags[1];
    design.cooling = flags[2] ? TC_COOLING_EXPONENTIAL : TC_COOLING_LINEAR;
    design.rule = (tc_rule)names_find(RULE_NAMES, TC_RULE_RING + 1, names[0]);
    design.neighbourhood =
        (tc_neighbourhood)names_find(NEIGHBOURHOOD_NAMES, TC_MEXICAN_HAT + 1, names[1]);
    design.start = (tc_start)names_find(START_NAMES, TC_START_PCA + 1, names[2]);
    design.scaling = (tc_scaling)names_find(SCALING_NAMES, TC_SCALING_RANGE + 1, names[3]);
    design.seed = (uint64_t)seed;
    return tc_som_complete_design(&design, 1, complete);
}

static tc_status allocate_as_described(const Model *model, tc_som **som) {
    tc_som_design design;
    TRY(unpack_design(json_object_get(model->description, "design"), &design));
    tc_features features = {0};
    json_t *lists[2];
    json_t *optional[2];
    TRY(model_unpack(model->description, "{s{so si so sF si so so}}", "features", "columns",
                     &lists[0], "unnamed_width", &features.unnamed_width, "spillover_channels",
                     &lists[1], "cofactor", &features.cofactor, "glyph_side", &features.glyph_side,
                     "label_column", &optional[0], "unlabelled", &optional[1]));
    features.label_column = json_string_value(optional[0]);
    features.unlabelled = json_string_value(optional[1]);
    AUTO_FREE const char **names = NULL;
    AUTO_FREE const char **channels = NULL;
    AUTO_FREE float *blank = NULL;
    TRY(unpack_names(lists[0], TC_MAX_COLUMNS, &names, &features.columns));
    TRY(unpack_names(lists[1], TC_MAX_SPILL_CHANNELS, &channels, &features.spillover.count));
    TRY(ALLOCATE(blank, (size_t)features.spillover.count * features.spillover.count));
    features.spillover.channels = channels;
    features.spillover.matrix = blank;
    if (features.glyph_side > 0 && features.glyph_side <= TC_MAX_GLYPH_SIDE)
        features.columns = features.glyph_side * features.glyph_side;
    else
        features.names = names;
    REQUIRE((uint64_t)design.lattice.width * design.lattice.height * features.columns <=
                model->data_size / sizeof(float),
            "its codebook is missing");
    return som_allocate(&design, &features, som);
}

static tc_status check_values(const tc_som *som) {
    const tc_som_info *info = &som->info;
    REQUIRE(info->epochs_done >= 0 && info->epochs_done < info->design.epochs + info->is_trained,
            "it cannot have run %d of %d epochs", info->epochs_done, info->design.epochs);
    const size_t channels = info->features.spillover.count;
    REQUIRE(all_finite(som->codebook, som_weights(som)) &&
                all_finite(som->offsets, info->columns) && all_finite(som->scales, info->columns) &&
                all_finite(som->bounds, 2 * (size_t)info->columns) &&
                all_finite(info->features.spillover.matrix, channels * channels),
            "a number is not finite");
    for (int column = 0; column < info->columns; column++)
        REQUIRE(som->scales[column] > 0, "the scale of column %d is not above 0", column + 1);
    for (int node = 0; node < info->nodes; node++)
        REQUIRE(som->classes[node] >= 0 &&
                    (som->classes[node] < info->labels.class_count || !som->classes[node]),
                "node %d has a class that does not exist", node);
    return TC_OK;
}

static tc_status restore(const Model *model, tc_som **made) {
    TRY(allocate_as_described(model, made));
    tc_som *som = *made;
    json_t *list;
    int is_trained;
    const char *fingerprint;
    TRY(model_unpack(model->description, "{so si sb ss}", "classes", &list, "epochs_done",
                     &som->info.epochs_done, "trained", &is_trained, "fingerprint", &fingerprint));
    som->info.is_trained = is_trained;
    som->fingerprint = strtoull(fingerprint, NULL, 16);
    AUTO_FREE const char **classes = NULL;
    int class_count;
    TRY(unpack_names(list, TC_MAX_NODE_CLASSES, &classes, &class_count));
    TRY(som_set_class_names(som, classes, class_count));
    ModelTensor tensors[TENSORS];
    const size_t count = list_tensors(som, tensors);
    for (size_t i = 0; i < count; i++)
        TRY(model_read(model, &tensors[i]));
    return check_values(som);
}

static tc_status restore_whole(const Model *model, void *place) {
    return som_keep_if_ok(restore(model, place), place);
}

static const ModelKind STORED_SOM = {KIND, "map", restore_whole};

tc_status tc_som_load(const char *path, tc_som **som) {
    return model_restore_file(&STORED_SOM, path, som);
}

tc_status tc_som_decode(const void *bytes, size_t size, tc_som **som) {
    return model_restore_bytes(&STORED_SOM, bytes, size, som);
}
