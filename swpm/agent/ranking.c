/* Keeps the index of `find` current, and chooses where meaning comes from. */
#include "swpm/agent/ranking.h"
#include "format/support/mapping.h"
#include "format/support/path.h"
#include "swpm/agent/embeddings.h"
#include "swpm/agent/find_index.h"
#include "swpm/agent/offered.h"

typedef struct {
    sw_inventory *inventory;
    sw_context *context;
    sw_arena *arena;
    sw_vectors vectors;
    sw_embeddings endpoint;
    const char *task;
    size_t limit;
} ranker;

/* Returns the table's bytes. Keywords work without it. */
static sw_str load_vectors(ranker *rank)
{
    const char *path = sw_path_join(rank->arena, rank->context->share_dir, "word-vectors");
    const sw_str bytes = sw_file_map(rank->arena, path);
    SW_AUTO(sw_error) problem = NULL;
    if (!sw_vectors_parse(bytes, &rank->vectors, &problem) && !rank->endpoint.url)
        sw_context_warn(rank->context, "matching keywords only, as `%s` cannot be used: %s; `./dev build` makes it",
                        path, bytes.length ? problem->messages[0] : "it is missing");
    return bytes;
}

static sw_digest stamp_of(const ranker *rank, sw_str table)
{
    const sw_digest skills = sw_inventory_stamp(rank->inventory);
    return sw_sha256(
        sw_str_from(sw_arena_format(rank->arena, "swpm find " SW_VERSION " %d %zu %zu %s", SW_SEARCH_VERSION,
                                    table.length, rank->vectors.count, sw_digest_hex(&skills).text)));
}

/* False when the word vectors have to do. */
static bool ask_endpoint(const ranker *rank, sw_find_index *index, sw_meaning *out)
{
    if (!rank->endpoint.url || rank->context->options.offline || sw_str_trim(sw_str_from(rank->task)).length == 0)
        return false;
    SW_AUTO(sw_error) problem = NULL;
    sw_strings texts = {0};
    if (sw_find_index_texts(index, &texts, &problem) &&
        sw_embeddings_compare(rank->context, &rank->endpoint, rank->task, &texts, rank->arena, out, &problem))
        return true;
    sw_context_warn_of(rank->context, problem, "ranking without the embeddings endpoint");
    return false;
}

static bool ask_index(const ranker *rank, sw_find_index *index, sw_ranking *out, sw_error **err)
{
    sw_meaning meaning;
    return sw_find_index_rank(index, rank->task, ask_endpoint(rank, index, &meaning) ? &meaning : NULL, rank->limit,
                              &out->names, &out->hits, err);
}

bool sw_rank(sw_inventory *inventory, const char *task, size_t limit, sw_arena *arena, sw_ranking *out, sw_error **err)
{
    ranker *rank = SW_ARENA_NEW(arena, ranker); /* The index borrows its vectors. */
    *rank = (ranker){inventory, inventory->project->context, arena, .task = task, .limit = limit};
    if (!sw_embeddings_configured(rank->context, arena, &rank->endpoint, err))
        return false;
    const sw_digest stamp = stamp_of(rank, load_vectors(rank));
    const sw_digest project = sw_sha256(sw_str_from(inventory->project->root));
    const char *path = sw_arena_format(arena, "%s/find/%s", rank->context->cache_dir, sw_digest_hex(&project).text);
    sw_find_index *index = sw_find_index_load(path, &rank->vectors, &stamp, arena);
    if (index && ask_index(rank, index, out, NULL))
        return true;

    sw_skill_list skills = {0};
    SW_EACH (winner, &inventory->winners) {
        const sw_skill *skill = sw_offered_skill(inventory, *winner, NULL);
        if (skill)
            SW_PUSH(arena, &skills, skill);
    }
    if (!sw_find_index_build(&skills, &rank->vectors, &stamp, arena, &index, err))
        return false;
    sw_find_index_save(index, path, NULL); /* With a read-only or full cache, each search builds its own. */
    return ask_index(rank, index, out, err);
}
