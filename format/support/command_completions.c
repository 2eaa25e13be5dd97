/* Writes shell completions from a command table.
 *
 * Each shell's script is a template in data/, around one function written here: given the commands typed so far, it
 * prints what may follow, a word and its help on each line. A flag that takes a value has `=` after it. */
#include "format/support/command_manual.h"
#include "format/support/embed.h"

SW_EMBEDDED(completions_bash);
SW_EMBEDDED(completions_zsh);
SW_EMBEDDED(completions_fish);

typedef struct {
    const char *name;
    const sw_str *template;
    const char *case_opening, *case_closing; /* Around the pattern; and after the words. */
    const char *quote, *backslash;           /* How each is written between single quotes. */
} shell_syntax;

static const shell_syntax shells[] = {
    {"bash", &sw_data_completions_bash, ")", " ;;", "'\\''", "\\"},
    {"zsh", &sw_data_completions_zsh, ")", " ;;", "'\\''", "\\"},
    {"fish", &sw_data_completions_fish, "", "", "\\'", "\\\\"},
};

static void add_word(const shell_syntax *shell, const char *word, const char *help, sw_buf *out)
{
    sw_buf_printf(out, " \\\n        '%s' '", word);
    for (const char *at = help; at && *at; at++)
        sw_buf_add(out, *at == '\''   ? sw_str_from(shell->quote)
                        : *at == '\\' ? sw_str_from(shell->backslash)
                                      : (sw_str){at, 1});
    sw_buf_add_char(out, '\'');
}

static void add_flags(const shell_syntax *shell, const sw_flag *flag, sw_buf *out)
{
    for (; flag && flag->name; flag++) {
        SW_AUTO_FREE char *word = sw_format("--%s%s", flag->name, flag->value ? "=" : "");
        add_word(shell, word, flag->help, out);
    }
}

/* `command` is NULL for the top. The pattern is the commands so far, each after a slash. */
static void add_case(const shell_syntax *shell, const sw_program *program, const sw_command *parent,
                     const sw_command *command, sw_buf *out)
{
    sw_buf_printf(out, "    %s'%s%s%s%s'%s\n        printf '%%s\\t%%s\\n'", *shell->case_opening ? "" : "case ",
                  parent ? "/" : "", parent ? parent->name : "", command ? "/" : "", command ? command->name : "",
                  shell->case_opening);
    for (size_t i = 0; !command && i < program->command_count; i++)
        if (program->commands[i]->group)
            add_word(shell, program->commands[i]->name, program->commands[i]->summary, out);
    for (const sw_command *sub = command ? command->subcommands : NULL; sub && sub->name; sub++)
        add_word(shell, sub->name, sub->summary, out);
    add_flags(shell, command ? command->flags : NULL, out);
    add_flags(shell, parent ? parent->flags : NULL, out);
    add_flags(shell, program->flags, out);
    add_word(shell, "--help", "Show the help", out);
    if (!command)
        add_word(shell, "--version", "Show the version", out);
    sw_buf_printf(out, "%s\n", shell->case_closing);
}

static void add_cases(const shell_syntax *shell, const sw_program *program, sw_buf *out)
{
    add_case(shell, program, NULL, NULL, out);
    for (size_t i = 0; i < program->command_count; i++) {
        sw_command command = *program->commands[i];
        const char *spellings[] = {command.name, command.alias};
        for (size_t spelling = 0; spelling < SW_COUNT(spellings) && spellings[spelling]; spelling++) {
            command.name = spellings[spelling];
            add_case(shell, program, NULL, &command, out);
            for (const sw_command *sub = command.subcommands; sub && sub->name; sub++)
                add_case(shell, program, &command, sub, out);
        }
    }
}

static void fill_template(const shell_syntax *shell, const sw_program *program, sw_buf *out)
{
    for (sw_str rest = *shell->template; rest.length > 0;) {
        if (sw_str_take_prefix(&rest, "PROGRAM")) {
            sw_buf_add_text(out, program->name);
        } else if (sw_str_take_prefix(&rest, "    # CASES\n")) {
            add_cases(shell, program, out);
        } else {
            sw_buf_add_char(out, rest.data[0]);
            rest = sw_str_slice(rest, 1, rest.length);
        }
    }
}

bool sw_completions_write(const sw_program *program, const char *shell, sw_buf *out, sw_error **err)
{
    for (size_t i = 0; i < SW_COUNT(shells); i++) {
        if (sw_equal(shell, shells[i].name)) {
            fill_template(&shells[i], program, out);
            return true;
        }
    }
    sw_error_usage(err, "there are no completions for `%s`", shell);
    return sw_error_hint(err, "choose bash, zsh or fish");
}
