/* May a skill be served? */
#ifndef REVOKE_RESOLVE_H
#define REVOKE_RESOLVE_H

#include "agent/store/revocation.h"
#include "agent/store/taint.h"

/* From the best to the worst. */
enum resolve_state {
	RESOLVE_CLEAR,
	RESOLVE_UNRESOLVED, /* it may hold a source, which the mode allows */
	RESOLVE_WAIVED,
	RESOLVE_UNKNOWN, /* it could not be checked, and so is not allowed */
	RESOLVE_REFUSED,
	RESOLVE_QUARANTINED,
	RESOLVE_REMOVED,
};

const char *service_name(enum resolve_state service);

struct resolution {
	enum resolve_state service;
	/* The one that weighs most, borrowed from the list; or NULL. */
	const struct revocation *revocation;
	enum ground ground;
	int64_t expires; /* of a waiver that covers it, or did; else 0 */
	bool unchecked;	 /* a part of the evidence could not be read */
};

/* What one revocation makes of a taint. The waiver may be all zeros. */
struct resolution resolve_taint(const struct revocation *r,
				const struct taint *t, const struct waiver *w);

/* For a skill's latest version. It reads a few entries, if they are intact. */
struct resolution resolve_latest(struct store *s,
				 const struct revocations *list,
				 const struct version *v);

/*
 * What it would be for any version that has files, if that were in service.
 * Where the record is damaged it fails, and still sets `out`.
 */
int resolve_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct resolution *out);

/* The skills on the disk that are refused. It fills `list` if it needs it. */
void resolve_refused(struct store *s, struct revocations *list,
		     struct versions *out);

/* In words, which quote no text of the skill. */
char *resolution_reason(const struct resolution *r);

/* Sets skill, path, version, allowed, state, reason, revocation and ground. */
void answer_resolution(json_object *o, const struct version *v,
		       const struct resolution *r);

/* Sets those from allowed on, for a skill that we cannot vouch for. */
void answer_unknown(json_object *o, const char *reason);

/* Adds such an object for each of resolve_refused(). */
void answer_refused(json_object *out, struct store *s);

/*
 * Answers as answer_resolution() for a name or a path from `cwd`, with or
 * without @N. A skill that is not on record is not allowed, and its state is
 * "unknown". Fails as select_version() does if there is no answer.
 */
int answer_resolve(json_object *o, struct store *s, const char *cwd,
		   const char *text, struct buf *why);

#endif
