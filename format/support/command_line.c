/* Reads a command line against a program's table. */
#include "format/support/command_line.h"
#include "format/support/text.h"
#include <inttypes.h>

typedef struct {
    const sw_program *program;
    sw_arena *arena;
    sw_arguments *out;
    char **next, **end;
} parser;

static const char *command_words(const parser *p)
{
    const sw_command *parent = p->out->parent, *command = p->out->command;
    return sw_arena_format(p->arena, "%s%s%s%s%s", p->program->name, parent ? " " : "", parent ? parent->name : "",
                           command ? " " : "", command ? command->name : "");
}

static bool point_to_help(const parser *p, sw_error **err)
{
    return sw_error_hint(err, "see `%s --help`", command_words(p));
}

/* Steps into the command or subcommand that `word` names. */
static bool choose_command(parser *p, const char *word, sw_error **err)
{
    const sw_command *parent = p->out->command;
    sw_strings names = {0};
    for (size_t i = 0; parent ? parent->subcommands[i].name != NULL : i < p->program->command_count; i++) {
        const sw_command *command = parent ? &parent->subcommands[i] : p->program->commands[i];
        if (sw_equal(command->name, word) || sw_equal(command->alias, word)) {
            p->out->parent = parent;
            p->out->command = command;
            return true;
        }
        SW_PUSH(p->arena, &names, command->name);
    }
    if (parent && parent->run && parent->max_operands) {
        SW_PUSH(p->arena, &p->out->operands, word);
        return true;
    }
    sw_error_usage(err, "`%s` has no command `%s`", command_words(p), word);
    const char *nearest = sw_text_nearest(word, &names);
    return nearest ? sw_error_hint(err, "did you mean `%s %s`?", command_words(p), nearest) : point_to_help(p, err);
}

static bool find_flag(const parser *p, sw_str name, char letter, const sw_flag **out, sw_error **err)
{
    const sw_arguments *arguments = p->out;
    const sw_flag *const tables[] = {arguments->command ? arguments->command->flags : NULL,
                                     arguments->parent ? arguments->parent->flags : NULL, p->program->flags};
    sw_strings names = {0};
    for (size_t i = 0; i < SW_COUNT(tables); i++) {
        for (*out = tables[i]; *out && (*out)->name; ++*out) {
            if (letter ? (*out)->letter == letter : sw_str_is(name, (*out)->name))
                return true;
            SW_PUSH(p->arena, &names, (*out)->name);
        }
    }
    sw_error_usage(err, "`%s` has no option `%s%.*s`", command_words(p), letter ? "-" : "--", SW_STR_ARG(name));
    const char *nearest = letter ? NULL : sw_text_nearest(sw_arena_str(p->arena, name), &names);
    return nearest ? sw_error_hint(err, "did you mean `--%s`?", nearest) : point_to_help(p, err);
}

static bool take_flag(parser *p, sw_str word, sw_error **err)
{
    const bool is_long = sw_str_take_prefix(&word, "--");
    sw_str name = sw_str_slice(word, 1, 2), attached = sw_str_slice(word, 2, word.length);
    const bool has_value = is_long ? sw_str_cut(word, '=', &name, &attached) : attached.length > 0;
    sw_flag_use use = {.value = has_value ? attached.data : NULL};
    if (!find_flag(p, name, is_long ? '\0' : name.data[0], &use.flag, err))
        return false;
    if (use.flag->value && !has_value && p->next < p->end && !sw_str_starts_with(sw_str_from(*p->next), "--"))
        use.value = *p->next++;
    if (use.flag->value && !use.value)
        sw_error_usage(err, "`--%s` needs a value: %s", use.flag->name, use.flag->value);
    else if (!use.flag->value && use.value)
        sw_error_usage(err, "`--%s` takes no value", use.flag->name);
    else {
        SW_PUSH(p->arena, &p->out->flags, use);
        return true;
    }
    return point_to_help(p, err);
}

static bool take_word(parser *p, const char *word, sw_error **err)
{
    sw_arguments *out = p->out;
    if (!out->command && sw_equal(word, "help"))
        out->wants_help = true;
    else if (!out->command && sw_equal(word, "version"))
        out->wants_version = true;
    else if (!out->command || (out->command->subcommands && !out->operands.count))
        return choose_command(p, word, err);
    else
        SW_PUSH(p->arena, &out->operands, word);
    return true;
}

static bool check_operands(const parser *p, sw_error **err)
{
    const sw_command *command = p->out->command;
    const sw_strings *operands = &p->out->operands;
    if (!command->run) {
        sw_strings names = {0};
        for (const sw_command *subcommand = command->subcommands; subcommand->name; subcommand++)
            SW_PUSH(p->arena, &names, subcommand->name);
        sw_error_usage(err, "`%s` needs one of: %s", command_words(p), sw_strings_join(p->arena, &names, ", "));
    } else if (operands->count < command->min_operands)
        sw_error_usage(err, "`%s` needs %s", command_words(p), command->operands);
    else if (operands->count > command->max_operands)
        sw_error_usage(err, "`%s` did not expect `%s`", command_words(p), operands->items[command->max_operands]);
    else
        return true;
    return point_to_help(p, err);
}

bool sw_arguments_parse(const sw_program *program, int argc, char **argv, sw_arena *arena, sw_arguments *out,
                        sw_error **err)
{
    *out = (sw_arguments){0};
    parser p = {program, arena, out, argv + 1, argv + argc};
    for (bool flags_allowed = true; p.next < p.end;) {
        const char *word = *p.next++;
        if (!flags_allowed || word[0] != '-' || !word[1]) {
            if (!take_word(&p, word, err))
                return false;
        } else if (sw_equal(word, "--"))
            flags_allowed = false;
        else if (sw_equal(word, "--help") || sw_equal(word, "-h"))
            out->wants_help = true;
        else if (!out->command && (sw_equal(word, "--version") || sw_equal(word, "-V")))
            out->wants_version = true;
        else if (!take_flag(&p, sw_str_from(word), err))
            return false;
    }
    if (!out->command && !out->wants_version)
        out->wants_help = true;
    return out->wants_help || out->wants_version || check_operands(&p, err);
}

bool sw_arguments_mention(int argc, char **argv, const char *flag)
{
    for (int i = 1; i < argc && !sw_equal(argv[i], "--"); i++)
        if (sw_equal(argv[i], flag))
            return true;
    return false;
}

static const sw_flag_use *last_use(const sw_arguments *arguments, const char *flag)
{
    for (size_t i = arguments->flags.count; i-- > 0;)
        if (sw_equal(arguments->flags.items[i].flag->name, flag))
            return &arguments->flags.items[i];
    return NULL;
}

bool sw_arguments_has(const sw_arguments *arguments, const char *flag)
{
    return last_use(arguments, flag) != NULL;
}

const char *sw_arguments_value(const sw_arguments *arguments, const char *flag)
{
    const sw_flag_use *use = last_use(arguments, flag);
    return use ? use->value : NULL;
}

sw_strings sw_arguments_values(const sw_arguments *arguments, const char *flag, sw_arena *arena)
{
    sw_strings values = {0};
    SW_EACH (use, &arguments->flags)
        if (sw_equal(use->flag->name, flag))
            SW_PUSH(arena, &values, use->value);
    return values;
}

bool sw_arguments_number(const sw_arguments *arguments, const char *flag, uint64_t min, uint64_t max, uint64_t *out,
                         sw_error **err)
{
    const char *text = sw_arguments_value(arguments, flag);
    return !text || (sw_str_to_u64(sw_str_from(text), out) && *out >= min && *out <= max) ||
           sw_error_usage(err, "`--%s` takes a whole number from %" PRIu64 " to %" PRIu64 ", not `%s`", flag, min, max,
                          text);
}
