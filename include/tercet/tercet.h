/* All of Tercet but check.h. What io.h, dataset.h, onnx.h, masks.h, records.h and plot.h declare is
 * in the library tercet-io. */
#ifndef TERCET_TERCET_H
#define TERCET_TERCET_H

#include "tercet/classifier.h"
#include "tercet/cluster.h"
#include "tercet/dataset.h"
#include "tercet/detect.h"
#include "tercet/device.h"
#include "tercet/filter.h"
#include "tercet/interop.h"
#include "tercet/io.h"
#include "tercet/kernel.h"
#include "tercet/masks.h"
#include "tercet/metrics.h"
#include "tercet/nearest.h"
#include "tercet/net.h"
#include "tercet/onnx.h"
#include "tercet/ops.h"
#include "tercet/patches.h"
#include "tercet/pixels.h"
#include "tercet/plot.h"
#include "tercet/records.h"
#include "tercet/segment.h"
#include "tercet/sgd.h"
#include "tercet/som.h"
#include "tercet/status.h"

#endif
