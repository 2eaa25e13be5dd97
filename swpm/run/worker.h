/* A running skill: its sandbox process, and the streams to it. One thread at a time. */
#pragma once
#include "format/support/json.h"
#include <stdatomic.h>

enum { SW_WORKER_MAX_OUTPUT_BYTES = 16 << 20, SW_WORKER_MAX_LOG_BYTES = 4 << 20 };

typedef struct sw_worker sw_worker;

/* Three steps start one. The first starts the sandbox `program`, and does not wait for it to make its folder. */
SW_MUST_CHECK bool sw_worker_open(const char *program, const char *scratch, sw_worker **out, sw_error **err);
SW_MUST_CHECK bool sw_worker_await_scratch(sw_worker *worker, const char *scratch, sw_error **err);
/* `orders` are the words that sandbox/protocol.h describes. */
SW_MUST_CHECK bool sw_worker_launch(sw_worker *worker, sw_str orders, sw_error **err);
/* Closes its input, gives it a moment to finish, and returns when none of its processes is left. Accepts NULL. */
void sw_worker_free(sw_worker *worker);

typedef enum {
    SW_REPLY_AT_EXIT,     /* It takes one call, and all its output is read. */
    SW_REPLY_ANY_LINE,    /* Our own host: each line is a result. */
    SW_REPLY_OBJECT_LINE, /* The first line that is a JSON object or array; others are logged. */
} sw_reply_style;

typedef struct {
    sw_str input;
    sw_reply_style style;
    bool last; /* Its input ends after this. */
    int timeout_seconds;
    const atomic_bool *cancelled[2]; /* Either may be NULL. */
} sw_request;

typedef struct {
    json_t *result; /* NULL when it gave none. */
    sw_buf log;     /* Its standard error, and what else was on its standard output. */
    bool denied_network;
    bool ended;
    int wait_status; /* When it has ended. */
} sw_reply;

#define SW_AUTO_REPLY __attribute__((cleanup(sw_reply_release)))
void sw_reply_release(sw_reply *reply);

/* False when it could not be started or confined, went over a limit or was cancelled. *reply is filled even then. */
SW_MUST_CHECK bool sw_worker_exchange(sw_worker *worker, const sw_request *request, sw_reply *reply, sw_error **err);
/* After a call: it can take another, and has left no other process running. */
bool sw_worker_is_ready(sw_worker *worker);
/* Before the next: it has neither ended nor said anything unasked. */
bool sw_worker_is_silent(const sw_worker *worker);
