/* For commands whose result is a report, which may go to a file. */
#pragma once
#include "swpm/cli/cli.h"

#define CLI_OUTPUT_FLAG                                                                                                \
    {                                                                                                                  \
        .name = "output", .letter = 'o', .value = "FILE", .help = "Write it to this file"                              \
    }

/* To the file of --output, or else to standard output. The second takes the reference. */
SW_MUST_CHECK bool cli_emit(cli_context *cli, sw_str bytes, sw_error **err);
SW_MUST_CHECK bool cli_emit_json(cli_context *cli, json_t *document, sw_error **err);

/* For text that others chose, such as a file's name, in which a newline could pass for a line of the report. */
const char *cli_one_line(cli_context *cli, const char *text);
