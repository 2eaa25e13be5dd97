/* Keeps each task's count in a small file, so that it holds across processes. */
#include "swpm/run/task.h"
#include "format/support/clock.h"
#include "format/support/file.h"
#include "swpm/state/format_version.h"
#include <errno.h>
#include <unistd.h>

enum { TASK_VERSION = 1, KEY_DIGITS = 32, FORGOTTEN_AFTER_SECONDS = SW_DAY };

typedef struct {
    uint32_t version, calls;
    int64_t last_call;
    uint64_t latest[SW_REPEAT_WINDOW]; /* A ring. */
} task_record;

static bool judge(const task_record *record, const char *task, uint64_t call, const sw_limits *limits, sw_error **err)
{
    if (record->calls >= (uint32_t)limits->calls_per_task) {
        sw_error_refuse(err, "task_limit", "the task `%s` has made all of its %d calls", task, limits->calls_per_task);
        return sw_error_hint(err, "stop and report to the user, who can raise `run.calls-per-task` in config.yaml");
    }
    int repeats = 0;
    for (size_t i = 0; i < SW_MIN(record->calls, SW_REPEAT_WINDOW); i++)
        repeats += record->latest[i] == call;
    if (repeats < limits->repeats)
        return true;
    sw_error_refuse(err, "repeated_call", "the task `%s` has just made this same call %d times", task, repeats);
    return sw_error_hint(err, "use the result that it gave, or change the arguments");
}

bool sw_task_admit(const sw_project *project, const char *task, const sw_digest *call, const sw_limits *limits,
                   sw_error **err)
{
    SW_AUTO_FREE char *identity = sw_format("%s\n%s", project->root, task);
    const sw_digest key = sw_sha256(sw_str_from(identity));
    SW_AUTO_FREE char *path =
        sw_format("%s/tasks/%.*s", project->context->cache_dir, KEY_DIGITS, sw_digest_hex(&key).text);
    SW_AUTO_FD int fd = -1;
    if (!sw_file_lock(AT_FDCWD, path, &fd, err))
        return false;

    task_record record = {0};
    const int64_t now = sw_clock_now();
    const bool whole = pread(fd, &record, sizeof record, 0) == sizeof record;
    if (!sw_format_version_check(path, record.version, TASK_VERSION, err))
        return sw_error_hint(err, "upgrade swpm, or name another task");
    if (!whole || now - record.last_call > FORGOTTEN_AFTER_SECONDS)
        record = (task_record){.version = TASK_VERSION};
    uint64_t short_call;
    memcpy(&short_call, call->bytes, sizeof short_call);
    if (!judge(&record, task, short_call, limits, err))
        return false;

    record.latest[record.calls++ % SW_REPEAT_WINDOW] = short_call;
    record.last_call = now;
    return pwrite(fd, &record, sizeof record, 0) == sizeof record ||
           sw_error_set_errno(err, errno, "cannot count the call in `%s`", path);
}
