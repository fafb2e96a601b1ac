/*
 * A source that is known only by an indicator, as `--containing` gives it.
 *
 * The text may be a secret, or an instruction to a model. So it is in no entry
 * and in no label: it is kept as a blob, behind a salt, and the source names
 * that blob by its hash.
 */
#ifndef LINEAGE_CONTAINING_H
#define LINEAGE_CONTAINING_H

#include "agent/store/blob.h"
#include "agent/store/revocation.h"
#include "scanner/text/diff.h"
#include "scanner/text/indicator.h"

#define CONTAINING_LABEL "a given text"

struct containing {
	struct digest blob;
	bool any_case;
	bool withheld; /* from attestations, under strict privacy */

	char *content;	       /* of the blob; NULL until it is loaded */
	enum blob_fault fault; /* why it could not be */
	struct indicator indicator;
};

/*
 * A host always matches in any case. Raises ERROR_INVALID for a text that
 * cannot be used. Release `c` even so.
 */
int containing_init(struct containing *c, const char *text, bool any_case);
void containing_release(struct containing *c);

/* The fields within a source's entry. */
void containing_encode(json_object *source, const struct containing *c);
void containing_decode(struct containing *c, json_object *source);

/*
 * After decoding: takes `content`, or if that is NULL reads the blob. Does
 * nothing if the text is loaded already.
 */
void containing_load(struct containing *c, struct store *s,
		     const char *content);

/* The text as it was given, or NULL if it is not loaded. */
const char *containing_text(const struct containing *c);

/* Are both loaded, and do they find the same? */
bool containing_is_same(const struct containing *a, const struct containing *b);

/* Do these bytes hold the text, or have it as their SHA-256? */
bool containing_in(const struct containing *c, struct span bytes);

/*
 * Returns a byte for each line: `mark` if a match touches it or its Base64
 * payload, and else 0. The caller frees the array.
 */
uint8_t *containing_lines(const struct containing *c, const struct lines *lines,
			  uint8_t mark);

/* The text for people, with secrets masked. The caller frees it. */
char *containing_quote(const struct containing *c);

/* For output. Sets `key` to the quote, and "ignore_case". */
void containing_describe(json_object *o, const char *key,
			 const struct containing *c);

/* Loads a revocation's text; false if it has none. Release `c` either way. */
bool containing_of_revocation(struct containing *c, struct store *s,
			      const struct revocation *r);

/*
 * For output that no model is given. Sets "kind", and `key` to the label of the
 * revocation's source, or else as containing_describe() does.
 */
void revocation_describe(json_object *o, const char *key, struct store *s,
			 const struct revocation *r);

#endif
