#include "front/front.h"

int main(int argc, char **argv) {
    static const char *const models[] = {"cnn", NULL};
    static const tc_recipe *const recipes[] = {&tc_xray_recipe};
    static const Front front = {"tercet-xray",
                                "Classifies chest films with the AIRBiS network.\n"
                                "This is research software, not a medical device.",
                                models, recipes};
    return front_main(&front, argc, argv);
}
