/* Looks for new revocations in the background, for a server that may run for weeks. */
#include "swpm/agent/mcp/lookout.h"
#include "swpm/project/inventory.h"
#include "swpm/sources/registry_client.h"
#include <pthread.h>
#include <semaphore.h>

/* The client keeps to one request a day over the network, however often it is asked. */
enum { ROUND_SECONDS = 300 };

struct sw_lookout {
    sw_project *project;
    pthread_t thread;
    sem_t stopping;
};

static bool is_in_use(const sw_prefix *prefix, const char *identity)
{
    SW_EACH (record, &prefix->records)
        if (sw_equal(record->identity, identity))
            return true;
    return false;
}

static bool prefix_look(const sw_prefix *prefix, sw_arena *arena, sw_error **err)
{
    if (prefix->records.count == 0)
        return true;
    sw_project *project = prefix->project;
    const json_t *settings = NULL;
    sw_registries registries;
    if (!sw_project_settings(project, &settings, err) ||
        !sw_registries_load(project->context, settings, project->root, arena, &registries, err))
        return false;
    bool all_seen = true;
    SW_EACH (config, &registries.all) {
        if (!config->has_identity || !is_in_use(prefix, sw_identity_text(arena, &config->identity)))
            continue;
        SW_AUTO(sw_client) client = sw_client_new(project->context, config, NULL);
        all_seen &= sw_client_look(client, false, err);
    }
    return all_seen;
}

static void round_make(const sw_project *shared)
{
    SW_AUTO(sw_project) project = NULL;
    SW_AUTO(sw_inventory) inventory = NULL;
    SW_AUTO(sw_error) err = NULL;
    if (sw_project_find(shared->context, shared->root, &project, &err) &&
        sw_inventory_open(project, &inventory, &err)) {
        prefix_look(&inventory->prefix, inventory->arena, &err);
        prefix_look(&inventory->global_prefix, inventory->arena, &err);
    }
    if (err)
        sw_context_warn_of(shared->context, err, "could not look for new revocations");
}

static void *lookout_main(void *user)
{
    sw_lookout *lookout = user;
    do
        round_make(lookout->project);
    while (sem_timedwait(&lookout->stopping, &(struct timespec){.tv_sec = sw_clock_now() + ROUND_SECONDS}) != 0);
    return NULL;
}

sw_lookout *sw_lookout_start(sw_project *project)
{
    sw_lookout *lookout = SW_NEW(sw_lookout);
    lookout->project = project;
    sem_init(&lookout->stopping, 0, 0);
    if (pthread_create(&lookout->thread, NULL, lookout_main, lookout) == 0)
        return lookout;
    sw_context_warn(project->context, "cannot start a thread to look for new revocations");
    free(lookout);
    return NULL;
}

void sw_lookout_stop(sw_lookout *lookout)
{
    if (!lookout)
        return;
    sem_post(&lookout->stopping);
    pthread_join(lookout->thread, NULL);
    sem_destroy(&lookout->stopping);
    free(lookout);
}
