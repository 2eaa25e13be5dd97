/* The part of the API that changes a registry. */
#pragma once
#include "registry-server/http/router.h"

extern const http_route api_routes[];

/* For every request that reads: finishes an interrupted commit and signs an ageing head again. It is cheap when there
 * is nothing to do, and does nothing on a mirror. */
SW_MUST_CHECK bool api_keep_fresh(http_exchange *exchange, sw_error **err);
