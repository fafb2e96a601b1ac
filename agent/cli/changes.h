/* How a change to the user's files is shown, the same in every command. */
#ifndef CLI_CHANGES_H
#define CLI_CHANGES_H

#include "agent/cli/command.h"

#define FLAG_YES                                                            \
	{                                                                   \
		"yes", NULL, "do it; without this, only show the plan", 'y' \
	}
#define FLAG_REASON                                          \
	{                                                    \
		"reason", "TEXT", "why, for the record", 'm' \
	}

/* Prints the "changes" of answer_operation(). */
void print_changes(struct output *out, json_object *o);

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
