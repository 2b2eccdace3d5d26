/* Winners by the expanded form of distance, with an exact recheck of every row in doubt. Only GPUs
 * do this: a Zen 5 subtracts beside its multiply-adds, so in floats it gains nothing. */
#include "ops/nearest_ways.h"

#include "device/keepsakes.h"
#include "kernels/parts/ranking.h"
#include "kernels/screen.h"
#include "kernels/screen_verdict.h"
#include "kernels/screen_weave.h"

enum {
    MOST_COLUMNS = 1 << 14, /* so that the error bound's first order is within 1% of it */
    MOST_NODES = 1 << 20,
    MOST_WOVEN_FLOATS = 1 << 24, /* of rows at once */
    VERDICT_GROUPS = 132,        /* at a time, on an H100 */
    MOST_SPAN = 2048
};

/* The parts of the workspace. */
typedef struct Loom {
    int columns, nodes; /* padded */
    Slice centred_nodes, plain_nodes, biases, centred_rows, squares, ranks;
} Loom;

bool screen_suits(const tc_device *device, const Contest *contest) {
    const double terms = (double)contest->rows * contest->nodes * contest->columns;
    const double floats = ((double)contest->rows + 2. * contest->nodes) * (contest->columns + 8);
    return device->traits.target == ON_GPU && contest->columns >= 4 &&
           contest->columns <= MOST_COLUMNS && contest->nodes >= 256 &&
           contest->nodes <= MOST_NODES && contest->rows >= 256 && terms >= 5e8 &&
           16 * floats < (double)device_room_for_buffer(device);
}

static Loom loom_create(Sequence *sequence, const Contest *contest, Cut cut, int block) {
    Loom loom = {.columns = round_up(contest->columns, 4),
                 .nodes = round_up(contest->nodes, block)};
    const size_t rows = (size_t)cut.tiles * cut.height;
    const size_t weights = (size_t)loom.nodes * loom.columns;
    loom.centred_nodes = sequence_workspace(
        sequence, 2 * weights + loom.nodes + rows * (loom.columns + 1 + 3 * cut.parts));
    loom.plain_nodes = slice_after(loom.centred_nodes, weights);
    loom.biases = slice_after(loom.plain_nodes, weights);
    loom.centred_rows = slice_after(loom.biases, loom.nodes);
    loom.squares = slice_after(loom.centred_rows, rows * loom.columns);
    loom.ranks = slice_after(loom.squares, rows);
    return loom;
}

/* Fills in the shape of the work. */
static void add_weave(Sequence *sequence, const Contest *contest, screen_weave_args args,
                      Matrix input, Slice centred, Slice plain, Slice squares) {
    const Variant *variant = screen_weave_kernel.variants;
    args.columns = contest->columns;
    args.nodes = contest->nodes;
    args.pitch = input.pitch;
    args.wants_plain = plain.buffer != NULL;
    args.strands = smaller(divide_up(args.columns, 4), variant->gangs);
    args.span = variant->gangs / args.strands;
    const Grid grid = {variant, divide_up(args.vectors, args.span),
                       variant->gangs * sequence->device->traits.lanes};
    LAUNCH(sequence, screen_weave, grid, args, .input = input.slice, .codebook = contest->codebook,
           .centred = centred, .plain = plain, .squares = squares);
}

static void add_piece(Sequence *sequence, const Contest *contest, Slice winners) {
    const tc_device *device = sequence->device;
    const int lanes = device->traits.lanes;
    const Variant *variant = screen_kernel.variants;
    const screen_variant *tile = variant->values;
    const Cut cut = nearest_cut(device, contest, variant, tile->vectors, tile->nodes);
    const Loom loom = loom_create(sequence, contest, cut, SCREEN_TILES * tile->nodes);
    const float error = 1.02F * 0x1p-24F * (float)(contest->columns + 8);
    add_weave(sequence, contest,
              (screen_weave_args){contest->nodes, loom.nodes / lanes, .sign = -1,
                                  .weight = 0.5F - 1.5F * error},
              (Matrix){contest->codebook, contest->columns}, loom.centred_nodes, loom.plain_nodes,
              loom.biases);
    add_weave(sequence, contest,
              (screen_weave_args){contest->rows, cut.tiles * tile->vectors, .sign = 1, .weight = 1},
              contest->data, loom.centred_rows, (Slice){0}, loom.squares);

    const Slice scores = slice_after(loom.ranks, (size_t)cut.parts * contest->rows);
    const Slice second_scores = slice_after(scores, (size_t)cut.parts * contest->rows);
    const screen_args args = {contest->rows, loom.nodes, loom.columns, cut.part_nodes};
    LAUNCH(sequence, screen,
           ((Grid){variant, cut.tiles * cut.parts, 2 * SCREEN_BUFFER_FLOATS(*tile, lanes)}), args,
           .rows = loom.centred_rows, .nodes = loom.centred_nodes, .biases = loom.biases,
           .winners = loom.ranks, .scores = scores, .second_scores = second_scores);

    const int span = divide_up(
        contest->rows, VERDICT_GROUPS * divide_up(contest->rows, VERDICT_GROUPS * MOST_SPAN));
    const screen_verdict_args verdict = {contest->rows,
                                         contest->nodes,
                                         contest->columns,
                                         contest->data.pitch,
                                         cut.parts,
                                         cut.part_nodes,
                                         span,
                                         error};
    variant = screen_verdict_kernel.variants;
    LAUNCH(
        sequence, screen_verdict,
        ((Grid){variant, divide_up(contest->rows, span),
                3 * round_up(span, lanes) + grid_gangs(device, variant) * OVERALL_WINNER_FLOATS}),
        verdict, .data = contest->data.slice, .woven = loom.plain_nodes, .part_winners = loom.ranks,
        .part_scores = scores, .part_second_scores = second_scores, .squares = loom.squares,
        .winners = winners);
}

void screen_add_search(Sequence *sequence, const Contest *contest, Slice winners) {
    const int pieces = divide_up((int64_t)contest->rows * contest->columns, MOST_WOVEN_FLOATS);
    Contest piece = *contest;
    for (int first = 0; first < contest->rows; first += piece.rows) {
        piece.rows = smaller(divide_up(contest->rows, pieces), contest->rows - first);
        piece.data.slice = slice_after(contest->data.slice, (size_t)first * contest->data.pitch);
        add_piece(sequence, &piece, slice_after(winners, first));
    }
}
