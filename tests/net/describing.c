#include "helpers.h"

static const tc_shape FILM = {64, 64, 1};

Test(describing, the_airbis_net_has_the_papers_weights) {
    tc_net *net =
        parse(FILM, "conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, "
                    "dense 128, relu, dense 1");
    cr_assert_eq(tc_net_describe(net)->weight_count, 166529);
    cr_assert_float_eq(tc_net_describe(net)->work, 10.33e6, 0.01e6);
    cr_assert_str_eq(tc_net_tensor(net, 6)->name, "9.weight");
    cr_assert_eq(tc_net_tensor(net, 6)->extents[0], 1152);
    cr_assert_null(tc_net_tensor(net, 10));
    tc_net_destroy(net);
}

Test(describing, text_as_people_type_it_comes_back_tidy) {
    tc_net *net =
        parse(FILM, " Conv 8  pad=2 size=5 stride=2;BatchNorm\r\n\ntanh,\tavgpool 3 stride=2,"
                    "dropout 0.3, maxpool 2 stride=2, globalpool, dense 3,");
    cr_assert_str_eq(tc_net_describe(net)->text,
                     "conv 8 size=5 stride=2 pad=2, batchnorm, tanh, avgpool 3 stride=2, "
                     "dropout 0.3, maxpool 2, globalpool, dense 3");
    tc_net_destroy(net);
}

Test(describing, mistakes_name_their_layer) {
    static const char *const MISTAKES[][2] = {
        {"conv 8, rleu, dense 1", "layer 2: \"rleu\" is not"},
        {"conv", "layer 1: a number must follow"},
        {"conv 8 kernel=3", "no setting \"kernel\""},
        {"dense 4, dropout 50%, dense 1", "not a rate"},
        {"dense 4, dropout 1, dense 1", "layer 2 (dropout)"},
        {"maxpool 31, conv 8, dense 1", "larger than the 2 x 2 map"},
        {"relu, batchnorm, dense 1", "must directly follow"},
        {"conv 8", "ends in a 62 x 62 map"},
        {"", "from 1 to 128 layers"}};
    for (size_t i = 0; i < COUNT_OF(MISTAKES); i++) {
        tc_net *net;
        ASSERT_FAILS(tc_net_parse(FILM, MISTAKES[i][0], 1, &net), TC_INVALID, MISTAKES[i][1]);
        cr_assert_null(net);
    }
}

Test(describing, a_huge_net_is_refused_before_it_is_allocated) {
    tc_net *net;
    ASSERT_FAILS(tc_net_parse(FILM, "dense 1000000, dense 1", 1, &net), TC_TOO_LARGE, "limit");
    ASSERT_FAILS(tc_net_parse((tc_shape){60000, 60000, 3}, "globalpool", 1, &net), TC_TOO_LARGE,
                 "limit");
}
