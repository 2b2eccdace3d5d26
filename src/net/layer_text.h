/* Layers as text, in the form that tc_net_parse documents. */
#ifndef TERCET_NET_LAYER_TEXT_H
#define TERCET_NET_LAYER_TEXT_H

#include "tercet/net.h"

const char *layer_word(tc_layer_kind kind);

/* Writes a valid layer in under LAYER_TEXT_BYTES, and returns the end of the text. */
char *layer_write(const tc_layer *layer, char *text);

tc_status layers_read(const char *text, tc_layer *layers, size_t most, size_t *count);

#endif
