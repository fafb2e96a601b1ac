/*
 * What is kept of a revoked source, to know its content under any name and
 * after the evidence from sessions has expired.
 */
#ifndef REVOKE_REVOKED_TEXT_H
#define REVOKE_REVOKED_TEXT_H

#include "agent/lineage/descendants.h"
#include "scanner/match/match.h"
#include "scanner/text/fingerprint.h"

/* All zeros is empty. */
struct revoked_text {
	int64_t key; /* the id of the key that made `fingerprints` */
	VEC(struct buf)
	fingerprints;	    /* of the source itself, as sessions read it */
	struct buf lines;   /* that descend from it: trimmed, each once */
	struct table texts; /* the same, to look up */
	VEC(struct digest) file_hashes; /* trees and files that are it */
	struct buf fingerprint;		/* of `lines`, once they are sealed */
	VEC(struct fingerprint_index)
	indexes; /* of `fingerprint` and `fingerprints`, likewise */
	/* A part is damaged, forgotten, or was made with another key. */
	bool missing;
	/* That is so now, or was so when a later pass gathered them anew. */
	bool reduced;
};

void revoked_text_release(struct revoked_text *m);

/* Those of a revocation's latest pass. Prints of another key are left out. */
int revoked_text_load(struct revoked_text *m, struct store *s,
		      int64_t revocation, int64_t key);

/* Adds what the record has now; with `inferred`, also lines that only may. */
void revoked_text_gather(struct revoked_text *m, struct descendants *d,
			 bool inferred);

/* Adds the source's content, as a file has it. */
void revoked_text_give(struct revoked_text *m, const struct hasher *hasher,
		       struct span bytes);

/* Call it after the last of the three above. */
void revoked_text_finish(struct revoked_text *m, const struct hasher *hasher);

/* The first makes a request, and the second the writer's entry for it. */
json_object *revoked_text_encode(const struct revoked_text *m);
void revoked_text_append(struct store *s, int64_t revocation,
			 json_object *request);

bool revoked_text_has_file(const struct revoked_text *m,
			   const struct digest *hash);

enum likeness {
	LIKE_NOTHING,
	LIKE_SCRAP,    /* it is one of the lines, but too short to tell alone */
	LIKE_SENTENCE, /* a copy that is long enough to */
};

/* Judges each line of a file. The caller frees the result. */
uint8_t *revoked_text_match(const struct revoked_text *m,
			    const struct hasher *hasher,
			    const struct span *lines, size_t n);

#endif
