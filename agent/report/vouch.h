/*
 * Does a source hold the dangerous part of a hit? An origin alone does not say:
 * it may rest on the rest of the line, or on the line before an edit.
 */
#ifndef REPORT_VOUCH_H
#define REPORT_VOUCH_H

#include "agent/store/attribution.h"
#include "scanner/harness/profile.h"
#include "scanner/rule/rulebook.h"
#include "scanner/text/hasher.h"

/* Start from the store, the book and zeros. */
struct vouching {
	struct store *store;
	const struct rulebook *book;
	bool opened, keyed;
	struct hasher hasher;
	struct profiles profiles;
};

enum vouch { VOUCH_NO, VOUCH_YES, VOUCH_EXPIRED };

/*
 * Asks the fingerprints of what the source's reader had taken from it by
 * `time`. `text` has the hit's lines.
 */
enum vouch source_vouches(struct vouching *v, const struct cited *source,
			  int64_t time, const struct rule *r, struct span text);
void vouching_release(struct vouching *v);

#endif
