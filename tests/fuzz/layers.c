/* Layer lists. One that is accepted must be written back as text that means the same. */
#include <stdlib.h>
#include <string.h>

#include "fuzz.h"
#include "net/net.h"

void fuzz(char *bytes, size_t size) {
    const tc_shape input = {.width = 12, .height = 9, .channels = size % 2 ? 1 : 3};
    tc_net *net;
    if (!fuzz_affords(net_parse_blank(input, bytes, &net)))
        return;
    const tc_net_info *info = tc_net_describe(net);
    tc_net *again;
    if (net_parse_blank(input, info->text, &again) != TC_OK ||
        strcmp(info->text, tc_net_describe(again)->text) != 0 ||
        info->weight_count != tc_net_describe(again)->weight_count)
        abort();
    tc_net_destroy(again);
    tc_net_destroy(net);
}
