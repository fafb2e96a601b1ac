/*
 * Tests inferred links: has the user's agent do a version's task again, with
 * and without the source, and looks for the linked lines in what it writes.
 */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "agent/lineage/lineage.h"
#include "agent/lineage/source_spec.h"
#include "agent/lineage/text_context.h"

struct trial_line {
	size_t file, line; /* as in struct line_id */
	char *text;
	bool testable;		  /* it has enough words to be recognised */
	size_t present, withheld; /* the runs of each kind that wrote it */
};

/* Session text. It stays in memory. */
struct trial_input {
	enum source_kind kind;
	char *locator;
	struct buf text;
	bool candidate; /* it is the source that is on trial */
};

/* One source's inferred link to one version. It borrows from the lineage. */
struct trial {
	const struct version_view *page;
	struct cited source; /* a shallow copy */
	char *address;
	enum evidence before;
	bool resembles;	  /* no source is cited, and a search found the lines */
	bool quarantined; /* the skill is, now */
	int64_t revocation; /* one in force that bears on the skill, or 0 */
	VEC(struct trial_line) lines;

	/* From replay_gather(): */
	bool was_read; /* the writer is known to have read the source */
	struct buf task;
	VEC(struct trial_input) inputs;
	VEC(struct trial_file {
		const struct tree_file *file;
		struct buf content;
	}) base;		/* the skill as it was before */
	struct strings missing; /* what cannot be given again; it is stored */

	/* Once `cause` is set, the trial is over. */
	enum evidence outcome;
	char *cause; /* it is stored */
	size_t pairs;
	size_t present, withheld; /* the runs that wrote any of the lines */
	char *log; /* what a failed run printed last; it is not stored */
};

/* Fill in all up to `given`, and zero the rest. */
struct replay {
	const struct settings *settings;
	struct lineage lineage;
	struct text_context text_context;
	enum {
		REPLAY_OPEN, /* the links that no replay has decided */
		REPLAY_ALL,
		REPLAY_DONE, /* those that have been replayed */
	} which;
	/* What the user supplies, in place of a transcript: */
	struct {
		struct buf task, source;
		VEC(struct buf) others;
	} given;

	VEC(struct trial) trials;
	/* For those that only resemble it, the source and its readings. */
	const struct source_spec *source_spec;
	VEC(struct cited) readings; /* shallow copies */
};

void replay_release(struct replay *r);

/* Adds the links that the lines of a version have. */
int replay_select_version(struct replay *r, const struct version *v);

/*
 * Adds the links on the way from a source to a skill or, if `skill` is 0, to
 * each that holds it without proof. The suspect must outlast the replay.
 */
int replay_select_descendants(struct replay *r,
			      const struct source_spec *source_spec,
			      int64_t skill);

/* The same for the source of a revocation, which it puts in `source_spec`. */
int replay_select_revocation(struct replay *r, int64_t id,
			     struct source_spec *source_spec, int64_t skill);

/* Reads what each trial needs. After this the store is not used. */
int replay_gather(struct replay *r);

/* Runs the pairs, unless the trial is over already, and sets its outcome. */
void replay_try(const struct replay *r, struct trial *t);

/* Ends a trial. Only the first call counts. */
void trial_end(struct trial *t, enum evidence outcome, const char *cause);

/* Fills in what a user is told. Before `ran`, there is no outcome. */
void replay_answer(json_object *o, const struct trial *t, bool ran);

/* The arguments of REQUEST_REPLAY. `why` may be NULL. */
json_object *replay_request(const struct replay *r, const struct trial *t,
			    const char *why);

#endif
