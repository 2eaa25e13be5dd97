/* swpm-registry check */
#include "registry-server/store/check.h"
#include "format/support/json.h"
#include "format/support/text.h"
#include "registry-server/admin/commands.h"
#include "registry-server/database/database.h"
#include <inttypes.h>

enum { MAX_LISTED = 20 };

static void add_list(const sw_strings *lines, sw_buf *out)
{
    for (size_t i = 0; i < SW_MIN(lines->count, MAX_LISTED); i++)
        sw_buf_printf(out, "\n  %s", lines->items[i]);
    if (lines->count > MAX_LISTED)
        sw_buf_printf(out, "\n  and %zu more", lines->count - MAX_LISTED);
}

static bool refuse_damage(const sw_strings *damaged, sw_error **err)
{
    SW_AUTO_BUF sw_buf list = {0};
    add_list(damaged, &list);
    sw_error_refuse(err, "damaged", "found %zu damaged or missing package%s:%s", damaged->count,
                    sw_plural(damaged->count), list.data);
    (*err)->details = json_pack("{so}", "packages", sw_json_from_strings(damaged));
    return sw_error_hint(err, "copy them back from a backup or a mirror, and run this again");
}

static bool check_run(void *user, sw_error **err)
{
    const admin_invocation *invocation = user;
    store *registry = NULL;
    store_report report;
    if (!admin_open(invocation, &registry, err) || !store_check(registry, &report, err))
        return sw_error_wrap(err, "the registry does not pass its check");
    if (report.damaged.count > 0)
        return refuse_damage(&report.damaged, err);
    store_unlock(registry);
    if (registry->private_fd >= 0 && !database_rebuild(registry->directory, err))
        return false;

    SW_AUTO_BUF sw_buf notes = {0};
    if (report.absent > 0)
        sw_buf_printf(&notes, "\nThis mirror leaves out %" PRIu64 " of them", report.absent);
    if (report.repaired.count > 0)
        sw_buf_printf(&notes, "\nRebuilt %zu missing or damaged file%s", report.repaired.count,
                      sw_plural(report.repaired.count));
    add_list(&report.repaired, &notes);
    admin_report(invocation,
                 json_pack("{sI sI sI so}", "entries", (json_int_t)report.entries, "releases",
                           (json_int_t)report.releases, "absent", (json_int_t)report.absent, "repaired",
                           sw_json_from_strings(&report.repaired)),
                 "Checked a log of %" PRIu64 " entr%s, with %" PRIu64 " release%s%s", report.entries,
                 report.entries == 1 ? "y" : "ies", report.releases, sw_plural(report.releases), sw_buf_text(&notes));
    return true;
}

const sw_command admin_check = {
    .name = "check",
    .group = ADMIN_GROUP_RUN,
    .summary = "Verify a whole registry, and rebuild what is derived",
    .description = "Applies the log again from its first entry and opens every package. The index, tiles, catalog and "
                   "databases are then made again from them. Publishing waits meanwhile. A mirror is only verified.",
    .operands = "DIR",
    .min_operands = 1,
    .max_operands = 1,
    .examples =
        (const sw_example[]){{"swpm-registry check /srv/skills", "After a disk fault, or a restored backup"}, {0}},
    .run = check_run,
};
