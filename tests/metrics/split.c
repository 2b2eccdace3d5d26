#include <criterion/criterion.h>

#include "support/scratch.h"
#include "tercet/metrics.h"

enum {
    COUNT = 600
};

Test(split, holds_out_the_share_of_each_class_and_divides_no_group) {
    int labels[COUNT];
    size_t groups[COUNT];
    for (size_t i = 0; i < COUNT; i++) {
        groups[i] = i % 149;
        labels[i] = groups[i] % 5 == 0 || i % 97 == 0;
    }
    bool held[2][COUNT];
    for (int seed = 0; seed < 2; seed++) {
        ASSERT_OK(tc_split(labels, groups, COUNT, 0.2, seed, held[seed]));
        double tally[2][2] = {{0}};
        for (size_t i = 0; i < COUNT; i++) {
            cr_assert_eq(held[seed][i], held[seed][groups[i]]);
            tally[labels[i]][held[seed][i]]++;
        }
        for (int label = 0; label < 2; label++)
            cr_assert_float_eq(tally[label][1] / (tally[label][0] + tally[label][1]), 0.2, 0.03);
    }
    cr_assert_arr_neq(held[0], held[1], sizeof held[0]);
}

Test(split, gives_a_rare_class_to_both_sides_if_it_can) {
    const int labels[] = {0, 0, 1, 1};
    const size_t groups[] = {0, 1, 2, 2};
    bool held[4];
    ASSERT_OK(tc_split(labels, groups, 4, 0.1, 1, held));
    cr_assert(held[0] != held[1] && !held[2] && !held[3]);
    ASSERT_OK(tc_split(labels, groups, 4, 0, 1, held));
    cr_assert(!held[0] && !held[1]);
}
