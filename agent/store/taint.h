/*
 * The chain's entries on single skills under a revocation: how a version holds
 * the revoked source, and whether that has been waived.
 */
#ifndef STORE_TAINT_H
#define STORE_TAINT_H

#include "agent/store/version.h"

#define ENTRY_TAINT "taint"
#define ENTRY_WAIVER "waiver"

/* Why a version is taken to hold a source, from the surest on. */
enum ground {
	GROUND_ROOT, /* it is the source */
	GROUND_RECORDED,
	GROUND_CONFIRMED,
	GROUND_RETURNED, /* the text has come back since the revocation */
	GROUND_INFERRED,
	GROUND_NONE,
};

const char *ground_name(enum ground ground);

/* What one way of looking found. */
struct taint_match {
	enum ground ground;
	int64_t newest; /* the last version to write one of those lines */
};

#define NO_TAINT_MATCH ((struct taint_match){ GROUND_NONE, 0 })

struct taint {
	int64_t revocation, skill, version;
	struct taint_match lineage, text;
	bool unchecked; /* a part of the evidence could not be read */
};

struct taints {
	struct taint *v;
	size_t n, cap;
};

/* The better ground of the two, and the newer version. */
struct taint_match taint_match_join(struct taint_match a, struct taint_match b);
struct taint_match taint_best_match(const struct taint *t);

json_object *taint_encode(const struct taint *t);
struct taint taint_decode(json_object *body, int64_t skill, int64_t version);

/* Appends it, unless it says what the chain says already. */
void taint_put(struct store *s, const struct taint *t);

/* Without an entry there is no sign. */
struct taint taint_get(struct store *s, int64_t revocation,
		       const struct version *v);

/* The version's own, or else that of the nearest earlier one to have any. */
struct taint taint_last(struct store *s, int64_t revocation,
			const struct version *v);

/* Adds the latest of each revocation. False if it passed over a damaged one. */
bool taints_get(struct store *s, const struct version *v, struct taints *out);

/* The latest version of each skill that has ever had one. */
void taints_latest(struct store *s, struct versions *out);

/*
 * A skill is unscreened while the text of its latest version has yet to be
 * searched. Its taints then have the text's sign of an earlier search.
 */
void recheck_pending_set(struct store *s, int64_t skill, bool recheck_pending);
bool recheck_pending_has(struct store *s, int64_t skill);

/* Adds the latest version of each, or of up to `most` of them. */
void recheck_pending_latest(struct store *s, int64_t most,
			    struct versions *out);

/* A skill's latest waiver replaces the rest. Owns its strings. */
struct waiver {
	int64_t id, time;
	int64_t skill, version;
	int64_t expires; /* 0 if it withdraws the one before */
	VEC(int64_t) revocations;
	char *by, *why;
};

void waiver_release(struct waiver *w);
json_object *waiver_encode(const struct waiver *w);

/* Takes over `body`. */
void waiver_append(struct store *s, json_object *body);

/* False, with `w` zeroed, if there is none or the latest is damaged. */
bool waiver_get(struct store *s, int64_t skill, struct waiver *w);

#endif
