#include <stdio.h>

#include "common/options.h"
#include "common/output.h"
#include "verbs.h"

static void print_device(void *context, const tc_device_info *device) {
    (void)context;
    printf("%-18s %s\n", device->id, device->name);
}

static void append_device(void *list, const tc_device_info *device) {
    json_array_append_new(list, json_pack("{ss ss so sb si}", "id", device->id, "backend",
                                          device->backend, "name", output_text(device->name), "gpu",
                                          device->is_gpu, "threads", device->threads));
}

static tc_status list_devices(const char *const *operands, size_t count) {
    (void)operands;
    (void)count;
    if (!shared_options.json)
        return tc_device_list(print_device, NULL, command_listener());
    json_auto_t *list = json_array();
    TRY(tc_device_list(append_device, list, command_listener()));
    return output_json(json_incref(list));
}

static struct poptOption options[] = {JSON_OPTION, POPT_TABLEEND};

const Verb devices_verb = {.name = "devices",
                           .operands = "",
                           .summary = "List the devices that --device can name.",
                           .options = options,
                           .run = list_devices};
