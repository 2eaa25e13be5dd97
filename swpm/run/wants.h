/* Works out which grant a skill lacked. The kernel does not say which file it refused, so this goes by what the skill
 * says, checked against what it could reach. It only words a message, and grants nothing. */
#pragma once
#include "swpm/run/session.h"

enum { SW_MAX_WANTS = 8 };

typedef struct {
    sw_arena *arena;
    const sw_session *session;
    const sw_grants *grants;
    bool trial;
    sw_strings flags; /* "--read /srv/data" */
    sw_strings words; /* "to read `/srv/data`". Also for what no flag can grant. */
    sw_strings files; /* "--tolerate /srv/data", for each of those that an answer may have depended on. */
    const sw_reach_division *division; /* The first that kept it from making a file. */
} sw_wants;

/* `kind` is "network", "read", "write", "exec" or "secret". */
void sw_wants_add(sw_wants *wants, const char *kind, const char *what);
/* Takes the lines `swpm:read PATH`, `swpm:write PATH`, `swpm:exec PROGRAM` and `swpm:error TEXT` out of the log.
 * Returns the last such TEXT, or NULL. */
const char *sw_wants_from_log(sw_wants *wants, sw_buf *log);
/* When it complains of permissions: the paths in that complaint, and those among its arguments. */
void sw_wants_from_failure(sw_wants *wants, const sw_reply *reply, const json_t *arguments);
void sw_wants_from_variables(sw_wants *wants, const sw_skill *skill, bool required); /* Declared, and not given. */

const char *sw_wants_remedy(const sw_wants *wants, const char *skill);
