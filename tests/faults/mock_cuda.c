/* A libcuda.so.1 that keeps the books and computes nothing but the self-test. It aborts on a
 * handle that is dead or of another kind, on a copy outside an allocation, on a call without a
 * context, and on objects that outlive the context. */
#include <cuda.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef enum Kind {
    STREAM,
    MEMORY,
    MODULE,
    GRAPH,
    EXECUTABLE
} Kind;

/* Its handle is the address of its bytes. */
typedef struct Object {
    struct Object *next;
    Kind kind;
    size_t size;
    _Alignas(16) char bytes[];
} Object;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static Object *objects;
static int context_holders;
static _Thread_local CUcontext current;
static char squares_function, other_function;

static void require(int condition, const char *complaint) {
    if (!condition) {
        fprintf(stderr, "mock libcuda: %s\n", complaint);
        abort();
    }
}

static void create(Kind kind, size_t size, void *handle) {
    require(current != NULL, "no context is current");
    Object *object = calloc(1, sizeof *object + size);
    require(object != NULL, "out of memory");
    pthread_mutex_lock(&lock);
    *object = (Object){objects, kind, size};
    objects = object;
    pthread_mutex_unlock(&lock);
    memcpy(handle, &(char *){object->bytes}, sizeof(char *));
}

/* Call with the lock held. */
static Object **link_to(Kind kind, uintptr_t start, size_t size) {
    require(current != NULL, "no context is current");
    Object **link = &objects;
    while (*link && (start < (uintptr_t)(*link)->bytes ||
                     start + size > (uintptr_t)(*link)->bytes + (*link)->size))
        link = &(*link)->next;
    require(*link && (*link)->kind == kind, "no such object, or not so large");
    return link;
}

static Object *find(Kind kind, uintptr_t start, size_t size) {
    pthread_mutex_lock(&lock);
    Object *object = *link_to(kind, start, size);
    pthread_mutex_unlock(&lock);
    return object;
}

static void use(Kind kind, const void *handle) {
    find(kind, (uintptr_t)handle, 0);
}

static void *memory_at(CUdeviceptr start, size_t size) {
    char *bytes = find(MEMORY, start, size)->bytes;
    return bytes + (start - (uintptr_t)bytes);
}

static void destroy(Kind kind, uintptr_t handle) {
    pthread_mutex_lock(&lock);
    Object **link = link_to(kind, handle, 0);
    Object *object = *link;
    *link = object->next;
    pthread_mutex_unlock(&lock);
    free(object);
}

static void hold_context(int change) {
    pthread_mutex_lock(&lock);
    context_holders += change;
    require(context_holders >= 0, "the context is released too often");
    require(context_holders > 0 || !objects, "an object outlives the context");
    pthread_mutex_unlock(&lock);
}

__attribute__((destructor)) static void check_at_exit(void) {
    require(context_holders == 0, "the context was never released");
}

static int attribute_of(CUdevice_attribute attribute) {
    if (attribute == CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)
        return 1024;
    return attribute == CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN ? 227 << 10 : 4;
}

static void fill(CUdeviceptr start, unsigned word, size_t count) {
    unsigned *words = memory_at(start, count * sizeof word);
    for (size_t i = 0; i < count; i++)
        words[i] = word;
}

static unsigned memory_type(CUdeviceptr pointer) {
    unsigned type = 0;
    pthread_mutex_lock(&lock);
    for (const Object *object = objects; object; object = object->next)
        if (pointer - (uintptr_t)object->bytes < object->size)
            type = CU_MEMORYTYPE_DEVICE;
    pthread_mutex_unlock(&lock);
    return type;
}

static void run(CUfunction function, void **parameters) {
    if (function != (CUfunction)&squares_function)
        return;
    const int count = *(int *)parameters[1];
    float *squares = memory_at(*(CUdeviceptr *)parameters[0], count * sizeof *squares);
    for (int i = 0; i < count; i++)
        squares[i] = (float)(i * i);
}

/* One entry point, which does what its statements say and succeeds. */
#define ENTRY(name, parameters, ...)                                                               \
    CUresult name parameters {                                                                     \
        __VA_ARGS__;                                                                               \
        return CUDA_SUCCESS;                                                                       \
    }

// NOLINTBEGIN(readability-*,misc-unused-parameters): the signatures are NVIDIA's
// clang-format off
ENTRY(cuInit, (unsigned flags), (void)flags)
ENTRY(cuGetErrorString, (CUresult code, const char **text), *text = "a planted fault")
ENTRY(cuDeviceGetCount, (int *count), *count = 1)
ENTRY(cuDeviceGet, (CUdevice *device, int index), *device = index)
ENTRY(cuDeviceGetName, (char *name, int size, CUdevice device), snprintf(name, size, "mock"))
ENTRY(cuDeviceGetAttribute, (int *value, CUdevice_attribute which, CUdevice device),
      *value = attribute_of(which))
ENTRY(cuDevicePrimaryCtxRetain, (CUcontext *context, CUdevice device),
      hold_context(+1); *context = (CUcontext)&context_holders)
ENTRY(cuDevicePrimaryCtxRelease, (CUdevice device), hold_context(-1); current = NULL)
ENTRY(cuCtxSetCurrent, (CUcontext context), current = context)
ENTRY(cuCtxGetDevice, (CUdevice *device), *device = 0)

ENTRY(cuStreamCreate, (CUstream *stream, unsigned flags), create(STREAM, 0, stream))
ENTRY(cuStreamGetCtx, (CUstream stream, CUcontext *context), *context = (CUcontext)&context_holders)
ENTRY(cuStreamSynchronize, (CUstream stream), use(STREAM, stream))
ENTRY(cuStreamDestroy, (CUstream stream), destroy(STREAM, (uintptr_t)stream))

ENTRY(cuMemGetInfo, (size_t *unused, size_t *all), *unused = *all = 64 << 20)
ENTRY(cuMemAlloc, (CUdeviceptr *start, size_t size),
      require(size > 0, "an empty allocation"); create(MEMORY, size, start))
ENTRY(cuMemFree, (CUdeviceptr start), destroy(MEMORY, start))
ENTRY(cuMemsetD32Async, (CUdeviceptr start, unsigned word, size_t count, CUstream stream),
      use(STREAM, stream); fill(start, word, count))
ENTRY(cuMemcpyHtoDAsync, (CUdeviceptr to, const void *from, size_t size, CUstream stream),
      use(STREAM, stream); memcpy(memory_at(to, size), from, size))
ENTRY(cuMemcpyDtoHAsync, (void *to, CUdeviceptr from, size_t size, CUstream stream),
      use(STREAM, stream); memcpy(to, memory_at(from, size), size))
ENTRY(cuPointerGetAttributes,
      (unsigned count, CUpointer_attribute *which, void **values, CUdeviceptr pointer),
      *(unsigned *)values[0] = memory_type(pointer))

ENTRY(cuModuleLoadData, (CUmodule *module, const void *image), create(MODULE, 0, module))
ENTRY(cuModuleGetFunction, (CUfunction *function, CUmodule module, const char *name),
      use(MODULE, module);
      *function = (CUfunction)(strstr(name, "squares") ? &squares_function : &other_function))
ENTRY(cuModuleUnload, (CUmodule module), destroy(MODULE, (uintptr_t)module))
ENTRY(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute which, int value), (void)value)
ENTRY(cuFuncGetAttribute, (int *value, CUfunction_attribute which, CUfunction function), *value = 90)
ENTRY(cuLaunchKernel, (CUfunction function, unsigned groups, unsigned grid_y, unsigned grid_z,
                       unsigned items, unsigned block_y, unsigned block_z, unsigned shared,
                       CUstream stream, void **parameters, void **extra),
      use(STREAM, stream); require(groups && items && items <= 1024, "a grid that cannot run");
      run(function, parameters))

ENTRY(cuGraphCreate, (CUgraph *graph, unsigned flags), create(GRAPH, 0, graph))
ENTRY(cuGraphAddKernelNode, (CUgraphNode *node, CUgraph graph, const CUgraphNode *after,
                             size_t count, const CUDA_KERNEL_NODE_PARAMS *launch),
      use(GRAPH, graph); *node = (CUgraphNode)graph)
#if CUDA_VERSION >= 13000
ENTRY(cuGraphAddDependencies, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                               const CUgraphEdgeData *edges, size_t count), use(GRAPH, graph))
#else
ENTRY(cuGraphAddDependencies, (CUgraph graph, const CUgraphNode *from, const CUgraphNode *to,
                               size_t count), use(GRAPH, graph))
#endif
ENTRY(cuGraphInstantiateWithFlags, (CUgraphExec *executable, CUgraph graph, unsigned long long flags),
      use(GRAPH, graph); create(EXECUTABLE, 0, executable))
ENTRY(cuGraphLaunch, (CUgraphExec executable, CUstream stream),
      use(EXECUTABLE, executable); use(STREAM, stream))
ENTRY(cuGraphExecDestroy, (CUgraphExec executable), destroy(EXECUTABLE, (uintptr_t)executable))
ENTRY(cuGraphDestroy, (CUgraph graph), destroy(GRAPH, (uintptr_t)graph))
// clang-format on
// NOLINTEND(readability-*,misc-unused-parameters)
