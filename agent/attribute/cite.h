/* Builds an attribution: each source once, and skills down to the line. */
#ifndef ATTRIBUTE_CITE_H
#define ATTRIBUTE_CITE_H

#include "agent/attribute/delta.h"
#include "agent/store/attribution.h"
#include "agent/store/session.h"
#include "scanner/match/nearest.h"

/* Set the first two and zero the rest. */
struct citer {
	struct recorder *recorder;
	const struct delta *delta;

	struct attribution result;
	struct table listed; /* of struct listing, by what makes a source one */
	char *unlisted;	     /* the stored locator of input_unlisted, or NULL */
	size_t indexed;	     /* bytes of skills whose lines are at hand */
};

/* Is it a part of the skill that is being written? */
bool cite_is_self(struct citer *c, const struct place *place);

/* Does it stand for the sources of a call that had no room? */
bool cite_is_unlisted(struct citer *c, const struct place *place);

/*
 * Ties line `line` of the delta to a source, with the link, evidence and score
 * in `grades`.
 */
void cite_line(struct citer *c, size_t line, int64_t session,
	       const struct source *source, struct citation grades);

struct stored_file {
	int64_t skill, version;
	size_t file;
};

/* Likewise, to a stored file that nobody is known to have read. */
void cite_stored(struct citer *c, size_t line, struct stored_file file,
		 struct citation grades);

/* Adds the lines of that file that the line seems to be made from. */
void cite_locate(struct citer *c, size_t line, struct stored_file file,
		 struct line_numbers *out);

/*
 * Lets go of the skills' lines, as is also done when they grow too many. So the
 * calls above are quickest in the order of their sources.
 */
void cite_drop_lines(struct citer *c);

/* Lists a source as seen. */
void cite_seen(struct citer *c, int64_t session, const struct source *source);

/* Puts the citations in order, and joins those of neighbouring lines. */
void cite_finish(struct citer *c);
void citer_release(struct citer *c);

#endif
