/* Older names of JSON forms that now lie beside their types. */
#ifndef LINEAGE_ANSWERS_H
#define LINEAGE_ANSWERS_H

#include "agent/lineage/blame.h"
#include "agent/lineage/trace.h"

#define answer_subject version_describe_name
#define answer_descendant descendant_describe

void answer_version(json_object *o, const struct version *v,
		    const struct writer *w);

#endif
