/* The receipts of calls. A `start` goes before the skill runs, so that even a killed call is on record, and a `call`
 * gives the outcome. A refusal has only the second. */
#pragma once
#include "swpm/run/call.h"
#include "swpm/run/grants.h"
#include "swpm/state/receipts.h"
#include "swpm/state/seal.h"
#include <pthread.h>

/* Threads may share one. */
typedef struct {
    sw_project *project;
    pthread_mutex_t mutex;
    sw_receipt_writer *writer; /* Opened by the first call. */
    sw_seal_key digest_key;
} sw_call_log;

typedef struct {
    sw_call_log *log;
    const sw_call *call;
    const sw_subject *subject; /* These three are NULL until they are known. */
    const sw_grants *grants;
    const char *confirmed_by;
    char *refused; /* With no subject: the name of the skill that was meant, or NULL. */
    bool dry_run;
    sw_digest arguments;
    uint64_t start; /* The number of its `start` receipt, while that is open. */
    int64_t began_ns;
} sw_call_record;

SW_MUST_CHECK bool sw_call_record_begin(sw_call_log *log, const sw_call *call, sw_call_record *out, sw_error **err);
SW_MUST_CHECK bool sw_call_record_start(sw_call_record *record, sw_error **err);
/* `result` and `failure` may each be NULL. */
SW_MUST_CHECK bool sw_call_record_finish(sw_call_record *record, const json_t *result, const sw_error *failure,
                                         sw_error **err);
