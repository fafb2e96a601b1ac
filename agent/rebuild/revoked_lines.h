/* Which lines of one skill, in any version, the revocations in force reach. */
#ifndef REBUILD_REVOKED_LINES_H
#define REBUILD_REVOKED_LINES_H

#include "agent/revoke/check.h"

/* One file of one version. */
struct file_view {
	const struct version_view *page;
	size_t file;
	struct buf bytes;
	struct lines lines;
	bool *stained; /* for each line */
	size_t revoked_lines;
	bool banned; /* the whole file is revoked */
};

/* A revocation that bears on the version. */
struct active_revocation {
	struct revoke_check revoke_check;
	bool copied; /* its text is there, whatever the lineage says */
};

struct revoked_lines {
	struct lineage lineage;
	const struct version_view *page; /* the version in question */
	VEC(struct active_revocation *) charges;
	struct table sheets;
	bool failed; /* some content could not be read, which has been logged */
};

/* Close it either way. */
int revoked_lines_open(struct revoked_lines *s, struct store *store,
		       int64_t skill, int64_t version);
void revoked_lines_close(struct revoked_lines *s);

/* Borrowed until the close. NULL if that version has no such file. */
const struct file_view *revoked_lines_view(struct revoked_lines *s,
					   int64_t version, const char *path);

/* The same for the file that has a line. */
const struct file_view *revoked_lines_view_at(struct revoked_lines *s,
					      struct line_id at);

const struct tree_file *file_view_file(const struct file_view *sheet);

/* Where a line was first written. */
struct line_id file_view_first_written(const struct file_view *sheet,
				       size_t line);

#endif
