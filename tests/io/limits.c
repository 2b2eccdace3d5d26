/* Small files that claim to be huge, and huge ones that are. */
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <zlib.h>

#include "make.h"

TestSuite(limits, .init = scratch_enter, .fini = scratch_leave);

static void patch_big(Bytes *file, size_t place, int64_t value, int size) {
    const size_t end = file->size;
    file->size = place;
    put_big(file, value, size);
    file->size = end;
}

static Bytes claim_png(int side) {
    make_png("claim");
    Bytes png = load("claim");
    patch_big(&png, 16, side, 4);
    patch_big(&png, 20, side, 4);
    patch_big(&png, 29, (int64_t)crc32(0, png.data + 12, 17), 4);
    return png;
}

static Bytes claim_jpeg(int side) {
    make_jpeg("claim", (uint8_t[PIXELS]){0}, WIDTH, HEIGHT, 0);
    Bytes jpeg = load("claim");
    const size_t frame =
        (size_t)((uint8_t *)memmem(jpeg.data, jpeg.size, "\xff\xc0", 2) - jpeg.data);
    patch_big(&jpeg, frame + 5, (int64_t)side << 16 | side, 4);
    return jpeg;
}

/* For which libjpeg would hold every coefficient. */
static Bytes claim_progressive_jpeg(int side) {
    Bytes jpeg = claim_jpeg(side);
    ((uint8_t *)memmem(jpeg.data, jpeg.size, "\xff\xc0", 2))[1] = 0xc2;
    ((uint8_t *)memmem(jpeg.data, jpeg.size, "\xff\xda", 2))[8] = 0; /* a scan of means alone */
    return jpeg;
}

static Bytes claim_pnm(int side) {
    Bytes pnm = {0};
    pnm.size = (size_t)sprintf((char *)pnm.data, "P5 %d %d 255\nabc", side, side);
    return pnm;
}

static Bytes claim_text_pnm(int side) {
    Bytes pnm = {0};
    pnm.size = (size_t)sprintf((char *)pnm.data, "P2 %d %d 255\n1 2 3", side, side);
    return pnm;
}

static Bytes claim_npy(int side) {
    char shape[32];
    snprintf(shape, sizeof shape, "%d, %d", side, side);
    return start_npy("|u1", shape);
}

static Bytes claim_bmp(int side) {
    const int fields[] = {100, 0, 54, 40, side, side, 1 | 8 << 16};
    Bytes bmp = {.data = "BM", .size = 2};
    for (size_t i = 0; i < sizeof fields / sizeof *fields; i++)
        put_little(&bmp, fields[i], 4);
    bmp.size = 100;
    return bmp;
}

static Bytes claim_tiff_in(int side, int compression, bool is_tiled) {
    const int strip[][2] = {{256, side}, {257, side}, {258, 8},    {259, compression},
                            {262, 1},    {273, 110},  {278, side}, {279, 10}};
    const int tile[][2] = {{256, side}, {257, side}, {258, 8},   {259, compression},
                           {322, side}, {323, side}, {324, 110}, {325, 10}};
    Bytes tiff = {.data = "II*\0\10\0\0\0\10", .size = 10};
    for (int i = 0; i < 8; i++) {
        const int *field = is_tiled ? tile[i] : strip[i];
        put_little(&tiff, field[0] | 4 << 16 | INT64_C(1) << 32, 8); /* one 32-bit number */
        put_little(&tiff, field[1], 4);
    }
    tiff.size = 120;
    return tiff;
}

static Bytes claim_tiff(int side) {
    return claim_tiff_in(side, 1, false);
}

static Bytes claim_deflated_tiff(int side) {
    return claim_tiff_in(side, 8, false);
}

static Bytes claim_tiled_tiff(int side) {
    return claim_tiff_in(side, 8, true);
}

static Bytes claim_dicom_in(int side, const char *syntax, bool is_compressed) {
    Bytes dicom = {.size = 128};
    put(&dicom, "DICM\2\0\x10\0UI\x14", 12);
    put(&dicom, syntax, 20);
    const int fields[][2] = {{0x10, side}, {0x11, side}, {0x100, 8}};
    for (int i = 0; i < 3; i++) {
        put_little(&dicom, 0x28 | fields[i][0] << 16, 4);
        put(&dicom, "US\2", 4);
        put_little(&dicom, fields[i][1], 2);
    }
    put(&dicom, "\xe0\x7f\x10\0OB\0", 8);
    put_little(&dicom, is_compressed ? -1 : (int64_t)side * side, 4);
    put(&dicom, "\xfe\xff\0\xe0\0\0\0\0\xfe\xff\0\xe0\x44\0\0\0\1\0\0\0\x40", 21);
    dicom.size += 0x44 - 5;
    put(&dicom, "\xfe\xff\xdd\xe0\0\0\0", 8);
    return dicom;
}

static Bytes claim_dicom(int side) {
    return claim_dicom_in(side, "1.2.840.10008.1.2.1", false);
}

static Bytes claim_rle_dicom(int side) {
    return claim_dicom_in(side, "1.2.840.10008.1.2.5", true);
}

/* Version 2, whose extents have 64 bits. */
static Bytes claim_nifti(int side) {
    Bytes nifti = {0};
    put(&nifti, "\x1c\2\0\0n+2\0\r\n\32\n\2\0\10", 16);
    const int extents[] = {2, side, side, 1, 1, 1, 1, 1};
    for (int i = 0; i < 8; i++)
        put_little(&nifti, extents[i], 8);
    nifti.size = 168;
    put_little(&nifti, 544, 8);
    nifti.size = 600;
    return nifti;
}

/* Unlike the resident size, this counts memory that is never touched. */
static long most_kib_mapped(void) {
    char text[4096] = "";
    FILE *status = fopen("/proc/self/status", "r");
    cr_assert(status && fread(text, 1, sizeof text - 1, status) && fclose(status) == 0);
    return strtol(strstr(text, "VmPeak:") + strlen("VmPeak:"), NULL, 10);
}

static tc_status load_claim(Bytes claim) {
    save("claim", &claim);
    return tc_picture_load("claim", &(tc_fit){2, 2, .channels = 1}, (float[4]){0}, NULL);
}

Test(limits, a_claim_is_refused_before_memory_is_taken_for_it) {
    Bytes (*const claims[])(int) = {claim_png,        claim_jpeg,     claim_progressive_jpeg,
                                    claim_pnm,        claim_text_pnm, claim_npy,
                                    claim_bmp,        claim_tiff,     claim_deflated_tiff,
                                    claim_tiled_tiff, claim_dicom,    claim_rle_dicom,
                                    claim_nifti};
    for (size_t i = 0; i < sizeof claims / sizeof *claims; i++) {
        if (load_claim(claims[i](16)) == TC_UNAVAILABLE) /* and otherwise its plugin is loaded */
            continue;
        const long before = most_kib_mapped();
        tc_status status = load_claim(claims[i](60000));
        cr_expect(status == TC_TOO_LARGE && strstr(tc_error_message(), "60000 x 60000"),
                  "claim %zu: %s", i, tc_error_message());
        status = load_claim(claims[i](16000));
        cr_expect_eq(status, TC_BAD_DATA, "claim %zu, within the limits: %s", i,
                     tc_error_message());
        cr_expect_lt(most_kib_mapped() - before, 32 << 10, "claim %zu", i);
    }
}

/* The file is sparse, and takes no room. */
Test(limits, the_last_slice_beyond_2_to_the_32_voxels_is_right) {
    const Bytes header = start_npy("|u1", "4100, 1024, 1024");
    save("stack.npy", &header);
    const int file = open("stack.npy", O_WRONLY);
    cr_assert_eq(pwrite(file, "\7\11", 2, (off_t)header.size + (INT64_C(4100) << 20) - 2), 2);
    close(file);
    tc_picture *picture = open_picture("stack.npy");
    float row[1024];
    ASSERT_OK(tc_picture_read(picture, 4099, 1023, 1, row));
    cr_assert(row[1021] == 0 && row[1022] == 7 && row[1023] == 9);
    tc_picture_close(picture);
}
