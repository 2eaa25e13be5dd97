/* For JSON documents that leave out what is empty. */
#pragma once
#include <jansson.h>

/* Takes the reference to `value`, which may be NULL, and sets it unless it is an empty object or array. */
static inline void sw_json_set_unless_empty(json_t *object, const char *key, json_t *value)
{
    if (json_object_size(value) || json_array_size(value))
        json_object_set(object, key, value);
    json_decref(value);
}
