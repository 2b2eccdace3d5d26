#include "som/features.h"

#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "core/names.h"

static tc_status copy_optional_name(const char *name, const char ***owner, const char **copy) {
    if (name)
        TRY(names_copy(&name, 1, owner));
    *copy = name ? **owner : NULL;
    return TC_OK;
}

tc_status features_copy(tc_features given, FeatureMemory *memory, tc_features *copy) {
    const tc_spillover spillover = given.spillover;
    const int side = given.glyph_side;
    REQUIRE(spillover.count >= 0 && spillover.count <= TC_MAX_SPILL_CHANNELS &&
                (!spillover.count || (spillover.channels && spillover.matrix)),
            "a spillover needs its channels, at most %d, and its matrix", TC_MAX_SPILL_CHANNELS);
    REQUIRE(given.cofactor >= 0 && isfinite(given.cofactor), "a cofactor cannot be %g",
            given.cofactor);
    REQUIRE(side >= 0 && side <= TC_MAX_GLYPH_SIDE, "a glyph's side runs from 1 to %d, not %d",
            TC_MAX_GLYPH_SIDE, side);
    REQUIRE(given.columns > 0 && (!side || side * side == given.columns),
            "the features cannot have %d columns", given.columns);
    const size_t cells = (size_t)spillover.count * spillover.count;
    TRY(names_copy(given.names, given.columns, &memory->names));
    TRY(names_copy(spillover.channels, spillover.count, &memory->channels));
    TRY(ALLOCATE(memory->spillover, cells));
    if (cells)
        memcpy(memory->spillover, spillover.matrix, cells * sizeof(float));

    *copy = given;
    copy->names = memory->names;
    copy->unnamed_width = given.names ? given.unnamed_width : given.columns;
    copy->spillover = (tc_spillover){spillover.count, memory->channels, memory->spillover};
    TRY(copy_optional_name(given.label_column, &memory->label_column, &copy->label_column));
    return copy_optional_name(given.unlabelled, &memory->unlabelled, &copy->unlabelled);
}

void features_release(FeatureMemory *memory) {
    memory_free(memory->names);
    memory_free(memory->channels);
    memory_free(memory->label_column);
    memory_free(memory->unlabelled);
    memory_free(memory->spillover);
}
