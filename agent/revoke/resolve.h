/* Decides whether a skill may be served, under the revocations in force. */
#ifndef REVOKE_RESOLVE_H
#define REVOKE_RESOLVE_H

#include "agent/config/settings.h"
#include "agent/store/revocation.h"
#include "agent/store/taint.h"

/* From the best to the worst. */
enum resolve_state {
	RESOLVE_CLEAR,
	RESOLVE_UNRESOLVED, /* an unproven link, which the mode allows */
	RESOLVE_WAIVED,
	RESOLVE_UNKNOWN, /* it could not be checked, and so is not allowed */
	RESOLVE_REFUSED,
	RESOLVE_QUARANTINED,
	RESOLVE_REMOVED,
};

const char *resolve_state_name(enum resolve_state state);

struct resolution {
	enum resolve_state state;
	/* The revocation that decides, borrowed from the list; or NULL. */
	const struct revocation *revocation;
	enum ground ground;
	int64_t expires; /* of a covering waiver, even an expired one; or 0 */
	bool unchecked;	 /* a part of the evidence could not be read */
};

/* Was its link unproven, and has a person decided that it is fine? */
bool resolution_is_accepted(const struct resolution *r);

/* Applies a revocation's mode and a waiver, or all zeros, to a taint. */
struct resolution resolve_taint(const struct revocation *r,
				const struct taint *t, const struct waiver *w);

/* Resolves a latest version from its stored taints, if those are intact. */
struct resolution resolve_latest(struct store *s,
				 const struct revocations *list,
				 const struct version *v);

/* As resolve_latest(), but unknown if the record may be incomplete. */
enum resolve_state resolve_state_of(struct store *s,
				    const struct revocations *list,
				    const struct version *v);

/*
 * Resolves any version that has files, as if it were in service. If the record
 * is damaged it fails, and still sets `out`.
 */
int resolve_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct resolution *out);

/* A sentence that quotes no text of the skill. The caller frees it. */
char *resolution_reason(const struct resolution *r);

/* The result of `resolve` for one skill. It owns its strings. */
struct resolved_skill {
	char *name, *path; /* `path` is NULL if the skill is not on record */
	int64_t version;
	enum resolve_state state;
	char *reason;
	char *held; /* from wait_reason_get(); only in a list of the refused */
	int64_t revocation, expires; /* each may be 0 */
	enum ground ground;
	bool stale; /* it is unknown because the watcher is behind */
};

void resolved_skill_encode(json_object *o, const struct resolved_skill *r);
void resolved_skill_release(struct resolved_skill *r);

/*
 * Takes a name or a path from `cwd`, with or without @N. The state of a skill
 * that is not on record is unknown. Release `out` either way.
 */
int resolve_named(struct resolved_skill *out, struct store *s, const char *cwd,
		  const char *text);

/*
 * As resolve_named(), but never allows a skill on a stale record: it waits for
 * the watcher or, if there is none, records what is on the disk.
 */
int resolve_current(struct resolved_skill *out, const struct settings *settings,
		    const char *cwd, const char *text);

struct resolved_skills {
	struct resolved_skill *v;
	size_t n, cap;
};

/* Adds the items on the disk that are refused, and those that are unresolved.
 */
void resolve_in_service(struct resolved_skills *refused,
			struct resolved_skills *unresolved, struct store *s);
void resolved_skills_release(struct resolved_skills *list);

/* What `status` and `doctor` say of revocations. */
struct revocation_status {
	struct store *store; /* borrowed */
	struct revocations in_force;
	struct resolved_skills refused, unresolved;
	struct {
		int64_t id; /* 0 if every change has ended */
		char *action, *subject;
	} unfinished;
};

void revocation_status_get(struct revocation_status *out, struct store *s);
void revocation_status_encode(json_object *o,
			      const struct revocation_status *status);
void revocation_status_release(struct revocation_status *status);

#endif
