#include <math.h>
#include <string.h>

#include "core/memory.h"
#include "segment/rand_index.h"
#include "segment/segmenter.h"

typedef struct Confusion {
    uint64_t pixels[TC_MOST_MASK_CLASSES][TC_MOST_MASK_CLASSES];
} Confusion;

struct tc_scorer {
    tc_legend legend;
    size_t pictures, rand_pictures;
    Confusion all, current;
    bool is_whole; /* the current picture is labelled throughout, so its regions are known */
    RandIndex regions;
    RandErrors rand_sums;
};

tc_status tc_scorer_create(const tc_legend *legend, tc_scorer **scorer) {
    *scorer = NULL;
    TRY(legend_check(legend));
    TRY(ALLOCATE(*scorer, 1));
    (*scorer)->legend = *legend;
    return TC_OK;
}

void tc_scorer_destroy(tc_scorer *scorer) {
    if (scorer)
        rand_release(&scorer->regions);
    memory_free(scorer);
}

tc_status tc_scorer_begin(tc_scorer *scorer, int width) {
    REQUIRE(width > 0, "a picture has a width");
    scorer->current = (Confusion){0};
    scorer->is_whole = true;
    return rand_begin(&scorer->regions, width);
}

tc_status tc_scorer_add(tc_scorer *scorer, const uint8_t *truth, const uint8_t *predicted,
                        int rows) {
    const int width = scorer->regions.width;
    const int classes = scorer->legend.count;
    REQUIRE(width > 0, "no picture has been begun");
    for (int y = 0; y < rows; y++, truth += width, predicted += width) {
        for (int x = 0; x < width; x++) {
            REQUIRE(predicted[x] < classes && (truth[x] < classes || truth[x] == TC_UNLABELLED),
                    "a pixel is of no class");
            if (truth[x] == TC_UNLABELLED)
                scorer->is_whole = false;
            else
                scorer->current.pixels[truth[x]][predicted[x]]++;
        }
        if (classes == 2 && scorer->is_whole)
            TRY(rand_add_row(&scorer->regions, truth, predicted));
    }
    return TC_OK;
}

void tc_scorer_end(tc_scorer *scorer) {
    for (int truth = 0; truth < scorer->legend.count; truth++)
        for (int said = 0; said < scorer->legend.count; said++)
            scorer->all.pixels[truth][said] += scorer->current.pixels[truth][said];
    scorer->pictures++;
    const RandErrors errors = rand_end(&scorer->regions);
    if (scorer->is_whole && !isnan(errors.predicted)) {
        scorer->rand_sums.predicted += errors.predicted;
        scorer->rand_sums.constant += errors.constant;
        scorer->rand_pictures++;
    }
    rand_release(&scorer->regions);
    scorer->current = (Confusion){0};
}

static double ratio(double part, double whole) {
    return whole > 0 ? part / whole : NAN;
}

static tc_mask_scores score_class(const Confusion *confusion, int classes, int own) {
    double counts[2][2] = {{0}};
    for (int truth = 0; truth < classes; truth++)
        for (int said = 0; said < classes; said++)
            counts[truth == own][said == own] += (double)confusion->pixels[truth][said];
    const double hits = counts[1][1];
    const double errors = counts[1][0] + counts[0][1];
    const double recall = ratio(hits, hits + counts[1][0]);
    return (tc_mask_scores){
        .f_score = ratio(2 * hits, 2 * hits + errors),
        .g_mean = sqrt(recall * ratio(counts[0][0], counts[0][0] + counts[0][1])),
        .precision = ratio(hits, hits + counts[0][1]),
        .recall = recall,
        .pixel_accuracy = ratio(hits + counts[0][0], hits + counts[0][0] + errors),
        .rand_error = NAN};
}

/* The mean of those that are numbers. */
typedef struct Mean {
    double sum, count;
} Mean;

static double mean_with(Mean *mean, double value) {
    if (!isnan(value))
        *mean = (Mean){mean->sum + value, mean->count + 1};
    return ratio(mean->sum, mean->count);
}

static tc_mask_scores score_all(const Confusion *confusion, const tc_legend *legend) {
    if (legend->count == 2)
        return score_class(confusion, 2, 1);
    tc_mask_scores all = {.rand_error = NAN};
    Mean means[4] = {{0}};
    double right = 0;
    double pixels = 0;
    for (int i = 0; i < legend->count; i++) {
        right += (double)confusion->pixels[i][i];
        for (int said = 0; said < legend->count; said++)
            pixels += (double)confusion->pixels[i][said];
        if (legend->values[i] == 0)
            continue;
        const tc_mask_scores own = score_class(confusion, legend->count, i);
        all.f_score = mean_with(&means[0], own.f_score);
        all.g_mean = mean_with(&means[1], own.g_mean);
        all.precision = mean_with(&means[2], own.precision);
        all.recall = mean_with(&means[3], own.recall);
    }
    all.pixel_accuracy = ratio(right, pixels);
    return all;
}

static tc_mask_scores score_constants(const tc_scorer *scorer) {
    const int classes = scorer->legend.count;
    tc_mask_scores best = {NAN, NAN, NAN, NAN, NAN, NAN};
    for (int answer = 0; answer < classes; answer++) {
        Confusion confusion = {0};
        for (int truth = 0; truth < classes; truth++)
            for (int said = 0; said < classes; said++)
                confusion.pixels[truth][answer] += scorer->all.pixels[truth][said];
        const tc_mask_scores own = score_all(&confusion, &scorer->legend);
        best.f_score = fmax(best.f_score, own.f_score);
        best.g_mean = fmax(best.g_mean, own.g_mean);
        best.precision = fmax(best.precision, own.precision);
        best.recall = fmax(best.recall, own.recall);
        best.pixel_accuracy = fmax(best.pixel_accuracy, own.pixel_accuracy);
    }
    return best;
}

void tc_scorer_report(const tc_scorer *scorer, tc_mask_report *report) {
    const int classes = scorer->legend.count;
    *report = (tc_mask_report){.pictures = scorer->pictures,
                               .scores = score_all(&scorer->all, &scorer->legend),
                               .constant = score_constants(scorer)};
    memcpy(report->confusion, scorer->all.pixels, sizeof report->confusion);
    for (int i = 0; i < classes; i++) {
        report->by_class[i] = score_class(&scorer->all, classes, i);
        for (int said = 0; said < classes; said++)
            report->pixels += scorer->all.pixels[i][said];
    }
    report->scores.rand_error = ratio(scorer->rand_sums.predicted, (double)scorer->rand_pictures);
    report->constant.rand_error = ratio(scorer->rand_sums.constant, (double)scorer->rand_pictures);
}
