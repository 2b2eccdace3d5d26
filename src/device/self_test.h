#ifndef TERCET_DEVICE_SELF_TEST_H
#define TERCET_DEVICE_SELF_TEST_H

#include "device/device.h"

/* A driver is trusted only once it has built a kernel and given a known answer. */
tc_status self_test(tc_device *device);

#endif
