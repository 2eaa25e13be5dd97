/* swpm.lock: exactly what a project has installed. See docs/formats/project.md. */
#pragma once
#include "format/skill.h"

typedef enum { SW_PIN_REGISTRY, SW_PIN_GIT, SW_PIN_FOLDER, SW_PIN_PACKAGE } sw_pin_kind;

/* A text is NULL where the pin has no such thing. */
typedef struct {
    sw_pin_kind kind;
    const char *name, *version;
    const char *content;       /* The content digest: "tree1:...". */
    const char *source;        /* By kind: the registry's name, the repository and ref, or a path from the project. */
    const char *path, *commit; /* Git: the skill's folder (NULL for the top), and 40 hex digits. */
    const char *publisher;     /* "RW...". Not for `local`, whose keys differ by machine. */
    sw_dependencies dependencies;
    const json_t *supplement; /* What a registry.json outside its folder says of it. */
} sw_pin;

typedef struct {
    const char *name;
    const char *identity;   /* 64 hex digits. */
    const char *checkpoint; /* As sw_checkpoint_text spells it. */
} sw_locked_registry;

typedef struct {
    SW_VEC(sw_locked_registry) registries; /* Each is sorted by name. `local` is not among the registries. */
    SW_VEC(sw_pin) pins;
    const json_t *python; /* For swpm/sources/python.h. May be NULL. */
} sw_lock;

/* All of *out belongs to the arena. A missing file is an empty lock. */
SW_MUST_CHECK bool sw_lock_load(int dir_fd, const char *path, sw_arena *arena, sw_lock *out, sw_error **err);
SW_MUST_CHECK bool sw_lock_parse(sw_str text, sw_arena *arena, sw_lock *out, sw_error **err);
void sw_lock_write(const sw_lock *lock, sw_buf *out);
void sw_lock_sort(sw_lock *lock);

const sw_pin *sw_lock_find(const sw_lock *lock, const char *name); /* NULL when absent, as below. */
const sw_locked_registry *sw_lock_find_registry(const sw_lock *lock, const char *name);

const char *sw_pin_kind_name(sw_pin_kind kind);      /* "registry", "git", "folder", "package" */
bool sw_pin_equal(const sw_pin *a, const sw_pin *b); /* Dependencies aside: the content decides those. */
/* The version; for git the start of the commit; else the start of the content digest. */
const char *sw_pin_label(sw_arena *arena, const sw_pin *pin);
