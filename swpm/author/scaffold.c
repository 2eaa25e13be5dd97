/* Fills in a template: a default description, then files that each start at a line `=== PATH`. */
#include "swpm/author/scaffold.h"
#include "format/name.h"
#include "format/support/embed.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/tree.h"
#include "format/yaml.h"
#include <errno.h>
#include <stdio.h>

SW_EMBEDDED(scaffold_skill_md_txt);
SW_EMBEDDED(scaffold_python_txt);
SW_EMBEDDED(scaffold_skillware_txt);

static bool find_template(const char *dialect, sw_str *out, sw_error **err)
{
    const struct {
        const char *dialect;
        sw_str text;
    } templates[] = {{"skill-md", sw_data_scaffold_skill_md_txt},
                     {"python", sw_data_scaffold_python_txt},
                     {"skillware", sw_data_scaffold_skillware_txt}};
    for (size_t i = 0; i < SW_COUNT(templates); i++)
        if (!dialect || sw_str_is_ignoring_case(sw_str_from(dialect), templates[i].dialect)) {
            *out = templates[i].text;
            return true;
        }
    sw_error_usage(err, "there is no dialect `%s`", dialect);
    return sw_error_hint(
        err, "choose `skill-md` (instructions), `python` (instructions and main.py) or `skillware` (a bundle)");
}

static void add_filled_line(sw_str line, const char *name, sw_str description, sw_buf *out)
{
    while (line.length) {
        if (sw_str_take_prefix(&line, "@NAME@")) {
            sw_yaml_write_string(sw_str_from(name), out);
        } else if (sw_str_take_prefix(&line, "@SHORT_NAME@")) {
            sw_yaml_write_string(sw_str_from(sw_name_base(name)), out);
        } else if (sw_str_take_prefix(&line, "@DESCRIPTION@")) {
            sw_yaml_write_string(description, out);
        } else if (sw_str_take_prefix(&line, "@TITLE@")) {
            sw_buf_add_text(out, name);
        } else {
            sw_buf_add_char(out, line.data[0]);
            line = sw_str_slice(line, 1, line.length);
        }
    }
    sw_buf_add_char(out, '\n');
}

static void fill(sw_str template, const sw_scaffold_options *options, sw_arena *arena, sw_tree *tree)
{
    sw_str description;
    sw_str_next_line(&template, &description);
    if (options->description)
        description = sw_str_from(options->description);
    for (sw_str line; sw_str_next_line(&template, &line) && sw_str_take_prefix(&line, "=== ");) {
        const char *path = sw_arena_str(arena, line);
        SW_AUTO_BUF sw_buf text = {0};
        while (!sw_str_starts_with(template, "=== ") && sw_str_next_line(&template, &line))
            add_filled_line(line, options->name, description, &text);
        sw_tree_add(tree, path, sw_buf_view(&text), false);
    }
}

bool sw_scaffold_create(const sw_scaffold_options *options, sw_arena *arena, sw_strings *files, sw_error **err)
{
    sw_str template;
    if (!find_template(options->dialect, &template, err))
        return false;
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_tree) tree = sw_tree_new_memory();
    fill(template, options, scratch, tree);

    const char *parent = sw_path_parent(scratch, sw_path_resolve(scratch, options->folder)), *staging;
    if (!sw_dir_make(AT_FDCWD, parent, 0777, err) || !sw_dir_make_temporary(scratch, parent, &staging, err))
        return false;
    const char *staged = sw_path_join(scratch, staging, "skill");
    SW_AUTO_FD int fd = -1;
    sw_file_list written;
    if (!sw_dir_make(AT_FDCWD, staged, 0777, err) || !sw_dir_open(AT_FDCWD, staged, &fd, err) ||
        !sw_tree_unpack(tree, fd, NULL, arena, &written, err))
        return false;
    if (rename(staged, options->folder) != 0) {
        if (errno != ENOTEMPTY && errno != EEXIST && errno != ENOTDIR)
            return sw_error_set_errno(err, errno, "cannot make the folder `%s`", options->folder);
        sw_error_raise(err, SW_FAILED, "exists", "`%s` already exists, and was left as it is", options->folder);
        return sw_error_hint(err, "choose another name, or another place with --dir");
    }
    *files = (sw_strings){0};
    SW_EACH (file, &written)
        SW_PUSH(arena, files, file->path);
    return true;
}
