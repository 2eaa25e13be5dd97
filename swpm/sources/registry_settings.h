/* Changes the registries in the user's or the site's config.yaml, keeping the rest of the file as it is. */
#pragma once
#include "swpm/sources/registries.h"

typedef struct {
    const char *name;
    sw_digest identity;
    const char *location, *max_age, *ca_file; /* NULL leaves each as it is. */
    sw_strings mirrors;                       /* Likewise when empty. */
    bool clear_mirrors, make_default;
} sw_registry_change;

/* Refuses to give a name that the file has to another identity. */
SW_MUST_CHECK bool sw_registry_settings_change(sw_context *context, sw_config_level level,
                                               const sw_registry_change *change, sw_error **err);
SW_MUST_CHECK bool sw_registry_settings_remove(sw_context *context, sw_config_level level, const char *name,
                                               sw_error **err);
