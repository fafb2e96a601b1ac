/*
 * The chain's entries about revocations.
 *
 * Each run of `revoke` is a pass, which begins with an ENTRY_REVOCATION and
 * ends with an ENTRY_AFFECTED. The first pass gives the revocation its id.
 */
#ifndef STORE_REVOCATION_H
#define STORE_REVOCATION_H

#include "agent/store/chain.h"

#define ENTRY_REVOCATION "revocation"
#define ENTRY_REVOKED_TEXT "remnants"
#define ENTRY_AFFECTED "closure"

/* The field of a source that names a blob which is a part of it. */
#define SOURCE_BLOB "blob"

enum revoke_mode { MODE_FORENSIC, MODE_BALANCED, MODE_STRICT, REVOKE_MODES };

/* An unknown name gives REVOKE_MODES. */
const char *revoke_mode_name(enum revoke_mode mode);
enum revoke_mode revoke_mode_named(const char *name);

/* A revocation as its latest pass left it. Owns its strings. */
struct revocation {
	int64_t id, time;
	int64_t pass;	     /* the entry that began the latest pass */
	json_object *source; /* of source_spec_encode() */
	char *content; /* of the source's blob, until that is stored; or NULL */
	enum revoke_mode mode;
	char *by, *why;
	bool undone;
	bool damaged; /* then it counts as strict and in force */
};

struct revocations {
	struct revocation *v;
	size_t n, cap;
};

void revocation_release(struct revocation *r);
void revocations_release(struct revocations *list);

/* Is it neither forensic nor undone? `r` may be NULL. */
bool revocation_in_force(const struct revocation *r);

/*
 * Of the revoked source, for output. The label quotes no revoked text. The kind
 * is NULL if `r` is damaged.
 */
const char *revocation_label(const struct revocation *r);
const char *revocation_kind(const struct revocation *r);

/* The request that begins a pass. The first pass has the id 0. */
json_object *revocation_encode(const struct revocation *r);

/* Adds the entry for that request, and any blob. Returns the entry's seq. */
int64_t revocation_append(struct store *s, json_object *request);

/* Has there been any revocation, even one whose own entry is lost? */
bool revocations_exist(struct store *s);
bool revocations_any_in_force(struct store *s);

/* Adds every revocation, in force or not, oldest first. */
void revocations_get(struct store *s, struct revocations *out);
struct revocation *revocations_find(const struct revocations *list, int64_t id);

/* Adds the revocation as each of its passes had it, with the pass's time. */
void revocation_passes(struct store *s, int64_t id, struct revocations *out);

/* The entry that began an unfinished pass, or 0. There is at most one. */
int64_t revocation_open_pass(struct store *s);

/* The revocation whose pass is unfinished, or NULL. */
struct revocation *revocations_unfinished(struct store *s,
					  const struct revocations *list);

/* The body of a revocation's latest entry of a type, or NULL. */
json_object *revocation_latest(struct store *s, const char *type, int64_t id);

#endif
