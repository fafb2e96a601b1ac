/* Works out which version of which item each stored load was of. */
#ifndef USES_USES_H
#define USES_USES_H

#include "agent/config/settings.h"
#include "agent/uses/scope.h"

/* How a use's version is known, surest first. */
enum use_basis {
	BASIS_TEXT,	/* the session saw that version's main file */
	BASIS_TIME,	/* that version was on the disk */
	BASIS_INFERRED, /* it had been, and was replaced at an unknown time */
	BASIS_UNKNOWN,
};

const char *use_basis_name(enum use_basis basis);

/* It borrows from the struct uses. */
struct use {
	const struct load *load;
	int64_t time;
	const char *project;	     /* or NULL */
	const struct timeline *copy; /* NULL if it has never been on record */
	enum use_basis basis;
	const struct version *version; /* NULL with BASIS_UNKNOWN */
	/* Versions that it may have been like instead; either may be NULL. */
	const struct version *before, *after;
	bool inherited; /* it is a fork's copy of another use in the list */
};

struct uses {
	/* Oldest first. A row of several loads gives its first and its last. */
	VEC(struct use) list;
	struct activities activities;
	struct timelines timelines;
	struct profiles profiles;
	struct scopes scopes;

	struct loads loads;
	struct table sessions; /* each one's first activity */
	struct table fits;     /* whether a sketch is of a tree's main file */
};

/* Release the result even on failure. It points into itself. */
int uses_find(struct uses *u, struct store *s, const struct settings *settings);
void uses_release(struct uses *u);

/* A key for a session in a table. The caller frees it. */
char *session_key(const char *harness, const char *session);

/* The folder that a session had as its project at a time, or NULL. */
const char *uses_project(const struct uses *u, const char *harness,
			 const char *session, int64_t time);

/* The version that gives the item's name, kind and path; or NULL. */
const struct version *use_item(const struct use *use);

/* The item's name and path, whether it is on record or not. Free both. */
char *use_name(const struct use *use);
char *use_path(const struct use *use);

#endif
