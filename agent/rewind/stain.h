/* Which lines of one skill, in any version, the revocations in force reach. */
#ifndef REWIND_STAIN_H
#define REWIND_STAIN_H

#include "agent/taint/inquest.h"

/* One file of one version. */
struct sheet {
	const struct page *page;
	size_t file;
	struct buf bytes;
	struct lines lines;
	bool *stained; /* for each line */
	size_t stains;
	bool banned; /* the whole file is revoked */
};

/* A revocation that bears on the version. */
struct charge {
	struct inquest inquest;
	bool copied; /* its text is there, whatever the lineage says */
};

struct stains {
	struct lineage lineage;
	const struct page *page; /* the version in question */
	VEC(struct charge *) charges;
	struct table sheets;
	bool failed; /* some content could not be read, which has been logged */
};

/* Close it either way. */
int stains_open(struct stains *s, struct store *store, int64_t skill,
		int64_t version);
void stains_close(struct stains *s);

/* Borrowed until the close. NULL if that version has no such file. */
const struct sheet *stains_sheet(struct stains *s, int64_t version,
				 const char *path);

/* The same for the file that has a line. */
const struct sheet *stains_sheet_at(struct stains *s, struct line_id at);

const struct tree_file *sheet_file(const struct sheet *sheet);

/* Where a line was first written. */
struct line_id sheet_birthplace(const struct sheet *sheet, size_t line);

#endif
