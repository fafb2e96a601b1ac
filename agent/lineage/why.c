#include "agent/lineage/why.h"

#include "agent/store/retained.h"
#include "scanner/attribute/overlap.h"
#include "scanner/text/mask.h"
#include "scanner/text/print.h"

struct exhibit {
	const struct cited *source;
	struct store *store;
	const char *missing;
	struct quotable quotable;
	struct buf print;
	bool asked;
};

static void exhibit_free(void *value)
{
	struct exhibit *x = value;

	quotable_release(&x->quotable);
	buf_release(&x->print);
	free(x);
}

int explainer_open(struct explainer *e, struct lineage *l,
		   const struct settings *settings)
{
	*e = (struct explainer){ .l = l };
	if (lens_open(&e->lens, l->store, settings) < 0)
		return -1;
	return profiles_load(&e->profiles, settings->rules_dir);
}

void explainer_close(struct explainer *e)
{
	table_release(&e->sources, exhibit_free);
	profiles_release(&e->profiles);
	lens_close(&e->lens);
}

static void take_print(void *context, const struct retained_row *row)
{
	struct exhibit *x = context;

	if (row->text.time == x->source->time &&
	    str_eq(row->locator, x->source->locator))
		retained_print(x->store, &row->text, &x->print);
}

static struct exhibit *exhibit_of(struct explainer *e,
				  const struct cited *source)
{
	uintptr_t key = (uintptr_t)source;
	struct exhibit *x = table_get(&e->sources, KEY(key));
	struct buf text = { 0 };

	if (x)
		return x;
	x = xmalloc(sizeof(*x));
	*x = (struct exhibit){ source, e->l->store,
			       .missing = original_text(e->l, &e->profiles,
							source, &text) };
	quotable_init(&x->quotable, &e->lens.scheme, buf_span(&text));
	/* A line that cites a page by its URL has that from the page. */
	if (source->kind == SOURCE_WEB)
		buf_addf(&text, "\n%c%s", '\0', source->locator);
	if (!x->missing)
		print_make(&x->print, &e->lens.scheme, buf_span(&text),
			   span_of(""));
	else if (e->lens.keyed)
		retained_sources(x->store, source->time, take_print, x);
	table_put(&e->sources, KEY(key), x);
	buf_release(&text);
	return x;
}

void why_find(struct why *w, struct explainer *e, struct span line,
	      const struct origin *origin)
{
	struct buf passage = { 0 };
	struct exhibit *x;

	*w = (struct why){ .missing = "the writer merely had it in view" };
	if (origin->link == LINK_CONTEXT)
		return;
	x = exhibit_of(e, origin->source);
	overlap_find(&e->lens.scheme, &e->lens.anchors, line,
		     buf_span(&x->print), origin->link, &w->shared);
	quotable_find(&x->quotable, &e->lens.anchors, line, &passage);
	mask_secrets(&w->passage, buf_span(&passage));
	buf_release(&passage);
	w->missing = x->missing;
	w->repeated = x->missing && x->asked;
	x->asked = true;
	if (!w->missing && !w->passage.n)
		w->missing =
			"no one passage of the source is close to the line";
}

void why_release(struct why *w)
{
	strings_release(&w->shared);
	buf_release(&w->passage);
}
