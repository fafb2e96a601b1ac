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
 * Both list what is or would be done to each path of each skill. A preview also
 * warns of the uncommitted work that it would move. `list` is a JSON array.
 */
void print_changes(struct output *out, const struct operation *op,
		   bool preview);

/* For a preview that has named every item already. It cuts plain moves short.
 */
void print_changes_briefly(struct output *out, const struct operation *op);

/* For a result that does not list its steps: a line for each note of a part. */
void print_part_notes(struct output *out, struct store *s,
		      const struct part *part);
void encode_changes(json_object *list, const struct operation *op,
		    bool preview);

/* Sets "preview", "operation" (null if none was recorded) and "changes". */
void encode_operation(json_object *o, const struct operation *op, bool preview);

/* Says that this was a preview. */
void print_preview_end(struct output *out);

/*
 * A name means the skill that is in service. This notes the other skills of
 * that name, which are gone or in quarantine, in case one of them was meant.
 */
void note_same_name(struct store *s, const char *name,
		    const struct version *chosen);

/* Parses the number of an operation or a revocation. */
int parse_id(const char *text, int64_t *id);

#endif
