/* The route table of the catalog's pages, and the tables that make up the server. */
#include "registry-server/application.h"
#include "registry-server/api/routes.h"
#include "registry-server/catalog/assets.h"
#include "registry-server/catalog/json_api.h"
#include "registry-server/pages/pages.h"

static const http_route page_routes[] = {
    {"GET", "/", page_front},       {"GET", "/search", page_search},         {"GET", "/skills/*", page_skill},
    {"GET", "/files/*", page_file}, {"GET", "/publishers", page_publishers}, {"GET", "/publishers/*", page_publisher},
    {"GET", "/log", page_log},      {"GET", "/assets/*", assets_serve},      {0},
};

const http_application server_application = {
    .tables = (const http_route *const[]){api_routes, json_api_routes, page_routes, NULL},
    .show_error = page_error,
    .upkeep_path = "/api/v1/refresh",
};
