#include <zlib.h>

#include "make.h"

TestSuite(nifti, .init = scratch_enter, .fini = scratch_leave);

enum {
    FRAMES = 3,
    VOXELS = FRAMES * PIXELS,
    SFORM_AT = 280,
    DATA_AT = 352
};

static void put_float(Bytes *bytes, float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    put_little(bytes, bits, 4);
}

/* Stored axis i runs along upright axis along[i], backwards if bit i of `flips` is set. */
static Bytes make_volume(const int along[3], int flips) {
    const int upright[] = {WIDTH, HEIGHT, FRAMES};
    const float towards_ras[] = {-0.5F, -0.75F, 2}; /* the left, the back, the head */
    Bytes file = {0};
    put_little(&file, 348, 4);
    file.size = 40;
    put_little(&file, 3, 2);
    for (int i = 0; i < 3; i++)
        put_little(&file, upright[along[i]], 2);
    file.size = 70;
    put_little(&file, 2 | 8 << 16, 4); /* unsigned bytes */
    file.size = 80;
    for (int i = 0; i < 3; i++)
        put_float(&file, towards_ras[along[i]] * (along[i] < 2 ? -1 : 1));
    file.size = 108;
    put_float(&file, DATA_AT);
    put_float(&file, 2);    /* slope */
    put_float(&file, -100); /* intercept */
    file.data[254] = 1;     /* the sform counts */
    file.size = SFORM_AT;
    for (int row = 0; row < 3; row++) {
        for (int i = 0; i < 3; i++)
            put_float(&file, along[i] == row ? towards_ras[row] * (flips >> i & 1 ? -1 : 1) : 0);
        put_float(&file, 12.5F);
    }
    file.size = 344;
    put(&file, "n+1\0\0\0\0", 8);
    for (int voxel = 0; voxel < VOXELS; voxel++) {
        int at[3] = {0};
        for (int i = 0, rest = voxel; i < 3; rest /= upright[along[i++]]) {
            const int extent = upright[along[i]];
            at[along[i]] = flips >> i & 1 ? extent - 1 - rest % extent : rest % extent;
        }
        put_little(&file, shade(at[0], at[1], at[2]), 1);
    }
    return file;
}

static void save_gzipped(const char *path, const Bytes *bytes) {
    gzFile file = gzopen(path, "wb");
    cr_assert(file);
    gzwrite(file, bytes->data, (unsigned)bytes->size);
    cr_assert_eq(gzclose(file), Z_OK);
}

Test(nifti, any_order_of_axes_is_upright_and_its_mask_lies_over_it) {
    static const int orders[][3] = {{0, 1, 2}, {1, 2, 0}, {0, 2, 1}, {1, 0, 2}};
    uint8_t mask[VOXELS];
    fill_shades(mask, FRAMES);
    for (int i = 0; i < 4 * 8; i++) {
        const Bytes volume = make_volume(orders[i / 8], i % 8);
        save("plain", &volume);
        save_gzipped("zipped", &volume);
        assert_shades("plain", FRAMES, 2, -100, 0);
        assert_shades("zipped", FRAMES, 2, -100, 0);

        tc_picture *picture = open_picture("zipped");
        const double *spacing = tc_picture_describe(picture)->spacing;
        cr_assert(spacing[0] == 0.5 && spacing[1] == 0.75 && spacing[2] == 2);
        ASSERT_OK(tc_picture_write("mask.nii", &(tc_canvas){.over = picture}, mask));
        tc_picture_close(picture);
        const Bytes written = load("mask.nii");
        cr_assert_eq(written.size, volume.size);
        cr_assert_arr_eq(written.data + SFORM_AT, volume.data + SFORM_AT, volume.size - SFORM_AT);
        assert_shades("mask.nii", FRAMES, 1, 0, 0);
    }
}

Test(nifti, a_short_or_damaged_file_is_noticed) {
    uint8_t pixels[VOXELS];
    fill_shades(pixels, FRAMES);
    const tc_canvas canvas = {.width = WIDTH, .height = HEIGHT, .frames = FRAMES};
    ASSERT_OK(tc_picture_write("new.nii", &canvas, pixels));
    ASSERT_OK(tc_picture_write("new.nii.gz", &canvas, pixels));
    assert_shades("new.nii.gz", FRAMES, 1, 0, 0);
    assert_cuts_are_noticed("new.nii");
    assert_cuts_are_noticed("new.nii.gz");

    Bytes damaged = load("new.nii.gz");
    damaged.data[damaged.size - 6] ^= 1; /* in the checksum */
    save("damaged.nii.gz", &damaged);
    ASSERT_FAILS(read_through("damaged.nii.gz"), TC_BAD_DATA, "damaged");
}
