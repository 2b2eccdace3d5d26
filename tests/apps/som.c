/* tercet-som, as a user runs it. */
#include <stdio.h>

#include "shell.h"
#include "tercet/io.h"

static void set_up(void) {
    scratch_enter();
    FILE *table = fopen("a.csv", "w");
    FILE *turned = fopen("b.csv", "w");
    cr_assert(table && turned);
    fputs("<x>,y,kind\n", table);
    fputs("y;<x>\n", turned);
    for (int row = 0; row < 60; row++) {
        fprintf(table, "%d,%d,%s\n", row % 2 * 1000 + row, row % 7, row % 2 ? "=1+1" : "low");
        fprintf(turned, "%d;%d\n", row % 7, row % 2 * 1000 + row);
    }
    fclose(table);
    fclose(turned);
    shell(0, "tercet-som train a.csv -o m --label kind --size 4x3");
}

TestSuite(som, .init = set_up, .fini = scratch_leave);

Test(som, maps_by_column_name_and_keeps_names_as_text) {
    const json_t *figures = shell_json("tercet-som evaluate m a.csv --json");
    cr_assert(number_at(figures, "count") == 60 && number_at(figures, "accuracy") == 1 &&
              number_at(figures, "macro_f") == 1 && number_at(figures, "quantization_error") < 0.5);
    shell(0, "tercet-som map m a.csv >first && tercet-som map m b.csv | cmp - first && cat first");
    ASSERT_CONTAINS(out, "row,node,x,y,distance,label\n1,");
    ASSERT_CONTAINS(out, ",'=1+1\n");
    shell(0, "tercet-som plot m -o pictures && cd pictures && cat u-matrix.svg hits.svg "
             "classes.svg plane-1*");
    ASSERT_CONTAINS(out, "&#60;x&#62;");
    shell(0, "sed 's/<x>/a\xef\xbf\xbe"
             "z/' a.csv >c.csv; tercet-som train c.csv -o n --label kind;"
             "tercet-som plot n -o odd; cat odd/plane-1*");
    ASSERT_CONTAINS(out, "a z");
}

Test(som, exports_what_it_can_start_from) {
    shell(0, "tercet-som export m a.csv -o e && head -qn 2 e.wts e.bm && wc -l <e.umx");
    cr_assert_str_eq(out, "%3 4\n%2\n%3 4\n%60\n4\n");
    shell(0, "tercet-som train b.csv -o n --size 4x3 --init e.wts --epochs 1");
    shell(1, "tercet-som train b.csv -o n --size 3x4 --init e.wts");
    ASSERT_CONTAINS(err, "e.wts: is of a map of size 4x3, not 3x4");
    shell(1, "sed 1,2d e.wts >bare.wts; tercet-som train b.csv -o n --size 4x4 --init bare.wts");
    ASSERT_CONTAINS(err, "12 nodes");
}

Test(som, maps_several_files_as_json) {
    const json_t *rows = shell_json("printf 'y,<x>\\n1,1001\\nNA,NA\\n' >'\"=.csv';"
                                    "tercet-som map m a.csv '\"=.csv' --json");
    cr_assert_eq(json_array_size(rows), 62);
    const json_t *row = json_array_get(rows, 60);
    cr_assert_str_eq(json_string_value(json_object_get(row, "file")), "\"=.csv");
    cr_assert_str_eq(json_string_value(json_object_get(row, "label")), "=1+1");
    cr_assert(number_at(row, "row") == 1 &&
              number_at(row, "node") == number_at(row, "y") * 4 + number_at(row, "x") &&
              number_at(row, "distance") == number_at(json_array_get(rows, 1), "distance"));
    cr_assert_null(json_object_get(json_array_get(rows, 61), "node"));
}

/* The epochs' lines fill the pipe, so training cannot finish before the signal comes. */
Test(som, ctrl_c_saves_and_every_rule_resumes_to_the_same_bytes) {
    const char *const rules[] = {"batch", "online", "ring"};
    for (int i = 0; i < 3; i++) {
        char train[128];
        char command[512];
        snprintf(train, sizeof train,
                 "tercet-som train a.csv --label kind --size 6 --epochs 6000 --threads 1 --rule %s",
                 rules[i]);
        snprintf(command, sizeof command,
                 "exec 3< <(exec %s -o n --verbose 2>&1);"
                 "while read -ru3 line && [[ $line != 'epoch 2/'* ]]; do :; done;"
                 "kill -INT $!; tail -n1 <&3 >&2; wait $!",
                 train);
        shell(1, command);
        ASSERT_CONTAINS(err, "which are in n.checkpoint; add --resume");
        snprintf(command, sizeof command, "%s -o n --resume --seed 2", train);
        shell(1, command);
        ASSERT_CONTAINS(err, "n.checkpoint: the checkpoint was made with other settings");
        snprintf(command, sizeof command,
                 "test ! -e n && %s -o n --resume && %s -o whole && cmp n whole && "
                 "test ! -e n.checkpoint && rm n",
                 train, train);
        shell(0, command);
        ASSERT_CONTAINS(err, "going on from n.checkpoint");
    }
}

/* As under `| tee`, whose reader is gone by the time that the trainer next speaks. */
#define STOP_ENDLESS_TRAINING(before, options)                                                     \
    "exec 3< <(exec " before " tercet-som train a.csv --label kind --size 6 --epochs 9999 "        \
    "--threads 1 --verbose -o n " options " 2>&1);"                                                \
    "while read -ru3 line && [[ $line != 'epoch 2/'* ]]; do :; done;"                              \
    "kill -TERM $!; exec 3<&-; wait $!"

Test(som, forgetting_to_resume_loses_no_checkpoint) {
    shell(1, STOP_ENDLESS_TRAINING("", ""));
    shell(0, "cp n.checkpoint first");
    shell(1, STOP_ENDLESS_TRAINING("prlimit --fsize=600", "--seed 2"));
    shell(0, "cmp first n.checkpoint; test ! -e n.checkpoint~");
    shell(1, STOP_ENDLESS_TRAINING("", "--seed 2"));
    shell(0, "cmp first n.checkpoint~; ! cmp -s first n.checkpoint");
}

Test(som, says_what_the_rows_lack) {
    shell(1, "printf '<x>,y\\nNA,NA\\n' >gaps.csv; tercet-som evaluate m gaps.csv");
    ASSERT_CONTAINS(err, "gaps.csv: the rows have no values");
    shell(0, "tercet-som evaluate m b.csv");
    ASSERT_CONTAINS(err, "no row has a class");
    shell(0, "tercet-som train a.csv -o n --label kind --unlabelled low");
    ASSERT_CONTAINS(err, "is the only class");
}

Test(som, no_verb_overwrites_an_input) {
    shell(1, "cp a.csv n.checkpoint; tercet-som train n.checkpoint -o n");
    ASSERT_CONTAINS(err, "n.checkpoint: is an input");
    shell(1, "cp a.csv e.bm; tercet-som export m e.bm -o e");
    ASSERT_CONTAINS(err, "e.bm: is an input");
    shell(1, "cp m hits.svg; tercet-som plot hits.svg -o .");
    shell(0, "cmp a.csv n.checkpoint && cmp a.csv e.bm && cmp m hits.svg && test ! -e e.wts");
}

Test(som, refuses_before_it_trains) {
    shell(1, "tercet-som train a.csv -o a.csv");
    ASSERT_CONTAINS(err, "is an input");
    shell(1, "tercet-som train a.csv -o nowhere/m");
    cr_assert_null(strstr(err, "device"));
    shell(2, "tercet-som train a.csv -o n --size 4by3");
    shell(1, "head -c 900 m >cut && tercet-som map cut a.csv");
    ASSERT_CONTAINS(err, "cut: ");
}

/* Upright and level bars, of any size and anywhere on the page. */
Test(som, classifies_pictures_and_names_one_that_is_damaged) {
    shell(0, "mkdir -p p/upright p/level");
    for (int i = 0; i < 12; i++) {
        uint8_t pixels[32][32] = {{0}};
        for (int along = i; along < 12 + i + i / 2; along++)
            for (int across = i; across < i + 2 + i / 6; across++)
                pixels[i % 2 ? along : across][i % 2 ? across : along] = 255;
        char path[32];
        snprintf(path, sizeof path, "p/%s/%d.png", i % 2 ? "upright" : "level", i);
        ASSERT_OK(tc_picture_write(path, &(tc_canvas){TC_PIXEL_GREY8, .width = 32, .height = 32},
                                   pixels));
    }
    shell(0, "mv p/upright/5.png . && tercet-som train p -o g && tercet-som map g 5.png");
    ASSERT_CONTAINS(out, ",upright\n");
    shell(1, "head -c 40 5.png >p/level/cut.png && tercet-som evaluate g p");
    ASSERT_CONTAINS(err, "cut.png");
    ASSERT_CONTAINS(out, "accuracy            1.0000");
}
