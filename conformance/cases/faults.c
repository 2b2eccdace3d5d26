/* Fails each allocation and driver call in turn: the job must report it and leave nothing behind.
 */
#include "core/fault.h"
#include "harness/check.h"
#include "tercet/net.h"

typedef struct Job {
    const char *name;
    tc_status (*run)(tc_device *device, tc_net *net);
    bool may_recover; /* from a failure of the kernel cache */
} Job;

static const tc_shape INPUT = {4, 4, 1};
static const float PIXELS[4 * 4] = {1, 2, 3};

static tc_status open_another(tc_device *device, tc_net *net) {
    (void)net;
    const tc_device_options options = {.id = device->info.id, .threads = device->info.threads};
    tc_device *another;
    TRY(device_open(&options, &(Trial){.lanes = device->trial.lanes}, &another));
    tc_device_close(another);
    return TC_OK;
}

/* Twice, because a backend may replay differently from how it first runs. */
static tc_status score(tc_device *device, tc_net *net) {
    tc_runner *runner;
    float result;
    TRY(tc_runner_create(device, net, &(tc_runner_options){.batch = 1}, &runner));
    tc_status status = TC_OK;
    for (int i = 0; i < 2 && status == TC_OK; i++)
        status = tc_runner_score(runner, PIXELS, 1, &result);
    tc_runner_destroy(runner);
    return status;
}

static tc_status train(tc_device *device, tc_net *net) {
    const tc_examples examples = {PIXELS, &(int){1}, 1};
    tc_trainer *trainer;
    TRY(tc_trainer_create(device, net, &examples, &(tc_trainer_options){.batch = 1}, &trainer));
    tc_status status = tc_trainer_step(trainer, &(size_t){0}, 1, 0.01F);
    if (status == TC_OK)
        status = tc_trainer_loss(trainer, &(double){0});
    if (status == TC_OK)
        status = tc_trainer_fetch(trainer, net);
    tc_trainer_destroy(trainer);
    return status;
}

static const Job JOBS[] = {
    {"scoring", score, false}, {"training", train, false}, {"opening", open_another, true}};

typedef struct Attempt {
    const Job *job;
    tc_device *device;
    tc_net *net;
} Attempt;

static tc_status attempt_job(void *context) {
    const Attempt *attempt = context;
    return attempt->job->run(attempt->device, attempt->net);
}

static tc_status sweep(Check *check, const Job *job, tc_net *net) {
    check_describe(check, "%s", job->name);
    Attempt attempt = {job, check->device, net};
    return fault_sweep(&(Sweep){attempt_job, &attempt, .may_recover = job->may_recover},
                       &(long){0});
}

static tc_status faults(Check *check, const void *job) {
    tc_net *net;
    TRY(tc_net_parse(INPUT, "conv 2, batchnorm, conv 2 pad=1, dense 1", 1, &net));
    /* Reading the guards is the harness's own driver call. */
    const bool guards = check->device->trial.guards;
    check->device->trial.guards = false;
    const tc_status status = sweep(check, job, net);
    check->device->trial.guards = guards;
    tc_net_destroy(net);
    return status;
}

const Case FAULT_CASES[] = {WHOLE_CASE("faults", faults, JOBS, 1), {0}};
