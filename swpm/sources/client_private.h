/* The inside of a client, for the files of this folder that add to what it does. */
#pragma once
#include "swpm/sources/head_check.h"
#include "swpm/sources/places.h"
#include "swpm/sources/registry_client.h"

struct sw_client {
    sw_context *context;
    sw_arena *arena; /* Keeps every reader, since the caller may hold entries of one that has been replaced. */
    const sw_registry_config *config;
    sw_client_options options;
    sw_expectation expected;
    sw_strings places;
    sw_store **stores; /* One for each place; NULL until it is opened. */
    size_t place;
    sw_reader *reader;   /* Over that place, or NULL. */
    int timeout_seconds; /* As in sw_store_options. */
};

SW_MUST_CHECK bool sw_client_store(sw_client *client, size_t place, sw_store **out, sw_error **err);
/* Keeps the graver of two failures in *worst, and says that `place` is passed over for another. Takes *failure. */
void sw_client_pass_over(sw_client *client, size_t place, sw_error **failure, sw_error **worst);
