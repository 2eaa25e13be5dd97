/* Cuts text into the words that searches compare. */
#include "format/search/words.h"
#include <utf8proc.h>

enum { MAX_DECOMPOSITION = 32 }; /* The longest in Unicode has 18 characters. */

typedef enum { SEPARATOR, MARK, LOWER, UPPER, DIGIT, UNSPACED } character_class;

typedef struct {
    int32_t code;
    character_class class;
} character;

typedef struct {
    sw_arena *arena;
    sw_words_mode mode;
    size_t max_words;
    sw_strings words;
} splitter;

static bool is_unspaced(int32_t code)
{
    static const struct {
        int32_t first, last;
    } ranges[] = {
        {0x0e00, 0x0eff},   /* Thai and Lao */
        {0x3005, 0x3007},   /* Ideographic repetition marks */
        {0x3040, 0x30ff},   /* Kana */
        {0x3400, 0x9fff},   /* Han */
        {0xac00, 0xd7af},   /* Hangul */
        {0x20000, 0x3ffff}, /* Rarer Han */
    };
    for (size_t i = 0; i < SW_COUNT(ranges); i++)
        if (code >= ranges[i].first && code <= ranges[i].last)
            return true;
    return false;
}

static character_class classify(int32_t code)
{
    if (code >= 'a' && code <= 'z') /* Most of any text. */
        return LOWER;
    switch (utf8proc_category(code)) {
    case UTF8PROC_CATEGORY_LU:
    case UTF8PROC_CATEGORY_LT: return UPPER;
    case UTF8PROC_CATEGORY_LL: return LOWER;
    case UTF8PROC_CATEGORY_LO:
    case UTF8PROC_CATEGORY_LM:
    case UTF8PROC_CATEGORY_NL: return is_unspaced(code) ? UNSPACED : LOWER;
    case UTF8PROC_CATEGORY_MN:
    case UTF8PROC_CATEGORY_MC: return MARK;
    case UTF8PROC_CATEGORY_ND: return DIGIT;
    default: return SEPARATOR;
    }
}

/* Adds a character's lower-case form. Accents fall away; the marks of other scripts tell words apart, and stay. */
static size_t fold(int32_t code, utf8proc_uint8_t *out, size_t room)
{
    if (code >= 'a' && code <= 'z' && room >= 4) {
        *out = (utf8proc_uint8_t)code;
        return 1;
    }
    int32_t parts[MAX_DECOMPOSITION] = {utf8proc_tolower(code)};
    utf8proc_ssize_t count = 1;
    if (code >= 0x80 && !is_unspaced(code))
        count = utf8proc_decompose_char(code, parts, MAX_DECOMPOSITION, UTF8PROC_DECOMPOSE | UTF8PROC_CASEFOLD, NULL);
    size_t length = 0;
    for (utf8proc_ssize_t i = 0; i < count && length + 4 <= room; i++)
        if (parts[i] < 0x300 || parts[i] > 0x36f)
            length += (size_t)utf8proc_encode_char(parts[i], out + length);
    return length;
}

static void add_word(splitter *split, const character *characters, size_t count)
{
    utf8proc_uint8_t word[SW_WORD_MAX_BYTES];
    size_t length = 0;
    for (size_t i = 0; i < count; i++)
        length += fold(characters[i].code, word + length, sizeof(word) - length);
    if (length > 0 && split->words.count < split->max_words)
        SW_PUSH(split->arena, &split->words, sw_arena_str(split->arena, (sw_str){(const char *)word, length}));
}

/* True where `camelCase`, `PDFReader` and `ai2sql` have a seam, and not inside `URLs`. */
static bool starts_part(const character *run, size_t at, size_t count)
{
    if (run[at].class == MARK)
        return false;
    if ((run[at].class == DIGIT) != (run[at - 1].class == DIGIT))
        return true;
    if (run[at].class != UPPER)
        return false;
    if (run[at - 1].class != UPPER)
        return true;
    bool plural = at + 2 == count && run[at + 1].code == 's';
    return at + 1 < count && run[at + 1].class == LOWER && !plural;
}

static void add_spaced_run(splitter *split, const character *run, size_t count)
{
    size_t start = 0;
    for (size_t at = 1; at <= count; at++) {
        if (at < count && !starts_part(run, at, count))
            continue;
        if (at - start > 1 && at - start < count) /* The `k` of `k8s` is no word. */
            add_word(split, run + start, at - start);
        start = at;
    }
    add_word(split, run, count);
}

static void add_unspaced_run(splitter *split, const character *run, size_t count)
{
    for (size_t at = 0; at < count; at++) {
        if (count == 1 || split->mode == SW_WORDS_OF_DOCUMENT)
            add_word(split, run + at, 1);
        if (at + 1 < count)
            add_word(split, run + at, 2);
    }
}

/* Decodes to NFKC, so that full-width letters and half-width kana read as the usual ones. The caller frees *out. */
static size_t decode(sw_str text, character **out)
{
    SW_AUTO_FREE int32_t *codes = NULL;
    size_t count = 0, capacity = 0;
    bool ascii = true;
    for (size_t at = 0; at < text.length;) {
        if (count + MAX_DECOMPOSITION > capacity) {
            capacity = 2 * capacity + text.length + MAX_DECOMPOSITION;
            codes = sw_realloc(codes, capacity * sizeof(*codes));
        }
        int32_t code = 0;
        utf8proc_ssize_t used =
            utf8proc_iterate((const utf8proc_uint8_t *)text.data + at, (utf8proc_ssize_t)(text.length - at), &code);
        at += used > 0 ? (size_t)used : 1;
        if (used <= 1) {
            codes[count++] = used == 1 ? code : ' ';
            continue;
        }
        ascii = false;
        utf8proc_option_t options = UTF8PROC_DECOMPOSE | UTF8PROC_COMPAT | UTF8PROC_IGNORE;
        utf8proc_ssize_t added = utf8proc_decompose_char(code, codes + count, MAX_DECOMPOSITION, options, NULL);
        count += (size_t)SW_MAX(added, 0);
    }
    if (!ascii)
        count = (size_t)utf8proc_normalize_utf32(codes, (utf8proc_ssize_t)count, UTF8PROC_COMPOSE);
    *out = sw_alloc((count + 1) * sizeof(**out));
    for (size_t i = 0; i < count; i++)
        (*out)[i] = (character){codes[i], classify(codes[i])};
    return count;
}

sw_strings sw_words_split(sw_arena *arena, sw_str text, sw_words_mode mode, size_t max_words)
{
    splitter split = {.arena = arena, .mode = mode, .max_words = max_words};
    SW_AUTO_FREE character *characters = NULL;
    size_t count = decode(sw_str_slice(text, 0, max_words * SW_WORD_MAX_BYTES), &characters);
    for (size_t start = 0, end = 1; start < count; start = end++) {
        if (characters[start].class == SEPARATOR || characters[start].class == MARK)
            continue;
        bool unspaced = characters[start].class == UNSPACED;
        while (end < count && characters[end].class != SEPARATOR &&
               (characters[end].class == MARK || (characters[end].class == UNSPACED) == unspaced))
            end++;
        (unspaced ? add_unspaced_run : add_spaced_run)(&split, characters + start, end - start);
    }
    return split.words;
}

static int compare_with_filler(const void *word, const void *filler)
{
    return strcmp(word, filler);
}

bool sw_word_is_filler(const char *word)
{
    /* Sorted. The single letters and `ll`, `re` and `ve` are what an apostrophe leaves. */
    static const char fillers[][12] = {
        "a",      "about", "above", "after",   "again",     "against",  "all",        "also",       "am",
        "an",     "and",   "any",   "are",     "as",        "at",       "be",         "because",    "been",
        "before", "being", "below", "between", "both",      "but",      "by",         "can",        "cannot",
        "could",  "d",     "did",   "do",      "does",      "doing",    "don",        "down",       "during",
        "each",   "few",   "for",   "from",    "further",   "had",      "has",        "have",       "having",
        "he",     "her",   "here",  "hers",    "herself",   "him",      "himself",    "his",        "how",
        "i",      "if",    "in",    "into",    "is",        "it",       "its",        "itself",     "just",
        "ll",     "m",     "may",   "me",      "might",     "more",     "most",       "must",       "my",
        "myself", "no",    "nor",   "not",     "of",        "off",      "on",         "once",       "only",
        "or",     "other", "our",   "ours",    "ourselves", "out",      "over",       "own",        "please",
        "re",     "s",     "same",  "shall",   "she",       "should",   "so",         "some",       "such",
        "t",      "than",  "that",  "the",     "their",     "theirs",   "them",       "themselves", "then",
        "there",  "these", "they",  "this",    "those",     "through",  "to",         "too",        "under",
        "until",  "up",    "us",    "ve",      "very",      "was",      "we",         "were",       "what",
        "when",   "where", "which", "while",   "who",       "whom",     "whose",      "why",        "will",
        "with",   "would", "you",   "your",    "yours",     "yourself", "yourselves",
    };
    return bsearch(word, fillers, SW_COUNT(fillers), sizeof(fillers[0]), compare_with_filler) != NULL;
}
