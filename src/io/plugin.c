#include "io/plugin.h"

#include <dlfcn.h>
#include <limits.h>
#include <link.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "core/memory.h"

/* The folder of the shared library that holds this code, or else of the program. */
static bool find_own_folder(char folder[PATH_MAX]) {
    static const char landmark = 0;
    Dl_info info;
    void *found = NULL;
    dladdr1(&landmark, &info, &found, RTLD_DL_LINKMAP);
    const struct link_map *object = found;
    if (!realpath(object && object->l_name[0] ? object->l_name : "/proc/self/exe", folder))
        return false;
    *strrchr(folder, '/') = '\0';
    return true;
}

static char *locate(const char *name) {
    const char *chosen = secure_getenv("TERCET_PLUGINS");
    if (chosen && *chosen)
        return memory_printf("%s/%s.so", chosen, name);

    char own[PATH_MAX];
    if (find_own_folder(own)) {
        static const char *const beside[] = {"tercet", PLUGINS_FROM_PROGRAMS, "../lib/tercet"};
        for (size_t i = 0; i < COUNT_OF(beside); i++) {
            char *path = memory_printf("%s/%s/%s.so", own, beside[i], name);
            if (!path || access(path, F_OK) == 0)
                return path;
            memory_free(path);
        }
    }
    /* A program that is linked statically, and lies elsewhere. The .deb has a prefix of its own. */
    static const char packaged[] = "/usr/bin/" PLUGINS_FROM_PROGRAMS;
    const bool is_packaged = access(PLUGINS_INSTALLED, F_OK) != 0 && access(packaged, F_OK) == 0;
    return memory_printf("%s/%s.so", is_packaged ? packaged : PLUGINS_INSTALLED, name);
}

const void *plugin_load(const char *name, const char *symbol) {
    AUTO_FREE char *path = locate(name);
    if (!path)
        return NULL;
    void *library = dlopen(path, RTLD_LAZY | RTLD_LOCAL);
    const void *found = library ? dlsym(library, symbol) : NULL;
    if (!found)
        status_explain("%s", dlerror());
    return found;
}
