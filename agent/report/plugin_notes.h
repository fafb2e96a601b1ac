/*
 * The ids of the findings that a revision of a plugin had in its hooks and
 * scripts. The record lacks those files, and an update may remove their folder.
 * The notes are small files in plugins/, beside the database.
 */
#ifndef REPORT_PLUGIN_NOTES_H
#define REPORT_PLUGIN_NOTES_H

#include "agent/store/pack.h"

/* `ids` has one on each line. */
int plugin_notes_write(struct store *s, const struct pack *revision,
		       struct span ids);

/* Returns 1 or 0, or -1 if the revision was never judged. */
int plugin_notes_have(struct store *s, const struct pack *revision,
		      const char *id);

#endif
