#ifndef TERCET_PIXELS_CT_WINDOW_H
#define TERCET_PIXELS_CT_WINDOW_H

#include <math.h>

#include "core/status.h"
#include "tercet/classifier.h"

static inline tc_status ct_window_check(tc_ct_window window) {
    REQUIRE(fabs(window.level) < 1e9 && window.width < 1e9 &&
                (window.width >= 1 || (window.width == 0 && window.level == 0)),
            "a CT window needs a level, and a width of at least 1");
    return TC_OK;
}

static inline tc_window ct_window_ends(tc_ct_window window) {
    return (tc_window){window.level - window.width / 2, window.level + window.width / 2};
}

#endif
