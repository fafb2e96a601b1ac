/* Takes skills out of service, into the state folder. */
#ifndef CHANGE_QUARANTINE_H
#define CHANGE_QUARANTINE_H

#include "agent/change/plan.h"
#include "agent/config/settings.h"

/* Its folder in the state folder. */
#define QUARANTINE_SHELF "quarantine"

/* The operation that put a skill there. plan_undo() of its part lets it out. */
struct quarantine {
	struct operation op;
	const struct part *part;
};

/* For a skill's latest version. False if it is not there. Release it anyway. */
bool quarantine_find(struct store *s, const struct version *latest,
		     struct quarantine *q);
void quarantine_release(struct quarantine *q);

/* The version that is in service or in quarantine. Release it anyway. */
bool quarantine_version(struct store *s, const struct version *latest,
			struct version *out);

/* Where its files lie. The caller frees it. */
char *quarantine_folder(const struct quarantine *q);

/* A skill has a copy in quarantine for each time that it was taken out. */
struct held_copy {
	const struct operation *op;
	const struct part *part;
};

struct held_copies {
	struct held_copy *v;
	size_t n, cap;
	struct operations operations; /* all that there have been */
};

/* Those that have not been let out, newest first. */
void held_copies_get(struct store *s, struct held_copies *out);
void held_copies_release(struct held_copies *list);

/* Where its files lie. The caller frees it. */
char *held_copy_folder(const struct held_copy *copy);

/*
 * Adds a part for each of these latest versions. It moves the skill's folder,
 * but for other skills within it, and removes each link to it in a root. The
 * plan must have its revocation set.
 */
void quarantine_plan(struct plan *p, const struct settings *settings,
		     const struct versions *skills);

#endif
