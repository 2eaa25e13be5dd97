/* The hash-prefix trie. In memory it is a binary tree, loaded as far as it has been asked about. */
#include "keys/registry/trie.h"
#include "keys/log/fields.h"

enum { LISTING_BITS = 6, MAX_DEPTH = 60 };

const sw_trie_shape sw_index_shape = {SW_INDEX_FOLDER, .split_bytes = 64 * SW_KIB, .split_rows = SIZE_MAX};
/* Its rows are replaced, and may shrink. Going by their count, a shard never has to merge again. */
const sw_trie_shape sw_catalog_shape = {SW_CATALOG_FOLDER, .split_bytes = SIZE_MAX, .split_rows = 256};

typedef struct vertex {
    unsigned depth;
    uint64_t prefix; /* In the top `depth` bits. */
    bool is_shard, loaded, changed;
    sw_file_ref ref;         /* Of a shard or a listing, as last saved. */
    struct vertex *sides[2]; /* Unless it is a shard. */
    sw_shard_rows rows;      /* If it is. */
    size_t bytes;
} vertex;

struct sw_trie {
    const sw_trie_shape *shape;
    sw_fetcher *fetcher;
    sw_arena *arena;
    vertex root;
};

typedef struct {
    char text[MAX_DEPTH + 2];
} prefix_text;

static uint64_t key_of(sw_str group)
{
    const sw_digest digest = sw_sha256(group);
    uint64_t key = 0;
    for (size_t i = 0; i < sizeof key; i++)
        key = key << 8 | digest.bytes[i];
    return key;
}

static unsigned bit_at(uint64_t key, unsigned depth)
{
    return (key >> (63 - depth)) & 1;
}

static prefix_text prefix_of(const vertex *at)
{
    prefix_text prefix = {"/"};
    for (unsigned i = 0; i < at->depth; i++)
        prefix.text[i + 1] = (char)('0' + bit_at(at->prefix, i));
    return prefix;
}

/* True for a vertex that a listing names, and false for a fork inside a listing. */
static bool is_file(const vertex *at)
{
    return at->is_shard || (at->depth > 0 && at->depth % LISTING_BITS == 0);
}

static void add_sides(sw_trie *trie, vertex *at)
{
    at->is_shard = false;
    at->loaded = true;
    for (uint64_t side = 0; side < 2; side++) {
        at->sides[side] = SW_ARENA_NEW(trie->arena, vertex);
        *at->sides[side] = (vertex){.depth = at->depth + 1, .prefix = at->prefix | side << (63 - at->depth)};
    }
}

static bool parse_sides(sw_trie *trie, vertex *at, sw_str *listing);

/* Takes the line that names this vertex, or else the lines of all that is below it. */
static bool parse_vertex(sw_trie *trie, vertex *at, sw_str *listing)
{
    sw_str after = *listing;
    sw_str line;
    sw_str kind;
    sw_str prefix;
    if (!sw_field_line(&after, trie->shape->folder, &line) || !sw_field_word(&line, &kind) ||
        !sw_field_word(&line, &prefix))
        return false;
    if (!sw_str_is(prefix, prefix_of(at).text))
        return !is_file(at) && parse_sides(trie, at, listing);

    *listing = after;
    at->is_shard = sw_str_is(kind, "shard");
    return (at->is_shard || (sw_str_is(kind, "listing") && is_file(at))) &&
           sw_file_ref_parse(line, SW_SHARD_MAX_BYTES, &at->ref);
}

static bool parse_sides(sw_trie *trie, vertex *at, sw_str *listing)
{
    if (at->depth == MAX_DEPTH)
        return false;
    add_sides(trie, at);
    return parse_vertex(trie, at->sides[0], listing) && parse_vertex(trie, at->sides[1], listing);
}

static bool refuse_damage(const sw_trie *trie, sw_error **err)
{
    return sw_error_refuse(err, "malformed", "the registry signed a damaged %s", trie->shape->folder);
}

bool sw_trie_open(const sw_trie_shape *shape, sw_str listing, sw_fetcher *fetcher, sw_trie **out, sw_error **err)
{
    sw_trie *trie = SW_ARENA_NEW(fetcher->arena, sw_trie);
    *trie = (sw_trie){.shape = shape, .fetcher = fetcher, .arena = fetcher->arena};
    if (listing.length == 0)
        trie->root = (vertex){.is_shard = true, .ref = sw_file_ref_of(SW_STR(""))};
    else if (!parse_vertex(trie, &trie->root, &listing) || listing.length > 0)
        return refuse_damage(trie, err);
    *out = trie;
    return true;
}

bool sw_row_take(sw_str *shard, sw_row *out)
{
    sw_str line;
    sw_str after;
    if (!sw_str_cut(*shard, '\n', &line, &after) || !sw_str_cut(line, ' ', &out->group, &out->value))
        return false;
    *shard = after;
    return true;
}

static void add_row(sw_trie *trie, vertex *shard, sw_row row)
{
    SW_PUSH(trie->arena, &shard->rows, row);
    shard->bytes += row.group.length + row.value.length + 2;
}

static bool load(sw_trie *trie, vertex *at, sw_error **err)
{
    sw_str bytes;
    if (!sw_fetcher_get_ref(trie->fetcher, trie->shape->folder, &at->ref, &bytes, err))
        return false;
    vertex loaded = *at;
    loaded.loaded = true;
    for (sw_row row; at->is_shard && sw_row_take(&bytes, &row);)
        add_row(trie, &loaded, row);
    if ((!at->is_shard && !parse_sides(trie, &loaded, &bytes)) || bytes.length > 0)
        return refuse_damage(trie, err);
    *at = loaded;
    return true;
}

typedef enum { WITHOUT_FETCHING, FETCHING, TO_CHANGE } descent;

static bool descend(sw_trie *trie, sw_str group, descent how, vertex **out, sw_error **err)
{
    const uint64_t key = key_of(group);
    *out = NULL;
    for (vertex *at = &trie->root;; at = at->sides[bit_at(key, at->depth)]) {
        if (!at->loaded && how == WITHOUT_FETCHING &&
            !sw_fetcher_has_tried(trie->fetcher, trie->shape->folder, &at->ref)) {
            sw_fetcher_want_ref(trie->fetcher, trie->shape->folder, &at->ref);
            return true;
        }
        if (!at->loaded && !load(trie, at, err))
            return false;
        at->changed |= how == TO_CHANGE;
        if (at->is_shard) {
            *out = at;
            return true;
        }
    }
}

static bool rows_for(sw_trie *trie, sw_str group, descent how, const sw_shard_rows **out, sw_error **err)
{
    vertex *shard = NULL;
    const bool descended = descend(trie, group, how, &shard, err);
    *out = shard ? &shard->rows : NULL;
    return descended;
}

bool sw_trie_approach(sw_trie *trie, sw_str group, const sw_shard_rows **out, sw_error **err)
{
    return rows_for(trie, group, WITHOUT_FETCHING, out, err);
}

bool sw_trie_find(sw_trie *trie, sw_str group, const sw_shard_rows **out, sw_error **err)
{
    return rows_for(trie, group, FETCHING, out, err);
}

static bool must_split(const sw_trie *trie, const vertex *shard)
{
    if (shard->depth == MAX_DEPTH ||
        (shard->bytes <= trie->shape->split_bytes && shard->rows.count <= trie->shape->split_rows))
        return false;
    SW_EACH (row, &shard->rows) {
        if (!sw_str_equal(row->group, shard->rows.items[0].group))
            return true;
    }
    return false;
}

static void split_if_big(sw_trie *trie, vertex *shard)
{
    if (!must_split(trie, shard))
        return;
    add_sides(trie, shard);
    SW_EACH (row, &shard->rows)
        add_row(trie, shard->sides[bit_at(key_of(row->group), shard->depth)], *row);
    for (size_t side = 0; side < 2; side++) {
        vertex *half = shard->sides[side];
        half->is_shard = half->loaded = half->changed = true;
        split_if_big(trie, half);
    }
}

bool sw_trie_append(sw_trie *trie, sw_row row, sw_error **err)
{
    vertex *shard = NULL;
    if (!descend(trie, row.group, TO_CHANGE, &shard, err))
        return false;
    add_row(trie, shard, row);
    split_if_big(trie, shard);
    return true;
}

bool sw_trie_set(sw_trie *trie, sw_row row, sw_error **err)
{
    vertex *shard = NULL;
    if (!descend(trie, row.group, TO_CHANGE, &shard, err))
        return false;
    SW_EACH (old, &shard->rows) {
        if (sw_str_equal(old->group, row.group)) {
            shard->bytes = shard->bytes - old->value.length + row.value.length;
            *old = row;
            return true;
        }
    }
    return sw_trie_append(trie, row, err);
}

typedef struct {
    sw_trie *trie;
    sw_registry_put *put;
    void *user;
    sw_strings *superseded;
} saving;

static bool save_vertex(const saving *save, vertex *at, sw_buf *listing, sw_error **err);

static bool save_sides(const saving *save, vertex *at, sw_buf *listing, sw_error **err)
{
    return save_vertex(save, at->sides[0], listing, err) && save_vertex(save, at->sides[1], listing, err);
}

static bool save_file(const saving *save, vertex *at, sw_error **err)
{
    SW_AUTO_BUF sw_buf bytes = {0};
    if (at->is_shard) {
        sw_buf_reserve(&bytes, at->bytes);
        SW_EACH (row, &at->rows) {
            sw_buf_add(&bytes, row->group);
            sw_buf_add_char(&bytes, ' ');
            sw_buf_add(&bytes, row->value);
            sw_buf_add_char(&bytes, '\n');
        }
    } else if (!save_sides(save, at, &bytes, err)) {
        return false;
    }
    at->ref = sw_file_ref_of(sw_buf_view(&bytes));
    return !save->put || bytes.length == 0 ||
           save->put(save->user, sw_digest_path(save->trie->shape->folder, &at->ref.digest).text, sw_buf_view(&bytes),
                     err);
}

static bool save_vertex(const saving *save, vertex *at, sw_buf *listing, sw_error **err)
{
    sw_trie *trie = save->trie;
    const bool changed = at->changed;
    at->changed = false;
    if (changed && at->ref.length > 0) {
        const sw_registry_path old = sw_digest_path(trie->shape->folder, &at->ref.digest);
        SW_PUSH(trie->arena, save->superseded, sw_arena_text(trie->arena, old.text));
        at->ref.length = 0;
    }
    if (!is_file(at))
        return save_sides(save, at, listing, err);
    if (changed && !save_file(save, at, err))
        return false;
    sw_buf_printf(listing, "%s %s %s ", trie->shape->folder, at->is_shard ? "shard" : "listing", prefix_of(at).text);
    sw_file_ref_write(&at->ref, listing);
    return true;
}

bool sw_trie_save(sw_trie *trie, sw_registry_put *put, void *user, sw_strings *superseded, sw_str *listing,
                  sw_error **err)
{
    SW_AUTO_BUF sw_buf text = {0};
    if (!save_vertex(&(saving){trie, put, user, superseded}, &trie->root, &text, err))
        return false;
    *listing = (sw_str){sw_arena_str(trie->arena, sw_buf_view(&text)), text.length};
    return true;
}

/* Queues the listings that are not loaded, and lists the files that can be seen without them. */
static bool list_below(sw_trie *trie, vertex *at, bool deep, sw_trie_files *out, sw_error **err)
{
    if (is_file(at) && at->ref.length > 0)
        SW_PUSH(trie->arena, out, (sw_trie_file){at->ref, at->is_shard});
    if (at->is_shard || (is_file(at) && !deep))
        return true;
    if (!at->loaded && !sw_fetcher_has_tried(trie->fetcher, trie->shape->folder, &at->ref)) {
        sw_fetcher_want_ref(trie->fetcher, trie->shape->folder, &at->ref);
        return true;
    }
    return (at->loaded || load(trie, at, err)) && list_below(trie, at->sides[0], deep, out, err) &&
           list_below(trie, at->sides[1], deep, out, err);
}

bool sw_trie_list(sw_trie *trie, bool deep, sw_trie_files *out, sw_error **err)
{
    do {
        *out = (sw_trie_files){0};
        if (!sw_fetcher_run(trie->fetcher, err) || !list_below(trie, &trie->root, deep, out, err))
            return false;
    } while (trie->fetcher->wanted.count > 0);
    return true;
}

bool sw_trie_visit_files(sw_trie *trie, const sw_trie_files *files, sw_trie_visit *visit, void *user, sw_error **err)
{
    const char *folder = trie->shape->folder;
    for (size_t start = 0; start < files->count; start += SW_FILES_PER_BATCH) {
        const size_t end = SW_MIN(start + SW_FILES_PER_BATCH, files->count);
        SW_AUTO(sw_arena) scratch = sw_arena_new();
        sw_fetcher batch = sw_fetcher_fork(trie->fetcher, scratch);
        for (size_t i = start; i < end; i++)
            sw_fetcher_want_ref(&batch, folder, &files->items[i].ref);
        for (size_t i = start; i < end; i++) {
            sw_str bytes;
            if (!sw_fetcher_get_ref(&batch, folder, &files->items[i].ref, &bytes, err) ||
                !visit(user, &files->items[i], bytes, err))
                return false;
        }
    }
    return true;
}
