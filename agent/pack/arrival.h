/* Which version of a skill a pack brought, and what that took the place of. */
#ifndef PACK_ARRIVAL_H
#define PACK_ARRIVAL_H

#include "agent/pack/survey.h"

/*
 * Of the skill's versions above `after`, finds the one that the claim is about:
 * that with the claim's hash, or else that written nearest in time to the
 * record, of those that are not known to be local edits. Sets `proven` to say
 * which. False, with `out` zeroed, if none.
 */
bool arrival_find(struct store *s, const struct claim *c,
		  const struct version *latest, int64_t after,
		  struct version *out, bool *proven);

/*
 * Is `later` more likely than `v` to be what the claim is about? An installer
 * writes over an edit, whereas an edit keeps most of what was installed.
 */
bool arrival_overwrites(struct store *s, const struct claim *c,
			const struct version *v, const struct version *later);

/* A version that cannot be read has no files, and raises no error. */
void arrival_tree(struct store *s, const struct version *v, struct tree *out);

/* Was a file of the skill's latest version saved after this time? */
bool arrival_saved_after(struct store *s, const struct version *latest,
			 int64_t time);

/* Have the two versions the same SKILL.md? */
bool arrival_same_text(struct store *s, const struct version *a,
		       const struct version *b);

/* Sets `first` and `replaced` of a member that joins `p` with version `v`. */
void arrival_trace(struct pack_survey *sv, const struct pack *p,
		   const struct version *v, struct pack_member *m);

#endif
