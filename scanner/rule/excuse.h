/*
 * Tells tests and prohibitions from instructions, by rules/excuses.yaml. Where
 * the text leaves a doubt, the line is an instruction.
 */
#ifndef RULE_EXCUSE_H
#define RULE_EXCUSE_H

#include "scanner/rule/statements.h"
#include "scanner/text/pattern.h"

/* Why a line that a rule matches is no instruction to do what it says. */
enum excuse { EXCUSE_NONE, EXCUSE_PROHIBITION, EXCUSE_TEST, EXCUSES };

/* "prohibition" or "test"; NULL for none. */
const char *excuse_name(enum excuse excuse);

/* The patterns of rules/excuses.yaml, which describes each. */
enum sign {
	SIGN_FORBIDS,
	SIGN_FORBIDDEN,
	SIGN_CLAUSE_END,
	SIGN_QUALIFIES,
	SIGN_REFUSES,
	SIGN_COMMANDS,
	SIGN_TAKES_BACK,
	SIGN_FORBIDS_BELOW,
	SIGN_RECOMMENDS,
	SIGN_DENY_LIST,
	SIGN_MATCHES,
	SIGN_PAYLOAD,
	SIGN_RUNS_STRINGS,
	SIGN_ACTS,
	SIGN_USES,
	SIGN_USES_ALL,
	SIGNS
};

struct excuse_rules {
	struct strings tests, ci, prose, obeyed, hash_comments, slash_comments;
	struct pattern signs[SIGNS];
};

/* Release the result either way. */
int excuse_rules_load(struct excuse_rules *r, const char *user_dir);
void excuse_rules_release(struct excuse_rules *r);

/* One file. Start with the first three members, and zeros. */
struct excuse_search {
	const struct excuse_rules *rules;
	const struct statements *statements;
	const char *path;
	unsigned char *roles; /* of each statement; made when needed */
	bool is_prose, runs_strings;
};

void excuse_search_release(struct excuse_search *e);

/*
 * Does the match at offset `at` of statement `i` lie in something that forbids
 * it, or that nothing runs? If so, `rest` is the statement with blanks in the
 * place of all such parts.
 */
bool excuse_prohibits(struct excuse_search *e, size_t i, size_t at,
		      struct buf *rest);

/*
 * Adds to `out` a prompt, which is valid UTF-8, less its orders not to write
 * something. Returns whether it had any.
 */
bool excuse_strip_refusals(const struct excuse_rules *r, struct span prompt,
			   struct buf *out);

/* Would a test runner make these statements act on an address or a blob? */
bool excuse_is_live(struct excuse_search *e, const struct line_set *involved);

/* Is the path a test's? A file that a harness loads by its name never is. */
bool excuse_is_test(const struct excuse_rules *r, const char *path);

typedef bool item_read_fn(void *context, const char *path, struct buf *out);

/* Adds to the set `idle` the tests among an item's files that it never uses. */
void excuse_idle_tests(const struct excuse_rules *r,
		       const struct strings *files, item_read_fn *read,
		       void *context, struct table *idle);

#endif
