/*
 * The chain's taint and waiver entries.
 *
 * A taint says how a version holds a revoked source. A waiver lets a tainted
 * skill be used for a time.
 */
#ifndef STORE_TAINT_H
#define STORE_TAINT_H

#include "agent/store/version.h"

#define ENTRY_TAINT "taint"
#define ENTRY_WAIVER "waiver"

/* Why a version is taken to hold a source, surest first. */
enum ground {
	GROUND_ROOT, /* it is the source */
	GROUND_RECORDED,
	GROUND_CONFIRMED,
	GROUND_RETURNED, /* the text has come back since the revocation */
	GROUND_CONTAINS, /* it has the text of `--containing` */
	GROUND_INFERRED,
	GROUND_NONE,
};

const char *ground_name(enum ground ground);

/* What was found by following lineage, or by searching the text. */
struct taint_match {
	enum ground ground;
	int64_t newest; /* the last version to write a matching line */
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

/* The surer ground of the two, and the newer version. */
struct taint_match taint_match_join(struct taint_match a, struct taint_match b);
struct taint_match taint_best_match(const struct taint *t);
bool taint_is_clear(const struct taint *t);

json_object *taint_encode(const struct taint *t);
struct taint taint_decode(json_object *body, int64_t skill, int64_t version);
struct taint taint_of_entry(const struct entry *e);

/* Appends the taint, unless the chain says the same already. */
void taint_put(struct store *s, const struct taint *t);

/* Without an entry, both grounds are GROUND_NONE. */
struct taint taint_get(struct store *s, int64_t revocation,
		       const struct version *v);

/* The version's own taint, or else that of the nearest earlier version. */
struct taint taint_last(struct store *s, int64_t revocation,
			const struct version *v);

/*
 * Adds the version's latest taint under each revocation. False if a damaged
 * entry was skipped.
 */
bool taints_get(struct store *s, const struct version *v, struct taints *out);

/* Adds the latest version of each skill that has ever had a taint. */
void taints_latest(struct store *s, struct versions *out);

/* The same, without the skills that have been removed. */
void taints_live(struct store *s, struct versions *out);

/*
 * A recheck is pending while a skill's latest version has yet to be searched
 * for revoked text. The `text` of its taints is then from an earlier search.
 */
void recheck_pending_set(struct store *s, int64_t skill, bool pending);
bool recheck_pending_has(struct store *s, int64_t skill);

/* Adds the latest version of up to `most` skills with a pending recheck. */
void recheck_pending_latest(struct store *s, int64_t most,
			    struct versions *out);

/* A skill's latest waiver replaces the rest. Owns its strings. */
struct waiver {
	int64_t id, time;
	int64_t skill, version;
	int64_t expires;
	/* It lifts these until it expires; with no expiry, it is withdrawn. */
	VEC(int64_t) revocations;
	/* The skill only seems to hold these, and is fine. It need not expire.
	 */
	VEC(int64_t) accepted;
	char *by, *why;
};

struct waivers {
	struct waiver *v;
	size_t n, cap;
};

void waiver_release(struct waiver *w);
json_object *waiver_encode(const struct waiver *w);

/* Takes over `body`. */
void waiver_append(struct store *s, json_object *body);

/* False, with `w` zeroed, if there is none or the latest is damaged. */
bool waiver_get(struct store *s, int64_t skill, struct waiver *w);

/*
 * As waiver_get(). A skill with no waiver of its own shares what was accepted
 * of another copy, if it has had the same version.
 */
bool waiver_covering(struct store *s, int64_t skill, struct waiver *w);

/* Adds every intact waiver that names the revocation, oldest first. */
void waivers_of_revocation(struct store *s, int64_t id, struct waivers *out);

#endif
