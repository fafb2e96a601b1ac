/*
 * Operations on a user's files, as the chain's intent and outcome entries.
 *
 * An intent without an outcome is unfinished, and there is at most one.
 */
#ifndef STORE_OPERATION_H
#define STORE_OPERATION_H

#include "agent/store/chain.h"
#include "scanner/tree/kind.h"
#include "scanner/tree/linemap.h"
#include "scanner/tree/tree.h"

#define ENTRY_INTENT "intent"
#define ENTRY_OUTCOME "outcome"

/* The harness that is named as the writer of what an operation wrote. */
#define OUR_HARNESS "skilltrail"

/*
 * A step with `to` is a move: whatever is at `path` goes there. Any other step
 * is a patch: in the folder `path`, the files and folder modes of `before` are
 * replaced by those of `after`. Both paths are real, except for their last
 * component in a move.
 */
struct step {
	char *path, *to;
	struct tree before, after;
	struct linemap lines; /* of `after`, if we composed its content */
	bool in_place; /* its one file is overwritten, to keep its hard links */
};

/* What is done to one skill: all of its steps, or none. */
struct part {
	int64_t skill;
	int64_t prior_version; /* its latest version beforehand */
	int64_t basis;	       /* the version whose lines come back, or 0 */
	enum item_kind kind;
	char *name;
	char *path, *former_path; /* the skill's, and its old one or NULL */
	int64_t undoes; /* the operation that this part undoes, or 0 */
	VEC(struct step) steps;
	struct strings notes;
	json_object *verification; /* of a successor; else NULL */
	char *fault;		   /* why the plan falls short, or NULL */
	char *error;		   /* why the steps were rolled back, or NULL */
};

/* Owns its strings. */
struct operation {
	int64_t id, time; /* of the intent */
	char *action;	  /* the command's name, or "undo" */
	char *subject;	  /* what was asked for */
	char *by, *why;	  /* `why` may be NULL */
	char *token;	  /* identifies it before it has an id */
	int64_t revocation;
	VEC(struct part) parts;
	int64_t outcome; /* the entry; 0 while it is unfinished */
	bool recovered;	 /* a later command finished it */
};

struct operations {
	struct operation *v;
	size_t n, cap;
};

void step_release(struct step *step);
void part_release(struct part *part);
void operation_release(struct operation *op);
void operations_release(struct operations *list);

/* Were there steps, and were they kept? Only an outcome makes this final. */
bool part_done(const struct part *part);

/* Does it only change the text of an item that is one file? */
bool part_edits_file(const struct part *part);

/* Why the part was rolled back or falls short, or NULL. */
const char *part_failure(const struct part *part);

/* The bodies of the two entries. Decoding an outcome adds to an intent. */
json_object *intent_encode(const struct operation *op);
json_object *outcome_encode(const struct operation *op);
void intent_decode(struct operation *op, json_object *body);
void outcome_decode(struct operation *op, json_object *body);

/* They set the operation's `id` and `outcome`. */
void intent_append(struct store *s, struct operation *op);
void outcome_append(struct store *s, struct operation *op);

/* Each returns false, with `op` zeroed, if there is none. */
bool operation_get(struct store *s, int64_t id, struct operation *op);
bool operation_unfinished(struct store *s, struct operation *op);

/*
 * As operation_get(), but may leave out the parts of other skills. A large
 * operation stays decoded while the chain's head is the same, so that asking
 * for each of its skills in turn is cheap.
 */
bool operation_get_for(struct store *s, int64_t id, int64_t skill,
		       struct operation *op);
void operation_cache_clear(struct store *s);

/* Adds the operations from `id` on, oldest first. */
void operations_since(struct store *s, int64_t id, struct operations *out);

#endif
