/* swpm search */
#include "swpm/sources/search.h"
#include "format/support/text.h"
#include "swpm/cli/registry_support.h"

enum { DEFAULT_LIMIT = 20, SHOWN_DESCRIPTION_CHARACTERS = 160 };

static json_t *found_to_json(const sw_offers *found)
{
    json_t *skills = json_array();
    SW_EACH (skill, &found->skills)
        json_array_append_new(skills, json_pack("{ss ss ss}", "name", skill->name, "version", skill->version,
                                                "description", skill->description));
    return skills;
}

static void show_found(cli_context *cli, const char *registry, const sw_offers *found)
{
    if (found->skills.count == 0) {
        cli_say(cli, CLI_PLAIN, "No skill in `%s` matches\n", registry);
        return;
    }
    if (found->corrected)
        cli_say(cli, CLI_DIM, "Understood as `%s`\n", found->corrected);
    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "NAME", "VERSION", "DESCRIPTION");
    SW_EACH (skill, &found->skills) {
        CLI_ADD_ROW(cli, &cells, skill->name, skill->version,
                    sw_text_summary(cli->arena, sw_str_from(skill->description), SHOWN_DESCRIPTION_CHARACTERS));
    }
    cli_print_table(cli, 3, &cells);
    if (found->has_more)
        cli_say(cli, CLI_DIM, "These are the first %zu in `%s`; --limit shows more\n", found->skills.count, registry);
}

static bool search_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    uint64_t limit = DEFAULT_LIMIT;
    const sw_registry_config *registry = NULL;
    if (!sw_arguments_number(&cli->arguments, "limit", 1, SW_REGISTRY_SEARCH_MAX_RESULTS, &limit, err) ||
        !cli_chosen_registry(cli, &registry, err))
        return false;
    SW_AUTO(sw_client) client = sw_client_new(cli->context, registry, NULL);
    sw_offers found;
    if (!sw_registry_search(cli->context, client, sw_strings_join(cli->arena, &cli->operands, " "), limit, cli->arena,
                            &found, err))
        return sw_error_wrap(err, "cannot search `%s`", registry->name);
    if (cli->json)
        cli_print_json(cli, found_to_json(&found));
    else
        show_found(cli, registry->name, &found);
    return true;
}

const cli_command cli_search = {
    .name = "search",
    .group = CLI_GROUP_REGISTRY,
    .summary = "Search a registry for skills",
    .description = "Skills are ranked by relevance. Starts of words and misspellings match too. With no words it lists "
                   "the registry's skills. To choose among those that are installed, use `swpm find`.",
    .operands = "[WORDS...]",
    .max_operands = SW_ANY_NUMBER,
    .flags =
        (const sw_flag[]){
            CLI_FLAG_REGISTRY,
            {.name = "limit", .letter = 'k', .value = "N", .help = "Show at most this many (default: 20)"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm search fill pdf forms", "Look in the default registry"},
            {"swpm search --registry team --limit 100", "List what a registry holds"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT,
    .run = search_run,
};
