/* Runs `swpm-registry` as a command. */
#include "swpm/sources/registry_program.h"
#include "format/support/path.h"
#include "format/support/process.h"
#include "format/support/text.h"
#include "keys/registry/private_folder.h"

static bool run(sw_context *context, const char *command, const char *folder, const char *flag, int input_fd,
                sw_error **err)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO_BUF sw_buf said = {0};
    const sw_process_options options = {
        .argv = (const char *[]){sw_path_join(arena, context->bin_dir, "swpm-registry"), command, folder, flag, NULL},
        .changes = (const char *[]){"GATEWAY_INTERFACE", SW_PRIVATE_VARIABLE, NULL},
        .input_fd = input_fd,
        .output = &said,
        .errors = &said};
    int status = 0;
    return sw_process_run(&options, &status, err) &&
           (status == 0 ||
            sw_error_set(err, "`swpm-registry %s` failed: %s", command, sw_text_summary(arena, sw_buf_view(&said), 0)));
}

bool sw_registry_found(sw_context *context, const char *folder, int lock, sw_error **err)
{
    return run(context, "init", folder, "--open", lock, err);
}

void sw_registry_recover(sw_context *context, const char *folder)
{
    /* Like every command, `status` first completes what the journal holds. */
    if (sw_registry_awaits_recovery(folder))
        run(context, "status", folder, NULL, 0, NULL);
}
