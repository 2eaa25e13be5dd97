/* The part of the API that only reads. docs/api.md is its reference. */
#pragma once
#include "registry-server/http/router.h"

enum { JSON_API_DEFAULT_LIMIT = 20, JSON_API_MAX_LIMIT = 1000 };

extern const http_route json_api_routes[];
