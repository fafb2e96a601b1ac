/*
 * Plays back the calls on one changed file, oldest first.
 *
 * A call's hunks say which lines it added, and which the file had already. What
 * its session had read of the file says the latter too. No call is the writer
 * of a line that the file had before it began.
 */
#ifndef ATTRIBUTE_EDITS_H
#define ATTRIBUTE_EDITS_H

#include "agent/attribute/writer.h"

/* A call write that may have had a part in the file. */
struct call_edit {
	const struct call_write *write;
	/* Filled in by edits_assign(): */
	bool has_hunks;
	bool spelled;	/* they do not say which of their lines are new */
	bool informed;	/* the file had been read before */
	bool wrote;	/* it has been given a line */
	size_t missing; /* its lines that the file does not have as they were */
	bool part_missing; /* it changed some line, and which is not known */
};

struct reading_of_file {
	char *path;
	int64_t time, fingerprint;
};

/* What the sessions read of the skill, kept from one file to the next. */
struct readings {
	struct table sessions;
	VEC(struct reading_of_file) list;
	uint8_t *previous; /* the hits in the previous version; or NULL */
};

void readings_release(struct readings *readings);

/* Gives the calls their lines, and fills in a->had for the file. */
void edits_assign(struct authorship *a, struct recorder *r,
		  const struct delta *d, const struct delta_file *file,
		  struct call_edit **edits, size_t n,
		  struct readings *readings);

#endif
