/* Runs of entries whose versions arrived together, as in one clone or copy. */
#ifndef STORE_BURST_H
#define STORE_BURST_H

#include "agent/store/store.h"

struct burst {
	int64_t first, last; /* entries */
};

/* Adds it, or lengthens the one with the same start. */
void burst_put(struct store *s, struct burst b);

/* The one that holds an entry; else all zeros. */
struct burst burst_around(struct store *s, int64_t seq);

#endif
