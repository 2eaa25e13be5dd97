/* Completes and corrects words from those that skills use. */
#include "format/search/spelling.h"
#include "format/support/text.h"

enum {
    MIN_PREFIX_BYTES = 2,
    MIN_BYTES_FOR_ONE_SLIP = 4,
    MIN_BYTES_FOR_TWO_SLIPS = 8,
    MAX_COMPLETIONS = 24,
    MAX_CORRECTIONS = 8,
    MAX_WORDS_SCANNED = 20000, /* For each word of a query, however large the registry. */
};

/* Words in an alphabet. One character more or less in Chinese is another word, and no slip. */
static bool is_spelled(const char *word)
{
    return (unsigned char)word[0] < 0xe0;
}

bool sw_spelling_learn(sw_db *db, const char *word, sw_error **err)
{
    if (!is_spelled(word) || strlen(word) <= MIN_PREFIX_BYTES)
        return true;
    return sw_db_run(db, err, "INSERT OR IGNORE INTO search_words VALUES (?)", "t", word);
}

bool sw_spelling_complete(sw_db *db, const char *prefix, sw_arena *arena, sw_strings *out, sw_error **err)
{
    if (!is_spelled(prefix) || strlen(prefix) < MIN_PREFIX_BYTES)
        return true;
    SW_AUTO_ROWS sw_rows rows = sw_db_query(
        db,
        "SELECT word FROM (SELECT word FROM search_words WHERE word > ? AND word < ? LIMIT ?)"
        " ORDER BY length(word), word LIMIT ?",
        "ttii", prefix, sw_arena_format(arena, "%s\xff", prefix), (int64_t)MAX_WORDS_SCANNED, (int64_t)MAX_COMPLETIONS);
    while (sw_rows_next(&rows))
        SW_PUSH(arena, out, sw_rows_text(&rows, 0, arena));
    return sw_rows_finish(&rows, err);
}

typedef struct {
    sw_db *db;
    sw_arena *arena;
    sw_str word;
    size_t slips; /* The most allowed; it falls to the distance of the nearest so far. */
    sw_strings nearest;
} corrector;

static bool consider_words_starting(corrector *fix, sw_str start, sw_error **err)
{
    SW_AUTO_ROWS sw_rows rows =
        sw_db_query(fix->db, "SELECT word FROM search_words WHERE word >= ? AND word < ? LIMIT ?", "sti", start,
                    sw_arena_format(fix->arena, "%.*s\xff", SW_STR_ARG(start)), (int64_t)MAX_WORDS_SCANNED);
    while (sw_rows_next(&rows)) {
        sw_str candidate = sw_rows_view(&rows, 0);
        size_t distance = sw_text_distance(fix->word, candidate, fix->slips);
        if (distance == 0 || distance > fix->slips)
            continue;
        if (distance < fix->slips)
            fix->nearest.count = 0;
        fix->slips = distance;
        if (fix->nearest.count < MAX_CORRECTIONS)
            sw_strings_add_once(fix->arena, &fix->nearest, sw_arena_str(fix->arena, candidate));
    }
    return sw_rows_finish(&rows, err);
}

/* Reads the words with the same first letter. A slip in that letter leaves the next ones right, so for those it reads
 * only the few words that go on alike. */
static bool consider_likely_words(corrector *fix, sw_error **err)
{
    const char *word = fix->word.data;
    const char swapped[] = {word[1], word[0], word[2]};
    if (!consider_words_starting(fix, (sw_str){word, 1}, err) ||
        !consider_words_starting(fix, (sw_str){word + 1, 3}, err) ||
        !consider_words_starting(fix, (sw_str){swapped, 3}, err))
        return false;
    for (int letter = 'a'; letter <= 'z'; letter++) {
        const char replaced[] = {(char)letter, word[1], word[2]}, dropped[] = {(char)letter, word[0], word[1]};
        if (!consider_words_starting(fix, (sw_str){replaced, 3}, err) ||
            !consider_words_starting(fix, (sw_str){dropped, 3}, err))
            return false;
    }
    return true;
}

bool sw_spelling_correct(sw_db *db, const char *word, sw_arena *arena, sw_strings *out, sw_error **err)
{
    corrector fix = {.db = db, .arena = arena, .word = sw_str_from(word)};
    bool is_number = word[strspn(word, "0123456789")] == '\0';
    if (!is_spelled(word) || is_number || fix.word.length < MIN_BYTES_FOR_ONE_SLIP)
        return true;
    fix.slips = fix.word.length >= MIN_BYTES_FOR_TWO_SLIPS ? 2 : 1;
    if (!consider_likely_words(&fix, err))
        return false;
    SW_EACH (nearest, &fix.nearest)
        SW_PUSH(arena, out, *nearest);
    return true;
}
