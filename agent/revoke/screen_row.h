/* What the screen keeps of one revocation, and the keys that lead to it. */
#ifndef REVOKE_SCREEN_ROW_H
#define REVOKE_SCREEN_ROW_H

#include "agent/revoke/check.h"

struct screen_keys {
	uint64_t *v;
	size_t n, cap;
};

/* The keys that stand for an address, and for each address above it. */
void screen_keys_of_address(struct screen_keys *out, const struct hasher *h,
			    const char *address);
uint64_t screen_key_of_skill(const struct hasher *h, int64_t skill);
uint64_t screen_key_of_file(const struct digest *hash);

/* Adds the key of each trimmed line. */
void screen_keys_of_lines(struct screen_keys *out, const struct hasher *h,
			  const struct span *lines, size_t n);

/* The packs' skills, by the keys of the packs. All zeros is not loaded yet. */
struct screen_packs {
	bool loaded;
	VEC(struct pack_tenure) tenures;
	struct map sums; /* by key: a checksum of the tenures that have it */
};

void screen_packs_load(struct screen_packs *p, struct store *s,
		       const struct hasher *h);
void screen_packs_release(struct screen_packs *p);

/* The start of a row, as it is stored. */
struct screen_head {
	uint64_t form;
	int64_t key;	    /* the id of the fingerprint key */
	uint64_t packs;	    /* the total of screen_packs.sums over its keys */
	int64_t copied;	    /* a skill whose copies are revoked too, or 0 */
	int64_t copies;	    /* how many it has */
	uint64_t lines;	    /* how many lines are revoked */
	uint64_t is_digest; /* the source is a file's SHA-256 */
};

enum screen_part {
	PART_KEYS,  /* of its addresses, descendants, files and twins */
	PART_LINES, /* the keys of its lines */
	PART_FINGERPRINT,
	PART_LITERAL, /* in lower case */
};

/*
 * Replaces `out` with the row of an open check. It is empty if damage could
 * make the check say something of any version at all.
 */
void screen_row_make(struct buf *out, struct revoke_check *c,
		     struct screen_packs *packs);

/* Moves the head out of `row`. False if the row is empty or damaged. */
bool screen_row_open(struct span *row, struct screen_head *head);

/* Moves the next part out of `row`. */
bool screen_row_next(struct span *row, enum screen_part *part,
		     struct span *bytes);

#endif
