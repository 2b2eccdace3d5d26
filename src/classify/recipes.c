#include "tercet/classifier.h"

/* Films come in many proportions and are stretched to a square. Unless training stretches them too,
 * the net learns to read the class from the proportions. */
const tc_recipe tc_xray_recipe = {
    .design = {.app = "tercet-xray",
               .input = {64, 64, 1},
               .layers = "conv 32, relu, maxpool 2, conv 32, relu, maxpool 2, "
                         "conv 32, relu, maxpool 2, dense 128, relu",
               .dropout = 0.3F,
               .standardisation = TC_BY_PICTURE},
    .training = {.epochs = 40,
                 .rate = 1e-3F,
                 .steps = {.batch = 32,
                           .weight_decay = 0.05F,
                           .augmentation = {.rotation = 15,
                                            .scale = 0.25F,
                                            .stretch = 0.15F,
                                            .shift = 0.1F,
                                            .gain = 0.4F,
                                            .offset = 0.5F}},
                 .validation = 0.1}};

const tc_recipe tc_skin_recipe = {.design = {.app = "tercet-skin",
                                             .input = {64, 64, 3},
                                             .layers = "conv 16 pad=1, batchnorm, relu, maxpool 2, "
                                                       "conv 32 pad=1, batchnorm, relu, maxpool 2, "
                                                       "conv 64 pad=1, batchnorm, relu, maxpool 2, "
                                                       "conv 64 pad=1, batchnorm, relu, globalpool",
                                             .standardisation = TC_BY_TRAINING_SET},
                                  .training = {.epochs = 40,
                                               .rate = 2e-3F,
                                               .steps = {.batch = 32,
                                                         .weight_decay = 0.05F,
                                                         .augmentation = {.rotation = 180,
                                                                          .scale = 0.15F,
                                                                          .shift = 0.05F,
                                                                          .gain = 0.1F,
                                                                          .offset = 0.2F,
                                                                          .colour = 0.05F,
                                                                          .mirror = true,
                                                                          .flip = true}},
                                               .validation = 0.1}};
