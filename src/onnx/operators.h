/* What each ONNX operator does to a chain of our layers. */
#ifndef TERCET_ONNX_OPERATORS_H
#define TERCET_ONNX_OPERATORS_H

#include "onnx/chain.h"
#include "onnx/document.h"

/* Follows the one value that depends on the pixels, from node to node. */
typedef struct Walk {
    Document document;
    Chain chain;
    const char *value; /* its name */
    /* How the graph holds it. Our layers have one layout, so a change of it costs nothing. */
    bool has_channels_last, is_flat;
    int margins[4];      /* zeros that a Pad has put at the top, left, bottom and right */
    bool takes_bytes;    /* its input is of uint8, or it begins by scaling bytes down */
    bool is_by_picture;  /* the graph began by standardising each picture */
    bool has_zero_score; /* a lone score has been given a 0 to stand against */
    bool has_ended;      /* the scores have become probabilities */
} Walk;

/* Takes in a node, one of whose inputs is the walk's value. */
tc_status operator_apply(Walk *walk, const Onnx__Node *node);

#endif
