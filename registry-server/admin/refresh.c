/* swpm-registry refresh */
#include "registry-server/admin/commands.h"
#include "registry-server/store/collect.h"
#include "registry-server/store/commit.h"

static bool refresh_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    const char *grace_text = sw_arguments_value(invocation->arguments, "grace");
    int64_t grace = STORE_GRACE_SECONDS;
    if (grace_text && !sw_duration_parse(sw_str_from(grace_text), &grace))
        return sw_error_usage(err, "--grace takes a time such as `0s` or `15m`, not `%s`", grace_text);

    store *registry = NULL;
    size_t removed = 0;
    json_t *facts = NULL;
    if (!admin_open(invocation, &registry, err) || !store_lock(registry, err) || !store_hide_from_git(registry, err) ||
        !store_recover(registry, err) || !store_settle(registry, err) ||
        !store_collect(registry, grace, &removed, err) || !store_remove_leftovers(registry, &removed, err) ||
        !admin_describe(registry, &facts, err))
        return sw_error_wrap(err, "cannot refresh the registry");
    json_object_set_new(facts, "collected", json_integer((json_int_t)removed));
    admin_report(invocation, facts, "Signed a new head, and removed %zu superseded file%s", removed,
                 sw_plural(removed));
    return true;
}

const sw_command admin_refresh = {
    .name = "refresh",
    .group = ADMIN_GROUP_RUN,
    .summary = "Sign the head again, and remove superseded files",
    .description =
        "Clients refuse a head that is more than 30 days old. Run this daily, and when the machine starts: it "
        "also completes whatever a crash or a power cut interrupted.",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .flags =
        (const sw_flag[]){{.name = "grace", .value = "TIME", .help = "Keep files superseded within TIME (default 5m)"},
                          {0}},
    .examples = (const sw_example[]){{"swpm-registry refresh /srv/skills", "From cron or a timer"}, {0}},
    .run = refresh_run,
};
