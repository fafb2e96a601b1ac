/* Chooses the inferred links that one `replay` command tests. */
#ifndef REPLAY_REPLAY_H
#define REPLAY_REPLAY_H

#include "agent/lineage/source_spec.h"
#include "agent/replay/trial.h"

enum replay_scope {
	REPLAY_OPEN, /* the links that no replay has decided */
	REPLAY_ALL,
	REPLAY_DONE, /* the links that have been replayed */
};

struct replay {
	const struct settings *settings;
	enum replay_scope scope;
	struct lineage lineage;
	struct text_context text;
	/* What the user supplies, in place of a transcript. */
	struct {
		struct buf task, source;
		VEC(struct buf) others;
	} given;
	struct source_spec source;  /* if the user named one, or a revocation */
	VEC(struct cited) readings; /* where its text can be read; borrowed */
	VEC(struct trial) trials;
};

/* The store is borrowed until replay_gather() ends. Release `r` either way. */
int replay_init(struct replay *r, struct store *s,
		const struct settings *settings, enum replay_scope scope);
void replay_release(struct replay *r);

/* Adds a trial for each link that the lines of a version have. */
int replay_select_version(struct replay *r, const struct version *v);

/*
 * Adds the links on the way from r->source to a skill or, if `skill` is 0, to
 * each skill that holds the source without proof.
 */
int replay_select_descendants(struct replay *r, int64_t skill);

/* As replay_select_descendants(), with a revocation's source as r->source. */
int replay_select_revocation(struct replay *r, int64_t id, int64_t skill);

/* The arguments of REQUEST_REPLAY. `reason` may be NULL. */
json_object *replay_request(const struct replay *r, const struct trial *t,
			    const char *reason);

#endif
