/* How many rows gave to each of the columns from `column` of a node's tally. */
FUNCTION vf load_counts(GLOBAL const float *tally, int columns, int counts, int column) {
    return counts == 1 ? vf_splat(tally[columns])
                       : vf_load_first(tally + columns + column, columns - column);
}
