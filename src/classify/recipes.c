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

/* On validation, more epochs did more than more pixels. A lesion has no right way up. */
const tc_recipe tc_skin_recipe = {
    .design = {.app = "tercet-skin",
               .input = {48, 48, 3},
               .layers = "conv 32 stride=2 pad=1, batchnorm, relu, "
                         "conv 48 pad=1, batchnorm, relu, maxpool 2, "
                         "conv 64 pad=1, batchnorm, relu, conv 64 pad=1, batchnorm, relu, "
                         "maxpool 2, conv 96 pad=1, batchnorm, relu, globalpool",
               .dropout = 0.2F,
               .standardisation = TC_BY_TRAINING_SET},
    .training = {.epochs = 80,
                 .rate = 2e-3F,
                 .steps = {.batch = 32,
                           .weight_decay = 0.05F,
                           .augmentation = {.rotation = 180,
                                            .scale = 0.15F,
                                            .shift = 0.05F,
                                            .gain = 0.05F,
                                            .offset = 0.15F,
                                            .colour = 0.02F,
                                            .mirror = true}},
                 .validation = 0.1}};

const tc_recipe tc_skin_mlp_recipe = {
    .design = {.app = "tercet-skin",
               .input = {224, 224, 3},
               .layers = "dense 256, hardtanh, dense 64, hardtanh",
               .standardisation = TC_BY_TRAINING_SET},
    .training = {.epochs = 50,
                 .rate = 1e-3F,
                 .is_per_image = true,
                 .first_rate = 3e-4F,
                 .clip = 5,
                 .validation = 0.1}};
