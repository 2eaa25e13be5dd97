/* swpm-registry init */
#include "format/support/json.h"
#include "format/support/text.h"
#include "registry-server/admin/commands.h"
#include "registry-server/store/roots.h"

static bool init_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    const char *directory = invocation->arguments->operands.items[0];
    const bool open = sw_arguments_has(invocation->arguments, "open");
    const sw_entry allow_anyone = {.kind = SW_LOG_ALLOW, .subject = SW_SUBJECT_ANYONE};
    SW_AUTO(json_t) logged = json_array();
    store *registry = NULL;
    json_t *facts = NULL;
    if (!store_found(directory, invocation->arena, &registry, err) ||
        (open && !admin_log(registry, &allow_anyone, 1, logged, err)) || !admin_describe(registry, &facts, err))
        return sw_error_wrap(err, "cannot make a registry");

    const char *word = sw_text_shell_word(invocation->arena, directory);
    const char *identity = sw_json_text(facts, "identity");
    const char *publishers = open ? "anyone who can reach it"
                                  : sw_arena_format(invocation->arena, "nobody yet: swpm-registry allow %s KEY", word);
    admin_report(invocation, facts,
                 "Made a registry in %s\n"
                 "  identity    %s\n"
                 "  publishers  %s\n"
                 "  root key    %s (keep it offline)\n\n"
                 "Use it with: swpm registry add NAME %s --id %s",
                 directory, identity, publishers, sw_json_text(facts, "root_key_file"), word, identity);
    return true;
}

const sw_command admin_init = {
    .name = "init",
    .group = ADMIN_GROUP_RUN,
    .summary = "Make a new registry",
    .description =
        "DIR holds what is served, and must be new or empty. The secret keys go in DIR.private, beside it, or "
        "in the folder that SWPM_REGISTRY_PRIVATE names.",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .flags = (const sw_flag[]){{.name = "open", .help = "Let any key publish, not only those that are allowed"}, {0}},
    .examples = (const sw_example[]){{"swpm-registry init /srv/skills", "A registry for a team"}, {0}},
    .run = init_run,
};
