/* The sieve finds what a plain search finds, wherever a cue lies among the vectors. */
#include "format/cues.h"
#include "tests/unit/format/table.h"
#include <ctype.h>
#include <strings.h>

enum { MAX_TEXT_BYTES = 150, ROUNDS = 20000 };

/* More than there are groups, so that some share one. */
static const char *const words[] = {
    "curl",        "curly",        "CUR",          "wget",        "iwr ", "iwr(", "x",  ".ssh", "-----",
    "/etc/",       "b64",          "base64",       "a@",          "`z",   "[q",   "{q", "7z",   "invoke-webrequest",
    "invoke-rest", "\xE2\x80\x8B", "\xC2\x80\x8B", "\xF3\xA0\x81"};

typedef struct {
    uint8_t times[MAX_TEXT_BYTES][SW_COUNT(words)];
    size_t last_offset;
} reports;

static void note(void *user, size_t tag, size_t offset)
{
    reports *seen = user;
    assert_true(offset >= seen->last_offset);
    seen->last_offset = offset;
    seen->times[offset][tag]++;
}

static bool starts_at(const char *text, size_t length, size_t offset, const char *word)
{
    if (offset && isalpha((uint8_t)text[offset]) && isalpha((uint8_t)text[offset - 1]))
        return false;
    return strlen(word) <= length - offset && strncasecmp(text + offset, word, strlen(word)) == 0;
}

/* Of cues, whole or cut short, with a bit changed here and there, and of any other bytes. */
static void fill(char *text, size_t length, unsigned *seed)
{
    for (size_t at = 0; at < length;) {
        const char *word = words[(size_t)rand_r(seed) % SW_COUNT(words)];
        for (; *word && at < length && rand_r(seed) % 30; word++)
            text[at++] = (char)(*word ^ (rand_r(seed) % 8 ? 0 : rand_r(seed) % 2 ? 0x20 : 1 << rand_r(seed) % 8));
        while (at < length && rand_r(seed) % 3)
            text[at++] = (char)rand_r(seed);
    }
}

static void every_cue_is_reported_once_and_in_order(void **state)
{
    (void)state;
    sw_cues cues = {0};
    for (size_t tag = 0; tag < SW_COUNT(words); tag++)
        sw_cues_add(&cues, words[tag], tag);
    size_t totals[SW_COUNT(words)] = {0};
    for (unsigned round = 0, seed = 1; round < ROUNDS; round++) {
        const size_t length = round % MAX_TEXT_BYTES;
        SW_AUTO_FREE char *text = sw_alloc(length); /* No longer, so that a sanitizer sees a read past the end. */
        fill(text, length, &seed);
        reports seen = {0};
        sw_cues_find(&cues, (sw_str){text, length}, note, &seen);
        for (size_t offset = 0; offset < length; offset++)
            for (size_t tag = 0; tag < SW_COUNT(words); tag++) {
                if (seen.times[offset][tag] != starts_at(text, length, offset, words[tag]))
                    fail_msg("round %u: `%s` was reported %d times at %zu", round, words[tag], seen.times[offset][tag],
                             offset);
                totals[tag] += seen.times[offset][tag];
            }
    }
    for (size_t tag = 0; tag < SW_COUNT(words); tag++)
        assert_true(totals[tag] > MAX_TEXT_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_cue_is_reported_once_and_in_order)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
