/* A logistic disjunctive normal network, or LDNN, has for each head
 *
 *   s_ij = 1 / (1 + exp(-w_ij . x))     g_i = prod_j s_ij     f = 1 - prod_i (1 - g_i)
 *
 * Its weights are [input][unit], and s_ij is unit (head * units + j) * groups + i. The last input
 * is always 1. A sample is a row of inputs, followed by a float that holds a bit for each head
 * whose answer should be yes. */
#ifndef TERCET_KERNELS_PARTS_LDNN_H
#define TERCET_KERNELS_PARTS_LDNN_H

#define LDNN_MOST_LOGIT 30.F
#define LDNN_LEAST_GROUP 1e-20F /* keeps every product clear of subnormal numbers */

typedef struct Ldnn {
    int inputs, heads, groups, units;
} Ldnn;

typedef struct LdnnLoss {
    int is_squared; /* (f - t)^2 / 2 with t = 0.1 or 0.9; otherwise cross-entropy */
    int drops;      /* each sample sees a run of half the groups, and of half their units */
} LdnnLoss;

#endif
