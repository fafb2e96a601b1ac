/* What a shell remembers from one command to the next. */
#ifndef SHELL_ENVIRONMENT_H
#define SHELL_ENVIRONMENT_H

#include "scanner/base/table.h"
#include "scanner/shell/flow.h"

struct environment {
	char *cwd;		/* NULL if it is not known */
	struct strings pushed;	/* by pushd */
	struct table variables; /* of struct shell_word */
};

void environment_release(struct environment *e);

/*
 * An empty text, or that of a variable named like a secret, counts as unknown.
 * `flow`, which may be NULL, is where the value came from.
 */
void environment_assign(struct environment *e, struct span name,
			struct span text, const struct flow *flow);

/* To save the working directory and to put it back, which takes it over. */
char *environment_copy_cwd(const struct environment *e);
void environment_set_cwd(struct environment *e, char *cwd);

/* Follows cd, pushd or popd. Returns false for any other command. */
bool environment_change_dir(struct environment *e, const struct strings *argv);

#endif
