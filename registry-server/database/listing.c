/* Narrows the skills down by labels and words, then reads the rows of one page. */
#include "registry-server/database/listing.h"

/* How many of the conditions so far each skill meets, by its id. */
typedef struct {
    unsigned char *met;
    size_t size;
    unsigned char conditions;
    size_t count; /* Of skills that meet them all. */
} selection;

typedef SW_VEC(int64_t) skill_ids;

static bool is_selected(void *user, int64_t id)
{
    const selection *self = user;
    return self->conditions == 0 || ((size_t)id < self->size && self->met[id] == self->conditions);
}

static bool begin_condition(database *db, selection *self, sw_arena *arena, sw_error **err)
{
    self->count = 0;
    if (self->met)
        return true;
    SW_AUTO_ROWS sw_rows rows = sw_db_query(db->db, "SELECT max(id) FROM skills", "");
    self->size = (sw_rows_next(&rows) ? (size_t)sw_rows_int(&rows, 0) : 0) + 1;
    self->met = sw_arena_alloc(arena, self->size);
    return sw_rows_finish(&rows, err);
}

static void meet_condition(selection *self, int64_t id)
{
    if ((size_t)id < self->size && self->met[id] == self->conditions) {
        self->met[id]++;
        self->count++;
    }
}

static bool select_by_label(database *db, const listing_filter *filter, selection *self, sw_arena *arena,
                            sw_error **err)
{
    if (!begin_condition(db, self, arena, err))
        return false;
    SW_AUTO_ROWS sw_rows rows = sw_db_query(db->db, "SELECT skill FROM labels WHERE facet = ? AND value = ?", "tt",
                                            filter->facet, filter->value);
    while (sw_rows_next(&rows))
        meet_condition(self, sw_rows_int(&rows, 0));
    self->conditions++;
    return sw_rows_finish(&rows, err);
}

static bool select_hits(database *db, const sw_search_result *found, selection *self, sw_arena *arena, sw_error **err)
{
    if (!begin_condition(db, self, arena, err))
        return false;
    SW_EACH (hit, &found->hits)
        meet_condition(self, hit->id);
    self->conditions++;
    return true;
}

static bool take_in_order(database *db, const listing_query *query, selection *selected, sw_arena *arena,
                          skill_ids *ids, sw_error **err)
{
    const size_t end = SW_MIN(query->window.offset + query->window.limit, selected->count);
    SW_AUTO_ROWS sw_rows rows =
        sw_db_query(db->db,
                    query->order == LISTING_NEWEST_FIRST ? "SELECT id FROM skills WHERE listed ORDER BY latest DESC"
                                                         : "SELECT id FROM skills WHERE listed ORDER BY name",
                    "");
    for (size_t rank = 0; rank < end && query->window.offset < end && sw_rows_next(&rows);) {
        const int64_t id = sw_rows_int(&rows, 0);
        if (is_selected(selected, id) && rank++ >= query->window.offset)
            SW_PUSH(arena, ids, id);
    }
    return sw_rows_finish(&rows, err);
}

static bool take_matches(database *db, const listing_query *query, selection *selected, sw_arena *arena, skill_ids *ids,
                         const char **corrected, sw_error **err)
{
    const bool by_relevance = query->order == LISTING_BY_RELEVANCE;
    const sw_search_query search = {.text = query->words,
                                    .limit = by_relevance ? query->window.offset + query->window.limit : 0,
                                    .accept = selected->conditions ? is_selected : NULL,
                                    .user = selected};
    sw_search_result found = {0};
    if (!sw_search_index_query(db->index, &search, arena, &found, err))
        return false;
    *corrected = found.corrected;
    if (!by_relevance)
        return select_hits(db, &found, selected, arena, err) && take_in_order(db, query, selected, arena, ids, err);
    selected->count = found.total;
    for (size_t i = query->window.offset; i < found.hits.count; i++)
        SW_PUSH(arena, ids, found.hits.items[i].id);
    return true;
}

static bool add_row(database *db, int64_t id, sw_arena *arena, listing *out, sw_error **err)
{
    SW_AUTO_ROWS sw_rows rows = sw_db_query(db->db,
                                            "SELECT position, text, kind, description, access, title, icon, color "
                                            "FROM skills JOIN entries ON position = latest WHERE id = ?",
                                            "i", id);
    if (!sw_rows_next(&rows))
        return sw_rows_finish(&rows, err);
    listed_skill skill = {.kind = sw_rows_text(&rows, 2, arena),
                          .description = sw_rows_text(&rows, 3, arena),
                          .access = (unsigned)sw_rows_int(&rows, 4),
                          .title = sw_rows_text(&rows, 5, arena),
                          .icon = sw_rows_text(&rows, 6, arena),
                          .color = sw_rows_text(&rows, 7, arena)};
    if (!database_parse_entry(&rows, 0, arena, &skill.release, err))
        return false;
    SW_PUSH(arena, &out->skills, skill);
    return true;
}

bool listing_find(database *self, const listing_query *query, sw_arena *arena, listing *out, sw_error **err)
{
    *out = (listing){0};
    selection selected = {0};
    if (!database_count_skills(self, &selected.count, err))
        return false;
    SW_EACH (filter, &query->filters)
        if (!select_by_label(self, filter, &selected, arena, err))
            return false;
    skill_ids ids = {0};
    if (!(query->words ? take_matches(self, query, &selected, arena, &ids, &out->corrected, err)
                       : take_in_order(self, query, &selected, arena, &ids, err)))
        return false;
    out->total = selected.count;
    SW_EACH (id, &ids)
        if (!add_row(self, *id, arena, out, err))
            return false;
    return true;
}
