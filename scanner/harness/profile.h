/*
 * Where each harness keeps its skills and sessions, by rules/harnesses/. Four
 * more keys of a profile are read elsewhere: `hook` in setup/hook_config.c,
 * `notice` in scripts/notice_forms.sh, `gate` in harness/gate_forms.c, and
 * `installers` in shell/install.c.
 */
#ifndef HARNESS_PROFILE_H
#define HARNESS_PROFILE_H

#include "scanner/harness/loading.h"

/* Files of one format in which a harness tells what its sessions did. */
struct transcript_kind {
	char *reader;
	char *folder; /* NULL if it needs a variable that is not set */
	char *files;
	struct strings skip;
	int64_t depth;
	struct strings rows; /* for a database, a query for each layout */
};

struct profile {
	char *name;
	char *checked;		/* the version that it describes */
	struct strings roots;	/* the user's and plugins', absolute */
	char *home;		/* it is in use if this exists; or NULL */
	char *session_variable; /* has the id in its tools' shells; or NULL */
	struct loading loading;
	struct strings project_roots; /* relative to a project */
	VEC(struct transcript_kind) transcripts;
};

struct profiles {
	struct profile *v;
	size_t n, cap;
};

/* A user's profile replaces ours of the same name. Release either way. */
int profiles_load(struct profiles *all, const char *user_dir);
void profiles_release(struct profiles *all);

/* NULL if there is none. */
struct profile *profile_named(const struct profiles *all, const char *name);

/* The kind that a transcript is of, by its name, or else the first; or NULL. */
const struct transcript_kind *profile_transcript(const struct profile *p,
						 const char *path);

#endif
