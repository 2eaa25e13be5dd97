/* Opens a registry at the first of its places that is sound, and reads from it. */
#include "format/name.h"
#include "swpm/sources/client_private.h"
#include "swpm/sources/local_registry.h"
#include "swpm/sources/url.h"

enum { MAX_REOPENINGS = 4, MAX_NAMES_FOR_A_GUESS = 20000 };

sw_client *sw_client_new(sw_context *context, const sw_registry_config *config, const sw_client_options *options)
{
    sw_arena *arena = sw_arena_new();
    sw_client *client = SW_ARENA_NEW(arena, sw_client);
    *client = (sw_client){.context = context, .arena = arena, .config = config};
    if (options)
        client->options = *options;
    client->expected = (sw_expectation){context, arena, config, .locked = client->options.locked};
    client->places = sw_registry_places(config, client->options.skip_mirrors, arena);
    client->stores = SW_ARENA_ARRAY(arena, sw_store *, client->places.count);
    return client;
}

void sw_client_free(sw_client *client)
{
    if (client)
        sw_arena_free(client->arena);
}

const sw_registry_state *sw_client_state(const sw_client *client)
{
    return client->reader ? sw_reader_state(client->reader) : NULL;
}

const char *sw_client_location(const sw_client *client)
{
    return client->places.items[client->place];
}

bool sw_client_store(sw_client *client, size_t place, sw_store **out, sw_error **err)
{
    sw_store *store = client->stores[place];
    const char *location = client->places.items[place];
    if (!store && client->config->origin == SW_REGISTRY_EMBEDDED && !sw_local_prepare(client->context, location, err))
        return false;
    if (!store &&
        !sw_place_open(client->context, client->config, location, client->timeout_seconds, client->arena, &store, err))
        return false;
    *out = client->stores[place] = store;
    return true;
}

static bool brings_revocations(const sw_registry_memory *memory, const sw_registry_state *state)
{
    const sw_digest known = sw_sha256(sw_buf_view(&memory->revocations->text));
    return memory->known && !sw_digest_equal(&known, &state->revocations_digest);
}

static bool open_reader(sw_client *client, sw_error **err)
{
    sw_expectation *expected = &client->expected;
    const sw_registry_memory *memory = &expected->memory;
    sw_store *store = NULL;
    /* The memory is read before the head, so that another process's newer one cannot make this look behind. */
    if (!sw_client_store(client, client->place, &store, err) || !sw_expectation_load(expected, NULL, err))
        return false;
    const sw_reader_options options = {
        .identity = client->config->has_identity ? &client->config->identity : NULL,
        .known_roots = memory->roots,
        .known_revocations = memory->known ? sw_buf_view(&memory->revocations->text) : (sw_str){0},
        .preview = client->options.will_resolve && store->remote,
    };
    sw_reader *reader = NULL;
    if (!sw_store_open_reader(store, options, &reader, err))
        return false;
    const sw_registry_state *state = sw_reader_state(reader);
    /* Writing has the registry sign a new head, so there an old one is no reason to stop. */
    const bool may_be_old = !store->remote || client->options.skip_mirrors;
    if (!sw_expectation_load(expected, &state->identity, err) || !sw_head_check_size(expected, reader, err) ||
        (!may_be_old && !sw_head_check_age(client->config, state, err)))
        return false;
    /* New revocations are remembered at once, whatever becomes of the command. */
    if ((!client->options.will_obtain || brings_revocations(memory, state)) && !sw_head_accept(expected, reader, err))
        return false;
    client->reader = reader;
    return true;
}

/* Whether another place might do better. A fork is the registry's own doing, and no mirror makes that good. */
static bool is_fault_of_place(const sw_error *failure, bool opened)
{
    static const char *const never[] = {"cancelled", "fork", "hidden_revocation", "usage"};
    static const char *const always[] = {"unreachable", "unauthorized", "http_status", "offline", "superseded"};
    for (size_t i = 0; i < SW_COUNT(never); i++) {
        if (sw_error_is(failure, never[i]))
            return false;
    }
    bool listed = false;
    for (size_t i = 0; i < SW_COUNT(always); i++)
        listed |= sw_error_is(failure, always[i]);
    return listed || !opened || failure->kind == SW_REFUSED;
}

void sw_client_pass_over(sw_client *client, size_t place, sw_error **failure, sw_error **worst)
{
    const char *location = client->places.items[place];
    sw_place_explain_denial(client->config, location, failure);
    if (client->places.count > 1 && !sw_error_is(*failure, "offline")) {
        SW_AUTO_FREE char *cause = sw_error_text(*failure);
        sw_context_warn(client->context, "passing over the mirror `%s`: %s", location, cause);
    }
    if (*worst && (*worst)->kind == SW_REFUSED)
        sw_error_clear(failure);
    else
        sw_error_move(worst, failure);
}

bool sw_client_read(sw_client *client, sw_reader_use *use, void *user, sw_error **err)
{
    SW_AUTO(sw_error) worst = NULL;
    for (int reopenings = 0; client->place < client->places.count;) {
        SW_AUTO(sw_error) failure = NULL;
        if ((client->reader || open_reader(client, &failure)) && (!use || use(user, client->reader, &failure)))
            return true;
        const bool opened = client->reader != NULL;
        if (sw_error_is(failure, "superseded") && reopenings++ < MAX_REOPENINGS) {
            client->reader = NULL;
            continue;
        }
        const bool passes = is_fault_of_place(failure, opened);
        if (passes || !opened)
            sw_error_wrap(&failure, "cannot use the registry `%s` at `%s`", client->config->name,
                          sw_client_location(client));
        if (!passes)
            return sw_error_move(err, &failure);
        sw_client_pass_over(client, client->place++, &failure, &worst);
        client->reader = NULL;
    }
    client->place = 0;
    return sw_error_move(err, &worst);
}

bool sw_client_connect(sw_client *client, sw_error **err)
{
    return sw_client_read(client, NULL, NULL, err);
}

/* The arguments and results of the small reads below. */
typedef struct {
    const char *const *names;
    size_t count;
    sw_entries *releases;
    const sw_public_key *pinned;
    const sw_entry *release;
    bool *follows;
    const sw_revocations **revocations;
} question;

static bool ask_load(void *user, sw_reader *reader, sw_error **err)
{
    const question *asked = user;
    return sw_reader_load(reader, asked->names, asked->count, err);
}

bool sw_client_load(sw_client *client, const char *const *names, size_t count, sw_error **err)
{
    return sw_client_read(client, ask_load, &(question){.names = names, .count = count}, err);
}

static bool ask_releases(void *user, sw_reader *reader, sw_error **err)
{
    const question *asked = user;
    *asked->releases = (sw_entries){0};
    return sw_reader_releases(reader, asked->names[0], asked->releases, err);
}

bool sw_client_releases(sw_client *client, const char *name, sw_entries *out, sw_error **err)
{
    return sw_client_read(client, ask_releases, &(question){.names = &name, .releases = out}, err);
}

static bool ask_follows(void *user, sw_reader *reader, sw_error **err)
{
    const question *asked = user;
    return sw_reader_publisher_follows(reader, asked->pinned, asked->release, asked->follows, err);
}

bool sw_client_publisher_follows(sw_client *client, const sw_public_key *pinned, const sw_entry *release, bool *follows,
                                 sw_error **err)
{
    question asked = {.pinned = pinned, .release = release};
    asked.follows = follows;
    return sw_client_read(client, ask_follows, &asked, err);
}

static bool ask_revocations(void *user, sw_reader *reader, sw_error **err)
{
    return sw_reader_revocations(reader, ((question *)user)->revocations, err);
}

bool sw_client_revocations(sw_client *client, const sw_revocations **out, sw_error **err)
{
    if (client->reader)
        return sw_client_read(client, ask_revocations, &(question){.revocations = out}, err);
    if (!sw_expectation_load(&client->expected, NULL, err))
        return false;
    *out = client->expected.memory.revocations;
    return true;
}

typedef struct {
    sw_arena *arena;
    sw_strings names;
} name_list;

static bool collect_name(void *user, const char *name, const json_t *about, sw_error **err)
{
    (void)about;
    name_list *list = user;
    SW_PUSH(list->arena, &list->names, sw_arena_text(list->arena, name));
    return list->names.count < MAX_NAMES_FOR_A_GUESS || sw_error_set(err, "there are too many names to guess from");
}

const char *sw_client_nearest_name(sw_client *client, const char *name)
{
    name_list list = {.arena = client->arena};
    if (!sw_client_connect(client, NULL) || !sw_reader_each_name(client->reader, collect_name, &list, NULL))
        return NULL;
    SW_EACH (candidate, &list.names) { /* People leave the scope out. */
        if (!sw_equal(*candidate, name) && sw_equal(sw_name_base(*candidate), sw_name_base(name)))
            return *candidate;
    }
    return sw_text_nearest(name, &list.names);
}

bool sw_client_get(sw_client *client, const char *path, sw_http_response *out, sw_error **err)
{
    SW_AUTO(sw_error) worst = NULL;
    for (size_t place = client->place; place < client->places.count; place++) {
        SW_AUTO(sw_error) failure = NULL;
        sw_store *store = NULL;
        *out = (sw_http_response){.status = 404};
        if (!sw_url_is_http(client->places.items[place]))
            return true;
        if (sw_client_store(client, place, &store, &failure) &&
            sw_store_send(store, (sw_http_request){.url = path}, out, &failure))
            return true;
        sw_client_pass_over(client, place, &failure, &worst);
    }
    return sw_error_move(err, &worst);
}
