#ifndef TERCET_IO_PICTURE_H
#define TERCET_IO_PICTURE_H

#include "io/source.h"

struct tc_picture {
    tc_picture_info info;
    bool labels;
    tc_files *files; /* one, or one for each frame, in order */
    Source *source;  /* the only one of them that is open */
    size_t open_file;
    bool has_window; /* found from the values */
    tc_window window;
};

/* Opens the file that holds a frame as picture->source, and gives the frame's number in it. */
tc_status picture_turn_to(tc_picture *picture, int frame, int *frame_in_file);

#endif
