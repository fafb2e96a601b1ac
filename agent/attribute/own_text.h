/*
 * The skill's own earlier text is no source, by whatever way it came back to
 * the session: a diff, a search, a backup, or somebody who quoted it.
 *
 * That text is known from the item's earlier versions, from what the session
 * read of the skill, and from the hunks of the calls that changed it.
 */
#ifndef ATTRIBUTE_OWN_TEXT_H
#define ATTRIBUTE_OWN_TEXT_H

#include "agent/attribute/cite.h"
#include "agent/attribute/writer.h"

struct own_text {
	struct store *store;
	const struct query *query;
	/*
	 * For each gram of each word: the time after which a source that has it
	 * may only be repeating the skill. NEVER if the gram is new.
	 */
	int64_t (*since)[GRAMS];
};

/* For the lines that `session` wrote. `sources` are all that it read. */
void own_text_find(struct own_text *own, struct citer *citer,
		   const struct authorship *authors, int64_t session,
		   const struct sources *sources);
void own_text_release(struct own_text *own);

/* Takes out of a source's hits what it may only have from the skill. */
void own_text_mask(const struct own_text *own, const struct source *source,
		   uint8_t *hits);

#endif
