FUNCTION float lattice_x(Lattice lattice, int x, int y) {
    return (float)x + (float)(y & 1) * lattice.odd_row_shift;
}

FUNCTION vf shorter_way(vf offset, float period) {
    return vf_min(vf_abs(offset), vf_sub(vf_splat(period), vf_abs(offset)));
}

/* The weight of nodes that lie (dx, dy) from a winner. */
FUNCTION vf influence(Lattice lattice, vf dx, vf dy, float radius) {
    dx = shorter_way(dx, lattice.x_period);
    dy = shorter_way(dy, lattice.y_period);
    const vf squared = vf_madd(dx, dx, vf_mul(vf_mul(dy, dy), vf_splat(lattice.squared_row_gap)));
    const vf exponent = vf_mul(squared, vf_splat(-2.F / (radius * radius + 1e-12F)));
    vf weight = vf_splat(1.F);
    if (lattice.neighbourhood == NEIGHBOURHOOD_MEXICAN_HAT)
        weight = vf_add(weight, exponent);
    if (lattice.neighbourhood != NEIGHBOURHOOD_BUBBLE)
        weight = vf_mul(weight, vf_exp(exponent));
    return vf_select(vf_less(vf_splat(radius * radius), squared), vf_zero(), weight);
}

/* Whether a winner in row `y` can reach any of the rows from `top` to `bottom`. */
FUNCTION bool reaches_rows(Lattice lattice, int y, int top, int bottom, float radius) {
    const float direct = (float)most(most(top - y, y - bottom), 0);
    const float around = lattice.y_period - (float)most(bottom - y, y - top);
    const float gap = direct < around ? direct : around;
    return gap * gap * lattice.squared_row_gap <= radius * radius;
}
