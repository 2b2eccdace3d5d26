#include "detectors.h"

#include <stdio.h>

static json_t *set_as_json(const tc_detector_set *set, int count) {
    json_auto_t *list = json_array();
    for (const tc_detector *detector = set->detectors; detector < set->detectors + count;
         detector++) {
        json_auto_t *taps = json_array();
        for (const tc_tap *tap = detector->taps; tap < detector->taps + TC_DETECTOR_TAPS; tap++)
            if (json_array_append_new(taps, json_pack("{si si si}", "low", tap->low, "high",
                                                      tap->high, "weight", tap->weight)) != 0)
                return NULL;
        if (json_array_append_new(
                list, json_pack("{si sO}", "threshold", detector->threshold, "taps", taps)) != 0)
            return NULL;
    }
    return json_pack("{sb si sf sb sO}", "levelled", set->is_levelled, "generations",
                     set->generations, "fitness", set->fitness, "has_map", set->has_map,
                     "detectors", list);
}

json_t *detectors_as_json(const tc_finder_info *info) {
    json_auto_t *list = json_array();
    for (int i = 0; i < info->design.sets; i++)
        if (json_array_append_new(list, set_as_json(&info->sets[i], info->design.detectors)) != 0)
            return NULL;
    return json_incref(list);
}

static void print_detector(const tc_detector *detector, int number) {
    printf("\n  detector %d fires when the sum is above %d\n", number, detector->threshold);
    for (int i = 0; i < TC_DETECTOR_TAPS; i++) {
        const tc_tap tap = detector->taps[i];
        printf("    %+d [%3d, %3d]%s", tap.weight, tap.low, tap.high,
               (i + 1) % TC_DETECTOR_SIDE ? "" : "\n");
    }
}

void detectors_print(const tc_finder_info *info) {
    puts("\nEach tap adds its weight if its pixel, from 0 to 255, is in its interval.");
    for (int i = 0; i < info->design.sets; i++) {
        const tc_detector_set *set = &info->sets[i];
        printf("\nset %d, on %s patches: fitness %.4f after %d generations%s\n", i + 1,
               set->is_levelled ? "levelled" : "unlevelled", set->fitness, set->generations,
               set->has_map ? "" : ", and no map yet");
        for (int d = 0; set->generations > 0 && d < info->design.detectors; d++)
            print_detector(&set->detectors[d], d + 1);
    }
}
