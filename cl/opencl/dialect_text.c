#include "device/kernel_define.h"

EMBED(dialect_text, DIALECT_PATH)
const char *const OPENCL_DIALECT = dialect_text;
