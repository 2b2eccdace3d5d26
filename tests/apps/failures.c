/* Every verb that writes, under a full disk, a kill and closed streams. */
#include <fcntl.h>
#include <linux/filter.h>
#include <linux/seccomp.h>
#include <signal.h>
#include <stddef.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "core/memory.h"
#include "shell.h"

TestSuite(failures, .init = scratch_enter, .fini = scratch_leave);

typedef struct Verb {
    const char *line;
    bool writes; /* files, all of them in out/ */
    bool prints;
} Verb;

static void run(int status, const char *before, const Verb *verb, const char *after) {
    AUTO_FREE char *script = memory_printf("%s %s %s", before, verb->line, after);
    shell(status, script);
}

/* The old files are marked, so that a new one is told from them. */
#define SPOIL_OUTPUTS                                                                              \
    "rm -rf whole old; cp -r out whole; find out -type f -exec truncate -s +1 {} +; cp -r out old"
#define RESTORE_OUTPUTS "rm -r out; mv whole out"
#define ASSERT_OLD_OR_WHOLE                                                                        \
    "for file in $(find old out -type f -printf '%P\\n'); do "                                     \
    "cmp -s {out,old}/$file || cmp {out,whole}/$file; done"

/* No room at all, and then too little for the end of the largest file. Messages go through a pipe,
 * which the limit spares. */
static void fill_the_disk(const Verb *verb) {
    static const char *const limits[] = {"set -o pipefail; prlimit --fsize=0",
                                         "set -o pipefail; prlimit --fsize=$(($(find whole -type f "
                                         "-printf '%s\\n' | sort -n | tail -1) - 1))"};
    shell(0, SPOIL_OUTPUTS);
    for (size_t i = 0; i < COUNT_OF(limits); i++) {
        run(1, limits[i], verb, "2>&1 | cat");
        ASSERT_CONTAINS(out, "out/");
        ASSERT_CONTAINS(out, "File too large");
        shell(0, ASSERT_OLD_OR_WHOLE);
    }
    shell(0, RESTORE_OUTPUTS);
}

/* From now on a process dies, as if of SIGKILL, at the worst moment: when a draft is complete and
 * is about to be put in place. */
static bool kill_at_fsync(void) {
    struct sock_filter steps[] = {
        BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(struct seccomp_data, nr)),
        BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_fsync, 0, 1),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_KILL_PROCESS),
        BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW)};
    return prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 &&
           prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER,
                 &(struct sock_fprog){COUNT_OF(steps), steps}) == 0;
}

static void kill_each(const Verb *verbs, size_t count) {
    if (!kill_at_fsync())
        cr_skip_test("there is no seccomp, with which to kill a program");
    const int nameless = open(".", O_TMPFILE | O_WRONLY, 0600);
    close(nameless);
    shell(0, "cp -r out kept");
    for (const Verb *verb = verbs; verb < verbs + count; verb++)
        if (verb->writes)
            run(128 + SIGSYS, "ulimit -c 0;", verb, "|| exit");
    shell(0, nameless >= 0 ? "diff -r kept out" : "diff -r -x '.draft-*' kept out");
}

static void try_all(const Verb *verbs, size_t count) {
    setenv("OMP_THREAD_LIMIT", "1", 1);
    for (const Verb *verb = verbs; verb < verbs + count; verb++) {
        shell(0, "rm -rf out; mkdir -p out all");
        run(0, "", verb, "<&-");
        if (verb->writes)
            fill_the_disk(verb);
        if (verb->prints) {
            run(1, "", verb, ">/dev/full");
            ASSERT_CONTAINS(err, "standard output: No space left");
        }
        shell(0, "cp -r out/. all");
    }
    shell(0, "cp -r all/. out");
    kill_each(verbs, count);
}

Test(failures, classifiers) {
    static const Verb verbs[] = {
        {"tercet-xray train set -o out/m --epochs 1 --size 8x8 --layers 'conv 2' --plots out", true,
         true},
        {"tercet-xray predict all/m set --heat-maps out", true, true},
        {"tercet-xray evaluate all/m set --plots out --json", true, true},
        {"tercet-xray quantize all/m set -o out/m8", true, false},
        {"tercet-xray average all/m all/m -o out/mean", true, false},
#if HAS_ONNX
        {"tercet-xray export all/m -o out/m.onnx", true, false},
        {"tercet-xray import all/m.onnx -o out/back", true, false},
#endif
    };
    shell(0, "tercet draw xray set --count 12");
    try_all(verbs, COUNT_OF(verbs));
}

Test(failures, maps) {
    static const Verb verbs[] = {{"tercet-som train t.csv -o out/m --size 3x2", true, true},
                                 {"tercet-som map all/m t.csv", false, true},
                                 {"tercet-som plot all/m -o out", true, false},
                                 {"tercet-som export all/m t.csv -o out/m", true, false}};
    scratch_write("t.csv", "x,y,label\n1,2,a\n3,5,b\n2,2,a\n4,7,b\n0,1,a\n5,5,b\n");
    try_all(verbs, COUNT_OF(verbs));
}

Test(failures, finders) {
    static const Verb verbs[] = {
        {"tercet-detect train set -o out/m --generations 1 --population 8 --copies 1", true, true},
        {"tercet-detect predict all/m set", false, true},
        {"tercet-detect scan all/m set/kidney/synthetic-1.png -o out", true, false}};
    shell(0, "tercet draw patches set --count 12");
    try_all(verbs, COUNT_OF(verbs));
}

Test(failures, segmenters) {
    static const Verb verbs[] = {
        {"tercet-segment train set/{images,labels} -o out/m --preset fast --stages 1 --levels 1 "
         "--samples 256 --epochs 1 --copies 1",
         true, true},
        {"tercet-segment predict all/m set/images -o out", true, false},
        {"tercet-segment evaluate all/m set/{images,labels}", false, true}};
    shell(0, "tercet draw cells set --count 2");
    try_all(verbs, COUNT_OF(verbs));
}

Test(failures, a_model_without_room_is_refused_before_training) {
    shell(1, "tercet draw xray set --count 12; set -o pipefail;"
             "prlimit --fsize=100000 tercet-xray train set -o m 2>&1 | cat");
    ASSERT_CONTAINS(out, "m: cannot be written: File too large");
    cr_assert_null(strstr(out, "epoch"));
}

Test(failures, what_is_printed_never_lands_in_an_output) {
    scratch_write("t.csv", "x,y\n1,2\n3,5\n2,2\n4,7\n");
    shell(0, "tercet-som train t.csv -o m --size 2x2");
    shell(1, "tercet-som train t.csv -o closed --size 2x2 >&- 2>&-");
    shell(0, "cmp m closed");
    shell(1, "tercet-som train t.csv -o /dev/stdout");
    ASSERT_CONTAINS(err, "/dev/stdout: cannot be written");
}
