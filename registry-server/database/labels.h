/* The labels that skills are filtered by. A facet's name is also its parameter in a search's address. */
#pragma once
#include "format/skill.h"
#include "keys/key.h"

#define FACET_KIND "kind"
#define FACET_ACCESS "access"
#define FACET_SCOPE "scope"
#define FACET_TAG "tag"
#define FACET_PUBLISHER "publisher"
#define FACET_DEPENDS "depends"

enum { LABEL_MAX_TAGS = 20 };

/* "tool" for one that swpm can run, else "instructions", else "data". */
const char *label_kind(const sw_skill *skill);

/* What it asks for, as bits, and their names: "network", "files", "programs", "secrets", or else "none". */
unsigned label_access(const sw_skill *skill);
sw_strings label_access_names(sw_arena *arena, unsigned access);

sw_strings label_tags(sw_arena *arena, const sw_skill *skill); /* Folded as names are. */

/* The whole key in hex, which unlike its base64 can be part of a path. */
sw_digest_text label_publisher(const sw_public_key *key);
