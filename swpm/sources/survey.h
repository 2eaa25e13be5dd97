/* Walks a collection and reads every skill in it. */
#pragma once
#include "format/skill.h"
#include "format/support/map.h"
#include "swpm/sources/collection.h"

typedef struct {
    const char *path; /* Its folder, from the collection's top; "" is the top. For sw_collection_tree. */
    const sw_skill *skill;
    const char *same_name_as; /* The path of the skill that has this name by default, or NULL. */
    bool internal;            /* Its author hid it: it is chosen by name only. */
} sw_found_skill;

typedef SW_VEC(sw_found_skill) sw_found_skills;

typedef struct {
    const char *path;
    sw_error *error;
} sw_unreadable_skill;

/* All of it belongs to the collection's arena. */
typedef struct {
    sw_found_skills found; /* By name, and of those with one name, the default first. */
    SW_VEC(sw_unreadable_skill) unreadable;
    sw_map by_name; /* To the default sw_found_skill of each name. */
} sw_survey;

SW_MUST_CHECK bool sw_survey_take(sw_collection *collection, const char *start, sw_survey *out, sw_error **err);
/* The skill in one folder, under `name` unless that is NULL. */
SW_MUST_CHECK bool sw_survey_load(sw_collection *collection, const char *path, const char *name, sw_found_skill *out,
                                  sw_error **err);
