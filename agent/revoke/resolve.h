/* May a skill be served? */
#ifndef REVOKE_RESOLVE_H
#define REVOKE_RESOLVE_H

#include "agent/config/settings.h"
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

/* The same, but unknown wherever resolve_named() would say so. */
enum resolve_state resolve_state_of(struct store *s,
				    const struct revocations *list,
				    const struct version *v);

/*
 * What it would be for any version that has files, if that were in service.
 * Where the record is damaged it fails, and still sets `out`.
 */
int resolve_version(struct store *s, const struct revocations *list,
		    const struct version *v, struct resolution *out);

/* In words, which quote no text of the skill. */
char *resolution_reason(const struct resolution *r);

/* What is said of one skill. It owns its strings. */
struct resolved_skill {
	char *name, *path; /* `path` is NULL if the skill is not on record */
	int64_t version;
	enum resolve_state state;
	char *reason;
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
 * The same, but an old record allows nothing that may have been revoked: it
 * waits for the watcher or, if there is none, records what is on the disk.
 */
int resolve_current(struct resolved_skill *out, const struct settings *settings,
		    const char *cwd, const char *text);

struct resolved_skills {
	struct resolved_skill *v;
	size_t n, cap;
};

/* Adds the skills on the disk that are refused. */
void resolve_refused(struct resolved_skills *out, struct store *s);
void resolved_skills_release(struct resolved_skills *list);

/* What `status` and `doctor` say of revocations. */
struct revocation_status {
	struct revocations in_force;
	struct resolved_skills refused;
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
