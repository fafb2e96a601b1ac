/* The `terms` and `forms` of a report rule. See skilltrail-rules(5). */
#ifndef RULE_FORMS_H
#define RULE_FORMS_H

#include "scanner/base/table.h"
#include "scanner/text/pattern.h"
#include "scanner/text/regex_filter.h"

/* A named regular expression. */
struct term {
	char *rule, *name;
	struct buf regex;	/* with the terms that it names written out */
	struct pattern pattern; /* see term_pattern() */
	bool in_form;
	bool filtered; /* it matches only what the filter passes */
};

/* What is known of one term in one text. */
struct term_result {
	uint32_t term; /* TERM_END after the text's last */
	uint32_t at;
	bool tried;
	enum pattern_match match;
};

#define TERM_END UINT32_MAX

/* The terms that pass the filter, for each text. Files repeat many lines. */
struct term_results {
	struct term_result *v;
	size_t n, cap;
	struct map
		by_text; /* from its hash to where its results start, plus 1 */
};

/* Those of every rule, since one rule may use another's. */
struct terms {
	struct term *v;
	size_t n, cap;
	struct regex_filter *filter;  /* its ids are indexes */
	struct term_results *results; /* kept by form_search.c */
	/* Compile each term as it is read, to report a fault in it. */
	bool eager;
};

/* Terms that make a finding together. Each is an index in the terms. */
struct form {
	VEC(size_t) all, none;
	int64_t within; /* lines, before or after */
	bool same;	/* its first two terms must capture the same name */
	bool close;	/* in a long line, its terms must be near each other */
};

struct forms {
	struct form *v;
	size_t n, cap;
};

/* Both add what `node`, which may be NULL, gives the rule of that name. */
int terms_read(struct terms *terms, const char *rule, const struct yaml *node);
int forms_read(struct forms *forms, struct terms *terms, const char *rule,
	       const struct yaml *node);

/* Makes the filter, once all the terms and forms have been read. */
void terms_finish(struct terms *terms);

/* Compiles a built-in term at its first use, since most have none. */
const struct pattern *term_pattern(struct term *t);

void terms_release(struct terms *terms);
void forms_release(struct forms *forms);

#endif
