/* A worker together with what it was given: its reach and its secrets. */
#pragma once
#include "swpm/run/reach.h"
#include "swpm/run/redact.h"
#include "swpm/run/skill_state.h"
#include "swpm/run/worker.h"

#define SW_PYTHON_TEST_FILE "test_skill.py"

typedef struct {
    const sw_subject *subject;
    const sw_grants *grants;
    const json_t *secrets; /* From name to value, on top of the granted ones. May be NULL. */
    const char *store;
    sw_state_mode state;
    int memory_mib;
    bool unconfined;
    bool python_tests; /* Run its tests in place of its entry. */
} sw_session_options;

typedef struct sw_session {
    sw_arena *arena;
    sw_worker *worker;
    const char *scratch;
    sw_reply_style style;
    sw_reach reach;
    sw_redactions redactions;
    sw_strings variables; /* The names that it was given. */

    /* For the pool. */
    sw_digest key;
    int64_t started_ns, idle_since_ns;
    struct sw_session *next;
} sw_session;

/* Starts a sandbox with nothing in it, which gets ready while the caller does something else. */
SW_MUST_CHECK bool sw_session_open(const sw_context *context, sw_session **out, sw_error **err);
/* Fetches its secrets and starts the skill in *opened, which it opens first if that is NULL, and which the caller frees
 * after a failure too. Keeps nothing that `options` points to. */
SW_MUST_CHECK bool sw_session_start(const sw_session_options *options, sw_session **opened, sw_error **err);
void sw_session_free(sw_session *session);
SW_DEFINE_AUTO(sw_session, sw_session_free)

/* As sw_worker_exchange, in the session's own style, and with secrets blanked in the reply. */
SW_MUST_CHECK bool sw_session_exchange(sw_session *session, sw_request request, sw_reply *reply, sw_error **err);
