/* All that the program answers when a web server runs it. */
#pragma once
#include "registry-server/http/router.h"

extern const http_application server_application;
