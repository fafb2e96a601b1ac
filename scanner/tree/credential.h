/* Which files are credentials, by rules/credentials.yaml. */
#ifndef TREE_CREDENTIAL_H
#define TREE_CREDENTIAL_H

#include "scanner/base/buf.h"

/* Patterns look at this much of a file. */
#define CREDENTIAL_SEARCHED ((size_t)65536)

struct credential_rules {
	VEC(struct credential_rule {
		struct strings names;		   /* none means any */
		struct pcre2_real_code_8 *holding; /* may be NULL */
		bool runtime; /* `holding` also applies to all runtime data */
	}) list;
	struct strings examples, backups;
};

/* Release the result either way. */
int credential_rules_load(struct credential_rules *rules, const char *user_dir);
void credential_rules_release(struct credential_rules *rules);

enum credential_match {
	CREDENTIAL_NONE,
	CREDENTIAL_BY_NAME, /* and by its content, if the rule asks for that */
	CREDENTIAL_BY_CONTENT,
};

/*
 * Judges a file that goes by any of these names, of which the first is its own.
 * Without `content`, it says whether a rule has such a name.
 */
enum credential_match credential_match(const struct credential_rules *rules,
				       const struct strings *names,
				       const struct span *content);

/* Does runtime data of this content hold a secret, whatever its name? */
bool credential_in_runtime(const struct credential_rules *rules,
			   struct span content);

/*
 * Adds the text to `out`, with REDACTED in place of each secret. Returns false
 * if it has nothing but assignments, comments and keys. Unless the text is
 * `run`, settings count as secrets too, and only prose and commands are kept.
 */
bool credential_mask(struct buf *out, struct span text, bool run);

#endif
