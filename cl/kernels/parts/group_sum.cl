/* The sum over all lanes of all gangs, known to each. `scratch` has GROUP_SUM_FLOATS a gang. */
FUNCTION float group_sum(vf x, LOCAL float *scratch) {
    const float own = vf_sum(x, scratch);
    LOCAL float *sums = scratch + 8 * GANGS;
    group_barrier();
    store_once(sums + GANG, own);
    group_barrier();
    float total = 0;
    for (int gang = 0; gang < GANGS; gang++)
        total += sums[gang];
    return total;
}

/* x in the first `count` lanes, and 0 in the others. */
FUNCTION vf vf_keep_first(vf x, int count) {
    return vf_select(vi_less(vi_lane(), vi_splat(count)), x, vf_zero());
}

FUNCTION vi vi_load_first(GLOBAL const int *from, int count) {
    return vi_from_bits(vf_load_first((GLOBAL const float *)from, count));
}
