/* What is worth knowing about a harness's skills, whether routed to or not. */
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/reach/reach.h"

#define LONGEST_NAMED 5

static void remark(struct reach_report *out, const char *kind,
		   const struct load_status *o, const char *text)
{
	struct buf line = { 0 };

	path_abbreviate(&line, o->route);
	buf_addf(&line, ": %s", text);
	PUSH(out->remarks, (struct remark){ kind, buf_detach(&line) });
}

static bool is_ruled(const struct reach_report *out, const char *name)
{
	EACH (ruling, out->rulings)
		if ((*ruling)->verdict == VERDICT_DUPLICATE &&
		    str_eq((*ruling)->name, name))
			return true;
	return false;
}

static void on_rivals(struct reach_report *out, const char *name,
		      struct table *done)
{
	struct claimants all;

	if (!name || !table_add(done, span_of(name)))
		return;
	catalog_claimants(out->catalog, name, &all);
	if (all.offers.n + all.bundled > 1 && !is_ruled(out, name)) {
		char *text = claimants_describe(&all,
						out->catalog->setting->profile);
		char *compare = all.offers.n > 1 && !all.identical
					? load_status_compare(all.offers.v[0],
							      all.offers.v[1])
					: NULL;

		PUSH(out->remarks,
		     (struct remark){
			     all.identical ? "COPIES" : "DUPLICATE",
			     xformat(compare ? "%s: %s; compare: %s" : "%s: %s",
				     name, text, compare) });
		free(compare);
		free(text);
	}
	free(all.offers.v);
}

/* It loads here, and would not in a stricter harness or installer. */
static void on_faults(struct reach_report *out, const struct load_status *o)
{
	const struct frontmatter *f = &o->item->file->front;

	if (f->faults & 1U << FAULT_BOM)
		remark(out, "BOM", o, fault_text(FAULT_BOM));
	for (enum fault fault = FAULT_LATE; fault <= FAULT_REPEATED_KEY;
	     fault++)
		if (f->faults >> fault & 1) {
			char *text = xformat(f->line ? "%s (line %zu)" : "%s",
					     fault_text(fault), f->line);

			remark(out, "FRONTMATTER", o, text);
			free(text);
			break;
		}
	if (span_has(span_of(o->item->path), "node_modules/"))
		remark(out, "UNEXPECTED", o,
		       "it is inside a dependency, and loads");
}

/* People will try both its folder's name and the one that it declares. */
static void on_names(struct reach_report *out, const struct load_status *o)
{
	const char *harness = out->catalog->setting->profile->name;
	char *text;

	if (o->bare || (!o->alias && !o->misnomer))
		return;
	text = xformat(o->alias ? "%s knows it both as '%s' and as '%s'"
				: "%s knows it as '%s', and not as '%s'",
		       harness, o->name, o->alias ? o->alias : o->misnomer);
	remark(out, "NAME", o, text);
	free(text);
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

static void on_budget(struct reach_report *out)
{
	const struct loading *l = &out->catalog->setting->profile->loading;
	VEC(struct listed_skill) all = { 0 };
	struct buf text = { 0 };
	size_t total = 0;

	EACH (o, out->catalog->offers) {
		size_t length;

		if (o->standing != STANDING_OFFERED)
			continue;
		length = utf8_width(
			json_text(o->item->file->front.fields, "description"));
		length = l->max_description
				 ? MIN(length, (size_t)l->max_description)
				 : length;
		PUSH(all, (struct listed_skill){ o->name, length });
		total += strlen(o->name) + length;
	}
	if (l->budget && total > (size_t)l->budget) {
		SORT(all, longest_first);
		buf_addf(&text,
			 "the listing takes about %zu of an assumed %lld "
			 "characters, so some "
			 "descriptions may be dropped; the longest are",
			 total, (long long)l->budget);
		for (size_t i = 0; i < MIN(all.n, LONGEST_NAMED); i++)
			buf_addf(&text, "%s %s", i ? "," : "", all.v[i].name);
		PUSH(out->remarks,
		     (struct remark){ "BUDGET", buf_detach(&text) });
	}
	free(all.v);
}

void add_remarks(struct reach_report *out)
{
	struct table done = { 0 };

	EACH (o, out->catalog->offers) {
		if (o->standing >= STANDING_SHADOWED)
			continue;
		on_rivals(out, o->name, &done);
		on_rivals(out, o->alias, &done);
		on_faults(out, o);
	}
	on_budget(out);
	/* Last, since only the first few are shown unasked. */
	EACH (o, out->catalog->offers)
		if (o->standing < STANDING_SHADOWED)
			on_names(out, o);
	table_release(&done, NULL);
}
