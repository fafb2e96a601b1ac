/*
 * Loads rule files. Those under rules/ are built into the program, and the
 * user's have the same names in the configuration folder.
 */
#ifndef BASE_RULES_H
#define BASE_RULES_H

#include "scanner/base/yaml.h"

struct rule_file {
	const char *name; /* below rules/ */
	const unsigned char *bytes;
	size_t size;
};

/* Made by scripts/embed.sh. An entry without a name ends the array. */
extern const struct rule_file builtin_rules[];

typedef int rules_fn(void *context, const struct yaml *root);

/*
 * Parses each file whose name matches the fnmatch(3) pattern, built-in files
 * first, and hands it to `fn`. `user_dir` may be NULL. Stops at the first
 * error.
 */
int rules_load(const char *user_dir, const char *pattern, rules_fn *fn,
	       void *context);

/* Parses one file on disk and hands it to `fn`. A missing file is no error. */
int rules_load_file(const char *path, rules_fn *fn, void *context);

#endif
