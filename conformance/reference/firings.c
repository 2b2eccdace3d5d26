#include "reference/firings.h"

#include <math.h>

int reference_firings(const tc_detector *detector, const uint8_t *patch, int side, int pitch) {
    int count = 0;
    for (int y = 0; y + 4 <= side; y++)
        for (int x = 0; x + 4 <= side; x++) {
            int sum = 0;
            for (int i = 0; i < 16; i++) {
                const tc_tap tap = detector->taps[i];
                const int pixel = patch[(y + i / 4) * pitch + x + i % 4];
                sum += tap.weight * ((tap.low <= pixel) & (pixel <= tap.high));
            }
            count += sum > detector->threshold;
        }
    return count;
}

void reference_roots(const int *counts, int rows, double *features, double moments[2]) {
    double mean = 0;
    for (int row = 0; row < rows; row++)
        mean += sqrt(counts[row]) / rows;
    double variance = 0;
    for (int row = 0; row < rows; row++)
        variance += pow(sqrt(counts[row]) - mean, 2) / rows;
    moments[0] = mean;
    moments[1] = 1 / sqrt(variance + 0.25);
    for (int row = 0; row < rows; row++)
        features[row] = (sqrt(counts[row]) - mean) * moments[1];
}

static double votes_for(const Election *election, int class_index, int node) {
    const int *bounds = election->bounds + 4 * class_index;
    double sum = 0;
    int voters = 0;
    for (int row = bounds[0]; row < bounds[3]; row++)
        if (row < bounds[1] || row >= bounds[2]) {
            sum += election->closeness[election->winners[row] * election->pitch + node];
            voters++;
        }
    return election->prior + (voters ? sum / voters : 0);
}

double reference_vote(const Election *election, double *shares) {
    for (int node = 0; node < election->pitch; node++) {
        double total = 0;
        for (int c = 0; c < election->classes; c++)
            total += shares[c * election->pitch + node] = votes_for(election, c, node);
        for (int c = 0; c < election->classes; c++)
            shares[c * election->pitch + node] /= total;
    }
    double score = 0;
    for (int c = 0; c < election->classes; c++) {
        const int *bounds = election->bounds + 4 * c;
        for (int row = bounds[1]; row < bounds[2]; row++)
            score += shares[c * election->pitch + election->winners[row]] / (bounds[3] - bounds[0]);
    }
    return score / election->classes;
}
