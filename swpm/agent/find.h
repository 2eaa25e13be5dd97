/* The skills that a project offers to a model, and which of them suit a task. */
#pragma once
#include "swpm/agent/tool.h"
#include "swpm/project/inventory.h"

typedef struct {
    const sw_skill *skill;
    const char *path; /* Its folder. */
    double score;     /* From sw_find; comparable within one query. */
} sw_offer;
typedef SW_VEC(sw_offer) sw_offers;

/* Threads may call these side by side. Results belong to the arena. Revoked skills, takeovers and skills marked
 * `disable-model-invocation` are never among them. */
SW_MUST_CHECK bool sw_offers_list(sw_project *project, sw_arena *arena, sw_offers *out, sw_error **err); /* By name. */
enum { SW_FIND_DEFAULT_MATCHES = 5 };
/* The best `limit` (0: the default) for `task`, best first. */
SW_MUST_CHECK bool sw_find(sw_project *project, const char *task, size_t limit, sw_arena *arena, sw_offers *out,
                           sw_error **err);

enum { SW_CHOICE_BEST = 7, SW_CHOICE_FEW = 12 };

typedef struct {
    const char *task;   /* NULL: by name. */
    size_t limit;       /* 0: all. */
    bool callable_only; /* Only skills that can be tools. */
    bool verified_only; /* Only those that are unaltered and that the policy allows. */
    size_t few;         /* When all are no more than this, all are chosen, the matches first. */
} sw_choice;

/* For a model: all of SW_CHOICE_FEW skills, else the SW_CHOICE_BEST for the task. A `limit` stands for both. */
sw_choice sw_choice_for_model(const char *task, size_t limit, bool callable_only);
SW_MUST_CHECK bool sw_offers_choose(sw_project *project, const sw_choice *choice, sw_arena *arena, sw_offers *out,
                                    sw_error **err);

/* By its tool's name or its own. The code is "not_found" when there is none. *out points into the inventory. */
SW_MUST_CHECK bool sw_offer_look_up(sw_inventory *inventory, const char *name, sw_offer *out, sw_error **err);
/* Those of these names, once each. One that cannot be called is an error. */
SW_MUST_CHECK bool sw_offers_named(sw_project *project, const sw_strings *names, sw_arena *arena, sw_offers *out,
                                   sw_error **err);

sw_tools sw_offers_tools(sw_arena *arena, const sw_offers *offers); /* Those that can be called. */
/* A new [{"name", "version", "description", "path", "tool", "score"}]; "tool" is null for what cannot be called. */
json_t *sw_offers_to_json(const sw_offers *offers);
