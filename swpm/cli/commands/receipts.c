/* swpm receipts */
#include "format/chain/chain.h"
#include "format/name.h"
#include "format/support/file.h"
#include "swpm/cli/cli.h"
#include "swpm/project/inventory.h"
#include "swpm/state/receipt_log.h"
#include <inttypes.h>
#include <unistd.h>

enum { DEFAULT_LOG_LENGTH = 20, MAX_LOG_LENGTH = 100000 };

static bool read_filter(cli_context *cli, sw_receipt_filter *out, sw_error **err)
{
    const char *name = cli_operand(cli, 0);
    *out = (sw_receipt_filter){.project = cli_has_flag(cli, "all") ? NULL : cli->project->root};
    return (!name || sw_name_parse(sw_str_from(name), cli->arena, &out->skill, err)) &&
           sw_receipt_since_parse(cli_flag_value(cli, "since"), &out->since, err);
}

static const char *number_text(cli_context *cli, uint64_t number)
{
    return sw_arena_format(cli->arena, "%" PRIu64, number);
}

/* Those that swpm can call. An agent reads the others by itself, which leaves no receipt. */
static bool list_callable(cli_context *cli, sw_strings *out, sw_error **err)
{
    SW_AUTO(sw_inventory) inventory = NULL;
    if (!sw_inventory_open(cli->project, &inventory, err))
        return false;
    SW_EACH (winner, &inventory->winners) {
        const sw_skill *skill;
        if (sw_installed_skill(inventory, *winner, &skill, NULL) && sw_skill_is_callable(skill))
            SW_PUSH(cli->arena, out, sw_arena_text(cli->arena, (*winner)->name));
    }
    return true;
}

static bool usage_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_receipt_filter filter;
    sw_strings callable = {0};
    sw_skill_uses uses;
    if (!read_filter(cli, &filter, err) || !list_callable(cli, &callable, err) ||
        !sw_receipts_usage(cli->context, &filter, &callable, cli->arena, &uses, err))
        return false;

    json_t *list = sw_json_own(cli->arena, json_array());
    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "SKILL", "CALLS", "FAILED", "REFUSED", "LAST USED");
    SW_EACH (use, &uses) {
        const char *last = use->calls ? use->last_used.text : NULL;
        CLI_ADD_ROW(cli, &cells, use->skill, number_text(cli, use->calls), number_text(cli, use->failed),
                    number_text(cli, use->refused), last ? last : "never used");
        json_array_append_new(list, json_pack("{so sI sI sI so}", "name", sw_json_from_text(use->skill), "calls",
                                              (json_int_t)use->calls, "failed", (json_int_t)use->failed, "refused",
                                              (json_int_t)use->refused, "last_used", sw_json_from_text(last)));
    }
    if (cli->json)
        cli_print_json(cli, json_incref(list));
    else
        cli_print_table(cli, 5, &cells);
    return true;
}

static const char *describe(cli_context *cli, const json_t *receipt)
{
    sw_strings parts = {0};
    const char *outcome = sw_json_text(receipt, "outcome");
    const char *confirmer = sw_json_text(receipt, "confirmed_by");
    const sw_strings grants = sw_json_to_strings(cli->arena, json_object_get(receipt, "grants"));
    if (outcome || sw_equal(sw_json_text(receipt, "kind"), "start"))
        SW_PUSH(cli->arena, &parts, outcome ? outcome : "killed, or still running");
    if (json_object_get(receipt, "dry_run"))
        SW_PUSH(cli->arena, &parts, "dry run");
    if (json_object_get(receipt, "unconfined"))
        SW_PUSH(cli->arena, &parts, "unconfined");
    if (confirmer)
        SW_PUSH(cli->arena, &parts, sw_arena_format(cli->arena, "confirmed by %s", confirmer));
    if (grants.count)
        SW_PUSH(cli->arena, &parts, sw_arena_format(cli->arena, "with %s", sw_strings_join(cli->arena, &grants, " ")));
    return sw_strings_join(cli->arena, &parts, ", ");
}

static bool log_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_receipt_filter filter;
    uint64_t count = DEFAULT_LOG_LENGTH;
    SW_AUTO(json_t) receipts = NULL;
    if (!read_filter(cli, &filter, err) ||
        !sw_arguments_number(&cli->arguments, "count", 1, MAX_LOG_LENGTH, &count, err) ||
        !sw_receipts_latest(cli->context, &filter, count, &receipts, err))
        return false;
    if (cli->json) {
        cli_print_json(cli, SW_STEAL(receipts));
        return true;
    }

    sw_strings cells = {0};
    CLI_ADD_ROW(cli, &cells, "NUMBER", "TIME", "KIND", "SKILL", "VERSION", "OUTCOME");
    size_t index;
    json_t *receipt;
    json_array_foreach (receipts, index, receipt)
        CLI_ADD_ROW(cli, &cells, number_text(cli, (uint64_t)json_integer_value(json_object_get(receipt, "seq"))),
                    sw_json_text(receipt, "time"), sw_json_text(receipt, "kind"), sw_json_text(receipt, "skill"),
                    sw_json_text(receipt, "version"), describe(cli, receipt));
    cli_print_table(cli, 6, &cells);
    return true;
}

static void report(cli_context *cli, const char *verb, const sw_receipt_head *head, bool as_json)
{
    const uint64_t count = head->last + 1 - head->first;
    if (as_json)
        cli_print_json(cli, json_pack("{sI sI sI ss ss ss}", "receipts", (json_int_t)count, "first",
                                      (json_int_t)head->first, "last", (json_int_t)head->last, "hash",
                                      sw_digest_hex(&head->hash).text, "time", head->time.text, "key", head->key));
    else
        cli_say(cli, CLI_PLAIN, "%s %" PRIu64 " receipt%s, up to number %" PRIu64 ", signed at %s by %s\n", verb, count,
                sw_plural(count), head->last, head->time.text, head->key);
}

static bool verify_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const sw_receipt_check check = {cli_operand(cli, 0), cli_flag_value(cli, "head"), cli_flag_value(cli, "key")};
    SW_AUTO_BUF sw_buf line = {0};
    sw_receipt_head head;
    if (!sw_receipts_verify(cli->context, &check, &head, &line, err))
        return false;
    report(cli, "Verified", &head, cli->json);
    if (check.export_path && !check.key && !check.head_path && !cli->json)
        cli_say(cli, CLI_DIM, "Anyone can sign a file: to know whose it is, pass --key or an earlier --head\n");
    return true;
}

static bool head_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    SW_AUTO_BUF sw_buf line = {0};
    sw_receipt_head head;
    if (!sw_receipts_verify(cli->context, &(sw_receipt_check){0}, &head, &line, err))
        return false;
    cli_print_raw(cli, sw_buf_view(&line));
    return true;
}

static bool export_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    const char *path = cli_flag_value(cli, "output");
    SW_AUTO_STAGED sw_staged_file file = {0};
    sw_receipt_since since;
    sw_receipt_head head;
    if (cli->json && !path)
        return sw_error_usage(err, "an export is many lines of JSON, so with --json it needs --output FILE");
    if (!sw_receipt_since_parse(cli_flag_value(cli, "since"), &since, err) ||
        (path && !sw_staged_file_open(AT_FDCWD, path, SW_WRITE_PRIVATE, &file, err)) ||
        !sw_receipts_export(cli->context, since, path ? file.fd : STDOUT_FILENO, &head, err) ||
        (path && !sw_staged_file_commit(&file, path, err)))
        return false;
    report(cli, "Exported", &head, cli->json);
    return true;
}

/* clang-format off */
#define FLAG_SINCE {.name = "since", .value = "WHEN", .help = "From this date, time, age (7d) or receipt number on"}
#define FLAG_ALL {.name = "all", .help = "In all your projects, not just this one"}
/* clang-format on */

static const sw_command subcommands[] = {
    {
        .name = "log",
        .summary = "Show the latest receipts",
        .operands = "[NAME]",
        .max_operands = 1,
        .flags = (const sw_flag[]){{.name = "count", .letter = 'n', .value = "N", .help = "How many (default: 20)"},
                                   FLAG_SINCE,
                                   FLAG_ALL,
                                   {0}},
        .examples = (const sw_example[]){{"swpm receipts log prune-files -n 5", "One skill's last five"}, {0}},
        .needs = CLI_NEEDS_PROJECT,
        .run = log_run,
    },
    {
        .name = "verify",
        .summary = "Check that no receipt was edited, moved or removed",
        .description = "Checks your own receipts, or an export from any machine. Exits with 3 when they were altered.",
        .operands = "[EXPORT]",
        .max_operands = 1,
        .flags =
            (const sw_flag[]){{.name = "head", .value = "FILE", .help = "An earlier head or export that must hold"},
                              {.name = "key", .value = "KEY", .help = "The signer to expect"},
                              {0}},
        .examples = (const sw_example[]){{"swpm receipts verify --head monday.json", "Nothing has been cut since"},
                                         {"swpm receipts verify january.jsonl", "Check an export"},
                                         {0}},
        .run = verify_run,
    },
    {
        .name = "head",
        .summary = "Print a signed head, to keep somewhere else",
        .examples = (const sw_example[]){{"swpm receipts head > monday.json", "Pin all receipts so far"}, {0}},
        .run = head_run,
    },
    {
        .name = "export",
        .summary = "Write receipts and a signed head, for another machine to verify",
        .description = "The chain runs through all your projects, so an export holds the receipts of all of them.",
        .flags =
            (const sw_flag[]){FLAG_SINCE,
                              {.name = "output", .letter = 'o', .value = "FILE", .help = "In place of standard output"},
                              {0}},
        .examples =
            (const sw_example[]){{"swpm receipts export --since 2027-01-01 -o january.jsonl", "For an auditor"}, {0}},
        .run = export_run,
    },
    {0},
};

const cli_command cli_receipts = {
    .name = "receipts",
    .group = CLI_GROUP_INSPECT,
    .summary = "Show how often each skill is used, and check the record of calls",
    .description =
        "Every call, refusal, install, removal and grant adds a receipt to a hash chain in your data folder.",
    .flags = (const sw_flag[]){FLAG_SINCE, FLAG_ALL, {0}},
    .subcommands = subcommands,
    .examples = (const sw_example[]){{"swpm receipts --since 30d", "Use in the last month, and what was never used"},
                                     {"swpm receipts verify", "Check the chain"},
                                     {0}},
    .needs = CLI_NEEDS_PROJECT,
    .run = usage_run,
};
