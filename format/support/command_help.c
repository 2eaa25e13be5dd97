/* The text of --help. */
#include "format/support/command_line.h"

enum { LINE_WIDTH = 100, COMMAND_COLUMN = 15, FLAG_COLUMN = 28 };

typedef struct {
    sw_buf *out;
    const char *heading, *literal, *reset;
} help_page;

static void add_wrapped(sw_buf *out, sw_str text, int indent)
{
    size_t column = (size_t)indent;
    for (sw_str word; sw_str_next(&text, ' ', &word);) {
        if (column > (size_t)indent && column + word.length >= LINE_WIDTH) {
            sw_buf_printf(out, "\n%*s", indent, "");
            column = (size_t)indent;
        }
        sw_buf_printf(out, "%s%.*s", column > (size_t)indent ? " " : "", SW_STR_ARG(word));
        column += word.length + 1;
    }
    sw_buf_add_char(out, '\n');
}

static void add_heading(const help_page *page, const char *title)
{
    sw_buf_printf(page->out, "\n%s%s:%s\n", page->heading, title, page->reset);
}

static void add_row(const help_page *page, const char *term, int column, const char *text)
{
    const int gap = column - 2 - (int)strlen(term);
    sw_buf_printf(page->out, "  %s%s%s%s%*s", page->literal, term, page->reset, gap < 2 ? "\n" : "",
                  gap < 2 ? column : gap, "");
    add_wrapped(page->out, sw_str_from(text), column);
}

static void add_flags(const help_page *page, const sw_flag *flag)
{
    for (; flag && flag->name; flag++) {
        const char letter[] = {'-', flag->letter, ',', '\0'};
        SW_AUTO_FREE char *term = sw_format("%3s --%s%s%s", flag->letter ? letter : "", flag->name,
                                            flag->value ? " " : "", flag->value ? flag->value : "");
        add_row(page, term, FLAG_COLUMN, flag->help);
    }
}

static void add_examples(const help_page *page, const sw_example *example)
{
    for (; example && example->line; example++) {
        sw_buf_printf(page->out, "  %s%s%s\n", page->literal, example->line, page->reset);
        if (example->help) {
            sw_buf_add_text(page->out, "      ");
            add_wrapped(page->out, sw_str_from(example->help), 6);
        }
    }
}

static void write_program(const help_page *page, const sw_program *program)
{
    sw_buf_printf(page->out, "%s\n\n%sUsage:%s %s COMMAND [OPTIONS]\n", program->summary, page->heading, page->reset,
                  program->name);
    for (const char *const *group = program->groups; *group; group++) {
        add_heading(page, *group);
        for (size_t i = 0; i < program->command_count; i++)
            if (sw_equal(program->commands[i]->group, *group))
                add_row(page, program->commands[i]->name, COMMAND_COLUMN, program->commands[i]->summary);
    }
    add_heading(page, "Options");
    add_flags(page, program->flags);
    add_row(page, "-V, --version", FLAG_COLUMN, "Show the version");
    if (program->examples)
        add_heading(page, "Examples");
    add_examples(page, program->examples);
    sw_buf_printf(page->out, "\nRun `%s COMMAND --help` for its options and examples.\n", program->name);
}

static void write_command(const help_page *page, const sw_program *program, const sw_command *parent,
                          const sw_command *command)
{
    const char *operands = command->operands ? command->operands : command->subcommands ? "COMMAND" : "";
    sw_buf_printf(page->out, "%s\n\n%sUsage:%s %s %s%s%s [OPTIONS]%s%s\n", command->summary, page->heading, page->reset,
                  program->name, parent ? parent->name : "", parent ? " " : "", command->name, *operands ? " " : "",
                  operands);
    sw_str description = sw_str_from(command->description);
    sw_buf_add_text(page->out, description.length ? "\n" : "");
    for (sw_str line; sw_str_next(&description, '\n', &line);)
        add_wrapped(page->out, line, 0);
    if (command->subcommands)
        add_heading(page, "Commands");
    for (const sw_command *subcommand = command->subcommands; subcommand && subcommand->name; subcommand++)
        add_row(page, subcommand->name, COMMAND_COLUMN, subcommand->summary);
    add_heading(page, "Options");
    add_flags(page, command->flags);
    add_flags(page, parent ? parent->flags : NULL);
    add_flags(page, program->flags);

    SW_AUTO_BUF sw_buf examples = {0};
    const help_page examples_page = {&examples, page->heading, page->literal, page->reset};
    add_examples(&examples_page, command->examples);
    for (const sw_command *subcommand = command->subcommands; subcommand && subcommand->name; subcommand++)
        add_examples(&examples_page, command->examples ? NULL : subcommand->examples);
    if (examples.length)
        add_heading(page, "Examples");
    sw_buf_add(page->out, sw_buf_view(&examples));
}

void sw_help_write(const sw_program *program, const sw_arguments *arguments, bool colour, sw_buf *out)
{
    const help_page page = {out, colour ? "\033[1;32m" : "", colour ? "\033[36m" : "", colour ? "\033[0m" : ""};
    if (arguments->command)
        write_command(&page, program, arguments->parent, arguments->command);
    else
        write_program(&page, program);
}
