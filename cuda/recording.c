#include "cuda/recording.h"

#include <stdio.h>

#include "core/memory.h"
#include "device/backend.h"

enum {
    /* Launches run side by side only within a stretch, whose nodes fit the bits of one word. */
    STRETCH = 64
};

struct Module {
    const Kernel *kernel;
    CUmodule handle;
    Module *next;
};

typedef struct Node {
    CUDA_KERNEL_NODE_PARAMS launch;
    CUdeviceptr buffers[KERNEL_MOST_BUFFERS];
    void *parameters[KERNEL_MOST_BUFFERS + 1];
    bool waits_itself; /* for its inputs, and so may be started early */
    CUgraphNode handle;
    uint64_t follows; /* bit i: it runs after the node i + 1 places before it */
} Node;

struct Recording {
    const Launch *launches;
    Node *nodes;
    int count;
    bool has_run;
    CUgraph graph;
    CUgraphExec executable;
};

static tc_status load_module(Module **modules, const Kernel *kernel, CUmodule *handle) {
    Module *module = *modules;
    while (module && module->kernel != kernel)
        module = module->next;
    if (!module) {
        if (!*(const char *)kernel->cuda_fatbin)
            return FAIL(TC_UNAVAILABLE, "%s was built without nvcc, and cannot run on CUDA",
                        kernel->name);
        TRY(ALLOCATE(module, 1));
        module->next = *modules;
        *modules = module;
        CUDA_CREATE(cuModuleLoadData, &module->handle, kernel->cuda_fatbin);
        module->kernel = kernel;
    }
    *handle = module->handle;
    return TC_OK;
}

void modules_unload(Module **modules) {
    while (*modules) {
        Module *module = *modules;
        *modules = module->next;
        CUDA_RELEASE(module->handle, cuModuleUnload);
        memory_free(module);
    }
}

static tc_status prepare(Module **modules, const Launch *launch, int most_scratch_floats,
                         Node *node) {
    const Kernel *kernel = launch->kernel;
    char name[128];
    snprintf(name, sizeof name, "%s_%s", kernel->name, launch->grid.variant->label);
    CUmodule module = NULL;
    CUfunction function = NULL;
    TRY(load_module(modules, kernel, &module));
    TRY(CUDA_CALL(cuModuleGetFunction, &function, module, name));
    TRY(CUDA_CALL(cuFuncSetAttribute, function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES,
                  most_scratch_floats * (int)sizeof(float)));
    int architecture = 0;
    TRY(CUDA_CALL(cuFuncGetAttribute, &architecture, CU_FUNC_ATTRIBUTE_PTX_VERSION, function));
    node->waits_itself = architecture >= 90;

    for (int i = 0; i < kernel->buffer_count; i++) {
        const Slice slice = launch->slices[i];
        node->buffers[i] = slice.buffer ? (uintptr_t)slice.buffer->memory + slice_bytes(slice) : 0;
        node->parameters[i] = &node->buffers[i];
    }
    node->parameters[kernel->buffer_count] = (void *)launch->args;
    node->launch = (CUDA_KERNEL_NODE_PARAMS){.func = function,
                                             .gridDimX = launch->grid.groups,
                                             .gridDimY = 1,
                                             .gridDimZ = 1,
                                             .blockDimX = launch->gangs * GPU_GANG_ITEMS,
                                             .blockDimY = 1,
                                             .blockDimZ = 1,
                                             .sharedMemBytes = launch->grid.scratch_floats *
                                                               (unsigned)sizeof(float),
                                             .kernelParams = node->parameters};
    return TC_OK;
}

tc_status recording_create(Module **modules, const Launch *launches, int count,
                           int most_scratch_floats, Recording **recording) {
    TRY(ALLOCATE(*recording, 1));
    **recording = (Recording){.launches = launches, .count = count};
    TRY(ALLOCATE((*recording)->nodes, count));
    for (int i = 0; i < count; i++)
        TRY(prepare(modules, &launches[i], most_scratch_floats, &(*recording)->nodes[i]));
    return TC_OK;
}

/* The last launch of a stretch follows all of it, and precedes all that comes after. */
static bool must_precede(const Recording *recording, int earlier, int later) {
    return earlier % STRETCH == STRETCH - 1 || later % STRETCH == STRETCH - 1 ||
           launches_conflict(&recording->launches[earlier], &recording->launches[later]);
}

static tc_status add_edge(CUgraph graph, const Node *from, const Node *to) {
#if CUDA_VERSION >= 13000
    const CUgraphEdgeData early = {.from_port = CU_GRAPH_KERNEL_NODE_PORT_PROGRAMMATIC,
                                   .type = CU_GRAPH_DEPENDENCY_TYPE_PROGRAMMATIC};
    return CUDA_CALL(cuGraphAddDependencies, graph, &from->handle, &to->handle,
                     to->waits_itself ? &early : NULL, 1);
#else
    return CUDA_CALL(cuGraphAddDependencies, graph, &from->handle, &to->handle, 1);
#endif
}

static tc_status add_node(Recording *recording, int index) {
    Node *node = &recording->nodes[index];
    TRY(CUDA_CALL(cuGraphAddKernelNode, &node->handle, recording->graph, NULL, 0, &node->launch));
    node->follows = 0;
    for (int back = 0; back < STRETCH && back < index; back++) {
        const int earlier = index - 1 - back;
        const bool already_follows = node->follows >> back & 1;
        if (!already_follows && must_precede(recording, earlier, index)) {
            TRY(add_edge(recording->graph, &recording->nodes[earlier], node));
            node->follows |= (recording->nodes[earlier].follows << 1 | 1) << back;
        }
    }
    return TC_OK;
}

static tc_status make_graph(Recording *recording) {
    CUDA_RELEASE(recording->graph, cuGraphDestroy);
    recording->graph = NULL;
    CUDA_CREATE(cuGraphCreate, &recording->graph, 0);
    for (int i = 0; i < recording->count; i++)
        TRY(add_node(recording, i));
    CUDA_CREATE(cuGraphInstantiateWithFlags, &recording->executable, recording->graph, 0);
    return TC_OK;
}

tc_status recording_replay(Recording *recording, CUstream stream) {
    if (recording->has_run && recording->count > 1) {
        if (!recording->executable)
            TRY(make_graph(recording));
        return CUDA_CALL(cuGraphLaunch, recording->executable, stream);
    }
    recording->has_run = true;
    for (int i = 0; i < recording->count; i++) {
        const CUDA_KERNEL_NODE_PARAMS *launch = &recording->nodes[i].launch;
        TRY(CUDA_CALL(cuLaunchKernel, launch->func, launch->gridDimX, 1, 1, launch->blockDimX, 1, 1,
                      launch->sharedMemBytes, stream, launch->kernelParams, NULL));
    }
    return TC_OK;
}

void recording_destroy(Recording *recording) {
    CUDA_RELEASE(recording->executable, cuGraphExecDestroy);
    CUDA_RELEASE(recording->graph, cuGraphDestroy);
    memory_free(recording->nodes);
    memory_free(recording);
}
