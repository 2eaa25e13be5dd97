/* The style sheet, script and icon, which are compiled in so that no web server has to be told of them. */
#pragma once
#include "registry-server/http/router.h"

/* Changes with their content. Links carry it, so browsers may keep them for good. */
const char *assets_version(http_site *site);
bool assets_serve(http_exchange *exchange, sw_error **err);
