/* The resolver's working state, shared with the code that explains its failures. */
#pragma once
#include "format/support/map.h"
#include "format/version.h"
#include "swpm/resolve/candidate.h"

typedef struct sw_unknown sw_unknown;
typedef struct sw_option sw_option;
typedef SW_VEC(sw_option *) sw_options;

typedef struct {
    sw_unknown *on;
    const char *text;
    const sw_range *range; /* NULL: any version. */
    sw_option *by;         /* NULL: the project. */
    bool optional;
} sw_need;

/* One candidate for one name. */
struct sw_option {
    sw_unknown *of;
    const sw_candidate *candidate;
    sw_version version;
    bool needs_parsed;
    SW_VEC(sw_need) needs;
    SW_VEC(sw_options) dead_ends; /* Sets of options that are known to fail together with this one. */
};

/* One name. */
struct sw_unknown {
    const char *name;
    SW_VEC(const sw_need *) needs; /* In force, oldest first. */
    const sw_need *required_by;    /* The first of them that is not optional. */
    sw_options options;
    bool asked_pinned, asked_everything;
    size_t level, next_option;
    sw_option *chosen;
    sw_options culprits; /* Earlier choices that ruled its options out. */
};

static inline bool sw_need_allows(const sw_need *need, const sw_option *option)
{
    return !need->range || !option->candidate->version || sw_range_matches(need->range, &option->version);
}

/* Each replaces *err. The first is for a name of which no version meets its needs and `extra`, which may be NULL. */
void sw_explain_no_version(const sw_unknown *unknown, const sw_need *extra, sw_error **err);
void sw_explain_clash(const sw_need *need, sw_error **err);
