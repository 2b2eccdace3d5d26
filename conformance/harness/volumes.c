#include "harness/volumes.h"

Volume volume_zeros(Check *check, int images, tc_shape shape) {
    Volume volume = {images, shape.height, shape.width, shape.channels, NULL};
    volume.values = check_zeros(check, volume_count(volume));
    return volume;
}

Volume volume_uniform(Check *check, int images, tc_shape shape) {
    Volume volume = {images, shape.height, shape.width, shape.channels, NULL};
    volume.values = check_uniform(check, volume_count(volume), -1, 1);
    return volume;
}

Volume volume_magnitudes(Check *check, Volume volume) {
    volume.values = check_magnitudes(check, volume.values, volume_count(volume));
    return volume;
}

static size_t map_index(Map map, Place at) {
    return map.start + (size_t)at.image * map.image + (size_t)at.y * map.row +
           (size_t)at.x * map.pixel + at.channel;
}

static Maps lay_out(Check *check, tc_shape shape, int pitch, Reach reach) {
    Maps maps = {.shape = shape};
    if (check->status == TC_OK)
        check->status = map_lay_out(shape, pitch, reach, &maps.map);
    return maps;
}

Maps volume_input(Check *check, Volume volume, int pitch, Reach reach) {
    Maps maps = lay_out(check, volume_shape(volume), pitch, reach);
    const size_t floats = (size_t)volume.images * maps.map.image;
    double *laid = check_zeros(check, floats);
    for (size_t i = 0; floats && i < volume_count(volume); i++)
        laid[map_index(maps.map, volume_place(volume, i))] = volume.values[i];
    maps.slice = check_input(check, laid, floats);
    return maps;
}

Maps volume_output(Check *check, int images, tc_shape shape, int pitch) {
    Maps maps = lay_out(check, shape, pitch, (Reach){1, shape.height + 2, shape.width + 2});
    maps.slice = check_output(check, (size_t)images * maps.map.image);
    return maps;
}

tc_status volume_expect(Check *check, const char *what, Maps maps, int images, Expected expected) {
    const size_t floats = (size_t)images * maps.map.image;
    float *laid;
    TRY(check_read(check, maps.slice, floats, &laid));

    const Volume whole = {images, maps.shape.height, maps.shape.width, maps.map.pixel, NULL};
    bool *is_inside = ARENA_NEW(&check->arena, bool, floats);
    float *found = ARENA_NEW(&check->arena, float, volume_count(whole));
    size_t count = 0;
    for (size_t i = 0; i < volume_count(whole); i++) {
        const Place at = volume_place(whole, i);
        const size_t index = map_index(maps.map, at);
        if (at.channel < maps.shape.channels)
            found[count++] = laid[index];
        /* A route of -1 leads nowhere, as a zero does. */
        is_inside[index] =
            at.channel < maps.shape.channels || laid[index] == 0 || laid[index] == -1;
    }
    for (size_t i = 0; i < floats; i++)
        if (!is_inside[i] && !check_is_poison(laid[i]))
            return FAIL(TC_BAD_DATA, "%s: float %zu lies outside the map, and was set to %.9g",
                        what, i, (double)laid[i]);
    return check_compare(what, found, count, expected);
}
