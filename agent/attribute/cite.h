/* Builds an attribution. It lists each source once, and a skill to the line. */
#ifndef ATTRIBUTE_CITE_H
#define ATTRIBUTE_CITE_H

#include "agent/attribute/delta.h"
#include "agent/store/attribution.h"
#include "agent/store/call_write.h"
#include "scanner/match/nearest.h"

struct citer {
	struct recorder *recorder;
	const struct delta *delta;
	struct attribution result;
	struct table sources; /* of struct cited_source, by their identity */
	struct map files; /* by a locator's hash: 2 for an item, or else 1 */
	char *unlisted;	  /* the stored locator of input_unlisted, or NULL */
	size_t indexed;	  /* bytes of skills' lines that are indexed now */
};

/* One file of one version of a skill. */
struct stored_file {
	int64_t skill, version;
	size_t file;
};

void citer_init(struct citer *c, struct recorder *r, const struct delta *d);
void citer_release(struct citer *c);

/* Is the place a part of the skill that is being written? */
bool cite_is_self(struct citer *c, const struct place *place);

/* Does the place stand for a call's sources past INPUTS_MAX? */
bool cite_is_unlisted(struct citer *c, const struct place *place);

/* Ties a line of the delta to a source, with the grades in `grades`. */
void cite_line(struct citer *c, size_t line, int64_t session,
	       const struct source *source, struct citation grades);

/* Ties the line to a stored file that no session is known to have read. */
void cite_stored(struct citer *c, size_t line, struct stored_file file,
		 struct citation grades);

/* Ties each file that has not changed since an earlier version to that. */
void cite_same_files(struct citer *c, const struct version *from,
		     enum sameness same);

/* Ties the lines that `where` gives to the very same in an earlier file. */
void cite_same_lines(struct citer *c, const struct version *from, size_t file,
		     enum sameness same, struct citation where);

/* As cite_line(), for a call that piped the source into the line's file. */
void cite_pipe(struct citer *c, size_t line, const struct call_write *pipe,
	       const struct place *from, struct citation grades);

/* Adds the lines of the stored file that the line seems to be made from. */
void cite_locate(struct citer *c, size_t line, struct stored_file file,
		 struct line_numbers *out);

/*
 * Frees the indexes of skills' lines. That also happens when they grow too
 * large, so the calls above are quickest when made source by source.
 */
void cite_drop_lines(struct citer *c);

/* Lists a source that the writer saw, whether or not a line is tied to it. */
void cite_seen(struct citer *c, int64_t session, const struct source *source);

/* Puts the citations in order, and joins those of neighbouring lines. */
void cite_finish(struct citer *c);

#endif
