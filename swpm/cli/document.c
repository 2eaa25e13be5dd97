/* Writes a command's document where it was asked for. */
#include "swpm/cli/document.h"
#include "format/support/file.h"
#include "format/support/text.h"

static const char *output_file(const cli_context *cli)
{
    const char *path = cli_flag_value(cli, "output");
    return sw_equal(path, "-") || sw_equal(path, "/dev/stdout") ? NULL : path;
}

bool cli_emit(cli_context *cli, sw_str bytes, sw_error **err)
{
    const char *path = output_file(cli);
    struct stat status;
    if (!path) {
        cli_print_raw(cli, bytes);
        return true;
    }
    if (stat(path, &status) == 0 && !S_ISREG(status.st_mode))
        return sw_error_usage(err, "`%s` is not a plain file", path);
    if (!sw_file_write(AT_FDCWD, path, bytes, 0, err))
        return false;
    if (cli->json)
        cli_print_json(cli, json_pack("{so}", "path", sw_json_from_text(path)));
    cli_say(cli, CLI_PLAIN, "Wrote %s\n", path);
    return true;
}

bool cli_emit_json(cli_context *cli, json_t *document, sw_error **err)
{
    if (!output_file(cli)) {
        cli_print_json(cli, document);
        return true;
    }
    SW_AUTO_BUF sw_buf text = {0};
    sw_json_write(document, JSON_INDENT(2), &text);
    json_decref(document);
    sw_buf_add_char(&text, '\n');
    return cli_emit(cli, sw_buf_view(&text), err);
}

const char *cli_one_line(cli_context *cli, const char *text)
{
    return strchr(text, '\n') ? sw_text_summary(cli->arena, sw_str_from(text), 0) : text;
}
