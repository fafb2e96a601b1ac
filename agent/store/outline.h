/* The sections of an answer that has yet to come, as stored with its call. */
#ifndef STORE_OUTLINE_H
#define STORE_OUTLINE_H

#include "agent/store/session.h"
#include "scanner/source/section.h"

/* Where the text of one section will come from. */
struct section_places {
	struct places places;
	int64_t own; /* the fingerprint of the model's text in them, or 0 */
};

/* The sections have no `sources`; those are in `shown`, one for each. */
struct outline {
	struct sections sections;
	VEC(struct section_places) shown;
};

/* Sets or reads "sections" in `o`. */
void outline_encode(json_object *o, const struct outline *l);
void outline_decode(struct outline *l, json_object *o);
void outline_release(struct outline *l);

#endif
