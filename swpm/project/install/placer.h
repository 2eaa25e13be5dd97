/* What the three parts of placing share: layout.c chooses the copies, place.c makes them, and displace.c moves. */
#pragma once
#include "swpm/project/install/job.h"

/* What lies where a copy is to go. */
typedef enum {
    SW_SPOT_VACANT,
    SW_SPOT_RIGHT,    /* The very files. */
    SW_SPOT_CHECKOUT, /* Those, with other line ends or modes. */
    SW_SPOT_REMNANT,  /* What power loss leaves of them. */
    SW_SPOT_OTHER,
} sw_spot;

/* A copy that has to be made. */
typedef struct {
    sw_item *item;
    size_t shelf, copy;           /* Indexes of the job's shelves and of the record's copies. */
    const sw_copy_report *report; /* On our copy that is there now, if any. */
    const char *staged;
    sw_spot spot;
    sw_file_changes differences; /* Of a folder that is there, from the copy. */
    sw_glance glance;            /* Of what is staged. */
} sw_placement;

typedef struct {
    sw_job *job;
    SW_VEC(sw_placement) placements;
    sw_strings edits, altered, strangers; /* Someone's work, which the plan would displace. */
    const char *occasion;                 /* Names this command's part of the quarantine. */
} sw_placer;

typedef enum { SW_NOTHING_THERE, SW_TO_DISCARD, SW_TO_QUARANTINE } sw_fate;

/* layout.c: fills in each record's copies and the placements, and retires the copies that belong nowhere. */
SW_MUST_CHECK bool sw_placer_lay_out(sw_placer *p, sw_error **err);

/* displace.c */
sw_placer sw_placer_new(sw_job *job);
/* `staged` is NULL for a removal. */
SW_MUST_CHECK bool sw_placer_move(sw_placer *p, size_t shelf_index, const char *target, const char *staged,
                                  sw_fate fate, sw_error **err);
/* For a copy of ours that has to go. Notes the edits that this would lose. */
sw_fate sw_placer_fate(sw_placer *p, const sw_item *item, const sw_copy *copy, const sw_copy_report *report);
SW_MUST_CHECK bool sw_placer_retire(sw_placer *p, const sw_item *item, size_t copy_index, sw_error **err);
/* The copies of the skills that leave the project, with or without a record. */
SW_MUST_CHECK bool sw_placer_retire_departed(sw_placer *p, sw_error **err);
SW_MUST_CHECK bool sw_placer_clear_foreign_prefix(sw_placer *p, sw_error **err);
SW_MUST_CHECK bool sw_placer_refuse_lost_work(sw_placer *p, sw_error **err);
