/* A repository's own rules and acknowledgements, in .skilltrail. */
#ifndef CHECK_POLICY_H
#define CHECK_POLICY_H

#include "scanner/check/checkout.h"
#include "scanner/check/places.h"
#include "scanner/rule/rulebook.h"

#define POLICY_FOLDER ".skilltrail"
#define POLICY_RULES POLICY_FOLDER "/rules"
#define POLICY_ACKNOWLEDGED POLICY_FOLDER "/acknowledged.yaml"

/* All zeros is empty. */
struct policy {
	char *rules_dir;      /* a copy of POLICY_RULES, or NULL */
	struct rulebook book; /* only the rules that need no session */
	struct item_places places;
	struct table reasons; /* by the id of a finding */
};

/*
 * Loads the built-in rules, and the checkout's unless that is NULL. An error
 * names the file, from the top. Release the result either way.
 */
int policy_load(struct policy *p, struct checkout *c);
void policy_release(struct policy *p);

/* Adds the paths in POLICY_FOLDER that differ from the commit `old`. */
void policy_list_changes(struct checkout *c, struct checkout *old,
			 struct strings *out);

#endif
