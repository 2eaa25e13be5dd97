/* POST /api/v1/submit, which keys/registry/submission.h describes. */
#pragma once
#include "registry-server/http/exchange.h"

SW_MUST_CHECK bool api_submit(http_exchange *exchange, sw_error **err);
