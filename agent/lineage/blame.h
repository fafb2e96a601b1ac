/* The origins of every line of one file, and the grounds for each origin. */
#ifndef LINEAGE_BLAME_H
#define LINEAGE_BLAME_H

#include "agent/lineage/limits.h"
#include "agent/store/commit.h"
#include "scanner/text/diff.h"

struct blamed_line {
	struct span text; /* without its line end */
	int64_t version;  /* of this copy, that added the line */
	/* The version that wrote it, in whichever copy. */
	const struct version_view *written;
	const struct writer *writer; /* of this line */
	bool brought; /* by git, for the session that `written` names */
	struct origins origins;
	const struct commit *commit; /* that wrote the line, or NULL */
};

/* Borrows from the lineage. */
struct blame {
	VEC(struct blamed_line) lines;
	struct buf content;
	struct lines split;
	struct limits_met limits;
	struct table commits; /* owns those of the lines */
};

/* `file` is in the view's tree. Release the result even on failure. */
int blame_file(struct blame *b, struct lineage *l,
	       const struct version_view *view, const struct tree_file *file);
void blame_release(struct blame *b);

/* After blame_file(): gives lines their commits. `strict` names no remote. */
void blame_commits(struct blame *b, struct lineage *l,
		   const struct version_view *view,
		   const struct tree_file *file, bool strict);

/* For --why. Reads each source once, however many lines cite it. */
struct explainer {
	struct lineage *lineage;
	struct text_context context;
	struct profiles profiles;
	struct table sources;
};

/* Close the explainer even if opening fails. */
int explainer_open(struct explainer *e, struct lineage *l,
		   const struct settings *settings);
void explainer_close(struct explainer *e);

struct explanation {
	/* Known only if the source has a text or a fingerprint. */
	struct strings shared;
	struct buf passage;
	const char *missing; /* NULL, or why there is no passage */
	bool repeated;	     /* an earlier line got the same `missing` */
};

void explain_origin(struct explanation *out, struct explainer *e,
		    struct span line, const struct origin *origin);
void explanation_release(struct explanation *x);

#endif
