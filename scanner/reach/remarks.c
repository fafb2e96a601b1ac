#include "scanner/reach/remarks.h"

#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/reach/fix.h"

/* How many skills a note on the budget names. */
#define LONGEST_NAMED 5

PRINTF(4, 5)
static void add_remark(struct reach_report *out, const char *kind,
		       const struct load_status *skill, const char *fmt, ...)
{
	struct buf line = { 0 };
	va_list ap;

	path_abbreviate(&line, skill->path);
	buf_adds(&line, ": ");
	va_start(ap, fmt);
	buf_vaddf(&line, fmt, ap);
	va_end(ap);
	PUSH(out->remarks, (struct remark){ kind, buf_detach(&line), NULL });
}

/* Notes a name that several skills have, unless a verdict has said so. */
static void note_duplicates(struct reach_report *out, const char *name,
			    struct table *done)
{
	struct name_match all;

	if (!name || !table_add(done, span_of(name)))
		return;
	EACH (verdict, out->verdicts)
		if ((*verdict)->kind == VERDICT_DUPLICATE &&
		    str_eq((*verdict)->name, name))
			return;
	catalog_match(out->catalog, name, &all);
	if (all.skills.n + all.bundled > 1) {
		char *text = name_match_describe(&all,
						 out->catalog->config->profile);
		char *compare = all.skills.n > 1 && !all.identical
					? compare_command(all.skills.v[0],
							  all.skills.v[1])
					: NULL;

		PUSH(out->remarks,
		     (struct remark){
			     all.identical ? "COPIES" : "DUPLICATE",
			     xformat(compare ? "%s: %s; compare: %s" : "%s: %s",
				     name, text, compare),
			     NULL });
		free(compare);
		free(text);
	}
	free(all.skills.v);
}

/* Notes the faults of a skill that loads here, and might not elsewhere. */
static void note_faults(struct reach_report *out,
			const struct load_status *skill)
{
	const struct frontmatter *f = &skill->item->file->front;

	if (f->faults & 1U << FAULT_BOM)
		add_remark(out, "BOM", skill, "%s",
			   frontmatter_fault_text(FAULT_BOM));
	for (enum frontmatter_fault fault = FAULT_LATE;
	     fault <= FAULT_REPEATED_KEY; fault++)
		if (f->faults >> fault & 1) {
			add_remark(out, "FRONTMATTER", skill,
				   f->line ? "%s (line %zu)" : "%s",
				   frontmatter_fault_text(fault), f->line);
			break;
		}
	if (span_has(span_of(skill->item->path), "node_modules/"))
		add_remark(out, "UNEXPECTED", skill,
			   "it is inside a dependency, and loads");
}

struct listed_skill {
	const char *name;
	size_t length;
};

static int longest_first(const void *pa, const void *pb)
{
	const struct listed_skill *a = pa, *b = pb;

	return a->length != b->length ? COMPARE(b->length, a->length)
				      : strcmp(a->name, b->name);
}

static void note_budget(struct reach_report *out)
{
	const struct loading *l = &out->catalog->config->profile->loading;
	VEC(struct listed_skill) all = { 0 };
	struct buf text = { 0 };
	size_t total = 0;

	EACH (skill, out->catalog->skills) {
		size_t length;

		if (skill->state != LOAD_OFFERED)
			continue;
		length = utf8_width(json_text(skill->item->file->front.fields,
					      "description"));
		length = l->max_description
				 ? MIN(length, (size_t)l->max_description)
				 : length;
		PUSH(all, (struct listed_skill){ skill->name, length });
		total += strlen(skill->name) + length;
	}
	if (l->budget && total > (size_t)l->budget) {
		SORT(all, longest_first);
		buf_addf(&text,
			 "the listing takes about %zu of an assumed %lld "
			 "characters, so some descriptions may be dropped; the "
			 "longest are",
			 total, (long long)l->budget);
		for (size_t i = 0; i < MIN(all.n, LONGEST_NAMED); i++)
			buf_addf(&text, "%s %s", i ? "," : "", all.v[i].name);
		PUSH(out->remarks,
		     (struct remark){ "BUDGET", buf_detach(&text), NULL });
	}
	free(all.v);
}

static void note_ignored_settings(struct reach_report *out)
{
	const struct harness_config *h = out->catalog->config;

	EACH (file, h->ignored) {
		struct buf text = { 0 };

		path_abbreviate(&text, file->path);
		buf_addf(&text, ": %s ignores all of it, since %s",
			 h->profile->name, file->reason);
		PUSH(out->remarks,
		     (struct remark){ "SETTINGS", buf_detach(&text), NULL });
	}
}

static void note_missing(struct reach_report *out)
{
	EACH (route, out->missing) {
		struct buf text = { 0 };

		buf_addf(&text, "%s: ", route->name);
		path_abbreviate(&text, route->file);
		buf_addf(&text, ":%zu asks for this skill, and no root has it",
			 route->line);
		PUSH(out->remarks,
		     (struct remark){ "MISSING", buf_detach(&text), route });
	}
}

void remarks_add(struct reach_report *out)
{
	const struct catalog *c = out->catalog;
	struct table done = { 0 };

	note_missing(out);
	note_ignored_settings(out);
	EACH (skill, c->skills) {
		if (skill->state >= LOAD_SHADOWED)
			continue;
		note_duplicates(out, skill->name, &done);
		note_duplicates(out, skill->alias, &done);
		note_faults(out, skill);
	}
	note_budget(out);
	/*
	 * People will try both a skill's folder name and its declared name.
	 * These notes come last, since only the first few are shown by default.
	 */
	EACH (skill, c->skills) {
		const char *other =
			skill->alias ? skill->alias : skill->wrong_name;

		if (skill->state < LOAD_SHADOWED && other && !skill->bare)
			add_remark(
				out, "NAME", skill,
				skill->alias
					? "%s knows it both as '%s' and as '%s'"
					: "%s knows it as '%s', and not as "
					  "'%s'",
				c->config->profile->name, skill->name, other);
	}
	table_release(&done, NULL);
}
