/* What chosen skills leave behind in their collection. */
#pragma once
#include "swpm/sources/survey.h"

/* Warns of siblings that the chosen name and that are neither chosen nor `present` (which may be NULL), with the
 * command that adds them. */
void sw_warn_of_siblings(sw_collection *collection, const sw_survey *survey, const sw_found_skills *chosen,
                         const sw_strings *present);
/* Warns of what works only inside the plugin that they came from. */
void sw_warn_of_plugin_parts(sw_collection *collection, const sw_found_skills *chosen);
