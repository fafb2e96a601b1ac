/* A rule's regular expressions, searched at a cost that input cannot choose. */
#ifndef TEXT_PATTERN_H
#define TEXT_PATTERN_H

#include "scanner/base/yaml.h"

/*
 * A long line is searched in windows of twice this size, so only a match of up
 * to this many bytes is sure to be seen.
 */
#define PATTERN_REACH ((size_t)2048)

/* Alternative regular expressions. All zeros matches nothing. */
struct pattern {
	VEC(struct pcre2_real_code_8 *) codes;
	struct pcre2_real_match_data_8 *match;
	struct pcre2_real_match_context_8 *limits;
};

enum pattern_match { PATTERN_NO_MATCH, PATTERN_MATCHED, PATTERN_GAVE_UP };

/* Adds the node's text as one more alternative. `node` may be NULL. */
int pattern_add(struct pattern *p, const struct yaml *node);

/* Adds a user's regular expression, in which blanks count. */
int pattern_add_regex(struct pattern *p, const char *text, bool any_case);
void pattern_release(struct pattern *p);

/* `line` is valid UTF-8. A match sets `at` to the offset where it starts. */
enum pattern_match pattern_search(const struct pattern *p, struct span line,
				  size_t *at);

struct pattern_place {
	size_t start, end;
	struct span group; /* the last group that captured; or empty */
};

/* As pattern_search(), from an offset that starts a character. */
enum pattern_match pattern_find(const struct pattern *p, struct span line,
				size_t from, struct pattern_place *place);

/* The same, in only the window that starts at `from`. */
enum pattern_match pattern_find_once(const struct pattern *p, struct span line,
				     size_t from, struct pattern_place *place);

#endif
