/*
 * A finding as the cache keeps it. Where it came from is kept as numbers, which
 * lead to the record, and is put in words only when it is told.
 */
#ifndef NOTICE_CACHED_FINDING_H
#define NOTICE_CACHED_FINDING_H

#include "agent/report/findings.h"

/* Borrows from its stored form. */
struct cached_finding {
	const char *id, *rule;
	enum level level;
	struct span file; /* as json_escaped() gives it */
	int64_t line;
	bool found;   /* it was there at the first look */
	size_t order; /* among those of its item */
	json_object *stored;
};

void cached_finding_encode(json_object *o, const struct finding *f);

/* False if `o` is not such a finding. */
bool cached_finding_decode(struct cached_finding *f, json_object *o,
			   size_t order);

bool cached_finding_is_acknowledged(const struct cached_finding *f,
				    const struct acknowledgements *all);

/* Adds a few words on where it came from. They are not for a model. */
void cached_finding_origin(struct buf *out, struct store *s,
			   const struct cached_finding *f);

#endif
