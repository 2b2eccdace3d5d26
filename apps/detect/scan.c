#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#include "common/output.h"
#include "common/progress.h"
#include "core/file.h"
#include "core/memory.h"
#include "front/inputs.h"
#include "verbs.h"

enum {
    STEPS = 5,            /* thresholds in the report, from the one given towards 1 */
    PATCHES_A_SLICE = 400 /* as a guess at the work */
};

static const char *output_folder, *truth_folder, *positive_name;
static double threshold = 0.6;
static int takes_stacks;

typedef struct Scan {
    Work *work;
    Inputs inputs;
    json_t *taken; /* as keys: the real paths of the inputs, and of the outputs so far */
    json_t *masks; /* the paths of the pictures in the folder of --truth, by name_of */
    FILE *table;   /* regions.csv, in memory */
    size_t slices, region_count;
    tc_finds finds[STEPS];

    /* Of the picture at hand. */
    const char *path;
    tc_picture *picture, *mask;
    tc_regions regions, truth;
    char *stem; /* of its outputs' paths */
} Scan;

static double threshold_at(int step) {
    return threshold + (1 - threshold) * step / STEPS;
}

/* ---- Pictures of the results ---- */

static tc_status mark_taken(Scan *scan, const char *path) {
    char real[PATH_MAX];
    if (realpath(path, real) && json_object_set_new_nocheck(scan->taken, real, json_null()) != 0)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    return TC_OK;
}

static bool is_taken(const Scan *scan, const char *path) {
    char real[PATH_MAX];
    return realpath(path, real) && json_object_get(scan->taken, real);
}

/* The last part of the path, without its endings if they are a picture's. */
static char *name_of(const char *path) {
    size_t end = strlen(path);
    while (end > 1 && path[end - 1] == '/')
        end--;
    const char *slash = memrchr(path, '/', end);
    const char *name = slash ? slash + 1 : path;
    end -= name - path;
    if (end > 3 && strncmp(name + end - 3, ".gz", 3) == 0)
        end -= 3;
    const char *dot = memrchr(name, '.', end);
    return memory_printf("%.*s", (int)(dot && dot > name ? (size_t)(dot - name) : end), name);
}

/* A name that is an input's, or an earlier picture's, becomes NAME.2, NAME.3 and so on. */
static tc_status draw(void *context, const tc_scanned *scanned) {
    Scan *scan = context;
    char slice[16] = "";
    if (tc_picture_describe(scan->picture)->frames > 1)
        snprintf(slice, sizeof slice, ".z%03d", scanned->heat.slice);
    char copy[16] = "";
    for (int number = 2;; snprintf(copy, sizeof copy, ".%d", number++)) {
        AUTO_FREE char *heat =
            memory_printf("%s/%s%s%s.heat.png", output_folder, scan->stem, copy, slice);
        AUTO_FREE char *overlay =
            memory_printf("%s/%s%s%s.overlay.png", output_folder, scan->stem, copy, slice);
        if (!heat || !overlay)
            return TC_OUT_OF_MEMORY;
        if (is_taken(scan, heat) || is_taken(scan, overlay))
            continue;
        TRY(tc_plot_scan_heat(scanned, heat));
        TRY(tc_plot_scan_overlay(scanned, overlay));
        return mark_taken(scan, heat);
    }
}

/* ---- Regions ---- */

static void write_regions(Scan *scan) {
    const tc_picture_info *info = tc_picture_describe(scan->picture);
    for (size_t i = 0; i < scan->regions.count; i++) {
        const tc_region *region = &scan->regions.items[i];
        const double place[3] = {region->x, region->y, region->slice};
        const tc_box box = region->box;
        output_csv_text_to(scan->table, scan->path);
        fprintf(scan->table, ",%ld,%.1f,%.1f,%.4f", lround(region->slice), region->x, region->y,
                region->score);
        for (int axis = 0; axis < 3; axis++)
            if (info->spacing[axis] > 0)
                fprintf(scan->table, ",%.2f", place[axis] * info->spacing[axis]);
            else
                fputc(',', scan->table);
        fprintf(scan->table, ",%d,%d,%d,%d,%d,%d\n", box.left, box.top, box.right, box.bottom,
                box.first_slice, box.last_slice);
    }
    scan->slices += info->frames;
    scan->region_count += scan->regions.count;
}

static tc_status note_mask(Scan *scan, const char *path) {
    AUTO_FREE char *name = name_of(path);
    if (!name || json_object_set_new_nocheck(scan->masks, name, json_string_nocheck(path)) != 0)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    return mark_taken(scan, path);
}

static tc_status list_masks(Scan *scan) {
    struct stat folder;
    if (stat(truth_folder, &folder) != 0 || !S_ISDIR(folder.st_mode))
        return FAIL(TC_FILE_FAILED, "%s: --truth needs a folder of masks", truth_folder);
    tc_files *files;
    TRY(tc_files_list(truth_folder, false, (tc_listener){0}, &files));
    tc_status status = TC_OK;
    for (size_t i = 0; i < files->count && status == TC_OK; i++)
        status = note_mask(scan, files->paths[i]);
    tc_files_destroy(files);
    return status;
}

/* The mask is the picture in the folder, or the folder of slices there, with the same name. */
static tc_status read_truth(Scan *scan) {
    AUTO_FREE char *series = memory_printf("%s/%s", truth_folder, scan->stem);
    if (!series)
        return TC_OUT_OF_MEMORY;
    const char *path = json_string_value(json_object_get(scan->masks, scan->stem));
    const tc_status status =
        tc_picture_open(path ? path : series, &(tc_picture_options){.labels = true}, &scan->mask);
    if (status != TC_OK)
        return FAIL(status, "its mask: %s", tc_error_message());
    const tc_picture_info *a = tc_picture_describe(scan->picture);
    const tc_picture_info *b = tc_picture_describe(scan->mask);
    if (a->width != b->width || a->height != b->height || a->frames != b->frames)
        return FAIL(TC_BAD_DATA, "its mask has another size");
    return tc_mask_regions(scan->mask, &scan->truth);
}

static tc_status scan_picture(Scan *scan) {
    const tc_finder *finder = scan->work->finder;
    scan->stem = name_of(scan->path);
    if (!scan->stem)
        return TC_OUT_OF_MEMORY;
    TRY(tc_picture_open(scan->path, &(tc_picture_options){.listener = command_listener()},
                        &scan->picture));
    if (tc_finder_describe(finder)->design.window.width == 0 && looks_like_ct(scan->picture))
        return FAIL(TC_BAD_DATA, "it is CT, but the model has no CT window; train with --window "
                                 "set to the one that its patches were cut with");
    if (truth_folder)
        TRY(read_truth(scan));
    TRY(tc_scan_picture(finder, scan->work->job.device, scan->picture,
                        &(tc_scan_options){threshold, draw, scan}, &scan->regions));
    write_regions(scan);
    for (int step = 0; step < STEPS; step++)
        tc_regions_judge(&scan->regions, &scan->truth, threshold_at(step), &scan->finds[step]);
    return TC_OK;
}

/* One picture that fails is named and counted, and stops no other. */
static void scan_path(Scan *scan, const char *path) {
    scan->path = path;
    if (scan_picture(scan) != TC_OK) {
        const bool is_named = strncmp(tc_error_message(), path, strlen(path)) == 0;
        command_say("%s%s%s", is_named ? "" : path, is_named ? "" : ": ", tc_error_message());
        scan->work->job.reading.unreadable++;
    }
    tc_picture_close(scan->picture);
    tc_picture_close(scan->mask);
    scan->picture = scan->mask = NULL;
    tc_regions_clear(&scan->regions);
    tc_regions_clear(&scan->truth);
    memory_free(scan->stem);
}

/* ---- The verb ---- */

static double false_regions_a_slice(const Scan *scan, int step) {
    return (double)scan->finds[step].false_regions / (double)scan->slices;
}

static void print_report(const Scan *scan) {
    printf("%zu regions in %zu slices; see %s/regions.csv.\n", scan->region_count, scan->slices,
           output_folder);
    if (!truth_folder)
        return;
    puts("\nscore from   found    false regions a slice");
    for (int step = 0; step < STEPS; step++)
        printf("%10.2f %4zu/%-4zu %10.2f\n", threshold_at(step), scan->finds[step].found,
               scan->finds[step].objects, false_regions_a_slice(scan, step));
}

static json_t *report_as_object(const Scan *scan) {
    json_auto_t *curve = json_array();
    for (int step = 0; step < STEPS; step++) {
        const tc_finds *finds = &scan->finds[step];
        json_t *point =
            json_pack("{sf sI sI so sf}", "threshold", threshold_at(step), "objects",
                      (json_int_t)finds->objects, "found", (json_int_t)finds->found, "sensitivity",
                      output_number((double)finds->found / (double)finds->objects),
                      "false_regions_a_slice", false_regions_a_slice(scan, step));
        if (json_array_append_new(curve, point) != 0)
            return NULL;
    }
    return json_pack("{sI sI sO*}", "slices", (json_int_t)scan->slices, "regions",
                     (json_int_t)scan->region_count, "curve", truth_folder ? curve : NULL);
}

static tc_status scan_all(Scan *scan, const char *const *paths, size_t count) {
    for (size_t i = 0; i < count; i++)
        TRY(mark_taken(scan, paths[i]));
    TRY(work_open_device(scan->work, PATCHES_A_SLICE * ((double)count + 1)));
    fputs("file,slice,x,y,score,x_mm,y_mm,z_mm,left,top,right,bottom,first_slice,last_slice\n",
          scan->table);
    for (size_t i = 0; i < count; i++) {
        scan_path(scan, paths[i]);
        progress_show("scanning", (double)(i + 1) / (double)count);
    }
    progress_erase();
    return TC_OK;
}

static tc_status scan_operands(Scan *scan, const char *const *operands, size_t count) {
    if (takes_stacks)
        return scan_all(scan, operands, count);
    TRY(inputs_take(&scan->inputs, false));
    return scan_all(scan, (const char *const *)scan->inputs.paths, scan->inputs.count);
}

static tc_status scan_into_table(Scan *scan, const char *const *operands, size_t count,
                                 const char *table_path) {
    char *text = NULL;
    size_t size = 0;
    scan->table = open_memstream(&text, &size);
    if (!scan->table)
        return FAIL(TC_OUT_OF_MEMORY, "out of memory");
    tc_status status = scan_operands(scan, operands, count);
    const bool is_whole = !ferror(scan->table);
    if ((fclose(scan->table) != 0 || !is_whole) && status == TC_OK)
        status = FAIL(TC_OUT_OF_MEMORY, "out of memory");
    if (status == TC_OK && scan->slices > 0)
        status = file_replace(table_path, text, size);
    free(text);
    return status;
}

static tc_status run(const char *const *operands, size_t count) {
    REQUIRE(output_folder, "expected -o FOLDER, where the results go");
    REQUIRE(threshold > 0 && threshold <= 1, "--threshold takes a score above 0, up to 1");
    DECLARE_WORK(work);
    TRY(work_load(&work, operands[0]));
    REQUIRE(!positive_name || tc_finder_set_positive(work.finder, positive_name) == TC_OK,
            "--positive: %s", tc_error_message());
    REQUIRE(tc_finder_describe(work.finder)->positive >= 0,
            "the model has several classes; name the one to look for with --positive");
    AUTO_FREE char *table_path = NULL;
    TRY(job_place_plot(output_folder, "regions.csv", operands[0], &table_path));
    for (size_t i = 0; i < count; i++)
        TRY(file_check_distinct(table_path, operands[i]));

    json_auto_t *taken = json_object();
    json_auto_t *masks = json_object();
    Scan scan = {.work = &work,
                 .inputs = {.operands = operands + 1, .failures = &work.job.reading.unreadable},
                 .taken = taken,
                 .masks = masks};
    TRY(mark_taken(&scan, operands[0]));
    if (truth_folder)
        TRY(list_masks(&scan));
    const tc_status status = scan_into_table(&scan, operands + 1, count - 1, table_path);
    inputs_release(&scan.inputs);
    TRY(status);
    if (scan.slices > 0 && shared_options.json)
        TRY(output_json(report_as_object(&scan)));
    else if (scan.slices > 0)
        print_report(&scan);
    return job_conclude(&work.job, "any others were scanned");
}

static struct poptOption options[] = {
    OPTION_OUTPUT(&output_folder, "for NAME.heat.png, NAME.overlay.png and regions.csv", "FOLDER"),
    OPTION_WITH_DEFAULT("threshold", DOUBLE, &threshold, "the least score of a region", "SCORE"),
    OPTION("positive", STRING, &positive_name, "the class to look for (default: the model's)",
           "CLASS"),
    OPTION("stack", NONE, &takes_stacks, "take each folder as one series of slices", NULL),
    OPTION("truth", STRING, &truth_folder,
           "masks named as the slices: report what was found against false regions", "FOLDER"),
    JSON_OPTION,
    DEVICE_OPTIONS,
    POPT_TABLEEND};

const Verb scan_verb = {.name = "scan",
                        .operands = "MODEL SLICE... -o FOLDER",
                        .summary = "Find regions in whole slices or volumes.",
                        .least = 2,
                        .most = ANY_NUMBER,
                        .options = options,
                        .run = run};
