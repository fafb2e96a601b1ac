/* A skill's files without the lines that revocations reach. */
#ifndef REBUILD_SUCCESSOR_H
#define REBUILD_SUCCESSOR_H

#include "agent/change/plan.h"
#include "agent/config/settings.h"
#include "agent/rebuild/revoked_lines.h"

/* Set the first two and zero the rest. New content goes into the plan. */
struct successor {
	struct revoked_lines *revoked_lines;
	struct plan *plan;

	struct tree tree;
	struct linemap map;   /* in the order of the tree */
	struct table removed; /* the lines that were taken out, trimmed */
	struct strings known; /* the paths that its lines may speak of */
	/* Lines that are not blank: */
	size_t before, kept, put_back;
	size_t torn; /* code blocks and scripts that lost some lines only */
};

void successor_make(struct successor *s);

/* Replaces what was made by the files in a folder, where it has been edited. */
int successor_read(struct successor *s, const struct settings *settings,
		   const char *dir);

/* Writes its files into a folder that this makes. */
int successor_write(const struct successor *s, const char *dir);

struct successor_test {
	const char *command; /* for the shell, or NULL */
};

/*
 * Runs it in the sandbox, in a copy. Unless the copy cannot be made, `detail`
 * says how it ended, or why it did not run.
 */
bool successor_test(const struct successor *s, const struct settings *settings,
		    const struct successor_test *test, char **detail);
void successor_release(struct successor *s);

#endif
