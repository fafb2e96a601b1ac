/* Where a harness finds the files that it obeys, other than skills. */
#ifndef HARNESS_FILE_RULES_H
#define HARNESS_FILE_RULES_H

#include "scanner/base/yaml.h"
#include "scanner/harness/search.h"
#include "scanner/tree/kind.h"

/* The instruction files that a harness reads, such as AGENTS.md. */
struct instructions {
	struct strings user, project;
	bool first_only; /* only the first file of a list counts, per folder */
	enum search search;
	struct strings fallback; /* in a folder that has none of `project` */
	char *named_by;	 /* a key in the settings that replaces `project` */
	char *named_in;	 /* the folder in which it replaces `user`, or NULL */
	bool named_adds; /* it adds to those lists instead */
};

/* One item of a profile's `files`. */
struct file_rule {
	enum item_kind kind;
	char *path;    /* a pattern; a relative one is a project's */
	char *setting; /* a key whose paths `path` starts from, or NULL */
	enum search search;
	bool routes; /* `reach` checks the skills that it names */
};

struct file_rules {
	struct instructions instructions;
	VEC(struct file_rule) others;
};

/* `loading` may be NULL. Release the result either way. */
int file_rules_read(struct file_rules *rules, const struct yaml *loading);
void file_rules_release(struct file_rules *rules);

#endif
