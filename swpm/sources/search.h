/* Searching a registry: through its API, or where it has none, through its static catalog. */
#pragma once
#include "swpm/sources/registry_client.h"

enum { SW_REGISTRY_SEARCH_MAX_RESULTS = 1000 };

/* On the registry's word: an install checks whatever it then fetches. */
typedef struct {
    const char *name, *version, *description;
} sw_offer;
typedef SW_VEC(sw_offer) sw_offer_list;

typedef struct {
    sw_offer_list skills;  /* Best first. */
    bool has_more;         /* The limit cut the list short. */
    const char *corrected; /* The words as they were understood, when a misspelling was mended; else NULL. */
} sw_offers;

/* Without words, every skill by name. The result belongs to the arena. */
SW_MUST_CHECK bool sw_registry_search(sw_context *context, sw_client *client, const char *words, size_t limit,
                                      sw_arena *arena, sw_offers *out, sw_error **err);
