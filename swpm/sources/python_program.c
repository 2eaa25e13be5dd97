/* Finds Python, and runs it. */
#include "swpm/sources/python_program.h"
#include "format/support/process.h"
#include <unistd.h>

/* Not from PATH, where a project's own environment or a version manager's slow shim may come first. */
bool sw_python_find(const char **out, sw_error **err)
{
    const char *chosen = getenv("SWPM_PYTHON");
    *out = chosen && chosen[0] ? chosen : "/usr/bin/python3";
    if ((*out)[0] == '/' && access(*out, X_OK) == 0)
        return true;
    sw_error_raise(err, SW_FAILED, "no_python", "it needs Python, and there is none at `%s`", *out);
    return sw_error_hint(err, "install python3, or set SWPM_PYTHON to the full path of a Python 3.9 or later");
}

bool sw_python_run(const sw_strings *arguments, const char *folder, sw_str input, sw_buf *output, sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf errors = {0};
    SW_AUTO_BUF sw_buf unwanted = {0};
    const char *python;
    if (!sw_python_find(&python, err))
        return false;
    sw_strings argv = {0};
    SW_PUSH(arena, &argv, python);
    SW_PUSH(arena, &argv, "-I");
    SW_EACH (argument, arguments)
        SW_PUSH(arena, &argv, *argument);
    SW_PUSH(arena, &argv, NULL);

    int status;
    const sw_process_options options = {.argv = argv.items,
                                        .directory = folder,
                                        .input = input,
                                        .output = output ? output : &unwanted,
                                        .errors = &errors};
    if (!sw_process_run(&options, &status, err))
        return false;
    sw_str earlier;
    sw_str last_line;
    if (!sw_str_cut_last(sw_str_trim(sw_buf_view(&errors)), '\n', &earlier, &last_line))
        last_line = earlier;
    return status == 0 || sw_error_set(err, "%.*s", SW_STR_ARG(last_line));
}
