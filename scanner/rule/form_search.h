/* Matches the forms of rules against the statements of one file. */
#ifndef RULE_FORM_SEARCH_H
#define RULE_FORM_SEARCH_H

#include "scanner/rule/forms.h"
#include "scanner/rule/statements.h"

struct form_search {
	const struct terms *terms;
	const struct statements *statements;
	size_t *starts; /* for each statement, in the terms' results */
	struct term_places *places; /* by term */
	struct map windows; /* the windows of long statements that may have a
			       term */
	/* Hashes of what a term captures in a statement. A 0 ends each list. */
	VEC(uint64_t) names;
	struct map names_of; /* where each list starts, from 1 */
	struct buf plain;    /* a statement without its disguises */
	size_t plain_of;     /* its index, from 1 */
	bool disguised;
	bool alone; /* while set, no form looks at another statement */
	/* While `text.p` is set, it stands for the statement at `index`. */
	struct statement_edit {
		size_t index;
		struct span text;
	} edited;
};

/* One set of terms serves one search at a time. */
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
