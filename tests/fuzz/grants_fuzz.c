/* Documents of grants. What is accepted is stored and read back the same, and taking it away leaves nothing. */
#include "swpm/run/grants.h"

static void require(bool condition)
{
    if (!condition)
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    SW_AUTO(sw_arena) arena = sw_arena_new();
    SW_AUTO(json_t) document = NULL;
    const sw_context context = {.user_home = "/nonexistent/home"};
    sw_grants given = sw_grants_empty(arena);
    if (!sw_json_parse((sw_str){(const char *)data, size}, &document, NULL) ||
        !sw_grants_add(&given, document, &context, "/nonexistent/project", arena, NULL))
        return 0;
    SW_EACH (path, &given.permissions.write)
        require((*path)[0] == '/' && !strstr(*path, "/../"));

    SW_AUTO(json_t) stored = sw_grants_to_json(&given);
    sw_grants loaded = sw_grants_empty(arena);
    require(sw_grants_add(&loaded, stored, &context, NULL, arena, NULL));
    SW_AUTO(json_t) again = sw_grants_to_json(&loaded);
    require(json_equal(stored, again));
    sw_grants_subtract(&loaded, &given);
    require(sw_grants_list(&loaded, arena).count == 0);
    return 0;
}
