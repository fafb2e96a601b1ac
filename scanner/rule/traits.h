/* What a file tells an agent to reach or to run, by rules/traits.yaml. */
#ifndef RULE_TRAITS_H
#define RULE_TRAITS_H

#include "scanner/rule/rulebook.h"

/* The most dangerous first. */
enum trait_kind {
	TRAIT_FINDING, /* an error or a warning of `report` matches the line */
	TRAIT_HOOK,    /* a harness runs it without being asked */
	TRAIT_RISKY,
	TRAIT_PACKAGE, /* is installed or run; or a repository is cloned */
	TRAIT_HOST,
	TRAIT_SCRIPT, /* only from traits_of_file() */
	TRAIT_PROGRAM,
	TRAIT_FUNCTION, /* is defined, so its name is not a program's */
	TRAIT_NONE
};

const char *trait_kind_name(enum trait_kind kind);

/* Borrowed for the length of a call. */
struct trait {
	enum trait_kind kind;
	/* The rule, package, host or program. A command is its own subject. */
	struct span subject;
	int rank;	  /* within its kind: the lowest is the worst */
	size_t line;	  /* from 1 */
	struct span text; /* that line, with its continuations */
	size_t at;	  /* in `text` */
};

struct trait_rules {
	struct rulebook book;
	struct strings hooks, shell_scripts, scripts, minor;
	struct strings ordinary, notable, familiar, subcommands;
	struct pattern embedded, risky;
};

/* Loads the built-in rules and the user's. Release them even on failure. */
int trait_rules_load(struct trait_rules *r, const char *user_dir);
void trait_rules_release(struct trait_rules *r);

/* TRAIT_HOOK, TRAIT_SCRIPT or TRAIT_NONE. `bytes` may be empty. */
enum trait_kind traits_of_file(const struct trait_rules *r, const char *path,
			       unsigned mode, struct span bytes);

/* Is the file a test, a changelog or the like? */
bool traits_are_minor(const struct trait_rules *r, const char *path);

/*
 * Moves a line and those that backslashes join to it from `rest` into `out`, as
 * UTF-8 without NULs. Adds the lines to `count`, which starts at 0.
 */
bool traits_next_line(struct span *rest, struct buf *out, size_t *count);

struct trait_search {
	const struct trait_rules *rules;
	/*
	 * Is asked about each line, before the patterns are tried on it. The
	 * commands in a line are found whatever it answers.
	 */
	bool (*wants)(void *context, struct span text);
	void (*found)(void *context, const struct trait *t);
	void *context;
	bool no_findings; /* skip the rules of `report` */
	bool names_only;  /* skip the rules of `report`, and `risky` */
};

/* Returns false if a limit kept a part of the text from being searched. */
bool traits_find(const struct trait_search *search, const char *path,
		 struct span text);

#endif
