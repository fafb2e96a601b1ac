/*
 * Where each harness keeps its skills and sessions, by rules/harnesses/. Five
 * more keys of a profile are read elsewhere: `hook` in setup/hook_config.c,
 * `notice` in scripts/notice_forms.sh, `gate` in harness/gate_forms.c,
 * `installers` in shell/install.c, and most of `version` in doctor/version.c.
 */
#ifndef HARNESS_PROFILE_H
#define HARNESS_PROFILE_H

#include "scanner/harness/loading.h"

/* Transcripts of one format, and where a harness keeps them. */
struct transcript_kind {
	char *reader;
	char *folder; /* NULL if it needs a variable that is not set */
	char *files;
	struct strings skip;
	int64_t depth;
	struct strings rows; /* for a database, a query for each layout */
};

/* Patterns for the scripts that a harness runs, and its files of commands. */
struct run_rules {
	struct strings project, plugin;
	struct strings declared; /* a manifest's keys for more of them */
};

struct profile {
	char *name;
	char *checked; /* the version of the harness that it describes */
	char *home;    /* exists if the harness is in use; or NULL */
	char *session_variable; /* gives tools the session's id; or NULL */
	struct strings roots;	/* the user's and plugins', absolute */
	struct strings project_roots; /* relative to a project */
	struct strings signs; /* paths that show that a repository uses it */
	/* Patterns for the folders that each hold one version of a plugin. */
	struct strings version_folders;
	struct loading loading;
	struct run_rules runs;
	VEC(struct transcript_kind) transcripts;
};

struct profiles {
	struct profile *v;
	size_t n, cap;
	/* Every profile's `calls`, since harnesses read each other's files. */
	struct strings calls;
	struct strings programs; /* that start a harness, from `version` */
};

/* A user's profile replaces the built-in one. Release the list either way. */
int profiles_load(struct profiles *all, const char *user_dir);
void profiles_release(struct profiles *all);

/* NULL if there is no profile of that name. */
struct profile *profile_named(const struct profiles *all, const char *name);

/* The kind whose `files` match the path's name, or else the first; or NULL. */
const struct transcript_kind *profile_transcript(const struct profile *p,
						 const char *path);

#endif
