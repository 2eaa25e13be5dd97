/* Log entries as a table that reads like a history. */
#pragma once
#include "registry-server/catalog/visit.h"

/* At most `query->limit` of them, with a link to the older ones. */
SW_MUST_CHECK bool log_table_write(const catalog_visit *visit, const database_log_query *query, sw_error **err);
