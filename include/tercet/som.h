/* Self-organizing maps: training, mapping, classifying, and their model file.
 *
 * A map lives on the host, and takes a device for each job. Threads may share one that none of them
 * trains or labels. records.h makes rows of users' files; docs/som.md gives the rules. */
#ifndef TERCET_SOM_H
#define TERCET_SOM_H

#include "tercet/cluster.h"
#include "tercet/nearest.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Past these and the limits in nearest.h, TC_TOO_LARGE. */
enum {
    TC_MAX_NODES = 1 << 20,
    TC_MAX_NODE_CLASSES = 1 << 16,
    TC_MAX_EPOCHS = 1 << 20,
    TC_MAX_GLYPH_SIDE = 128,
    TC_MAX_SPILL_CHANNELS = 512
};

/* ---- Rows ---- */

/* A table of floats, in which NaN is a missing cell. It is read in pieces and more than once, so it
 * need never be in memory as a whole. */
typedef struct tc_rows {
    size_t count;
    int columns;
    const float *values; /* row by row; or NULL, and then `read` writes the rows asked for */
    tc_status (*read)(void *context, size_t first, size_t count, float *values);
    void *context;
} tc_rows;

/* A class for each row. */
typedef struct tc_labels {
    const int *classes; /* indices into `names`, or -1 for a row that has none */
    const char *const *names;
    int class_count;
} tc_labels;

/* A cytometer's spillover: what the detectors show is the true signal times this matrix. */
typedef struct tc_spillover {
    int count;
    const char *const *channels;
    const float *matrix; /* [count][count] */
} tc_spillover;

/* How rows were made of files. A map only keeps this, so that new files are read the same way. */
typedef struct tc_features {
    int columns;
    const char *const *names; /* of the columns; NULL for "1", "2"... */
    int unnamed_width;        /* columns in the file, if they had no names there */
    tc_spillover spillover;   /* that was compensated, if its count is above 0 */
    double cofactor;          /* above 0: a value was then replaced by asinh(value / cofactor) */
    int glyph_side;           /* above 0: the rows are pictures, from tc_glyphs_sample */
    const char *label_column, *unlabelled; /* may be NULL; `unlabelled` is no class's name */
} tc_features;

typedef struct tc_glyph {
    const float *pixels; /* grey and finite, row by row */
    int width, height;   /* 4096 at most */
} tc_glyph;

/* SOMGPU's input. Each picture is made binary, cropped to its ink, and reduced by box sums to
 * side x side values from 0 to 1. Ink may be dark or light. */
tc_status tc_glyphs_sample(tc_device *device, const tc_glyph *glyphs, size_t count, int side,
                           float *vectors);

/* ---- Design ---- */

/* Node n is at x = n % width, y = n / width. */
typedef struct tc_lattice {
    int width, height;
    bool is_hexagonal; /* odd rows lie half a cell to the right */
    bool is_toroidal;  /* a hexagonal torus has an even height */
} tc_lattice;

typedef enum tc_rule {
    TC_RULE_BATCH,
    TC_RULE_ONLINE,
    TC_RULE_RING /* SOMGPU: unit vectors, the largest dot product wins, a masked update on a ring */
} tc_rule;

/* Each is 0 beyond the radius. The Gaussian's deviation is half the radius. */
typedef enum tc_neighbourhood {
    TC_GAUSSIAN,
    TC_BUBBLE,
    TC_MEXICAN_HAT /* only with the online rule: a batch mean has no use for negative weights */
} tc_neighbourhood;

typedef enum tc_start {
    TC_START_USUAL,  /* random for the ring, and otherwise PCA */
    TC_START_RANDOM, /* anywhere in each column's range */
    TC_START_SAMPLE,
    TC_START_PCA
} tc_start;

/* How the radius and the rate fall. */
typedef enum tc_cooling {
    TC_COOLING_USUAL, /* exponential for the ring, and otherwise linear */
    TC_COOLING_LINEAR,
    TC_COOLING_EXPONENTIAL
} tc_cooling;

typedef enum tc_scaling {
    TC_SCALING_AUTO, /* none if the columns have like ranges, and otherwise standard */
    TC_SCALING_NONE,
    TC_SCALING_STANDARD, /* to mean 0 and deviation 1 */
    TC_SCALING_RANGE     /* to run from 0 to 1 */
} tc_scaling;

/* Zero in any field means its default; docs/som.md lists them. */
typedef struct tc_som_design {
    tc_lattice lattice; /* the ring has width * height nodes */
    tc_rule rule;
    tc_neighbourhood neighbourhood;
    tc_start start;
    tc_scaling scaling;
    int epochs;
    int cooling_epochs;               /* over which the radius falls; it then stays */
    double first_radius, last_radius; /* below 1, a winner moves alone */
    double first_rate, last_rate;     /* at most 1; the batch rule has none */
    tc_cooling cooling;
    /* Above 0: stop, once the radius has fallen, when an epoch moves the nodes by less than this
     * share of their spread. */
    double tolerance;
    uint64_t seed;
} tc_som_design;

/* The design with its defaults filled in, for so many rows. */
tc_status tc_som_complete_design(const tc_som_design *design, size_t rows, tc_som_design *complete);

/* ---- Maps ---- */

typedef struct tc_som tc_som;

typedef struct tc_som_info {
    tc_som_design design; /* with no defaults left */
    tc_features features; /* with names */
    int nodes, columns;
    int epochs_done;
    bool is_trained;               /* all epochs ran, or it converged */
    const float *offsets, *scales; /* a cell becomes (cell - offset) * scale */
    const float *codebook;         /* [nodes][columns], scaled */

    /* From tc_som_label. */
    const uint64_t *hits; /* rows that each node won */
    tc_labels labels;     /* a class for each node, if class_count is above 0 */
} tc_som_info;

/* Reads the rows once, to find the scaling and the start. `design` and `features` may be NULL. */
tc_status tc_som_create(const tc_som_design *design, const tc_features *features,
                        const tc_rows *rows, tc_som **som);
void tc_som_destroy(tc_som *som);

/* Valid until the map is destroyed. */
const tc_som_info *tc_som_describe(const tc_som *som);

/* The codebook in the rows' own units, [nodes][columns]. Setting it makes a start for training. */
void tc_som_get_weights(const tc_som *som, float *weights);
tc_status tc_som_set_weights(tc_som *som, const float *weights);

/* The U-matrix: each node's mean distance from those that touch it, diagonals included. */
void tc_som_heights(const tc_som *som, float *heights);

/* Called now and then, with `done` from 0 to 1. The map is then as its latest whole epoch left it,
 * and may be saved. Returning false ends training with TC_CANCELLED. */
typedef struct tc_som_watcher {
    bool (*progress)(void *context, double done);
    void *context;
} tc_som_watcher;

/* Runs the epochs that are left. Rows that the device has no room for are read again each epoch;
 * the ring alone must hold them all. A seed and a kind of device give the same bits with any number
 * of threads. `watcher` may be NULL. */
tc_status tc_som_train(tc_som *som, tc_device *device, const tc_rows *rows,
                       const tc_som_watcher *watcher);

typedef enum tc_division {
    TC_DIVIDE_ROWS, /* for many rows; the result differs from one rank's by rounding */
    TC_DIVIDE_NODES /* for a large map; one kind of device gives one rank's very bits */
} tc_division;

/* The same for the batch rule, shared among ranks that all give the same map and rows. Each ends
 * with the whole map. A watcher that stops one rank stops them all. */
tc_status tc_som_train_across(tc_som *som, tc_device *device, const tc_rows *rows,
                              const tc_cluster *cluster, tc_division division,
                              const tc_som_watcher *watcher);

/* Takes up the progress of a map that was saved in training. TC_BAD_DATA unless that began as this
 * one does: with the same rows, design and start. */
tc_status tc_som_resume(tc_som *som, const tc_som *checkpoint);

typedef struct tc_som_errors {
    size_t count;        /* of rows that have a cell */
    double quantization; /* mean distance to the winner, in scaled units */
    double topographic;  /* share of rows whose two best nodes do not touch */
} tc_som_errors;

/* Finds each row's node and its distance. A row with no cells has node -1 and distance NaN. Any of
 * the three outputs may be NULL. */
tc_status tc_som_map(const tc_som *som, tc_device *device, const tc_rows *rows, int *nodes,
                     float *distances, tc_som_errors *errors);

/* Counts the hits in `nodes`, from tc_som_map. With `labels`, which may be NULL, it gives each node
 * the commonest class of its rows, or else the class of the nearest node that has one. */
tc_status tc_som_label(tc_som *som, tc_device *device, const int *nodes, size_t count,
                       const tc_labels *labels);

typedef struct tc_som_score {
    size_t count;   /* of rows that have a class and a node */
    size_t unknown; /* of those, how many have a class that the map lacks; they count as wrong */
    double accuracy;
    double macro_f; /* the mean F-score of the classes that these rows have */
} tc_som_score;

/* Compares the classes of `nodes` with the rows' own, by name. */
tc_status tc_som_judge(const tc_som *som, const int *nodes, size_t count, const tc_labels *labels,
                       tc_som_score *score);

/* The file is written whole or not at all. A damaged one, or another kind, is TC_BAD_DATA. */
tc_status tc_som_save(const tc_som *som, const char *path);
tc_status tc_som_load(const char *path, tc_som **som);
tc_status tc_som_decode(const void *bytes, size_t size, tc_som **som);

#ifdef __cplusplus
}
#endif
#endif
