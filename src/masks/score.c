#include "core/memory.h"
#include "masks/reader.h"

typedef struct Scoring {
    PictureReader picture;
    MaskReader mask;
    tc_legend legend;
    tc_scorer *scorer;
    int frame;
} Scoring;

static void release(Scoring *scoring) {
    picture_reader_close(&scoring->picture);
    mask_reader_close(&scoring->mask);
}

static tc_status compare(void *context, const tc_answer *answer) {
    Scoring *scoring = context;
    AUTO_FREE uint8_t *truth = NULL;
    TRY(ALLOCATE(truth, (size_t)answer->rows * scoring->mask.info->width));
    TRY(mask_reader_classes(&scoring->mask, &scoring->legend, scoring->frame, answer->first_row,
                            answer->rows, truth));
    return tc_scorer_add(scoring->scorer, truth, answer->classes, answer->rows);
}

tc_status tc_score_pair(tc_segment_runner *runner, const char *picture, const char *mask,
                        const tc_mask_options *options, tc_scorer *scorer) {
    const tc_segmenter_info *info = tc_segment_runner_describe(runner);
    __attribute__((cleanup(release))) Scoring scoring = {.legend = info->legend, .scorer = scorer};
    if (options->ignore) {
        scoring.legend.ignores = true;
        TRY(value_parse(options->ignore, &scoring.legend.ignored));
    }
    TRY(pair_open(&scoring.picture, picture, &scoring.mask, mask, options->listener));
    const int frames = scoring.mask.info->frames;
    int left_out = 0;
    for (; scoring.frame < frames; scoring.frame++) {
        Tally tally = {0};
        TRY(mask_reader_tally(&scoring.mask, scoring.frame, &tally));
        if (mask_is_unlabelled(&scoring.mask, &tally, &scoring.legend, options)) {
            left_out++;
            continue;
        }
        OpenFrame frame = {&scoring.picture, &info->recipe, scoring.frame};
        const tc_image image = open_frame_image(&frame);
        TRY(tc_scorer_begin(scorer, image.width));
        TRY(tc_segment(runner, &image, compare, &scoring));
        tc_scorer_end(scorer);
    }
    if (left_out)
        listener_tell(options->listener,
                      "%s: left out as unlabelled: %d of %d slices, which are blank", mask,
                      left_out, frames);
    return TC_OK;
}
