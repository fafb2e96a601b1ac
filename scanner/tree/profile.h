/* Where each harness keeps its skills and sessions, by rules/harnesses/. */
#ifndef TREE_PROFILE_H
#define TREE_PROFILE_H

#include "scanner/tree/loading.h"

struct profile {
	char *name;
	char *checked;	      /* the version that it describes */
	struct strings roots; /* the user's and plugins', absolute */
	char *home;	      /* it is in use if this exists; or NULL */
	struct loading loading;
	struct strings project_roots; /* relative to a project */
	struct {
		char *reader; /* NULL if its sessions cannot be read */
		char *folder, *files;
		struct strings skip;
		int64_t depth;
	} transcripts;
};

struct profiles {
	struct profile *v;
	size_t n, cap;
};

/* A user's profile replaces ours of the same name. Release either way. */
int profiles_load(struct profiles *all, const char *user_dir);
void profiles_release(struct profiles *all);

#endif
