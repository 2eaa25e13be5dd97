/* What a command is given, and how it speaks. Data goes to standard output and all else to standard error. */
#pragma once
#include "format/support/command_line.h"
#include "swpm/project/project.h"

typedef sw_command cli_command; /* Its `run` is handed a cli_context. */

#define CLI_GROUP_INSTALL "Install skills"
#define CLI_GROUP_INSPECT "Inspect and audit"
#define CLI_GROUP_RUN "Run skills and equip agents"
#define CLI_GROUP_AUTHOR "Write and publish"
#define CLI_GROUP_REGISTRY "Registries"

enum {
    CLI_NEEDS_PROJECT = 1,     /* The nearest project, or the user's own where the command has --global. */
    CLI_HANDLES_INTERRUPT = 2, /* The first Ctrl-C only sets context->cancelled. Otherwise it ends the process. */
};

typedef struct {
    sw_arena *arena;     /* Lasts for the command. */
    sw_context *context; /* Its `offline` option follows --offline, where the command has that flag. */
    sw_project *project;
    const sw_program *program;
    sw_arguments arguments;
    sw_strings operands;
    bool json;        /* --json: print one document with cli_print_json, and nothing else on standard output. */
    bool interactive; /* A person is at a terminal. */
    int exit_status;  /* For a command that has printed its findings and must still not exit with 0. */
    int64_t started_ns;
    struct cli_terminal *terminal;
} cli_context;

bool cli_has_flag(const cli_context *cli, const char *name);
const char *cli_flag_value(const cli_context *cli, const char *name); /* NULL when absent. */
sw_strings cli_flag_values(const cli_context *cli, const char *name);
const char *cli_operand(const cli_context *cli, size_t index); /* NULL past the last. */
/* For a command that has nothing to work on without a swpm.yaml. */
SW_MUST_CHECK bool cli_require_project_file(cli_context *cli, sw_error **err);

typedef enum { CLI_PLAIN, CLI_BOLD, CLI_DIM, CLI_GREEN, CLI_RED, CLI_YELLOW, CLI_CYAN } cli_style;

/* Both take printf's formats, add no newline, and make the whole text safe for a terminal. */
void cli_print(cli_context *cli, cli_style style, const char *format, ...) SW_PRINTF(3, 4); /* Data. */
void cli_say(cli_context *cli, cli_style style, const char *format, ...) SW_PRINTF(3, 4);   /* Not with --quiet. */
void cli_print_json(cli_context *cli, json_t *document);                                    /* Takes the reference. */
void cli_print_raw(cli_context *cli, sw_str bytes); /* For a format that has escaped its own text. */

/* Aligned columns on standard output. `cells` holds row after row, the headings first; the last column is cut to
 * the terminal's width. */
void cli_print_table(cli_context *cli, size_t columns, const sw_strings *cells);
#define CLI_ADD_ROW(cli, cells, ...)                                                                                   \
    cli_add_cells(cli, cells, (const char *const[]){__VA_ARGS__},                                                      \
                  sizeof((const char *const[]){__VA_ARGS__}) / sizeof(const char *))
void cli_add_cells(cli_context *cli, sw_strings *cells, const char *const *row, size_t count);

const char *cli_elapsed(cli_context *cli); /* "84 ms" */
/* A yes-or-no question. False when the answer is no, or nobody is there. */
bool cli_confirm(cli_context *cli, const char *format, ...) SW_PRINTF(2, 3);
