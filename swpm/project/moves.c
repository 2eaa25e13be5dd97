/* Makes the renames of a plan, at once or after an interruption. */
#include "swpm/project/moves.h"
#include "format/support/file.h"
#include "format/support/parallel.h"
#include "format/support/platform.h"
#include "format/support/presence.h"
#include "format/support/sha256.h"
#include "format/yaml.h"
#include <errno.h>
#include <stdio.h>
#include <unistd.h>

static bool move_folder(const char *from, const char *to, sw_error **err)
{
    int result = sw_platform_rename_new(AT_FDCWD, from, AT_FDCWD, to);
    if (result != 0 && errno == ENOENT && sw_file_exists(AT_FDCWD, from)) {
        if (!sw_dir_make_parent(AT_FDCWD, to, 0777, err))
            return false;
        result = sw_platform_rename_new(AT_FDCWD, from, AT_FDCWD, to);
    }
    return result == 0 || sw_error_set_errno(err, errno, "cannot move `%s` to `%s`", from, to);
}

static bool has_digest(const char *path, const char *hex, bool *has, sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    if (!sw_file_read_optional(AT_FDCWD, path, SW_YAML_MAX_BYTES, &text, NULL, err))
        return false;
    const sw_digest digest = sw_sha256(sw_buf_view(&text));
    *has = sw_equal(sw_digest_hex(&digest).text, hex);
    return true;
}

static bool replace_file(sw_project *project, const sw_move *move, bool late, sw_error **err)
{
    bool is_whole = true, is_untouched;
    if ((late && !has_digest(move->staged, move->becomes, &is_whole, err)) ||
        !has_digest(move->target, move->replaces, &is_untouched, err))
        return false;
    if (!is_whole || !is_untouched) {
        sw_context_warn(project->context, "`%s` is left as it is, since %s; run the command again", move->target,
                        is_whole ? "it was edited meanwhile" : "its new text was lost in a crash");
        return true;
    }
    return rename(move->staged, move->target) == 0 ||
           sw_error_set_errno(err, errno, "cannot replace `%s`", move->target);
}

static bool set_aside(const sw_move *move, bool late, sw_error **err)
{
    const char *aside = late ? move->quarantine : move->displaced;
    bool already_done = false, occupied = false;
    if ((late && move->displaced && !move->staged && !sw_path_presence(move->displaced, &already_done, err)) ||
        (aside && !already_done && !sw_path_presence(move->target, &occupied, err)))
        return false;
    return !occupied || move_folder(move->target, aside, err);
}

static bool apply_move(sw_project *project, const sw_move *move, bool late, sw_error **err)
{
    bool pending = true;
    if (late && move->staged && !sw_path_presence(move->staged, &pending, err))
        return false;
    if (!pending)
        return true;
    if (move->replaces)
        return replace_file(project, move, late, err);
    return set_aside(move, late, err) && (!move->staged || move_folder(move->staged, move->target, err));
}

/* Power loss may keep only the first of the renames. Where that could part swpm.yaml from the lock, or a copy from its
 * record, the journal has to outlast it. What was only being added, the next install adds again. */
static bool must_outlast_power_loss(const sw_moves *moves)
{
    size_t files = 0;
    SW_EACH (move, moves)
        if (move->displaced || (move->replaces && ++files > 1))
            return true;
    return false;
}

static bool sync_path(void *user, size_t index, size_t worker, sw_error **err)
{
    (void)worker;
    const char *path = ((const sw_strings *)user)->items[index];
    SW_AUTO_FD int fd = open(path, O_RDONLY | O_CLOEXEC);
    return (fd >= 0 && fsync(fd) == 0) || sw_error_set_errno(err, errno, "cannot sync `%s`", path);
}

/* Copies are checked after a restart, but swpm.yaml and the lock must not lose their text. A first lock has none
 * to lose: should it come back empty, that is the project as it was. */
bool sw_moves_sync(sw_project *project, const sw_moves *moves, const char *journal, sw_error **err)
{
    const sw_digest of_nothing = sw_sha256(SW_STR(""));
    const bool all = must_outlast_power_loss(moves);
    sw_strings paths = {0};
    SW_EACH (move, moves)
        if (move->replaces && (all || !sw_equal(move->replaces, sw_digest_hex(&of_nothing).text)))
            SW_PUSH(project->arena, &paths, move->staged);
    if (all) {
        SW_PUSH(project->arena, &paths, journal);
        SW_PUSH(project->arena, &paths, project->prefix);
    }
    return sw_parallel_for(paths.count, sync_path, &paths, err);
}

bool sw_moves_apply(sw_project *project, const sw_moves *moves, bool late, sw_error **err)
{
    SW_EACH (move, moves)
        if (!apply_move(project, move, late, err))
            return false;
    return !must_outlast_power_loss(moves) || sw_dir_sync(AT_FDCWD, project->root, err);
}
