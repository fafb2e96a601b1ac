/* The routes of a repository that do not work, or that a change breaks. */
#ifndef RULE_ROUTES_H
#define RULE_ROUTES_H

#include "scanner/rule/rulebook.h"
#include "scanner/rule/sarif.h"

/* A repository on the disk, with a .git and no link that leads out of it. */
struct route_tree {
	const char *dir;	     /* absolute, with no link in it */
	const struct strings *files; /* all of them, relative to `dir` */
};

/* Owns all that is not const. */
struct route_finding {
	const char *rule; /* DARK, DUPLICATE, GONE or MISSING */
	const char *summary, *help;
	enum level level;
	char *file; /* relative to the tree */
	size_t line;
	char *name; /* that the route asks for */
	char *message;
};

struct route_findings {
	VEC(struct route_finding) list; /* by file, then by line */
	struct strings unread;		/* each is "FILE: cause" */
};

/*
 * With a `base`, finds only what the change from it brings. `base` and
 * `rules_dir` may be NULL. Nothing outside those folders is read, nor the
 * environment. Fails only on bad rules. Release the result either way.
 */
int routes_check(struct route_findings *out, const struct route_tree *tree,
		 const struct route_tree *base, const char *rules_dir);
void route_findings_release(struct route_findings *findings);

/* Describes the four rules in a SARIF log. */
void routes_add_sarif_rules(json_object *log);

#endif
