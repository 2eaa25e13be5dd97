/* What the commands that work on a registry share. They need a project, whose swpm.yaml may name registries. */
#pragma once
#include "swpm/cli/cli.h"
#include "swpm/sources/submit.h"

#define CLI_FLAG_REGISTRY                                                                                              \
    {                                                                                                                  \
        .name = "registry", .value = "NAME", .help = "Use this registry, and not the default one"                      \
    }
#define CLI_FLAG_KEY                                                                                                   \
    {                                                                                                                  \
        .name = "key", .value = "NAME|FILE", .help = "Sign with this key, and not the default one"                     \
    }

SW_MUST_CHECK bool cli_registries(cli_context *cli, sw_registries *out, sw_error **err);
SW_MUST_CHECK bool cli_chosen_registry(cli_context *cli, const sw_registry_config **out,
                                       sw_error **err); /* --registry */

/* Fills in `subject` and `version` from an operand NAME@VERSION. */
SW_MUST_CHECK bool cli_parse_release(cli_context *cli, const char *operand, sw_entry *draft, sw_error **err);
/* A public key, a file that holds one, or the name of one of the user's keys. */
SW_MUST_CHECK bool cli_parse_key(cli_context *cli, const char *argument, sw_public_key *out, sw_error **err);
/* Signs one change with --key and sends it to --registry. `done` says what holds then: "`pdf` 1.2.0 is yanked". */
SW_MUST_CHECK bool cli_send_change(cli_context *cli, const sw_entry *draft, const char *done, sw_error **err);
