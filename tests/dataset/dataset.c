#include <criterion/criterion.h>
#include <stdio.h>
#include <sys/stat.h>

#include "core/memory.h"
#include "support/scratch.h"
#include "tercet/dataset.h"

/* Listing decodes nothing, so the pictures may be empty. */
static void make_pictures(void) {
    scratch_enter();
    const char *const folders[] = {"set", "set/ill", "set/ill/p7", "set/well"};
    const char *const files[] = {"set/ill/p1_a.png", "set/ill/p7/x.png", "set/well/p1_b.JPG",
                                 "set/well/p2_a.png", "set/well/x.png"};
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        cr_assert_eq(mkdir(folders[i], 0777), 0);
    for (size_t i = 0; i < COUNT_OF(files); i++)
        scratch_write(files[i], "");
}

TestSuite(dataset, .init = make_pictures, .fini = scratch_leave);

/* "name=class/group " for each picture, or the message of the failure. */
static const char *opened(const char *table, tc_dataset_options options) {
    static char text[512];
    if (table)
        scratch_write(options.table = "labels.csv", table);
    tc_dataset *dataset;
    if (tc_dataset_open("set/", &options, &dataset) != TC_OK)
        return tc_error_message();
    const tc_files *files = dataset->files;
    char *end = text;
    for (size_t i = 0; i < files->count; i++) {
        end +=
            sprintf(end, "%s=%s", basename(files->paths[i]), files->class_names[files->classes[i]]);
        end += dataset->groups ? sprintf(end, "/%zu ", dataset->groups[i]) : sprintf(end, " ");
    }
    tc_dataset_destroy(dataset);
    return text;
}

static const tc_dataset_options usual = {0};

Test(dataset, a_pattern_groups_across_classes_and_folders) {
    cr_assert_str_eq(opened(NULL, (tc_dataset_options){.group_pattern = "^p(\\d+)[_/]"}),
                     "p1_a.png=ill/0 x.png=ill/1 p1_b.JPG=well/0 p2_a.png=well/2 x.png=well/3 ");
    cr_assert_str_eq(opened(NULL, (tc_dataset_options){.group_pattern = "_(a)|(x)"}),
                     "p1_a.png=ill/0 x.png=ill/1 p1_b.JPG=well/2 p2_a.png=well/0 x.png=well/1 ");
    ASSERT_CONTAINS(opened(NULL, (tc_dataset_options){.group_pattern = "q"}), "matches no picture");
    ASSERT_CONTAINS(opened(NULL, (tc_dataset_options){.group_pattern = "("}), "parenthesis");
}

Test(dataset, folders_that_differ_only_in_case_are_refused) {
    cr_assert_eq(mkdir("set/Well", 0777), 0);
    scratch_write("set/Well/y.png", "");
    ASSERT_CONTAINS(opened(NULL, usual), "Well and well differ only in case");
}

#ifdef HAS_DICOM
/* A CT slice of one pixel, with implicit types. */
static const char SLICE[] = "DICM\2\0\x10\0UI\x12\0"
                            "1.2.840.10008.1.2\0"
                            "\x08\0\x60\0\2\0\0\0CT"
                            "\x28\0\x04\0\x0c\0\0\0MONOCHROME2 "
                            "\x28\0\x10\0\2\0\0\0\1\0"
                            "\x28\0\x11\0\2\0\0\0\1\0"
                            "\x28\0\0\1\2\0\0\0\x10\0"
                            "\x28\0\1\1\2\0\0\0\x10\0"
                            "\xe0\x7f\x10\0\2\0\0\0\1"; /* and the string's own 0 */

Test(dataset, ct_is_found_wherever_it_stands) {
    for (int is_there = 0; is_there < 2; is_there++) {
        FILE *file = fopen("set/well/z.dcm", "wb");
        cr_assert(file && fseek(file, 128, SEEK_SET) == 0);
        fwrite(SLICE, sizeof SLICE, is_there, file);
        cr_assert_eq(fclose(file), 0);
        tc_dataset *dataset;
        bool has_ct;
        ASSERT_OK(tc_dataset_open("set", NULL, &dataset));
        ASSERT_OK(tc_dataset_has_ct(dataset, &has_ct));
        cr_assert_eq(has_ct, is_there);
        tc_dataset_destroy(dataset);
    }
}
#endif

Test(dataset, tables_as_people_save_them_give_the_same_labels) {
    const char *const tables[] = {
        "file,label\nill/p1_a.png,B\np7/x.png,A\np1_b.JPG,B\n",
        "p1_a.png,B\np7/x.png,A\np1_b.JPG,B\n",
        "\xef\xbb\xbfUrteil;Bild\r\nB;p1_a\r\n\r\nA;.\\ill\\p7\\x\r\nb;P1_B.jpg\r\n",
        "age,image_id,dx\n3,set/ill/p1_a,B\n4,p7/x,A\n5,p1_b,B\n6,p2_a,\n7,test/p2_a,A\n"};
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        cr_assert_str_eq(opened(tables[i], usual), "p1_a.png=B x.png=A p1_b.JPG=B ", "table %zu",
                         i);
}

Test(dataset, a_missing_label_is_no_class_and_a_whole_number_is_one) {
    cr_assert_str_eq(opened("file,label\np1_a,nan\np7/x,?\np1_b,None\np2_a,-\nwell/x,n/a\n", usual),
                     "p1_b.JPG=None p2_a.png=- ");
    cr_assert_str_eq(opened("file,label\np1_a,1.0\np1_a,1\np7/x,1\np1_b,-1.0\np2_a,1.05\n", usual),
                     "p1_a.png=1 x.png=1 p1_b.JPG=-1 p2_a.png=1.05 ");
}

Test(dataset, a_column_can_name_the_groups) {
    cr_assert_str_eq(
        opened("lesion,file,grade\nL1,p1_a,0\n,p7/x,0\nL1,p1_b,1\n,p2_a,1\n",
               (tc_dataset_options){.label_column = "grade", .group_column = "lesion"}),
        "p1_a.png=0/0 x.png=0/1 p1_b.JPG=1/0 p2_a.png=1/2 ");
}

Test(dataset, an_ambiguous_table_is_refused_with_the_cause) {
    ASSERT_CONTAINS(opened("file,label\np1_a,A\nx.png,B\n", usual),
                    "row 3: x.png could be several");
    ASSERT_CONTAINS(opened("file,label\np1_a,A\np1_a.png,B\n", usual), "rows 2 and 3");
    ASSERT_CONTAINS(opened("file,age,sex\np1_a,3,f\np1_b,4,m\n", usual), "among: file, age, sex");
    ASSERT_CONTAINS(opened("file,id\np1_a,1\np1_b,2\n", (tc_dataset_options){.group_column = "id"}),
                    "both the classes and the groups");
    ASSERT_CONTAINS(opened("file,label\n1_a.png,A\nz.png,B\n", usual), "no row names a picture");
}
