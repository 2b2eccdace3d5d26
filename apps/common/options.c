#include "common/options.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    MOST_THREADS = 1024
};

/* Starting threads takes milliseconds, in which one core does about this many multiply-adds. */
static const double least_work_for_threads = 2e8;

SharedOptions shared_options = {.seed = 1};

struct poptOption device_option_table[] = {
    OPTION("device", STRING, &shared_options.device,
           "auto (the default), simd, opencl, cuda, or an id from `tercet devices`", "ID"),
    OPTION("threads", INT, &shared_options.threads, "processor threads (default: all allowed)",
           "N"),
    OPTION("memory", STRING, &shared_options.memory,
           "the most to hold on the device, such as 512M or 2G", "SIZE"),
    POPT_TABLEEND};

/* "2G", "2 GB" and "2GiB" all mean 2^31. */
static tc_status parse_size(const char *text, uint64_t *bytes) {
    static const char prefixes[] = "KMGT";
    char *unit;
    double size = strtod(text, &unit);
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, toupper((unsigned char)*unit)) : NULL;
    if (prefix) {
        size = ldexp(size, 10 * (int)(prefix - prefixes + 1));
        unit += unit[1] == 'i' ? 2 : 1;
    }
    REQUIRE(size >= 1 && size < 0x1p63 && (!*unit || strcasecmp(unit, "B") == 0),
            "--memory takes a size such as 512M or 2G, not \"%s\"", text);
    *bytes = (uint64_t)size;
    return TC_OK;
}

tc_status options_for_device(tc_device_options *options) {
    *options = (tc_device_options){.id = shared_options.device,
                                   .threads = shared_options.threads,
                                   .listener = command_listener()};
    REQUIRE(options->threads >= 0 && options->threads <= MOST_THREADS, "--threads takes 1 to %d",
            MOST_THREADS);
    return shared_options.memory ? parse_size(shared_options.memory, &options->memory) : TC_OK;
}

tc_status options_open_device(double work, tc_device **device) {
    tc_device_options options;
    TRY(options_for_device(&options));
    options.work = work;
    if (options.threads == 0 && work > 0 && work < least_work_for_threads)
        options.threads = 1;
    TRY(tc_device_open(&options, device));
    const tc_device_info *info = tc_device_describe(*device);
    if (info->is_gpu)
        command_say("device %s (%s)", info->id, info->name);
    else
        command_say("device %s (%s), %d thread%s", info->id, info->name, info->threads,
                    info->threads == 1 ? "" : "s");
    return TC_OK;
}
