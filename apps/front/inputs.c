#include "front/inputs.h"

#include <errno.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "common/command.h"
#include "core/memory.h"
#include "tercet/io.h"

enum {
    MOST_TAKEN_EAGERLY = 4096
};

static tc_status append(Inputs *inputs, const char *path) {
    if (inputs->count == inputs->room) {
        char **paths = memory_resized(inputs->paths, 2 * inputs->room + 1, sizeof *paths);
        if (!paths)
            return TC_OUT_OF_MEMORY;
        inputs->paths = paths;
        inputs->room = 2 * inputs->room + 1;
    }
    char *copy = inputs->paths[inputs->count] = memory_printf("%s", path);
    inputs->count += copy != NULL;
    return copy ? TC_OK : TC_OUT_OF_MEMORY;
}

static tc_status expand(Inputs *inputs, const char *path) {
    tc_files *files;
    tc_status status = tc_files_list(path, true, command_listener(), &files);
    if (status == TC_OK && files->count == 0)
        status = FAIL(TC_BAD_DATA, "%s: holds no pictures", path);
    if (status != TC_OK) {
        command_say("%s", tc_error_message());
        ++*inputs->failures;
        tc_files_destroy(files);
        return TC_OK;
    }
    for (size_t i = 0; i < files->count && status == TC_OK; i++)
        status = append(inputs, files->paths[i]);
    tc_files_destroy(files);
    return status;
}

static tc_status take_line(Inputs *inputs) {
    char *line = NULL;
    size_t room = 0;
    tc_status status = TC_OK;
    if (getline(&line, &room, stdin) < 0) {
        inputs->operands++;
        if (ferror(stdin))
            status = FAIL(TC_FILE_FAILED, "standard input: %s", strerror(errno));
    } else {
        line[strcspn(line, "\r\n")] = '\0';
        const char *path = line + (strncmp(line, "\ufeff", 3) == 0 ? 3 : 0); /* a byte order mark */
        status = *path ? expand(inputs, path) : TC_OK;
    }
    free(line);
    return status;
}

static bool is_input_waiting(void) {
    return poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, 0) > 0;
}

static void forget_paths(Inputs *inputs) {
    while (inputs->count > 0)
        memory_free(inputs->paths[--inputs->count]);
}

tc_status inputs_take(Inputs *inputs, bool is_eager) {
    forget_paths(inputs);
    while (*inputs->operands) {
        if (strcmp(*inputs->operands, "-") != 0)
            TRY(expand(inputs, *inputs->operands++));
        else if (is_eager && inputs->count > 0 &&
                 (inputs->count >= MOST_TAKEN_EAGERLY || !is_input_waiting()))
            break;
        else
            TRY(take_line(inputs));
    }
    return TC_OK;
}

void inputs_release(Inputs *inputs) {
    forget_paths(inputs);
    memory_free(inputs->paths);
}
