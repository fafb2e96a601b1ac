/* Moves skills out of service into the state folder, and back again. */
#ifndef CHANGE_QUARANTINE_H
#define CHANGE_QUARANTINE_H

#include "agent/change/plan.h"
#include "agent/config/settings.h"
#include "scanner/base/table.h"

/* The state folder's subfolder for quarantined skills. */
#define QUARANTINE_AREA "quarantine"

/* The operation that quarantined a skill. plan_undo() of `part` reverses it. */
struct quarantine {
	struct operation op; /* may lack the parts of other skills */
	const struct part *part;
};

/* Is the skill with this latest version in quarantine? Release `q` anyway. */
bool quarantine_find(struct store *s, const struct version *latest,
		     struct quarantine *q);
void quarantine_release(struct quarantine *q);

/* Gets the version that is in service or in quarantine. Release it anyway. */
bool quarantine_version(struct store *s, const struct version *latest,
			struct version *out);

/* A skill has a copy in quarantine for each time that it was taken out. */
struct quarantined_copy {
	const struct operation *op;
	const struct part *part;
};

struct quarantined_copies {
	struct quarantined_copy *v;
	size_t n, cap;
	struct operations operations; /* all in the chain */
};

/* Lists the copies that are still in quarantine, newest first. */
void quarantined_copies_get(struct store *s, struct quarantined_copies *out);
void quarantined_copies_release(struct quarantined_copies *list);

/* Each returns the folder of the quarantined files. The caller frees it. */
char *quarantine_folder(const struct quarantine *q);
char *quarantined_copy_folder(const struct quarantined_copy *copy);

/*
 * Adds the paths, within a skill, of the files for which it is refused. Returns
 * true instead if that is the skill as a whole.
 */
typedef bool quarantine_files_fn(void *context, const struct version *v,
				 struct strings *out);

/*
 * Adds a part for each of these latest versions. The part moves the skill's
 * folder, except for other skills within it, and removes each link to the
 * folder from the roots. A single file is moved alone. The plan must have its
 * revocation set.
 *
 * The top of a repository gives up only its SKILL.md and what `files` names,
 * unless it is an untouched clone that is refused whole, with each skill in it.
 */
void quarantine_plan(struct plan *p, const struct settings *settings,
		     const struct versions *skills, quarantine_files_fn *files,
		     void *context);

/*
 * What the returns from quarantine that are planned so far will put on the
 * disk. Each return must allow for the earlier ones. All zeros is empty.
 */
struct arrivals {
	struct table paths; /* from a destination to the file's present path */
	struct table folders; /* every folder above a destination */
};

void arrivals_release(struct arrivals *a);

/*
 * Adds a part that takes a copy out of quarantine. Nothing in the skill's place
 * is replaced: the files that it lacks are moved there, and the rest go to
 * DISPLACED_AREA, with a note for each that differs.
 */
void quarantine_plan_return(struct plan *p, struct arrivals *a,
			    const struct quarantined_copy *copy);

#endif
