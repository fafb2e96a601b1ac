/* Recognises credential files, by rules/credentials.yaml, and masks them. */
#ifndef TREE_CREDENTIAL_H
#define TREE_CREDENTIAL_H

#include "scanner/base/buf.h"

/* The patterns are matched against this much of a file. */
#define CREDENTIAL_SEARCHED ((size_t)65536)

struct credential_rule {
	struct strings names; /* patterns for the name; none means any */
	struct pcre2_real_code_8 *holding; /* for the content, or NULL */
	bool runtime; /* `holding` also applies to all runtime data */
};

struct credential_rules {
	VEC(struct credential_rule) list;
	struct strings examples, backups;
};

/* Loads the built-in rules and the user's. Release `rules` even on failure. */
int credential_rules_load(struct credential_rules *rules, const char *user_dir);
void credential_rules_release(struct credential_rules *rules);

enum credential_match {
	CREDENTIAL_NONE,
	CREDENTIAL_BY_NAME, /* and by content, if the rule has `holding` */
	CREDENTIAL_BY_CONTENT,
};

/*
 * Judges a file. `names` has its own name first, and then those that it may be
 * a backup of. If `content` is NULL, says only whether some rule has such a
 * name.
 */
enum credential_match credential_match(const struct credential_rules *rules,
				       const struct strings *names,
				       const struct span *content);

/* Does runtime data of this content hold a secret, whatever its name? */
bool credential_in_runtime(const struct credential_rules *rules,
			   struct span content);

/*
 * Appends `text` with REDACTED in place of each secret. Returns true if it has
 * prose or commands, and not only assignments, comments and keys. Unless the
 * skill may `run` the text, lines of settings count as secrets too.
 */
bool credential_mask(struct buf *out, struct span text, bool run);

/*
 * Appends a subagent's file, in Markdown or TOML, with the secrets masked in
 * its settings, from the first that may hold one.
 */
void credential_mask_subagent(struct buf *out, struct span text);

#endif
