/* Judges what came back from a skill: a result, a failure, a question, or the want of a grant. */
#pragma once
#include "format/schema/schema.h"
#include "swpm/run/session.h"

typedef struct {
    const sw_subject *subject;
    const sw_session *session;
    const sw_schema *returns; /* May be NULL. */
    const json_t *arguments;
    const sw_grants *grants;
    bool without_network; /* The caller knows that it has none, and accepts what it makes of that. */
    bool trial;           /* A dry run or a test, where no grant would help with writing. */
    bool quiet;           /* A success stands, with no warning of the files that it lacked. */
} sw_verdict_facts;

/* Filters reply->result, and takes the lines meant for swpm out of reply->log. Errors are those of call.h. */
SW_MUST_CHECK bool sw_verdict_reach(const sw_verdict_facts *facts, sw_reply *reply, sw_error **err);
