/* Writes manual pages, in man(7), from a command table. */
#include "format/support/command_manual.h"
#include "format/support/file.h"
#include "format/support/path.h"

/* Text between backticks is set in bold. Escapes keep hyphens and quotes as they must be typed. */
static void add_text(sw_buf *page, sw_str text)
{
    static const char *const escapes[128] = {
        ['\\'] = "\\e", ['-'] = "\\-", ['\''] = "\\(aq", ['"'] = "\\(dq", ['~'] = "\\(ti", ['^'] = "\\(ha",
    };
    bool bold = false;
    sw_buf_add_text(page, sw_str_starts_with(text, ".") ? "\\&" : "");
    for (size_t i = 0; i < text.length; i++) {
        unsigned char byte = (unsigned char)text.data[i];
        if (byte == '`') {
            bold = !bold;
            sw_buf_add_text(page, bold ? "\\fB" : "\\fP");
        } else if (byte < SW_COUNT(escapes) && escapes[byte]) {
            sw_buf_add_text(page, escapes[byte]);
        } else {
            sw_buf_add_char(page, (char)byte);
        }
    }
    sw_buf_add_char(page, '\n');
}

/* A line of roff, then one of text. */
static void SW_PRINTF(3, 4) add(sw_buf *page, const char *request, const char *format, ...)
{
    SW_AUTO_BUF sw_buf text = {0};
    va_list arguments;
    va_start(arguments, format);
    sw_buf_vprintf(&text, format, arguments);
    va_end(arguments);
    sw_buf_add_text(page, request);
    add_text(page, sw_buf_view(&text));
}

static void add_opening(sw_buf *page, int section, const char *name, const char *summary)
{
    sw_buf_add_text(page, ".TH ");
    for (const char *at = name; *at; at++)
        sw_buf_add_char(page, (char)(*at >= 'a' && *at <= 'z' ? *at - 'a' + 'A' : *at));
    sw_buf_printf(page, " %d \"\" \"swpm " SW_VERSION "\"\n.nh\n.ad l\n", section);
    sw_buf_printf(page, ".SH NAME\n%s \\- ", name);
    add(page, "", "%s", summary);
    sw_buf_add_text(page, ".SH SYNOPSIS\n");
}

static void add_flags(sw_buf *page, const sw_flag *flag)
{
    for (; flag && flag->name; flag++) {
        const char letter[] = {'-', flag->letter, ',', ' ', '\0'};
        add(page, ".TP\n", "`%s--%s`%s%s", flag->letter ? letter : "", flag->name, flag->value ? " " : "",
            flag->value ? flag->value : "");
        add(page, "", "%s", flag->help);
    }
}

static void add_common_flags(sw_buf *page, const sw_program *program)
{
    add_flags(page, program->flags);
    add_flags(page, (const sw_flag[]){{.name = "help", .letter = 'h', .help = "Show the help"}, {0}});
}

static void add_description(sw_buf *page, const sw_command *command)
{
    add(page, "", "%s.", command->summary);
    sw_str rest = sw_str_from(command->description);
    for (sw_str line; sw_str_next(&rest, '\n', &line);)
        if (line.length > 0)
            add(page, ".PP\n", "%.*s", SW_STR_ARG(line));
    if (command->alias)
        add(page, ".PP\n", "`%s` is another name for it.", command->alias);
}

static void add_usage(sw_buf *page, const char *request, const char *path, const sw_command *command)
{
    add(page, request, "`%s %s` [OPTIONS]%s%s", path, command->name, command->operands ? " " : "",
        command->operands ? command->operands : "");
}

static void add_examples(sw_buf *page, const sw_example *example)
{
    for (; example && example->line; example++) {
        add(page, example->help ? ".TP\n" : ".HP\n", "`%s`", example->line);
        if (example->help)
            add(page, "", "%s", example->help);
    }
}

static void write_command(sw_buf *page, int section, sw_arena *arena, const sw_program *program,
                          const sw_command *command)
{
    const char *path = sw_arena_format(arena, "%s %s", program->name, command->name);
    add_opening(page, section, sw_arena_format(arena, "%s-%s", program->name, command->name), command->summary);
    if (command->run)
        add_usage(page, ".HP\n", program->name, command);
    for (const sw_command *sub = command->subcommands; sub && sub->name; sub++)
        add_usage(page, ".HP\n", path, sub);
    sw_buf_add_text(page, ".SH DESCRIPTION\n");
    add_description(page, command);

    SW_AUTO_BUF sw_buf examples = {0};
    for (const sw_command *sub = command->subcommands; sub && sub->name; sub++) {
        add(page, ".SS ", "%s %s", path, sub->name);
        add_description(page, sub);
        add_flags(page, sub->flags);
        add_examples(&examples, sub->examples);
    }
    if (examples.length == 0)
        add_examples(&examples, command->examples);
    sw_buf_add_text(page, ".SH OPTIONS\n");
    add_flags(page, command->flags);
    add_common_flags(page, program);
    if (examples.length > 0)
        sw_buf_printf(page, ".SH EXAMPLES\n%s", examples.data);
    add(page, ".SH SEE ALSO\n", "`%s`(%d)", program->name, section);
}

static void write_program(sw_buf *page, int section, const sw_program *program)
{
    static const char *const statuses[] = {
        [0] = "Done",
        [SW_FAILED] = "Failed",
        [SW_USAGE] = "Wrong usage",
        [SW_REFUSED] = "Refused on trust, integrity or policy",
        [SW_INVALID_ARGUMENTS] = "The arguments break the skill's schema",
        [SW_NEEDS_CONSENT] = "Needs a confirmation or a grant",
    };
    add_opening(page, section, program->name, program->summary);
    add(page, "", "`%s` COMMAND [OPTIONS]", program->name);
    sw_buf_add_text(page, ".SH COMMANDS\n");
    for (const char *const *group = program->groups; *group; group++) {
        add(page, ".SS ", "%s", *group);
        for (size_t i = 0; i < program->command_count; i++) {
            if (sw_equal(program->commands[i]->group, *group)) {
                add(page, ".TP\n", "`%s-%s`(%d)", program->name, program->commands[i]->name, section);
                add(page, "", "%s", program->commands[i]->summary);
            }
        }
    }
    sw_buf_add_text(page, ".SH OPTIONS\n");
    add_common_flags(page, program);
    add_flags(page, (const sw_flag[]){{.name = "version", .letter = 'V', .help = "Show the version"}, {0}});
    sw_buf_add_text(page, ".SH EXIT STATUS\n");
    for (size_t status = 0; status < SW_COUNT(statuses); status++) {
        add(page, ".TP\n", "`%zu`", status);
        add(page, "", "%s", statuses[status]);
    }
    add(page, ".SH SEE ALSO\n",
        "`swpm`(1), `swpm-registry`(8), and the guides in `share/doc/swpm/docs` under the installation's prefix.");
}

bool sw_manual_write(const sw_program *program, int section, const char *folder, sw_arena *arena, sw_strings *paths,
                     sw_error **err)
{
    SW_AUTO_BUF sw_buf page = {0};
    write_program(&page, section, program);
    const char *stem = sw_path_join(arena, folder, program->name),
               *path = sw_arena_format(arena, "%s.%d", stem, section);
    if (!sw_file_write(AT_FDCWD, path, sw_buf_view(&page), 0, err))
        return false;
    SW_PUSH(arena, paths, path);
    for (size_t i = 0; i < program->command_count; i++) {
        if (!program->commands[i]->group)
            continue;
        sw_buf_set_length(&page, 0);
        write_command(&page, section, arena, program, program->commands[i]);
        path = sw_arena_format(arena, "%s-%s.%d", stem, program->commands[i]->name, section);
        if (!sw_file_write(AT_FDCWD, path, sw_buf_view(&page), 0, err))
            return false;
        SW_PUSH(arena, paths, path);
    }
    return true;
}
