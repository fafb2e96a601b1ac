/* What is kept of a revoked source, to recognise copies of its content. */
#ifndef REVOKE_REVOKED_TEXT_H
#define REVOKE_REVOKED_TEXT_H

#include "agent/lineage/descendants.h"
#include "scanner/match/match.h"
#include "scanner/text/fingerprint.h"

/* It outlasts the evidence from sessions, which expires. All zeros is empty. */
struct revoked_text {
	int64_t key; /* the id of the key that made `fingerprints` */
	VEC(struct buf) fingerprints; /* of the source itself */
	struct buf lines; /* that descend from the source: trimmed, unique */
	struct table line_set;		/* `lines`, for look-up */
	VEC(struct digest) file_hashes; /* of the revoked trees and files */
	bool missing; /* a part is damaged, forgotten, or has another key */
	bool reduced; /* a part is missing, or was so in an earlier pass */

	/* Made by revoked_text_finish(): */
	struct buf lines_fingerprint;
	VEC(struct fingerprint_index) indexes; /* of every fingerprint */
	struct map sentences; /* the longer `lines`, by their words */
	size_t most_words;    /* in one of those */
};

void revoked_text_release(struct revoked_text *t);

/*
 * Loads what a revocation's latest pass stored. Fingerprints that were made
 * with another key than `key` are left out.
 */
int revoked_text_load(struct revoked_text *t, struct store *s,
		      int64_t revocation, int64_t key);

/* Adds what the record has now; with `inferred`, unproven lines too. */
void revoked_text_gather(struct revoked_text *t, struct descendants *d,
			 bool inferred);

/* Adds the source's own content, given as the bytes of a file. */
void revoked_text_add_file(struct revoked_text *t, const struct hasher *hasher,
			   struct span bytes);

/* Builds the indexes. Call it after loading or adding, and before matching. */
void revoked_text_finish(struct revoked_text *t, const struct hasher *hasher);

/* The arguments of REQUEST_REVOKED_TEXT, and the engine's entry for them. */
json_object *revoked_text_encode(const struct revoked_text *t);
void revoked_text_append(struct store *s, int64_t revocation,
			 json_object *request);

bool revoked_text_has_file(const struct revoked_text *t,
			   const struct digest *hash);

/* Is the item one file, and so small that an equal one need be no copy? */
bool revoked_text_is_slight(const struct version *v, const struct tree *tree);

enum line_copy {
	COPY_NONE,
	COPY_SHORT,    /* equal to a revoked line, but too short to be proof */
	COPY_SENTENCE, /* long enough to be proof on its own */
};

/* Returns an enum line_copy for each line. The caller frees the array. */
uint8_t *revoked_text_match(const struct revoked_text *t,
			    const struct hasher *hasher,
			    const struct span *lines, size_t n);

#endif
