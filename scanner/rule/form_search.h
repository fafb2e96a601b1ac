/* Matches the forms of rules against the statements of one file. */
#ifndef RULE_FORM_SEARCH_H
#define RULE_FORM_SEARCH_H

#include "scanner/rule/forms.h"
#include "scanner/rule/statements.h"

struct form_search {
	const struct terms *terms;
	const struct statements *statements;
	/* The terms that pass the filter, by statement, and where each starts.
	 */
	VEC(struct term_result) results;
	uint32_t *starts;
	struct line_set *passed; /* the same, by term */
	struct map windows; /* the same, for the windows of long statements */
	struct buf plain;   /* a statement without its disguises */
	size_t plain_of;    /* its index, from 1 */
	bool disguised;
	bool alone; /* while set, no form looks at another statement */
	/* While `text.p` is set, it stands for the statement at `index`. */
	struct {
		size_t index;
		struct span text;
	} edited;
};

void form_search_init(struct form_search *s, const struct terms *terms,
		      const struct statements *statements);
void form_search_release(struct form_search *s);

struct form_match {
	size_t at;		/* about where, in the statement */
	struct line_set others; /* the other statements that take part */
	bool by_name;		/* only forms with `same` hit it */
};

/* Does a form hit statement `i`? `m` starts as zeros; free m->others.v. */
enum pattern_match forms_match(struct form_search *s, const struct forms *forms,
			       size_t i, struct form_match *m);

#endif
