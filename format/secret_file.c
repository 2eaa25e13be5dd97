/* The names of files that hold secrets. */
#include "format/secret_file.h"
#include "format/support/path.h"
#include <string.h>

static bool is_login_file(sw_str path)
{
    static const char *const names[] = {".netrc",  "_netrc",  ".git-credentials",
                                        ".pypirc", ".pgpass", ".aws/credentials"};
    for (size_t i = 0; i < SW_COUNT(names); i++) {
        sw_str folder = path;
        if (sw_str_take_suffix(&folder, names[i]) && (folder.length == 0 || sw_str_ends_with(folder, "/")))
            return true;
    }
    return false;
}

bool sw_file_holds_secrets(const char *path)
{
    static const char *const samples[] = {"example", "sample", "template", "dist", "defaults", "schema"};
    const sw_str name = sw_str_from(sw_path_base(path));
    sw_str suffix;
    sw_str_cut_last(name, '.', NULL, &suffix);
    for (size_t i = 0; i < SW_COUNT(samples); i++)
        if (sw_str_is_ignoring_case(suffix, samples[i]))
            return false;
    return is_login_file(sw_str_from(path)) || sw_str_is_ignoring_case(suffix, "env") ||
           sw_str_is_ignoring_case(sw_str_slice(name, 0, strlen(".env.")), ".env.") ||
           sw_str_is_ignoring_case(suffix, "p12") || sw_str_is_ignoring_case(suffix, "pfx");
}
