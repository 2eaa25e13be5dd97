/* Which file names mean something in a skill, and one walk that gathers them. */
#include "format/skill_files.h"
#include "format/support/encoding.h"

static const struct {
    const char *name;
    sw_file_role role;
} known_files[] = {
    {SW_SKILL_FILE, SW_ROLE_SKILL_MD},
    {SW_MANIFEST_FILE, SW_ROLE_MANIFEST},
    {SW_MANIFEST_SHORT_FILE, SW_ROLE_MANIFEST},
    {"skill.py", SW_ROLE_CLASS},
    {"main.py", SW_ROLE_MAIN},
    {"instructions.md", SW_ROLE_INSTRUCTIONS},
    {"card.json", SW_ROLE_CARD},
    {"requirements.txt", SW_ROLE_REQUIREMENTS},
};

static sw_file_role role_of(const char *path)
{
    const sw_str name = sw_str_from(path);
    for (size_t i = 0; i < SW_COUNT(known_files); i++)
        if (sw_str_is_ignoring_case(name, known_files[i].name))
            return known_files[i].role;
    return SW_ROLE_COUNT;
}

bool sw_skill_reads(const char *path)
{
    return role_of(path) != SW_ROLE_COUNT;
}

bool sw_skill_is_marker(const char *file_name)
{
    const sw_file_role role = role_of(file_name);
    return role == SW_ROLE_SKILL_MD || role == SW_ROLE_MANIFEST || role == SW_ROLE_CLASS;
}

typedef struct {
    sw_arena *arena;
    sw_skill_file *files;
} gathering;

static bool wants_file(void *user, const char *path, bool is_folder)
{
    (void)user;
    return !is_folder && sw_skill_reads(path);
}

static bool gather_file(void *user, sw_tree_file *file, sw_error **err)
{
    const gathering *gather = user;
    const sw_file_role role = role_of(file->path);
    if (role == SW_ROLE_COUNT || file->irregular)
        return sw_tree_refuse_irregular(file->path, "not a plain file", err);
    sw_skill_file *slot = &gather->files[role];
    if (slot->name)
        return sw_error_refuse(err, "unsafe_path", "it has both `%s` and `%s`, and only one can count", slot->name,
                               file->path);
    slot->name = sw_arena_text(gather->arena, file->path);
    if (role == SW_ROLE_MAIN)
        return true;
    SW_AUTO_BUF sw_buf bytes = {0};
    SW_AUTO_BUF sw_buf text = {0};
    if (!sw_tree_file_read(file, SW_SKILL_MAX_TEXT_BYTES, &bytes, err))
        return false;
    slot->bad_line = sw_text_decode(sw_buf_view(&bytes), &text);
    slot->text.length = text.length;
    slot->text.data = sw_arena_own(gather->arena, sw_buf_take(&text), free);
    return true;
}

bool sw_skill_files_read(sw_tree *tree, sw_arena *arena, sw_skill_file out[SW_ROLE_COUNT], sw_error **err)
{
    memset(out, 0, SW_ROLE_COUNT * sizeof *out);
    gathering gather = {arena, out};
    return sw_tree_walk(tree, &(sw_tree_visitor){.wants = wants_file, .visit = gather_file, .user = &gather}, err);
}
