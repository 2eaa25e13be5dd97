/* An agent's copy: the author's files, under a SKILL.md whose name is its folder's. */
#include "swpm/project/install/agent_copy.h"
#include "format/name.h"
#include "format/skill_stub.h"
#include "format/support/encoding.h"
#include "format/support/file.h"
#include "format/support/path.h"
#include "format/support/text.h"
#include "format/yaml.h"
#include "swpm/project/copy.h"

static bool has_name(sw_str skill_md, const char *name)
{
    SW_AUTO(json_t) header = NULL;
    return sw_front_matter_parse(skill_md, &header, NULL) && sw_equal(sw_json_text(header, "name"), name);
}

/* Only the line of the name changes; a file without front matter gains one. */
static void write_renamed(sw_str text, const char *name, const sw_skill *skill, sw_buf *out)
{
    sw_str rest = sw_text_without_bom(text), line = {0};
    sw_buf_add_text(out, "---\nname: ");
    sw_yaml_write_string(sw_str_from(name), out);
    sw_buf_add_char(out, '\n');
    sw_str header = rest;
    if (!sw_str_next_line(&header, &line) || !sw_str_is(sw_str_trim(line), "---")) {
        sw_buf_add_text(out, "description: ");
        sw_yaml_write_string(sw_str_from(skill->description), out);
        sw_buf_add_text(out, "\n---\n");
        sw_buf_add(out, rest);
        return;
    }
    bool in_name = false;
    for (rest = header; sw_str_next_line(&header, &line) && !sw_str_is(sw_str_trim(line), "---"); rest = header) {
        in_name =
            sw_str_is_ignoring_case(sw_str_slice(line, 0, 5), "name:") || (in_name && sw_str_starts_with(line, " "));
        if (!in_name)
            sw_buf_printf(out, "%.*s\n", SW_STR_ARG(line));
    }
    sw_buf_add(out, rest);
}

static bool write_instructions(const char *path, sw_str text, sw_copy_form form, sw_arena *arena, sw_copy *copy,
                               sw_error **err)
{
    const sw_digest digest = sw_sha256(text);
    copy->form = form;
    copy->written_size = text.length;
    copy->written_digest = sw_arena_text(arena, sw_digest_hex(&digest).text);
    return sw_file_write(AT_FDCWD, path, text, 0, err);
}

bool sw_agent_copy_make(const sw_pin *pin, const char *from, const char *to, sw_arena *arena, sw_copy *copy,
                        sw_file_list *files, sw_error **err)
{
    SW_AUTO(sw_arena) scratch = sw_arena_new();
    SW_AUTO(sw_tree) tree = NULL;
    SW_AUTO_FD int fd = -1;
    SW_AUTO_BUF sw_buf original = {0}, text = {0};
    const sw_skill_options options = {.name = pin->name, .version = pin->version, .supplement = pin->supplement};
    const char *name = sw_path_base(copy->path);
    sw_skill *skill;
    sw_file_list copied = {0};
    if (!sw_tree_open_folder(AT_FDCWD, from, NULL, &tree, err) ||
        !sw_skill_load(tree, &options, scratch, &skill, err) || !sw_dir_make(AT_FDCWD, to, 0777, err))
        return false;
    if (!skill->agent_ready)
        sw_skill_stub_write(skill, name, &text);
    else {
        if (!sw_dir_open(AT_FDCWD, to, &fd, err) ||
            !sw_tree_unpack(tree, fd, &(sw_tree_pass_options){.threads = true}, arena, &copied, err) ||
            !sw_file_read(fd, skill->instructions_file, SW_SKILL_MAX_TEXT_BYTES, &original, err))
            return false;
        if (!sw_files_have_content(&copied, pin->content))
            return sw_error_refuse(err, "altered", "`%s` changed while it was being copied", from);
        if (!has_name(sw_buf_view(&original), name) && sw_text_is_utf8(sw_buf_view(&original)))
            write_renamed(sw_buf_view(&original), name, skill, &text);
    }
    const char *path = sw_path_join(scratch, to, skill->agent_ready ? skill->instructions_file : SW_SKILL_FILE);
    if (text.length && !write_instructions(path, sw_buf_view(&text),
                                           skill->agent_ready ? SW_COPY_RENAMED : SW_COPY_STUB, arena, copy, err))
        return false;
    *files = sw_copy_files(copy, &copied, arena);
    return true;
}
