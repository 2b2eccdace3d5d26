#include <criterion/criterion.h>

#include "core/random.h"

/* The C++ standard requires the 10000th word of this sequence of every mt19937. */
Test(random, matches_the_published_sequence) {
    Random random;
    random_seed(&random, 5489);
    cr_assert_eq(random_word(&random), 3499211612U);
    for (int i = 2; i < 10000; i++)
        random_word(&random);
    cr_assert_eq(random_word(&random), 4123659995U);
}

Test(random, the_high_half_of_a_seed_matters) {
    Random low;
    Random high;
    random_seed(&low, 1);
    random_seed(&high, 1 + (UINT64_C(1) << 32));
    cr_assert_neq(random_word(&low), random_word(&high));
}

Test(random, a_shuffle_puts_every_item_everywhere_equally_often) {
    Random random;
    random_seed(&random, 1);
    int seen[3][3] = {{0}};
    for (int round = 0; round < 9000; round++) {
        size_t items[3] = {0, 1, 2};
        random_shuffle(&random, items, 3);
        for (int place = 0; place < 3; place++)
            seen[place][items[place]]++;
    }
    for (int i = 0; i < 9; i++)
        cr_assert_float_eq(seen[i / 3][i % 3], 3000, 200);
}
