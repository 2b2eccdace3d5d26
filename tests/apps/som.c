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
}

Test(som, exports_what_it_can_start_from) {
    shell(0, "tercet-som export m a.csv -o e && head -qn 2 e.wts e.bm && wc -l <e.umx");
    cr_assert_str_eq(out, "%3 4\n%2\n%3 4\n%60\n4\n");
    shell(0, "tercet-som train b.csv -o n --size 4x3 --init e.wts --epochs 1");
    shell(1, "tercet-som train b.csv -o n --size 4x4 --init e.wts");
    ASSERT_CONTAINS(err, "12 nodes");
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
