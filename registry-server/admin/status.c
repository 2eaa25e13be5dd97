/* swpm-registry status */
#include "format/support/json.h"
#include "registry-server/admin/commands.h"

static bool status_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    store *registry = NULL;
    json_t *facts = NULL;
    if (!admin_open(invocation, &registry, err) || !admin_describe(registry, &facts, err))
        return false;
    admin_report(invocation, facts,
                 "%s in %s\n"
                 "  identity    %s\n"
                 "  publishers  %s\n"
                 "  log size    %" JSON_INTEGER_FORMAT " (epoch %" JSON_INTEGER_FORMAT ")\n"
                 "  signed      %s\n"
                 "  root key    %s\n"
                 "  online key  %s\n"
                 "  log key     %s",
                 registry->is_mirror ? "Mirror" : "Registry", registry->directory, sw_json_text(facts, "identity"),
                 json_is_true(json_object_get(facts, "open")) ? "anyone" : "allowed keys",
                 json_integer_value(json_object_get(facts, "entries")),
                 json_integer_value(json_object_get(facts, "epoch")), sw_json_text(facts, "signed"),
                 sw_json_text(facts, "root_key"), sw_json_text(facts, "online_key"),
                 sw_json_text(facts, "log_verifier"));
    return true;
}

const sw_command admin_status = {
    .name = "status",
    .group = ADMIN_GROUP_RUN,
    .summary = "Show a registry's identity, keys and size",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .examples = (const sw_example[]){{"swpm-registry status /srv/skills", "Find the identity to give to users"}, {0}},
    .run = status_run,
};
