/* A rule's regular expression, searched at a cost that input cannot choose. */
#ifndef RULE_PATTERN_H
#define RULE_PATTERN_H

#include "scanner/base/yaml.h"

/* In a long line, only a match of up to this many bytes is sure to be seen. */
#define PATTERN_REACH 2048

/* A list of alternatives. All zeros matches nothing. */
struct pattern {
	VEC(struct pcre2_real_code_8 *) codes;
	struct pcre2_real_match_data_8 *match;
	struct pcre2_real_match_context_8 *limits;
};

enum pattern_match { SIGHTING_NONE, SIGHTING_SURE, SIGHTING_GAVE_UP };

/* Adds an alternative. `node` may be NULL. An error names its file and line. */
int pattern_add(struct pattern *p, const struct yaml *node);
void pattern_release(struct pattern *p);

/* The line must be valid UTF-8. A match sets `at` to about where it starts. */
enum pattern_match pattern_search(const struct pattern *p, struct span line,
				  size_t *at);

#endif
