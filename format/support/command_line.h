/* Command tables: the one source of both programs' parsing, help, manual pages and completions. */
#pragma once
#include "format/support/error.h"
#include "format/support/vec.h"

typedef struct {
    const char *name;  /* "registry" for --registry. */
    char letter;       /* 'k' for -k, or 0. */
    const char *value; /* "NAME" when it takes one. */
    const char *help;
} sw_flag;

typedef struct {
    const char *line; /* "swpm install pdf@1.2" */
    const char *help;
} sw_example;

enum { SW_ANY_NUMBER = 1 << 20 };

typedef struct sw_command {
    const char *name;
    const char *alias;       /* Another spelling, or NULL. */
    const char *group;       /* Its heading in the program's help. */
    const char *summary;     /* One line, with no full stop. */
    const char *description; /* Optional paragraphs, wrapped for us. */
    const char *operands;    /* "[SPEC...]" */
    size_t min_operands, max_operands;
    const sw_flag *flags; /* Each of these three is NULL or ends in {0}. */
    const sw_example *examples;
    const struct sw_command *subcommands; /* With its own `run`, a command also works without one. */
    unsigned needs;                       /* For the program to interpret. */
    bool (*run)(void *invocation, sw_error **err);
} sw_command;

typedef struct {
    const char *name, *summary;
    const char *const *groups; /* In the order of the help. Ends in NULL. */
    const sw_command *const *commands;
    size_t command_count;
    const sw_flag *flags;       /* Taken by every command, besides --help. */
    const sw_example *examples; /* Optional first steps, for the help. */
} sw_program;

typedef struct {
    const sw_flag *flag;
    const char *value;
} sw_flag_use;

typedef struct {
    const sw_command *parent, *command; /* `parent` for a subcommand only. No command: help or version was asked. */
    sw_strings operands;
    SW_VEC(sw_flag_use) flags;
    bool wants_help, wants_version;
} sw_arguments;

/* Flags and operands may mix, and "--" ends the flags. Failures are usage errors with a near match. */
SW_MUST_CHECK bool sw_arguments_parse(const sw_program *program, int argc, char **argv, sw_arena *arena,
                                      sw_arguments *out, sw_error **err);
/* Whether the flag ("--json") is among the words, for a usage error that comes before it has been read. */
bool sw_arguments_mention(int argc, char **argv, const char *flag);
bool sw_arguments_has(const sw_arguments *arguments, const char *flag);
const char *sw_arguments_value(const sw_arguments *arguments, const char *flag); /* The last given, or NULL. */
sw_strings sw_arguments_values(const sw_arguments *arguments, const char *flag, sw_arena *arena);
/* Leaves *out alone when the flag is absent. */
SW_MUST_CHECK bool sw_arguments_number(const sw_arguments *arguments, const char *flag, uint64_t min, uint64_t max,
                                       uint64_t *out, sw_error **err);

/* The help of the command in `arguments`, or of the program. */
void sw_help_write(const sw_program *program, const sw_arguments *arguments, bool colour, sw_buf *out);
