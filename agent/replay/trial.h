/* Tests one inferred link, by running a task with and without the source. */
#ifndef REPLAY_TRIAL_H
#define REPLAY_TRIAL_H

#include "agent/lineage/lineage.h"
#include "agent/lineage/source_text.h"

struct trial_line {
	size_t file, line; /* as in struct line_id */
	char *text;
	bool testable; /* it has enough words to be recognised */
	/* How many runs wrote the line, with the source and without. */
	size_t present, withheld;
};

/* Text that the writer had read. It is never written to the disk. */
struct trial_input {
	enum source_kind kind;
	char *locator;
	struct buf text;
	bool candidate; /* it is the source being tested */
};

/* One source's inferred link to one version. It borrows from the lineage. */
struct trial {
	const struct version_view *view;
	struct cited source; /* a shallow copy */
	char *address;
	enum evidence before; /* the link's grade before this trial */
	bool uncited;	      /* the lines only resemble the source */
	bool quarantined;     /* the skill is in quarantine now */
	int64_t revocation;   /* one in force that taints the skill, or 0 */
	VEC(struct trial_line) lines;

	/* From replay_gather(): */
	bool was_read; /* the writer is known to have read the source */
	struct buf task;
	VEC(struct trial_input) inputs;
	VEC(struct trial_file {
		const struct tree_file *file;
		struct buf content;
	}) base;		/* the skill as it was before */
	struct strings missing; /* names the inputs that are lost; stored */

	enum evidence outcome;
	char *cause; /* of the outcome, and stored; NULL until the trial ends */
	size_t pairs;
	size_t present, withheld; /* runs that wrote any of the lines */
	char *log; /* the last output of a failed run; not stored */
};

void trial_release(struct trial *t);

/* Ends a trial. Only the first call counts. */
void trial_end(struct trial *t, enum evidence outcome, const char *cause);

/*
 * Unless the trial has ended, runs its pairs and sets its outcome.
 * skilltrail-config(5) says what the runner is given.
 */
void trial_run(struct trial *t, const struct runner *runner,
	       const struct text_context *text);

/*
 * Sets the fields that the command's result and the `replay` entry share.
 * Returns the object "source".
 */
json_object *trial_encode(json_object *o, const struct trial *t);

#endif
