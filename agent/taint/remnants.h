/*
 * What is kept of a revoked source, to know its content under any name and
 * after the evidence from sessions has expired.
 */
#ifndef TAINT_REMNANTS_H
#define TAINT_REMNANTS_H

#include "agent/lineage/descent.h"
#include "scanner/attribute/draft.h"
#include "scanner/text/print.h"

/* All zeros is empty. */
struct remnants {
	int64_t key;		/* the id of the key that made `prints` */
	VEC(struct buf) prints; /* of the source itself, as sessions read it */
	struct buf lines;	/* that descend from it: trimmed, each once */
	struct table texts;	/* the same, to look up */
	VEC(struct digest) wholes;	 /* trees and files that are it */
	struct buf print;		 /* of `lines`, once they are sealed */
	VEC(struct print_index) indexes; /* of `print` and `prints`, likewise */
	/* A part is damaged, forgotten, or was made with another key. */
	bool missing;
	/* That is so now, or was so when a later pass gathered them anew. */
	bool reduced;
};

void remnants_release(struct remnants *m);

/* Those of a revocation's latest pass. Prints of another key are left out. */
int remnants_load(struct remnants *m, struct store *s, int64_t revocation,
		  int64_t key);

/* Adds what the record has now; with `inferred`, also lines that only may. */
void remnants_gather(struct remnants *m, struct descent *d, bool inferred);

/* Adds the source's content, as a file has it. */
void remnants_give(struct remnants *m, const struct scheme *scheme,
		   struct span bytes);

/* Call it after the last of the three above. */
void remnants_seal(struct remnants *m, const struct scheme *scheme);

/* The first makes a request, and the second the writer's entry for it. */
json_object *remnants_encode(const struct remnants *m);
void remnants_append(struct store *s, int64_t revocation, json_object *request);

bool remnants_have_whole(const struct remnants *m, const struct digest *hash);

enum likeness {
	LIKE_NOTHING,
	LIKE_SCRAP,    /* it is one of the lines, but too short to tell alone */
	LIKE_SENTENCE, /* a copy that is long enough to */
};

/* Judges each line of a file. The caller frees the result. */
uint8_t *remnants_match(const struct remnants *m, const struct scheme *scheme,
			const struct span *lines, size_t n);

#endif
