/* Marks the revoked lines in any version of one skill, or of its copies. */
#ifndef REBUILD_REVOKED_LINES_H
#define REBUILD_REVOKED_LINES_H

#include "agent/revoke/check.h"

/* One file of one version. */
struct file_view {
	const struct version_view *view;
	size_t file; /* its index in the tree */
	struct buf bytes;
	struct lines lines;
	bool *revoked; /* for each line */
	bool any_revoked;
	bool revoked_whole; /* the file as such, whatever its lines */
};

/* A revocation in force that taints the version being rebuilt. */
struct active_revocation {
	struct revoke_check check;
	bool copied; /* the version has its text, whatever the lineage says */
};

struct revoked_lines {
	struct lineage lineage;
	const struct version_view *view; /* the version being rebuilt */
	VEC(struct active_revocation *) revocations;
	struct table files; /* file views, by skill, version and index */
	bool failed; /* a file could not be read, and an error is pending */
};

/* Close it either way. */
int revoked_lines_open(struct revoked_lines *rl, struct store *s, int64_t skill,
		       int64_t version);
void revoked_lines_close(struct revoked_lines *rl);

/*
 * A file of the skill's last version up to this number, borrowed until the
 * close. NULL if there is no such file.
 */
const struct file_view *revoked_lines_view(struct revoked_lines *rl,
					   int64_t skill, int64_t version,
					   const char *path);

/* As revoked_lines_view(), for the file that has the line `at`. */
const struct file_view *revoked_lines_view_at(struct revoked_lines *rl,
					      int64_t skill, struct line_id at);

const struct tree_file *file_view_file(const struct file_view *fv);
struct line_id file_view_first_written(const struct file_view *fv, size_t line);

#endif
