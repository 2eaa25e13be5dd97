/* swpm run */
#include "swpm/agent/chain/run.h"
#include "swpm/agent/tool_calls.h"
#include "swpm/cli/call_support.h"

static bool answer_vendor(cli_context *cli, sw_runner *runner, sw_call *call, sw_error **err)
{
    const sw_vendor *vendor;
    json_t *answer;
    if (cli->operands.count || !call->arguments)
        return sw_error_usage(err, "with --for, --args holds the model's tool call, which names the skill itself");

    call->last = false; /* A message may hold many calls. */
    if (!sw_vendor_find(cli_flag_value(cli, "for"), &vendor, err) ||
        !sw_tool_calls_answer(cli->project, runner, vendor, call->arguments, call, &answer, &cli->exit_status, err))
        return false;
    cli_print_json(cli, answer);
    return true;
}

static bool run_run(void *invocation, sw_error **err)
{
    cli_context *cli = invocation;
    sw_call call;
    if (!cli_call_prepare(cli, &call, err))
        return false;
    SW_AUTO(sw_runner) runner = sw_runner_new(cli->project, sw_chain_call);
    if (cli_has_flag(cli, "for"))
        return answer_vendor(cli, runner, &call, err);
    call.skill = cli_operand(cli, 0);
    if (!call.skill) {
        sw_error_usage(err, "which skill should run?");
        return sw_error_hint(err, "name one of those that `swpm list` shows");
    }

    json_t *result;
    if (sw_runner_call(runner, &call, &result, err)) {
        cli_print_json(cli, call.check_only ? json_pack("{sb}", "valid", true) : result);
        return true;
    }
    if (!call.arguments && sw_error_is(*err, "invalid_arguments"))
        sw_error_set_hint(err, "pass them with `--args JSON`; `swpm info %s` lists the parameters", call.skill);
    /* With --json it is a part of the error. */
    result = json_object_get((*err)->details, "result");
    if (result && !cli->json)
        cli_print_json(cli, json_incref(result));
    return false;
}

const cli_command cli_run = {
    .name = "run",
    .group = CLI_GROUP_RUN,
    .summary = "Call a skill, and print its result as JSON",
    .description =
        "The skill is verified, its arguments are validated, and it runs in a sandbox with only what you have "
        "granted it. Grants given here hold for this call; `swpm grant` keeps them. Every call leaves a "
        "receipt.",
    .operands = "NAME",
    .max_operands = 1,
    .flags =
        (const sw_flag[]){
            CLI_CALL_FLAGS,
            {.name = "for", .value = "VENDOR", .help = "Take a model's tool call in --args, and answer in its shape"},
            {0},
        },
    .examples =
        (const sw_example[]){
            {"swpm run sanctions-screen --args '{\"name\": \"Acme Trading\"}'", "Call a skill"},
            {"swpm run report --args @request.json --read ./data", "Let it read one folder, this once"},
            {"swpm run prune-files --args @request.json --dry-run", "See what a destructive skill would do"},
            {0},
        },
    .needs = CLI_NEEDS_PROJECT | CLI_HANDLES_INTERRUPT,
    .run = run_run,
};
