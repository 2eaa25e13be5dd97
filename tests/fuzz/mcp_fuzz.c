/* Input: what an MCP client sends, a message a line. The project has one skill, which holds only instructions. */
#include "format/support/file.h"
#include "format/support/path.h"
#include "swpm/agent/mcp/mcp.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static sw_arena *scratch;
static sw_project *project;

static void scratch_remove(void)
{
    sw_arena_free(scratch);
}

static void project_make(void)
{
    scratch = sw_arena_new();
    const char *folder = NULL;
    sw_context *context = NULL;
    if (!sw_dir_make_temporary(scratch, NULL, &folder, NULL) ||
        !sw_file_write(AT_FDCWD, sw_path_join(scratch, folder, "skills/notes/SKILL.md"),
                       SW_STR("---\nname: notes\ndescription: Keeps notes.\n---\nText.\n"), 0, NULL) ||
        !sw_file_write(AT_FDCWD, sw_path_join(scratch, folder, "skills/notes/a b.bin"), SW_STR("\xff"), 0, NULL) ||
        !sw_context_new(&(sw_context_options){.home = sw_path_join(scratch, folder, "home")}, &context, NULL) ||
        !sw_project_find(context, folder, &project, NULL))
        abort();
    context->share_dir = sw_path_join(scratch, folder, "share"); /* No shipped skill is there to run. */
    atexit(scratch_remove);
}

/* Whatever comes in, only whole JSON-RPC lines go out. */
static bool line_check(void *user, sw_str line)
{
    (void)user;
    SW_AUTO(json_t) message = json_loadb(line.data, line.length, JSON_ALLOW_NUL, NULL);
    const int kinds = !!json_object_get(message, "result") + !!json_object_get(message, "error") +
                      !!json_object_get(message, "method");
    if (kinds != 1 || memchr(line.data, '\n', line.length) != line.data + line.length - 1)
        abort();
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!project)
        project_make();
    SW_AUTO(sw_mcp) mcp = sw_mcp_new(project, &(sw_mcp_options){.tools = size % 3, .send = line_check});
    sw_str rest = {(const char *)data, size};
    for (sw_str line; sw_str_next(&rest, '\n', &line);)
        sw_mcp_receive(mcp, line);
    while (!sw_mcp_drain(mcp)) {
    }
    return 0;
}
