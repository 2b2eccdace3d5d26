#include "net/layer_text.h"

#include <jansson.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "core/memory.h"
#include "net/net.h"

enum {
    DEFAULT_SIZE = 3
};

static const char *const WORDS[] = {
    [TC_LAYER_CONVOLUTION] = "conv",       [TC_LAYER_DENSE] = "dense",
    [TC_LAYER_MAX_POOL] = "maxpool",       [TC_LAYER_AVERAGE_POOL] = "avgpool",
    [TC_LAYER_GLOBAL_POOL] = "globalpool", [TC_LAYER_RELU] = "relu",
    [TC_LAYER_HARD_TANH] = "hardtanh",     [TC_LAYER_TANH] = "tanh",
    [TC_LAYER_DROPOUT] = "dropout",        [TC_LAYER_BATCH_NORM] = "batchnorm",
};

static const char *const BLANKS = " \t";

static bool is_pool(tc_layer_kind kind) {
    return kind == TC_LAYER_MAX_POOL || kind == TC_LAYER_AVERAGE_POOL;
}

const char *layer_word(tc_layer_kind kind) {
    return (size_t)kind < COUNT_OF(WORDS) ? WORDS[kind] : "unknown";
}

static char *write_setting(char *text, const char *prefix, int value, int usual) {
    return value == usual ? text : text + sprintf(text, " %s%d", prefix, value);
}

char *layer_write(const tc_layer *layer, char *text) {
    text = write_setting(stpcpy(text, layer_word(layer->kind)), "", layer->outputs, 0);
    if (layer->kind == TC_LAYER_CONVOLUTION) {
        text = write_setting(text, "size=", layer->size, DEFAULT_SIZE);
        text = write_setting(text, "stride=", layer->stride, 1);
        text = write_setting(text, "pad=", layer->padding, 0);
    } else if (is_pool(layer->kind)) {
        text = write_setting(text, "", layer->size, 0);
        text = write_setting(text, "stride=", layer->stride, layer->size);
    } else if (layer->kind == TC_LAYER_DROPOUT) {
        /* In millionths, because %g would follow the caller's locale. */
        text += sprintf(text, " 0.%06d", (int)((double)layer->rate * 1e6 + 0.25) % 1000000);
        while (text[-1] == '0' && text[-2] != '.')
            *--text = '\0';
    }
    return layer->is_int8 ? stpcpy(text, " int8") : text;
}

static tc_status read_count(const char *word, int least, int *value) {
    REQUIRE(word, "a number must follow");
    char *end = NULL;
    const long number = strtol(word, &end, 10);
    REQUIRE(end != word && !*end && number >= least && number < INT_MAX,
            "\"%s\" is not a whole number of at least %d", word, least);
    *value = (int)number;
    return TC_OK;
}

/* Jansson reads a decimal point in any locale. */
static tc_status read_rate(const char *word, float *rate) {
    REQUIRE(word, "a rate must follow");
    json_t *number = json_loads(word, JSON_DECODE_ANY, NULL);
    const bool is_number = json_is_number(number);
    *rate = (float)json_number_value(number);
    json_decref(number);
    REQUIRE(is_number, "\"%s\" is not a rate such as 0.5", word);
    return TC_OK;
}

static tc_status read_setting(char *word, tc_layer *layer) {
    const bool is_convolution = layer->kind == TC_LAYER_CONVOLUTION;
    const char *name = strsep(&word, "=");
    if (layer->outputs && !word && strcmp(name, "int8") == 0) {
        layer->is_int8 = true;
        return TC_OK;
    }
    if (is_convolution && strcasecmp(name, "size") == 0)
        return read_count(word, 1, &layer->size);
    if (is_convolution && strcasecmp(name, "pad") == 0)
        return read_count(word, 0, &layer->padding);
    if ((is_convolution || is_pool(layer->kind)) && strcasecmp(name, "stride") == 0)
        return read_count(word, 1, &layer->stride);
    return FAIL(TC_INVALID, "%s has no setting \"%s\"", layer_word(layer->kind), name);
}

static tc_status read_layer(char *text, tc_layer *layer) {
    char *rest = NULL;
    const char *word = strtok_r(text, BLANKS, &rest);
    size_t kind = 0;
    while (kind < COUNT_OF(WORDS) && strcasecmp(word, WORDS[kind]) != 0)
        kind++;
    REQUIRE(kind < COUNT_OF(WORDS),
            "\"%s\" is not conv, dense, maxpool, avgpool, globalpool, relu, hardtanh, tanh, "
            "dropout or batchnorm",
            word);

    *layer = (tc_layer){.kind = (tc_layer_kind)kind, .size = DEFAULT_SIZE};
    if (kind == TC_LAYER_CONVOLUTION || kind == TC_LAYER_DENSE)
        TRY(read_count(strtok_r(NULL, BLANKS, &rest), 1, &layer->outputs));
    else if (is_pool(layer->kind))
        TRY(read_count(strtok_r(NULL, BLANKS, &rest), 1, &layer->size));
    else if (kind == TC_LAYER_DROPOUT)
        TRY(read_rate(strtok_r(NULL, BLANKS, &rest), &layer->rate));
    for (char *setting; (setting = strtok_r(NULL, BLANKS, &rest));)
        TRY(read_setting(setting, layer));
    return TC_OK;
}

tc_status layers_read(const char *text, tc_layer *layers, size_t most, size_t *count) {
    AUTO_FREE char *copy = memory_printf("%s", text);
    if (!copy)
        return TC_OUT_OF_MEMORY;
    *count = 0;
    for (char *rest = copy; rest;) {
        char *piece = strsep(&rest, ",;\r\n");
        if (!piece[strspn(piece, BLANKS)])
            continue;
        REQUIRE(*count < most, "a net has at most %zu layers", most);
        if (read_layer(piece, &layers[(*count)++]) != TC_OK)
            return FAIL(TC_INVALID, "layer %zu: %s", *count, tc_error_message());
    }
    return TC_OK;
}
