#include "cl/opencl/programs.h"

#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <sys/file.h>
#include <unistd.h>

#include "cl/opencl/process.h"
#include "core/file.h"
#include "core/hash.h"
#include "core/memory.h"
#include "device/backend.h"

enum {
    LARGEST_ENTRY = 64 << 20
};

/* The target header and the dialect, which go before every kernel's text. */
extern const char *const OPENCL_DIALECT;

typedef struct Built {
    const Variant *variant;
    cl_program program;
    struct Built *next;
} Built;

/* A cache entry is named by this key, and holds a checksum and then the driver's binary. */
static tc_status cache_key(const Programs *programs, const char *source, uint64_t *key) {
    static const cl_device_info FACTS[] = {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION,
                                           CL_DRIVER_VERSION};
    *key = hash_bytes(hash_bytes(0, source, strlen(source)), programs->options,
                      strlen(programs->options));
    for (size_t i = 0; i < COUNT_OF(FACTS); i++) {
        char fact[1024];
        TRY(OPENCL_DEVICE_INFO(programs->device, FACTS[i], fact));
        *key = hash_bytes(*key, fact, strlen(fact));
    }
    return TC_OK;
}

static tc_status build(const Programs *programs, cl_program program) {
    return OPENCL_CALL(clBuildProgram, program, 1, &programs->device, programs->options, NULL,
                       NULL);
}

static tc_status load_cached(const Programs *programs, const char *path, cl_program *program) {
    AUTO_FREE char *entry = NULL;
    size_t size = 0;
    uint64_t checksum;
    TRY(file_read(path, LARGEST_ENTRY, &entry, &size));
    if (size <= sizeof checksum)
        return TC_BAD_DATA;
    const unsigned char *binary = (unsigned char *)entry + sizeof checksum;
    size -= sizeof checksum;
    memcpy(&checksum, entry, sizeof checksum);
    if (checksum != hash_bytes(0, binary, size))
        return TC_BAD_DATA;
    OPENCL_CREATE(*program, clCreateProgramWithBinary, programs->context, 1, &programs->device,
                  &size, &binary, NULL);
    return build(programs, *program);
}

static tc_status store_cached(const char *path, cl_program program) {
    size_t size = 0;
    uint64_t checksum;
    AUTO_FREE unsigned char *entry = NULL;
    TRY(OPENCL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    TRY(ALLOCATE(entry, sizeof checksum + size));
    unsigned char *binary = entry + sizeof checksum;
    TRY(OPENCL_CALL(clGetProgramInfo, program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    checksum = hash_bytes(0, binary, size);
    memcpy(entry, &checksum, sizeof checksum);
    return file_replace(path, entry, sizeof checksum + size);
}

static tc_status compile(Programs *programs, const char *source, cl_program *program) {
    if (!programs->has_announced)
        listener_tell(programs->listener, "building OpenCL kernels, which takes some seconds");
    programs->has_announced = true;

    OPENCL_CREATE(*program, clCreateProgramWithSource, programs->context, 1, &source, NULL);
    const tc_status status = build(programs, *program);
    size_t size = 0;
    AUTO_FREE char *log = NULL;
    if (status == TC_OK ||
        opencl.clGetProgramBuildInfo(*program, programs->device, CL_PROGRAM_BUILD_LOG, 0, NULL,
                                     &size) != CL_SUCCESS ||
        ALLOCATE(log, size + 1) != TC_OK)
        return status;
    opencl.clGetProgramBuildInfo(*program, programs->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
    return FAIL(status, "%s\n%s", tc_error_message(), log);
}

/* Whatever is wrong with an entry, it is only a miss; and a cache that fails costs only time. */
static tc_status load_or_compile(Programs *programs, const char *source, const char *path,
                                 cl_program *program) {
    if (load_cached(programs, path, program) == TC_OK)
        return TC_OK;
    OPENCL_RELEASE(*program, clReleaseProgram);
    TRY(compile(programs, source, program));
    store_cached(path, *program);
    return TC_OK;
}

/* Processes take turns: POCL's own cache is not safe to fill from two, and one build serves all. */
static tc_status obtain(Programs *programs, const char *source, cl_program *program) {
    const char *folder = process_cache_folder();
    if (!folder)
        return compile(programs, source, program);
    uint64_t key;
    TRY(cache_key(programs, source, &key));
    AUTO_FREE char *path = memory_printf("%s/%016" PRIx64, folder, key);
    if (!path)
        return TC_OUT_OF_MEMORY;
    const int lock = open(folder, O_RDONLY | O_CLOEXEC);
    flock(lock, LOCK_EX);
    const tc_status status = load_or_compile(programs, source, path, program);
    close(lock);
    return status;
}

tc_status programs_get(Programs *programs, const Kernel *kernel, const Variant *variant,
                       cl_program *program) {
    Built *built = programs->built;
    while (built && built->variant != variant)
        built = built->next;
    if (built) {
        *program = built->program;
        return TC_OK;
    }

    const int lanes = programs->lanes;
    AUTO_FREE char *source =
        memory_printf("#define LANES %d\n#define WIDTH %d\n%s\n%s\n"
                      "#define VARIANT_FIELDS %s\nKERNEL_ENTRY(%s)\n",
                      lanes, lanes == GPU_LANES ? lanes / GPU_GANG_ITEMS : lanes, OPENCL_DIALECT,
                      kernel->opencl_source, variant->fields, kernel->name);
    if (!source)
        return TC_OUT_OF_MEMORY;
    TRY(ALLOCATE(built, 1));
    built->next = programs->built;
    programs->built = built;

    SignalHandlers handlers;
    process_take_turn(&handlers);
    const tc_status status = obtain(programs, source, &built->program);
    process_end_turn(&handlers);
    if (status != TC_OK)
        return FAIL(status, "building %s %s: %s", kernel->name, variant->label, tc_error_message());
    built->variant = variant;
    *program = built->program;
    return TC_OK;
}

void programs_release(Programs *programs) {
    while (programs->built) {
        Built *built = programs->built;
        programs->built = built->next;
        OPENCL_RELEASE(built->program, clReleaseProgram);
        memory_free(built);
    }
}
