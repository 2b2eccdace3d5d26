#include "front/front.h"

int main(int argc, char **argv) {
    static const char *const models[] = {"cnn", "mlp", NULL};
    static const tc_recipe *const recipes[] = {&tc_skin_recipe, &tc_skin_mlp_recipe};
    static const Front front = {"tercet-skin",
                                "Classifies pictures of skin lesions.\n"
                                "This is research software, not a medical device.",
                                models, recipes};
    return front_main(&front, argc, argv);
}
