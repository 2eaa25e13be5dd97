/* The catalog's pages, each in the file of its name. */
#pragma once
#include "registry-server/http/router.h"

http_handler page_front, page_search, page_skill, page_file, page_publishers, page_publisher, page_log;

void page_error(http_exchange *exchange, const sw_error *error);
