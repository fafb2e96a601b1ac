/* The JSON forms of the record, which are a stable interface. */
#ifndef LINEAGE_ANSWERS_H
#define LINEAGE_ANSWERS_H

#include "agent/lineage/blame.h"
#include "agent/lineage/descendants.h"
#include "agent/lineage/trace.h"
#include "agent/lineage/why.h"

/* Each adds its fields to `o`. */
void answer_subject(json_object *o, const struct version *v);
void answer_writer(json_object *o, const struct writer *w);
void answer_version(json_object *o, const struct version *v,
		    const struct writer *w);
/* With an explainer, each origin gets its grounds. */
void answer_blame(json_object *o, struct lineage *l,
		  const struct version_view *page, const struct blame *b,
		  struct explainer *explainer);
void answer_trace(json_object *o, const struct version_view *page,
		  const struct trace *t);
void answer_descendant(json_object *o, const struct descendant *d);
void answer_descendants(json_object *o, const struct descendants *d);

#endif
