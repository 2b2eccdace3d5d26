#include "front/settings.h"

#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "front/job.h"

const tc_ct_window soft_tissue = {.level = 40, .width = 400};

/* Adam's rate for a first layer of 150,000 inputs, and how much higher plain descent's must be. */
static const float wide_net_rate = 3e-5F;
static const float sgd_rate_factor = 30;

/* Each is NULL unless given. They are read as text so that a recipe's own value can stand. */
static struct {
    const char *model, *layers, *size, *channels, *activation, *dropout, *standardise, *window;
    const char *epochs, *batch, *optimizer, *rate, *decay, *augment, *validation, *sensitivity;
    const char *first_rate, *clip;
} given;

struct poptOption design_option_table[] = {
    OPTION("model", STRING, &given.model,
           "the stock net and its settings: cnn, or in tercet-skin also mlp", "cnn|mlp"),
    OPTION("layers", STRING, &given.layers,
           "a net of your own, such as \"conv 16, relu, maxpool 2, dense 64, relu\"", "LIST"),
    OPTION("size", STRING, &given.size, "what pictures are stretched to", "WxH"),
    OPTION("channels", STRING, &given.channels, "1 for grey, 3 for colour", "N"),
    OPTION("activation", STRING, &given.activation, "the same throughout the net",
           "relu|tanh|hardtanh"),
    OPTION("dropout", STRING, &given.dropout, "dropout before the last layer", "RATE"),
    OPTION("standardise", STRING, &given.standardise,
           "by the mean and deviation of each picture, or of the training set", "picture|set"),
    OPTION("window", STRING, &given.window, "for CT, in Hounsfield units (default: 40,400)",
           "LEVEL,WIDTH"),
    POPT_TABLEEND};

struct poptOption training_option_table[] = {
    OPTION("epochs", STRING, &given.epochs, "passes over the pictures", "N"),
    OPTION("batch", STRING, &given.batch, "pictures a step; full takes them all", "N|full"),
    OPTION("optimizer", STRING, &given.optimizer, "Adam, or plain descent", "adam|sgd"),
    OPTION("rate", STRING, &given.rate, "the learning rate at its peak", "X"),
    OPTION("first-rate", STRING, &given.first_rate, "in per-image descent, that of the first layer",
           "X"),
    OPTION("clip", STRING, &given.clip,
           "in per-image descent, the most that the gradient's norm may be", "X"),
    OPTION("weight-decay", STRING, &given.decay, "shrinks the weights by rate * X a step", "X"),
    OPTION("augment", STRING, &given.augment,
           "none, or changes such as rotation=15,mirror=1; also scale, stretch, shift, gain, "
           "offset, colour "
           "and flip",
           "LIST"),
    OPTION("validation", STRING, &given.validation, "the share of pictures held out (default: 0.1)",
           "SHARE"),
    OPTION("sensitivity", STRING, &given.sensitivity,
           "store thresholds that reach this on the validation pictures, such as 0.95", "X"),
    SEED_OPTION,
    POPT_TABLEEND};

/* Each of these leaves `*value` alone if `text` is NULL. */

static tc_status read_double(const char *option, const char *text, double *value) {
    if (!text)
        return TC_OK;
    char *end;
    *value = strtod(text, &end);
    REQUIRE(end > text && !*end && *value >= 0 && *value <= 1e30,
            "--%s takes a number that is not negative, such as 0.5, not \"%s\"", option, text);
    return TC_OK;
}

static tc_status read_float(const char *option, const char *text, float *value) {
    double number = *value;
    TRY(read_double(option, text, &number));
    *value = (float)number;
    return TC_OK;
}

static tc_status read_count(const char *option, const char *text, int *value) {
    if (!text)
        return TC_OK;
    char *end;
    const long long number = strtoll(text, &end, 10);
    REQUIRE(!*end && number >= 1 && number <= INT_MAX,
            "--%s takes a whole number above 0, not \"%s\"", option, text);
    *value = (int)number;
    return TC_OK;
}

tc_status settings_read_size(const char *text, tc_shape *shape) {
    char *end;
    const long long width = strtoll(text, &end, 10);
    const long long height = *end == 'x' || *end == 'X' ? strtoll(end + 1, &end, 10) : width;
    REQUIRE(!*end && width >= 1 && height >= 1 && width <= INT_MAX && height <= INT_MAX,
            "--size takes a width and height such as 96x64, not \"%s\"", text);
    shape->width = (int)width;
    shape->height = (int)height;
    return TC_OK;
}

tc_status settings_read_window(const char *text, tc_ct_window *window) {
    char *end;
    window->level = strtod(text, &end);
    window->width = end > text && *end == ',' ? strtod(end + 1, &end) : 0;
    REQUIRE(!*end && window->width >= 1,
            "--window takes a level and width such as 40,400, not \"%s\"", text);
    return TC_OK;
}

static tc_status read_change(char *item, tc_augmentation *changes) {
    static const char *const names[] = {"rotation", "scale",  "stretch", "shift", "gain", "offset",
                                        "colour",   "mirror", "flip",    "none",  NULL};
    float mirror = changes->mirror;
    float flip = changes->flip;
    float *const bounds[] = {
        &changes->rotation, &changes->scale,  &changes->stretch, &changes->shift, &changes->gain,
        &changes->offset,   &changes->colour, &mirror,           &flip,           NULL};
    int index;
    TRY(command_choose("augment", strsep(&item, "="), names, &index));
    if (!bounds[index]) {
        *changes = (tc_augmentation){0};
        return TC_OK;
    }
    TRY(read_float("augment", item ? item : "", bounds[index]));
    changes->mirror = mirror > 0;
    changes->flip = flip > 0;
    return TC_OK;
}

static tc_status read_augmentation(const char *text, tc_augmentation *changes) {
    AUTO_FREE char *list = memory_printf("%s", text);
    if (!list)
        return TC_OUT_OF_MEMORY;
    for (char *rest = list; rest;) {
        char *item = strsep(&rest, ",");
        TRY(read_change(item + strspn(item, " "), changes));
    }
    return TC_OK;
}

void settings_suit_ct(tc_design *design) {
    if (!given.window)
        design->window = soft_tissue;
    /* Hounsfield units are absolute, so a picture's brightness means something. */
    if (!given.standardise)
        design->standardisation = TC_BY_TRAINING_SET;
}

static tc_status change_design(tc_design *design) {
    if (given.layers) {
        design->layers = given.layers;
        design->dropout = 0;
    }
    design->activation = given.activation;
    TRY(read_float("dropout", given.dropout, &design->dropout));
    TRY(read_count("channels", given.channels, &design->input.channels));
    if (given.size)
        TRY(settings_read_size(given.size, &design->input));
    if (given.window) {
        TRY(settings_read_window(given.window, &design->window));
        settings_suit_ct(design);
    }
    if (given.standardise) {
        static const char *const names[] = {
            [TC_BY_TRAINING_SET] = "set", [TC_BY_PICTURE] = "picture", NULL};
        int index;
        TRY(command_choose("standardise", given.standardise, names, &index));
        design->standardisation = (tc_standardisation)index;
    }
    return TC_OK;
}

static tc_status change_steps(tc_trainer_options *steps) {
    int batch = (int)steps->batch;
    if (given.batch && strcmp(given.batch, "full") == 0)
        batch = INT_MAX;
    else
        TRY(read_count("batch", given.batch, &batch));
    steps->batch = (size_t)batch;
    steps->seed = (uint64_t)shared_options.seed;
    if (given.optimizer) {
        static const char *const names[] = {[TC_ADAM] = "adam", [TC_SGD] = "sgd", NULL};
        int index;
        TRY(command_choose("optimizer", given.optimizer, names, &index));
        steps->optimizer = (tc_optimizer)index;
    }
    TRY(read_float("weight-decay", given.decay, &steps->weight_decay));
    return given.augment ? read_augmentation(given.augment, &steps->augmentation) : TC_OK;
}

static bool needs_batches(const tc_recipe *recipe) {
    const tc_trainer_options *steps = &recipe->training.steps;
    return steps->batch > 1 || (given.optimizer && steps->optimizer != TC_SGD) ||
           steps->weight_decay > 0 || recipe->design.dropout > 0 ||
           (given.augment && strcmp(given.augment, "none") != 0);
}

/* A recipe's rate suits its own kind of descent only. */
static void suit_descent(tc_recipe *recipe) {
    tc_training *training = &recipe->training;
    if (training->is_per_image && needs_batches(recipe)) {
        command_say("these options need descent in batches, on cross-entropy");
        training->is_per_image = false;
        training->rate = wide_net_rate;
    }
    if (!training->is_per_image && training->steps.optimizer == TC_SGD)
        training->rate *= sgd_rate_factor;
}

static tc_status change_training(tc_recipe *recipe) {
    tc_training *training = &recipe->training;
    TRY(change_steps(&training->steps));
    suit_descent(recipe);
    REQUIRE(training->is_per_image || (!given.first_rate && !given.clip),
            "--first-rate and --clip belong to the per-image descent of --model mlp");
    TRY(read_float("first-rate", given.first_rate, &training->first_rate));
    TRY(read_float("clip", given.clip, &training->clip));
    TRY(read_count("epochs", given.epochs, &training->epochs));
    TRY(read_float("rate", given.rate, &training->rate));
    TRY(read_double("validation", given.validation, &training->validation));
    TRY(read_double("sensitivity", given.sensitivity, &training->sensitivity));
    return tc_training_check(training);
}

void settings_suit_missing_classes(tc_training *training) {
    if (training->is_per_image || given.optimizer)
        return;
    command_say(
        "a site has no pictures of some classes, so descent is plain; Adam would unlearn them");
    training->steps.optimizer = TC_SGD;
    if (!given.rate)
        training->rate *= sgd_rate_factor;
}

/* The stock model that begins with the same kind of layer, or else the first. */
static int model_like(const tc_classifier *start) {
    const char *layers = tc_net_describe(tc_classifier_describe(start)->net)->text;
    for (int i = 0; front->models[i]; i++)
        if (strncmp(layers, front->recipes[i]->design.layers, strcspn(layers, " ,")) == 0)
            return i;
    return 0;
}

tc_status settings_make_recipe(const tc_classifier *start, tc_recipe *recipe) {
    for (const struct poptOption *option = design_option_table; start && option->longName; option++)
        REQUIRE(option->arg == &given.model || !*(const char **)option->arg,
                "--%s cannot change the model that --init starts from", option->longName);
    int index = start ? model_like(start) : 0;
    if (given.model)
        TRY(command_choose("model", given.model, front->models, &index));
    *recipe = *front->recipes[index];
    TRY(change_design(&recipe->design));
    /* The starting model's own dropout decides which descent can train it. */
    const tc_net_info *net = start ? tc_net_describe(tc_classifier_describe(start)->net) : NULL;
    for (size_t i = 0; net && i < net->layer_count; i++)
        if (net->layers[i].kind == TC_LAYER_DROPOUT)
            recipe->design.dropout = net->layers[i].rate;
    return change_training(recipe);
}
