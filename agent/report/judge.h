/* The judging of one skill, for the files of this folder alone. */
#ifndef REPORT_JUDGE_H
#define REPORT_JUDGE_H

#include "agent/report/findings.h"

struct judge {
	struct findings *out;
	struct lineage lineage;
	const struct version *skill;
	const struct version_view *page;
};

const struct version_view *judge_page(struct judge *j, int64_t version);

/* Is what this version of the skill wrote to be judged? */
bool judge_wants(const struct judge *j, int64_t version);
bool judge_is_late(struct judge *j);

/* Was the version simply there at first sight, with no word of its writer? */
bool merely_found(const struct version_view *p);
bool writer_fits(const struct rule *r, const struct writer *w);

/*
 * Adds a finding, for filling in before the next. Its id is made of the rule,
 * the skill and `what`.
 */
struct finding *judge_add(struct judge *j, const struct rule *r,
			  const struct version_view *written, const char *file,
			  struct span what);
void judge_skip(struct judge *j, const char *file, const char *why);

void judge_lines(struct judge *j);
void judge_changes(struct judge *j);

#endif
