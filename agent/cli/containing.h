/* `--containing TEXT`, as the commands read and show it. */
#ifndef CLI_CONTAINING_H
#define CLI_CONTAINING_H

#include "agent/cli/command.h"
#include "agent/report/item_search.h"

#define FLAGS_CONTAINING                                                   \
	{ "containing", "TEXT",                                            \
	  "in place of SOURCE: a host, name, phrase or SHA-256", 0 },      \
	{                                                                  \
		"ignore-case", NULL, "with --containing: in any case", 'i' \
	}

/* Was either flag given? */
bool containing_is_given(const struct invocation *in);

/* Makes the source from the flags. Release `out` even on failure. */
int operand_containing(const struct invocation *in, struct source_spec *out);

/* Adds the text in quotation marks, cut if it is long, and how it matches. */
void label_containing(struct buf *out, const struct containing *c);

/* Adds a revocation's label, or else as label_containing(). */
void label_revocation(struct buf *out, struct store *s,
		      const struct revocation *r);

/* What a search of the items in service adds to a pass. All zeros is empty. */
struct containing_survey {
	bool made;
	struct item_search search;
	/* Only in a preview: */
	size_t holders, items;
	bool common; /* so much may hold the text that it may be a mistake */
};

/* Does nothing for a revocation of another kind, or one that is undone. */
void containing_survey_make(struct containing_survey *out, struct store *s,
			    const struct revocation *r, bool preview);
void containing_survey_print(struct output *out,
			     const struct containing_survey *survey);
void containing_survey_encode(json_object *o,
			      const struct containing_survey *survey);
void containing_survey_release(struct containing_survey *survey);

#endif
