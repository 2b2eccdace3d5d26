/* Which values are black and white. */
#include <float.h>
#include <math.h>

#include "core/memory.h"
#include "io/picture.h"
#include "io/samples.h"
#include "pixels/average.h"

typedef struct Survey {
    float least, greatest;  /* of the finite values */
    bool all_doubled_bytes; /* 8-bit values times 257, as converters make 16 bits of them */
} Survey;

static void survey_values(Survey *survey, const float *values, size_t count) {
    float least = survey->least;
    float greatest = survey->greatest;
#pragma omp simd reduction(min : least) reduction(max : greatest)
    for (size_t i = 0; i < count; i++) {
        const bool is_finite = fabsf(values[i]) <= FLT_MAX;
        const float low = is_finite ? values[i] : FLT_MAX;
        const float high = is_finite ? values[i] : -FLT_MAX;
        least = low < least ? low : least;
        greatest = high > greatest ? high : greatest;
    }
    survey->least = least;
    survey->greatest = greatest;
    for (size_t i = 0; i < count && survey->all_doubled_bytes; i++)
        survey->all_doubled_bytes = rintf(values[i] / 257) * 257 == values[i];
}

static tc_status survey_picture(tc_picture *picture, Survey *survey) {
    const tc_picture_info *info = &picture->info;
    const size_t row_values = (size_t)info->width * info->channels;
    AUTO_FREE float *row = NULL;
    TRY(ALLOCATE(row, row_values));
    if (info->frames == 1)
        TRY(source_keep(picture->source, 0));
    *survey = (Survey){FLT_MAX, -FLT_MAX, info->bits == 16};
    for (int frame = 0; frame < info->frames; frame++)
        for (int y = 0; y < info->height; y++) {
            TRY(tc_picture_read(picture, frame, y, 1, row));
            survey_values(survey, row, row_values);
        }
    return TC_OK;
}

static tc_window window_that_holds(const Survey *survey) {
    static const float usual_whites[] = {255, 1023, 4095, 16383, 65535};
    if (survey->least >= 0 && survey->all_doubled_bytes)
        return (tc_window){0, UINT16_MAX};
    /* Resampling takes a picture of 0 to 1 a little past 1. */
    if (survey->least >= 0 && survey->greatest <= 1.5F)
        return (tc_window){0, 1};
    for (size_t i = 0; survey->least >= 0 && i < COUNT_OF(usual_whites); i++)
        if (survey->greatest <= usual_whites[i])
            return (tc_window){0, usual_whites[i]};
    if (survey->greatest > survey->least)
        return (tc_window){survey->least, survey->greatest};
    return (tc_window){fmin(survey->least, 0), fmax(survey->least, 0)};
}

static tc_status find_window(tc_picture *picture, tc_window *window) {
    TRY(picture_turn_to(picture, 0, &(int){0}));
    if (samples_stated_window(&picture->source->raster, window))
        return TC_OK;
    Survey survey;
    TRY(survey_picture(picture, &survey));
    *window = window_that_holds(&survey);
    return TC_OK;
}

tc_status tc_picture_window(tc_picture *picture, tc_window ct_window, tc_window *window) {
    REQUIRE(picture && window, "tc_picture_window needs a picture and a place for the window");
    const tc_units units = picture->info.units;
    if (units == TC_UNITS_HOUNSFIELD || (units == TC_UNITS_UNKNOWN && window_is_given(ct_window)))
        return window_choose(ct_window, USUAL_CT_WINDOW, window);
    if (!picture->has_window)
        TRY(find_window(picture, &picture->window));
    picture->has_window = true;
    *window = picture->window;
    return TC_OK;
}
