/* swpm find: the skills at hand that suit a task. */
#include "swpm/agent/find.h"
#include "format/support/text.h"
#include "swpm/cli/cli.h"

static void show(cli_context *cli, const char *task, const sw_offers *offers)
{
    if (offers->count == 0) {
        const char *words = sw_text_shell_word(cli->arena, sw_text_summary(cli->arena, sw_str_from(task), 80));
        cli_say(cli, CLI_PLAIN, "No skill here matches; `swpm search %s` looks in the registry\n", words);
        return;
    }
    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "NAME", "DESCRIPTION");
    SW_EACH (offer, offers) {
        CLI_ADD_ROW(cli, &cells, offer->skill->name,
                    sw_text_summary(cli->arena, sw_str_from(offer->skill->description), 0));
    }
    cli_print_table(cli, 2, &cells);
}

static bool find_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *task = sw_strings_join(cli->arena, &cli->operands, " ");
    uint64_t limit = 0;
    sw_offers offers = {0};
    if (!sw_arguments_number(&cli->arguments, "limit", 1, SW_ANY_NUMBER, &limit, err) ||
        !sw_find(cli->project, task, limit, cli->arena, &offers, err))
        return false;
    if (cli->json)
        cli_print_json(cli, sw_offers_to_json(&offers));
    else
        show(cli, task, &offers);
    return true;
}

const cli_command cli_find = {
    .name = "find",
    .group = CLI_GROUP_RUN,
    .summary = "Find the installed skills that suit a task",
    .description = "Ranks this project's skills by keywords and by meaning, best first. To look in a registry, use "
                   "`swpm search`.",
    .operands = "WORDS...",
    .min_operands = 1,
    .max_operands = SW_ANY_NUMBER,
    .flags = (const sw_flag[]){{.name = "limit", .letter = 'k', .value = "N", .help = "Show at most N (default 5)"},
                               {.name = "offline", .help = "Do not use a configured embeddings endpoint"},
                               {0}},
    .examples = (const sw_example[]){{"swpm find is this company under sanctions", NULL},
                                     {"swpm find -k 1 --json fill in a PDF form", "The best match, for a program"},
                                     {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = find_run,
};
