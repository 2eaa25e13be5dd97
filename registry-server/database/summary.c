/* Chooses the release that stands for a skill, and writes its row, its labels and its search words. */
#include "registry-server/database/summary.h"
#include "format/name.h"
#include "format/support/text.h"
#include "registry-server/database/contents.h"
#include "registry-server/database/labels.h"
#include "registry-server/database/records.h"
#include <errno.h>

static bool refresh_states(const summary_sources *sources, int64_t id, sw_error **err)
{
    sw_db *db = sources->database->db;
    SW_AUTO_ROWS sw_rows rows = sw_db_query(
        db,
        "SELECT position, subject, version, signer, cause FROM releases JOIN entries USING (position) WHERE skill = ?",
        "i", id);
    while (sw_rows_next(&rows)) {
        SW_AUTO_FREE char *name = sw_str_dup(sw_rows_view(&rows, 1));
        SW_AUTO_FREE char *version = sw_str_dup(sw_rows_view(&rows, 2));
        sw_public_key signer = {0};
        database_copy_bytes(&rows, 3, &signer, sizeof(signer));
        const sw_release_status status = sw_revocations_status(sources->revocations, name, version, &signer);
        const int64_t cause = status.cause ? (int64_t)status.cause->position : 0; /* The first entry causes nothing. */
        if (cause != sw_rows_int(&rows, 4) &&
            !sw_db_run(db, err, "UPDATE releases SET state = ?, cause = nullif(?, 0) WHERE position = ?", "iii",
                       (int64_t)status.state, cause, sw_rows_int(&rows, 0)))
            return false;
    }
    return sw_rows_finish(&rows, err);
}

/* As `swpm install NAME` would: the highest that is here, live and no pre-release; failing that, the nearest to it. */
static bool choose_latest(database *self, int64_t id, sw_arena *arena, database_release *out, sw_error **err)
{
    SW_AUTO_ROWS sw_rows rows =
        sw_db_query(self->db,
                    DATABASE_SELECT_RELEASES "WHERE skill = ? ORDER BY present DESC, state, "
                                             "instr(substr(version, 1, instr(version || '+', '+')), '-') > 0, "
                                             "version DESC LIMIT 1",
                    "i", id);
    if (!sw_rows_next(&rows))
        return sw_rows_finish(&rows, err) && sw_error_set(err, "the database holds a skill with no release");
    return database_parse_release(&rows, arena, out, err);
}

static bool add_label(sw_db *db, int64_t id, const char *facet, const char *value, sw_error **err)
{
    return !*value || sw_db_run(db, err, "INSERT OR IGNORE INTO labels VALUES (?, ?, ?)", "tti", facet, value, id);
}

static bool add_labels(sw_db *db, int64_t id, const release_contents *contents, sw_arena *arena, sw_error **err)
{
    const sw_skill *skill = contents->skill;
    if (!add_label(db, id, FACET_KIND, label_kind(skill), err) ||
        !add_label(db, id, FACET_SCOPE, sw_arena_str(arena, sw_name_scope(skill->name)), err) ||
        !add_label(db, id, FACET_PUBLISHER, label_publisher(&contents->release.publisher).text, err))
        return false;
    const sw_strings access = label_access_names(arena, label_access(skill));
    SW_EACH (name, &access)
        if (!add_label(db, id, FACET_ACCESS, *name, err))
            return false;
    const sw_strings tags = label_tags(arena, skill);
    SW_EACH (tag, &tags)
        if (!add_label(db, id, FACET_TAG, *tag, err))
            return false;
    SW_EACH (dependency, &skill->dependencies)
        if (!add_label(db, id, FACET_DEPENDS, dependency->name, err))
            return false;
    return true;
}

static const char *card_text(sw_arena *arena, const sw_skill *skill, const char *key)
{
    const char *text = sw_json_text(skill->card, key);
    return text ? sw_text_summary(arena, sw_str_from(text), SUMMARY_MAX_LABEL) : NULL;
}

static bool add_search_words(sw_search_index *index, int64_t id, const sw_skill *skill, sw_arena *arena, sw_error **err)
{
    const char *title = card_text(arena, skill, "title");
    const sw_search_document document = {
        .name = skill->name,
        .description = skill->description,
        .use_when = sw_strings_join(arena, &skill->use_when, "\n"),
        .examples = sw_arena_format(arena, "%s\n%s\n%s", title ? title : "",
                                    skill->short_description ? skill->short_description : "",
                                    sw_strings_join(arena, &skill->tags, "\n")),
        .not_for = sw_strings_join(arena, &skill->not_for, "\n"),
    };
    return sw_search_index_put(index, id, &document, err);
}

static bool list_skill(database *self, int64_t id, const release_contents *contents, sw_arena *arena, sw_error **err)
{
    const sw_skill *skill = contents->skill;
    return sw_db_run(self->db, err,
                     "UPDATE skills SET listed = 1, kind = ?, access = ?, title = ?, icon = ?, color = ?, "
                     "description = ? WHERE id = ?",
                     "titttti", label_kind(skill), (int64_t)label_access(skill), card_text(arena, skill, "title"),
                     card_text(arena, skill, "icon"), card_text(arena, skill, "color"),
                     sw_text_summary(arena, sw_str_from(skill->description), SUMMARY_MAX_DESCRIPTION), id) &&
           add_labels(self->db, id, contents, arena, err) && add_search_words(self->index, id, skill, arena, err);
}

static bool unlist_skill(database *self, int64_t id, sw_error **err)
{
    if (!sw_db_run(self->db, err, "UPDATE skills SET listed = 0 WHERE id = ? AND listed", "i", id))
        return false;
    return sqlite3_changes(sw_db_handle(self->db)) == 0 ||
           (sw_db_run(self->db, err, "DELETE FROM labels WHERE skill = ?", "i", id) &&
            sw_search_index_remove(self->index, id, err));
}

bool summary_refresh(const summary_sources *sources, int64_t skill_id, sw_error **err)
{
    database *self = sources->database;
    SW_AUTO(sw_arena) arena = sw_arena_new();
    database_release latest = {0};
    if (!refresh_states(sources, skill_id, err) || !choose_latest(self, skill_id, arena, &latest, err) ||
        !unlist_skill(self, skill_id, err))
        return false;
    const int64_t position = (int64_t)latest.entry->position;
    if (latest.present && latest.state == SW_RELEASE_LIVE) {
        release_contents contents;
        SW_AUTO(sw_error) damage = NULL;
        if (!contents_open(self, latest.entry, sources->packages, arena, &contents, &damage)) {
            /* One bad package must not take the catalog down. A fault of the machine may pass, so it is not kept. */
            if (damage->errnum && damage->errnum != ENOENT)
                return sw_error_move(err, &damage);
            return sw_db_run(self->db, err, "UPDATE releases SET present = 0 WHERE position = ?", "i", position);
        }
        if (!list_skill(self, skill_id, &contents, arena, err))
            return false;
    }
    return sw_db_run(self->db, err, "UPDATE skills SET stale = 0, latest = ? WHERE id = ?", "ii", position, skill_id);
}
