/* Ranks skills for a query: BM25 over weighted fields, from the postings that FTS5 keeps. */
#include "format/name.h"
#include "format/search/spelling.h"
#include "format/search/tables.h"
#include "format/search/words.h"
#include <math.h>

/* BM25's customary constants. */
static const float SATURATION = 1.2F, LENGTH_EFFECT = 0.75F;
/* What one occurrence counts for, by column, and by how the word was arrived at. */
static const float FIELD_WEIGHTS[SEARCH_NOT_FOR] = {2.0F, 1.0F, 1.0F, 0.5F};
static const float AS_TYPED = 1.0F, CORRECTED = 0.75F, COMPLETED = 0.5F;

enum { MAX_GUESSED_WORDS = 8 }; /* Guessing costs a scan, so only so many words of a query get it. */

typedef struct {
    float score;
    float match;        /* Of the present word: its best form's, or below 0 when only `not_for` has it. */
    unsigned char name; /* 2 when the query is the full name, 1 when it is the name without its scope. */
} tally;

typedef struct search_scan {
    sw_search_index *index;
    const sw_search_query *query;
    sw_arena *arena;
    double skills;
    float mean_length;
    tally *tallies; /* By id. */
    size_t id_count;
    uint32_t *matched; /* The ids that the present word has reached. */
    size_t matched_count;
    size_t guessed_words;

    /* The present form of the word. */
    int (*visit)(const Fts5ExtensionApi *api, Fts5Context *row, void *scan);
    float form_weight;
    size_t form_rows;
} search_scan;

static int visit_word(const Fts5ExtensionApi *api, Fts5Context *row, void *user)
{
    search_scan *scan = user;
    int64_t row_id = api->xRowid(row);
    size_t id = (size_t)row_id >> SEARCH_LENGTH_BITS;
    float frequency = 0;
    bool opposed = false;
    Fts5PhraseIter places;
    int column = -1, offset = 0, status = api->xPhraseFirst(row, 0, &places, &column, &offset);
    for (; status == SQLITE_OK && column >= 0; api->xPhraseNext(row, &places, &column, &offset)) {
        frequency += column < SEARCH_NOT_FOR ? FIELD_WEIGHTS[column] : 0;
        opposed |= column == SEARCH_NOT_FOR;
    }
    /* In "reads PDF files; not for signing a PDF" only "signing" tells against. A guess never does. */
    if (id >= scan->id_count || (frequency == 0 && (!opposed || scan->form_weight != AS_TYPED)))
        return status;
    float length = (float)(row_id & SEARCH_MAX_LENGTH) / scan->mean_length;
    float damping = SATURATION * (1 - LENGTH_EFFECT + LENGTH_EFFECT * length);
    float match = frequency > 0 ? scan->form_weight * frequency * (SATURATION + 1) / (frequency + damping) : -1;
    tally *skill = &scan->tallies[id];
    if (skill->match == 0)
        scan->matched[scan->matched_count++] = (uint32_t)id;
    if (skill->match == 0 || (skill->match > 0 && match > skill->match))
        skill->match = match;
    scan->form_rows++;
    return status;
}

static int visit_name(const Fts5ExtensionApi *api, Fts5Context *row, void *user)
{
    search_scan *scan = user;
    size_t id = (size_t)api->xRowid(row) >> SEARCH_LENGTH_BITS;
    Fts5PhraseIter places;
    int column = -1, offset = 0, status = api->xPhraseFirst(row, 0, &places, &column, &offset);
    while (status == SQLITE_OK && column >= 0 && column != SEARCH_WHOLE_NAME)
        api->xPhraseNext(row, &places, &column, &offset);
    if (column == SEARCH_WHOLE_NAME && id < scan->id_count)
        scan->tallies[id].name = offset == 0 ? 2 : 1;
    return status;
}

/* Called for a query's first row, from where it walks all the postings: several times as fast as stepping the rows. */
static void scan_postings(const Fts5ExtensionApi *api, Fts5Context *row, sqlite3_context *result, int count,
                          sqlite3_value **arguments)
{
    (void)count, (void)arguments;
    const sw_search_index *index = api->xUserData(row);
    int status = api->xQueryPhrase(row, 0, index->scan, index->scan->visit);
    if (status != SQLITE_OK)
        sqlite3_result_error_code(result, status);
}

bool sw_search_index_open(sw_db *db, sw_search_index **out, sw_error **err)
{
    fts5_api *fts5 = NULL;
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(sw_db_handle(db), "SELECT fts5(?)", -1, &statement, NULL) == SQLITE_OK &&
        sqlite3_bind_pointer(statement, 1, &fts5, "fts5_api_ptr", NULL) == SQLITE_OK)
        sqlite3_step(statement);
    sqlite3_finalize(statement);
    SW_AUTO(sw_search_index) index = SW_NEW(sw_search_index);
    index->db = db;
    if (!fts5 || fts5->xCreateFunction(fts5, "scan_postings", index, scan_postings, NULL) != SQLITE_OK)
        return sw_error_raise(err, SW_FAILED, "database", "cannot start SQLite's FTS5: %s",
                              sqlite3_errmsg(sw_db_handle(db)));
    *out = SW_STEAL(index);
    return true;
}

void sw_search_index_free(sw_search_index *index)
{
    free(index);
}

/* A form holds letters and digits only, so in quotes it can be nothing but a term. */
static bool scan_form(search_scan *scan, const char *form, float weight, sw_error **err)
{
    scan->form_weight = weight;
    scan->form_rows = 0;
    scan->index->scan = scan;
    bool scanned = sw_db_run(scan->index->db, err,
                             "SELECT scan_postings(search_text) FROM search_text WHERE search_text MATCH ? LIMIT 1",
                             "t", sw_arena_format(scan->arena, "\"%s\"", form));
    scan->index->scan = NULL;
    return scanned;
}

/* Raises *rows to the most that one form has, and sets *commonest to that form. */
static bool scan_forms(search_scan *scan, const sw_strings *forms, float weight, size_t *rows, const char **commonest,
                       sw_error **err)
{
    SW_EACH (form, forms) {
        if (!scan_form(scan, *form, weight, err))
            return false;
        if (scan->form_rows > *rows) {
            *rows = scan->form_rows;
            *commonest = *form;
        }
    }
    return true;
}

/* Tries longer words, and where nothing at all was found, similar ones. *word becomes the correction, if any. */
static bool scan_guesses(search_scan *scan, bool known, const char **word, size_t *rows, sw_error **err)
{
    if (scan->guessed_words++ >= MAX_GUESSED_WORDS)
        return true;
    sw_strings completions = {0}, corrections = {0};
    const char *completion = NULL;
    if (!sw_spelling_complete(scan->index->db, *word, scan->arena, &completions, err) ||
        !scan_forms(scan, &completions, COMPLETED, rows, &completion, err))
        return false;
    return *rows > 0 || known ||
           (sw_spelling_correct(scan->index->db, *word, scan->arena, &corrections, err) &&
            scan_forms(scan, &corrections, CORRECTED, rows, word, err));
}

/* All forms of a word share the rarity of the commonest, so that an odd guess cannot outrank what was typed. */
static bool score_word(search_scan *scan, const char **word, bool only_word, sw_error **err)
{
    double weight = scan->query->weigh ? scan->query->weigh(scan->query->user, *word) : 0;
    bool known = weight > 0;
    if (!scan_form(scan, *word, AS_TYPED, err))
        return false;
    size_t rows = scan->form_rows;
    if ((!known || only_word) && !scan_guesses(scan, known, word, &rows, err))
        return false;
    double rarity = sw_search_rarity(scan->skills, (double)rows);
    for (size_t i = 0; i < scan->matched_count; i++) {
        tally *skill = &scan->tallies[scan->matched[i]];
        skill->score += (float)((known ? weight : 1) * rarity) * skill->match;
        skill->match = 0;
    }
    scan->matched_count = 0;
    return true;
}

double sw_search_rarity(double skills, double with_word)
{
    return log(1 + (fmax(skills - with_word, 0) + 0.5) / (with_word + 0.5));
}

sw_strings sw_search_query_words(sw_arena *arena, const char *text)
{
    sw_strings all = sw_words_split(arena, sw_str_from(text), SW_WORDS_OF_QUERY, SW_SEARCH_MAX_QUERY_WORDS);
    sw_strings telling = {0}, fillers = {0};
    SW_EACH (word, &all)
        sw_strings_add_once(arena, sw_word_is_filler(*word) ? &fillers : &telling, *word);
    return telling.count > 0 ? telling : fillers;
}

static bool read_totals(search_scan *scan, sw_error **err)
{
    SW_AUTO_ROWS sw_rows rows = sw_db_query(scan->index->db, "SELECT skills, words, largest_id FROM search_totals", "");
    if (sw_rows_next(&rows)) {
        scan->skills = (double)sw_rows_int(&rows, 0);
        scan->mean_length = (float)(fmax((double)sw_rows_int(&rows, 1), 1) / fmax(scan->skills, 1));
        scan->id_count = (size_t)sw_rows_int(&rows, 2) + 1;
    }
    return sw_rows_finish(&rows, err);
}

static void collect(const search_scan *scan, sw_search_result *out)
{
    const sw_search_query *query = scan->query;
    float best = 1;
    for (size_t id = 0; id < scan->id_count; id++)
        best = SW_MAX(best, scan->tallies[id].score);
    sw_search_podium podium = {.arena = scan->arena, .limit = query->limit};
    for (size_t id = 0; id < scan->id_count; id++) {
        const tally *skill = &scan->tallies[id];
        sw_search_hit hit = {(int64_t)id, skill->score + (float)skill->name * best, skill->name > 0};
        if (hit.score == 0 || (query->accept && !query->accept(query->user, hit.id)))
            continue;
        if (hit.score < 0) {
            SW_PUSH(scan->arena, &out->opposed, hit);
            continue;
        }
        out->total++;
        sw_search_podium_offer(&podium, hit);
    }
    out->hits = query->unsorted ? podium.hits : sw_search_podium_finish(&podium);
}

bool sw_search_index_query(sw_search_index *index, const sw_search_query *query, sw_arena *arena, sw_search_result *out,
                           sw_error **err)
{
    *out = (sw_search_result){0};
    search_scan scan = {.index = index, .query = query, .arena = arena, .visit = visit_word};
    sw_strings words = sw_search_query_words(arena, query->text);
    if (words.count == 0)
        return true;
    if (!read_totals(&scan, err))
        return false;
    SW_AUTO_FREE tally *tallies = sw_alloc((scan.id_count + 1) * sizeof(tally));
    SW_AUTO_FREE uint32_t *matched = sw_alloc((scan.id_count + 1) * sizeof(uint32_t));
    scan.tallies = tallies;
    scan.matched = matched;

    bool corrected = false;
    SW_EACH (word, &words) {
        const char *typed = *word;
        if (!score_word(&scan, word, words.count == 1, err))
            return false;
        corrected |= *word != typed;
    }
    scan.visit = visit_name;
    sw_str name = sw_str_slice(sw_str_from(query->text), 0, (size_t)2 * SW_NAME_MAX);
    if (!scan_form(&scan, sw_search_name_token(arena, name), AS_TYPED, err))
        return false;
    collect(&scan, out);
    out->corrected = corrected ? sw_strings_join(arena, &words, " ") : NULL;
    return true;
}
