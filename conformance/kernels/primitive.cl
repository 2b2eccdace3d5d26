#include "dialect/narrow.h"
#include "primitive.h"

FUNCTION vi integer_result(int primitive, vf x, vi a, vi b, vi c) {
    switch (primitive) {
    case TEST_vi_add:
        return vi_add(a, b);
    case TEST_vi_sub:
        return vi_sub(a, b);
    case TEST_vi_mul:
        return vi_mul(a, b);
    case TEST_vi_and:
        return vi_and(a, b);
    case TEST_vi_xor:
        return vi_xor(a, b);
    case TEST_vi_shift_left:
        return vi_shift_left(a, TEST_SHIFT);
    case TEST_vi_shift_right:
        return vi_shift_right(a, TEST_SHIFT);
    case TEST_vi_less:
        return vi_select(vi_less(a, b), c, vi_splat(-1));
    case TEST_vi_max:
        return vi_max(a, b);
    case TEST_vi_dot_bytes:
        return vi_dot_bytes(c, a, b);
    case TEST_vi_dot_pairs:
        return vi_dot_pairs(c, a, b);
    case TEST_vi_dot_pair:
        return vi_dot_pair(c, TEST_PAIR, b);
    case TEST_vi_half_of:
        return vi_half_of(x);
    case TEST_vf_from_half:
        return vi_from_bits(vf_from_half(a));
    case TEST_vi_round:
        return vi_round(x);
    default:
        return vi_lane();
    }
}

FUNCTION vf arithmetic_result(int primitive, vf a, vf b, vf c) {
    switch (primitive) {
    case TEST_vf_add:
        return vf_add(a, b);
    case TEST_vf_sub:
        return vf_sub(a, b);
    case TEST_vf_mul:
        return vf_mul(a, b);
    case TEST_vf_div:
        return vf_div(a, b);
    case TEST_vf_madd:
        return vf_madd(a, b, c);
    case TEST_vf_sqrt:
        return vf_sqrt(a);
    case TEST_vf_min:
        return vf_min(a, b);
    case TEST_vf_max:
        return vf_max(a, b);
    case TEST_vf_abs:
        return vf_abs(a);
    case TEST_vf_less:
        return vf_select(vf_less(a, b), c, vf_splat(-1.F));
    case TEST_vf_equal:
        return vf_select(vf_equal(a, b), c, vf_splat(-1.F));
    case TEST_vf_exp:
        return vf_exp(a);
    case TEST_vf_log:
        return vf_log(a);
    case TEST_vf_tanh:
        return vf_tanh(a);
    case TEST_vf_from_int:
        return vf_from_int(vi_from_bits(a));
    case TEST_vf_random:
        return vf_random(TEST_KEY, vi_from_bits(a));
    default:
        return vf_from_bits(
            integer_result(primitive, a, vi_from_bits(a), vi_from_bits(b), vi_from_bits(c)));
    }
}

/* Each vector goes through scratch to another gang, and so does a bunch of its first lanes. */
FUNCTION void reverse_vectors(GLOBAL const float *from, GLOBAL float *to, int vectors,
                              LOCAL float *scratch) {
    DEALT (vector, vectors)
        vf_store_local(scratch + vector * LANES, vf_load(from + vector * LANES));
    group_barrier();
    DEALT (vector, vectors) {
        LOCAL const float *mirror = scratch + (vectors - 1 - vector) * LANES;
        float bunch[BUNCH];
        bunch_load_local(bunch, mirror);
        vf_store(to + vector * LANES, vf_add(vf_load_local(mirror), vf_splat(bunch[BUNCH - 1])));
    }
}

/* Every gang calls a reduction equally often, whether it has a vector or not. */
FUNCTION void reduce_vectors(primitive_args args, GLOBAL const float *from, GLOBAL float *to,
                             LOCAL float *scratch) {
    const int vectors = args.count / LANES;
    for (int round = 0; round < vectors; round += GANGS) {
        const int vector = round + GANG;
        const vf x = vf_load(from + least(vector, vectors - 1) * LANES);
        const float result = args.primitive == TEST_vf_sum ? vf_sum(x, scratch)
                             : args.primitive == TEST_vf_least
                                 ? vf_least(x, scratch)
                                 : vm_all(vf_less(vf_zero(), x), scratch);
        if (vector < vectors)
            store_once(to + vector, result);
    }
}

KERNEL(primitive) {
    if (args.primitive == TEST_vf_sum || args.primitive == TEST_vf_least ||
        args.primitive == TEST_vm_all) {
        reduce_vectors(args, a, output, scratch);
        return;
    }
    if (args.primitive == TEST_group_barrier) {
        reverse_vectors(a, output, args.count / LANES, scratch);
        return;
    }
    SPREAD (vector, args.count / LANES) {
        const int at = vector * LANES;
        if (args.primitive == TEST_vf_load_first) {
            vf_store(output, vf_load_first(a, args.first));
        } else if (args.primitive == TEST_vf_store_first) {
            vf_store_first(output, vf_load(a), args.first);
        } else if (args.primitive == TEST_vi_store_bytes) {
            vi_store_bytes((GLOBAL int *)output + at / 4, vi_from_bits(vf_load(a + at)));
        } else if (args.primitive == TEST_vi_store_shorts) {
            vi_store_shorts((GLOBAL int *)output + at / 2, vi_from_bits(vf_load(a + at)));
        } else if (args.primitive == TEST_vf_stream) {
            vf_stream(output + at, vf_load(a + at));
            streams_finish();
        } else if (args.primitive == TEST_vf_copy_first) {
            vf_copy_first(scratch, a, args.first);
            copies_wait();
            vf_store(output, vf_load_local(scratch));
        } else if (args.primitive == TEST_vf_gather) {
            vf_store(output + at, vf_gather(a, vi_round(vf_load(b + at))));
        } else if (args.primitive == TEST_vf_load_columns) {
            vf columns[4];
            vf_load_columns(columns, a, args.pitch);
            UNROLLED (column, 4)
                vf_store(output + column * LANES, columns[column]);
        } else if (args.primitive == TEST_bunch_load) {
            float bunch[BUNCH];
            bunch_load(bunch, a + at);
            vf digits = vf_zero();
            UNROLLED (i, BUNCH)
                digits = vf_madd(digits, vf_splat(10.F), vf_splat(bunch[i]));
            vf_store(output + at, digits);
        } else {
            vf_store(output + at, arithmetic_result(args.primitive, vf_load(a + at),
                                                    vf_load(b + at), vf_load(c + at)));
        }
    }
}
