#include "agent/report/report.h"

#include "agent/store/acknowledgement.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"

static int load_rules(struct report *r)
{
	struct buf names = { 0 };
	bool known = !r->rule;

	if (rulebook_load(&r->book, r->rules_dir) < 0)
		return -1;
	EACH (rule, r->book.rules) {
		bool named = str_eq(rule->name, r->rule);

		known |= named;
		buf_addf(&names, "%s%s", names.n ? ", " : "", rule->name);
		if (rule->level > r->level || (r->rule && !named))
			rule->level = LEVEL_OFF;
	}
	if (!known)
		error_invalid("no rule '%s' is in force; there are %s", r->rule,
			      buf_str(&names));
	rulebook_prune(&r->book);
	buf_release(&names);
	return known ? 0 : -1;
}

static int by_name(const void *pa, const void *pb)
{
	const struct version *a = pa, *b = pb;
	int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->path, b->path);
}

static int judge(struct report *r)
{
	struct findings *f = &r->findings;
	size_t n = 0;

	if (load_rules(r) < 0)
		return -1;
	*f = (struct findings){ .store = r->store,
				.book = &r->book,
				.deadline = NEVER };
	SORT(r->skills, by_name);
	for (size_t i = 0; i < r->skills.n; i++)
		findings_add(f, &r->skills.v[i]);
	r->acknowledgements = acknowledgements_get(r->store);
	EACH (it, f->list) {
		bool open = !report_acknowledgement(r, it);

		r->open += open;
		r->acknowledged += !open;
		if (open || r->all)
			f->list.v[n++] = *it;
		else
			finding_release(it);
	}
	f->list.n = n;
	return 0;
}

static void drop_removed(struct versions *list)
{
	size_t n = 0;

	EACH (v, *list)
		if (v->change == CHANGE_REMOVED)
			version_release(v);
		else
			list->v[n++] = *v;
	list->n = n;
}

int report_make(struct report *r)
{
	r->named = r->skills.n > 0;
	if (!r->named) {
		versions_latest(r->store, &r->skills);
		drop_removed(&r->skills);
	}
	return judge(r);
}

void report_release(struct report *r)
{
	findings_release(&r->findings);
	rulebook_release(&r->book);
	versions_release(&r->skills);
	json_object_put(r->acknowledgements);
}

json_object *report_acknowledgement(const struct report *r,
				    const struct finding *f)
{
	return json_get(r->acknowledgements, f->id);
}
