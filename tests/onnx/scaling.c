/* What white is taken to be, for graphs of a few steps of arithmetic before one dense layer. */
#include <criterion/criterion.h>
#include <stdio.h>

#include "onnx/schema.h"
#include "support/scratch.h"
#include "tercet/onnx.h"

enum {
    MOST_NODES = 5
};

typedef struct Step {
    char *type;
    float operand;
} Step;

static void save_graph(Onnx__Graph *graph, int input_type) {
    Onnx__Dimension axis = ONNX__DIMENSION__INIT;
    axis.has_dim_value = true;
    axis.dim_value = 1;
    Onnx__Shape shape = ONNX__SHAPE__INIT;
    shape.n_dim = 4;
    shape.dim = (Onnx__Dimension *[]){&axis, &axis, &axis, &axis};
    Onnx__TensorType tensor = ONNX__TENSOR_TYPE__INIT;
    tensor.has_elem_type = true;
    tensor.elem_type = input_type;
    tensor.shape = &shape;
    Onnx__Type type = ONNX__TYPE__INIT;
    type.tensor_type = &tensor;
    Onnx__ValueInfo ends[2] = {ONNX__VALUE_INFO__INIT, ONNX__VALUE_INFO__INIT};
    ends[0].name = graph->node[0]->input[0];
    ends[0].type = &type;
    ends[1].name = graph->node[graph->n_node - 1]->output[0];
    Onnx__Graph whole = *graph;
    whole.n_input = whole.n_output = 1;
    whole.input = (Onnx__ValueInfo *[]){&ends[0]};
    whole.output = (Onnx__ValueInfo *[]){&ends[1]};
    Onnx__OperatorSet set = ONNX__OPERATOR_SET__INIT;
    set.has_version = true;
    set.version = 17;
    Onnx__Model model = ONNX__MODEL__INIT;
    model.graph = &whole;
    model.n_opset_import = 1;
    model.opset_import = (Onnx__OperatorSet *[]){&set};
    uint8_t bytes[1024];
    FILE *file = fopen("graph.onnx", "wb");
    cr_assert(file && fwrite(bytes, onnx__model__pack(&model, bytes), 1, file) && !fclose(file));
}

static void save_chain(Step *steps, int input_type) {
    static char *values[MOST_NODES + 1] = {"a", "b", "c", "d", "e", "f"};
    static char *const constants[MOST_NODES] = {"A", "B", "C", "D", "E"};
    Onnx__Node nodes[MOST_NODES];
    Onnx__Tensor tensors[MOST_NODES];
    Onnx__Node *node_list[MOST_NODES];
    Onnx__Tensor *tensor_list[MOST_NODES];
    char *inputs[MOST_NODES][2];
    int64_t extents[] = {1, 1};
    Onnx__Graph graph = ONNX__GRAPH__INIT;
    graph.node = node_list;
    graph.initializer = tensor_list;
    for (size_t i = 0; i < MOST_NODES && steps[i].type; graph.n_node = graph.n_initializer = ++i) {
        onnx__tensor__init(tensor_list[i] = &tensors[i]);
        tensors[i].name = inputs[i][1] = constants[i];
        tensors[i].has_data_type = true;
        tensors[i].data_type = ONNX_FLOAT;
        tensors[i].n_dims = 2;
        tensors[i].dims = extents;
        tensors[i].n_float_data = 1;
        tensors[i].float_data = &steps[i].operand;
        onnx__node__init(node_list[i] = &nodes[i]);
        inputs[i][0] = values[i];
        nodes[i].op_type = steps[i].type;
        nodes[i].n_input = steps[i].operand != 0 ? 2 : 1;
        nodes[i].input = inputs[i];
        nodes[i].n_output = 1;
        nodes[i].output = &values[i + 1];
    }
    save_graph(&graph, input_type);
}

static void check_notice(void *expected, const char *line) {
    if (strstr(line, "for white")) {
        ASSERT_CONTAINS(line, *(const char **)expected);
        *(const char **)expected = NULL;
    }
}

#define DENSE                                                                                      \
    {"Flatten", 0}, {                                                                              \
        "MatMul", 0.001F                                                                           \
    }

Test(scaling, white_is_255_only_for_a_graph_that_takes_or_scales_bytes, .init = scratch_enter,
     .fini = scratch_leave) {
    struct {
        const char *white;
        int input_type;
        Step steps[MOST_NODES];
    } cases[] = {{" 1 for", ONNX_FLOAT, {DENSE}},
                 {" 1 for", ONNX_FLOAT, {{"Sub", 0.5F}, {"Div", 0.25F}, DENSE}},
                 {" 1 for", ONNX_FLOAT, {{"Mul", 255}, {"Sub", 120}, {"Div", 58}, DENSE}},
                 {" 255 for", ONNX_UINT8, {{"Cast", 0}, DENSE}},
                 {" 255 for", ONNX_FLOAT, {{"Sub", 127.5F}, {"Mul", 1 / 127.5F}, DENSE}},
                 {" 255 for", ONNX_FLOAT, {{"Div", 255}, {"Sub", 0.7F}, {"Div", 0.05F}, DENSE}}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        save_chain(cases[i].steps, cases[i].input_type);
        tc_classifier *classifier;
        ASSERT_OK(tc_onnx_import("graph.onnx",
                                 &(tc_onnx_options){.listener = {check_notice, &cases[i].white}},
                                 &classifier));
        cr_assert_null(cases[i].white, "case %zu gave no notice", i);
        tc_classifier_destroy(classifier);
    }
}
