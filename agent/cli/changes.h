/* How a change to the user's files is shown, the same in every command. */
#ifndef CLI_CHANGES_H
#define CLI_CHANGES_H

#include "agent/cli/command.h"
#include "agent/store/operation.h"

#define FLAG_YES                                                            \
	{                                                                   \
		"yes", NULL, "do it; without this, only show the plan", 'y' \
	}
#define FLAG_REASON                                          \
	{                                                    \
		"reason", "TEXT", "why, for the record", 'm' \
	}

/*
 * For each skill, what is or would be done to which path. A preview also warns
 * of the uncommitted work that it would move. `list` is a JSON array.
 */
void print_changes(struct output *out, const struct operation *op,
		   bool preview);
void encode_changes(json_object *list, const struct operation *op,
		    bool preview);

/* Sets "preview", "operation" (null if none was recorded) and "changes". */
void encode_operation(json_object *o, const struct operation *op, bool preview);

/* Says that this was a preview. */
void print_preview_end(struct output *out);

/*
 * A name means the skill that is in service. This points to the others that it
 * may have been meant for, which are gone or in quarantine.
 */
void note_namesakes(struct store *s, const char *name,
		    const struct version *chosen);

/* The number of an operation or a revocation. Says what is wrong with it. */
int parse_id(const char *text, int64_t *id);

#endif
