/* A profile's `disable`: what turns a skill off. */
#ifndef HARNESS_DISABLE_RULES_H
#define HARNESS_DISABLE_RULES_H

#include "scanner/base/yaml.h"

/* What a rule that turns a skill off does to it. */
enum effect {
	EFFECT_OFF,
	EFFECT_USER_ONLY, /* a person can still ask for it */
	EFFECT_REFUSED,	  /* the model is offered it, and cannot have it */
};

/* How a `disable` rule compares a value. */
enum test {
	TEST_SET,
	TEST_IS,
	TEST_IS_NOT,
	TEST_HAS,
	TEST_LACKS,
	TEST_BEYOND,
	TEST_OMITS,
	TEST_ITEM,
	TEST_FILTERS,
	TEST_NEEDS
};

/* What the names under a rule's key are the names of. */
enum needs {
	NEEDS_PROGRAMS,
	NEEDS_ANY_PROGRAM,
	NEEDS_VARIABLES,
	NEEDS_SETTINGS
};

/* Which entries without a sign choose the only files that a filter keeps. */
enum selects { SELECTS_NONE, SELECTS_GLOBS, SELECTS_ALL };

struct disable_rules {
	struct disable_rule *v;
	size_t n, cap;
};

/* One item of a profile's `disable`. */
struct disable_rule {
	char *in; /* "front-matter", "settings", or a file in the skill */
	char *key;
	enum test test;
	struct strings values; /* for TEST_ITEM, keys and values in turn */
	struct strings select; /* the same, for the element that decides */
	struct strings files, roots; /* the groups that it is limited to */
	bool exact, any_case;
	enum selects selects;
	enum needs needs;
	struct strings also_in; /* more places where a need may be met */
	char *name_in; /* a key in the front matter that replaces {name} */
	struct disable_rules unless; /* if any holds, this rule does not */
	enum effect effect;
};

/* `list` may be NULL. Release the result either way. */
int disable_rules_read(struct disable_rules *rules, const struct yaml *list);
void disable_rules_release(struct disable_rules *rules);

#endif
