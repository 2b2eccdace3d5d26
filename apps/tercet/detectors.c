#include "detectors.h"

#include <stdio.h>

json_t *detectors_as_json(const tc_finder_info *info) {
    json_auto_t *list = json_array();
    for (int d = 0; d < info->design.detectors; d++) {
        const tc_detector *detector = &info->detectors[d];
        json_auto_t *taps = json_array();
        for (const tc_tap *tap = detector->taps; tap < detector->taps + TC_DETECTOR_TAPS; tap++)
            if (json_array_append_new(taps, json_pack("{si si si}", "low", tap->low, "high",
                                                      tap->high, "weight", tap->weight)) != 0)
                return NULL;
        if (json_array_append_new(
                list, json_pack("{si sO}", "threshold", detector->threshold, "taps", taps)) != 0)
            return NULL;
    }
    return json_incref(list);
}

void detectors_print(const tc_finder_info *info) {
    puts("\nEach tap adds its weight if its pixel, from 0 to 255, is in its interval.");
    for (int d = 0; d < info->design.detectors; d++) {
        const tc_detector *detector = &info->detectors[d];
        printf("\ndetector %d fires when the sum is above %d\n", d + 1, detector->threshold);
        for (int i = 0; i < TC_DETECTOR_TAPS; i++) {
            const tc_tap tap = detector->taps[i];
            printf("    %+d [%3d, %3d]%s", tap.weight, tap.low, tap.high,
                   (i + 1) % TC_DETECTOR_SIDE ? "" : "\n");
        }
    }
}
