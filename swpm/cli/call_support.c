/* Turns flags into a call. */
#include "swpm/cli/call_support.h"
#include "format/support/encoding.h"
#include "format/support/file.h"
#include "format/support/variable.h"
#include "swpm/run/limits.h"
#include <errno.h>
#include <unistd.h>

enum { MAX_ARGUMENTS_BYTES = 16 << 20 };

static void read_variables(cli_context *cli, const char *flag, const char *member, json_t *document)
{
    const sw_strings given = cli_flag_values(cli, flag);
    if (!given.count)
        return;
    json_t *variables = json_object();
    json_object_set_new(document, member, variables);
    SW_EACH (text, &given) {
        sw_str name;
        sw_str value;
        const bool has_value = sw_str_cut(sw_str_from(*text), '=', &name, &value);
        SW_AUTO(json_t) key = sw_json_from_str(name);
        if (!has_value)
            value = sw_str_from(sw_equal(flag, "secret") ? "env" : getenv(*text));
        json_object_set_new(variables, json_string_value(key), sw_json_from_str(value));
    }
}

const json_t *cli_read_grants(cli_context *cli)
{
    static const char *const lists[] = {"read", "write", "exec"};
    json_t *document = sw_json_own(cli->arena, json_object());
    if (cli_has_flag(cli, "network"))
        json_object_set_new(document, "network", json_true());
    for (size_t i = 0; i < SW_COUNT(lists); i++) {
        const sw_strings values = cli_flag_values(cli, lists[i]);
        if (values.count)
            json_object_set_new(document, lists[i], sw_json_from_strings(&values));
    }
    read_variables(cli, "secret", "secrets", document);
    read_variables(cli, "env", "env", document);
    return json_object_size(document) ? document : NULL;
}

static bool read_arguments(cli_context *cli, const json_t **out, sw_error **err)
{
    const char *given = cli_flag_value(cli, "args");
    if (!given)
        return true;
    SW_AUTO_BUF sw_buf bytes = {0};
    if (sw_equal(given, "-")) {
        if (!sw_fd_read_all(STDIN_FILENO, MAX_ARGUMENTS_BYTES, &bytes, err))
            return sw_error_wrap(err, "cannot read the arguments");
    } else if (given[0] != '@') {
        sw_buf_add_text(&bytes, given);
    } else {
        /* Not only a plain file: a shell's `@<(...)` is a pipe. */
        SW_AUTO_FD int fd = open(given + 1, O_RDONLY | O_CLOEXEC);
        if (fd < 0)
            return sw_error_set_errno(err, errno, "cannot open `%s`", given + 1);
        if (!sw_fd_read_all(fd, MAX_ARGUMENTS_BYTES, &bytes, err))
            return sw_error_wrap(err, "cannot read `%s`", given + 1);
    }

    /* PowerShell writes files in UTF-16. */
    SW_AUTO_BUF sw_buf decoded = {0};
    const bool recoded = sw_text_is_utf16(sw_buf_view(&bytes)) && sw_text_decode(sw_buf_view(&bytes), &decoded) == 0;
    json_t *arguments;
    if (!sw_json_parse(sw_buf_view(recoded ? &decoded : &bytes), &arguments, err)) {
        sw_error_reclassify(err, SW_USAGE, "usage");
        sw_error_wrap(err, "the arguments are not JSON");
        return sw_error_hint(err, "write them like --args '{\"name\": \"value\"}'");
    }
    *out = sw_json_own(cli->arena, arguments);
    return true;
}

static sw_answer ask_at_terminal(void *user, const sw_question *question)
{
    return cli_confirm(user, "%s", question->text) ? SW_ANSWER_YES : SW_ANSWER_NO;
}

static void show_log(void *user, sw_str text)
{
    cli_say(user, CLI_DIM, "%.*s%s", SW_STR_ARG(text), sw_str_ends_with(text, "\n") ? "" : "\n");
}

bool cli_call_prepare(cli_context *cli, sw_call *out, sw_error **err)
{
    const char *task = cli_has_flag(cli, "task") ? cli_flag_value(cli, "task") : sw_variable("SWPM_TASK", NULL);
    uint64_t timeout = 0;
    if (!sw_arguments_number(&cli->arguments, "timeout", 1, SW_MAX_TIMEOUT_SECONDS, &timeout, err))
        return false;
    *out = (sw_call){
        .via = "cli",
        .check_only = cli_has_flag(cli, "check"),
        .dry_run = cli_has_flag(cli, "dry-run"),
        .unconfined = cli_has_flag(cli, "unconfined"),
        .offline = cli_has_flag(cli, "offline"),
        .last = true,
        .confirmed_by = cli_has_flag(cli, "confirm") ? "flag" : NULL,
        .confirm = cli->interactive ? ask_at_terminal : NULL,
        .confirm_via = "terminal",
        .on_log = show_log,
        .user = cli,
        .grants = cli_read_grants(cli),
        .task = task && task[0] ? task : NULL,
        .timeout_seconds = (int)timeout,
    };
    return read_arguments(cli, &out->arguments, err);
}
