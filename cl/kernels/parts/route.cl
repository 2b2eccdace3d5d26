/* Routes: which place in its window an output came from, as a float, or -1 for none. */
#ifndef TERCET_KERNELS_PARTS_ROUTE_CL
#define TERCET_KERNELS_PARTS_ROUTE_CL

/* A clamp passes the gradient only strictly between its bounds. */
FUNCTION vf route_through_clamp(vf route, vf value, float low, float high) {
    const vf nowhere = vf_splat(-1.F);
    route = vf_select(vf_less(vf_splat(low), value), route, nowhere);
    return vf_select(vf_less(value, vf_splat(high)), route, nowhere);
}

/* The part of an output's gradient that reaches one place. */
FUNCTION vf routed_to(int place, vf route, vf gradient) {
    return vf_select(vf_equal(route, vf_splat((float)place)), gradient, vf_zero());
}

#endif
