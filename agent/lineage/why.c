#include "agent/lineage/why.h"

#include "agent/store/fingerprints.h"
#include "scanner/match/overlap.h"
#include "scanner/text/fingerprint.h"
#include "scanner/text/mask.h"

struct exhibit {
	const struct cited *source;
	struct store *store;
	const char *missing;
	struct quotable quotable;
	struct buf fingerprint;
	bool asked;
};

static void exhibit_free(void *value)
{
	struct exhibit *x = value;

	quotable_release(&x->quotable);
	buf_release(&x->fingerprint);
	free(x);
}

int explainer_open(struct explainer *e, struct lineage *l,
		   const struct settings *settings)
{
	*e = (struct explainer){ .l = l };
	if (text_context_open(&e->text_context, l->store, settings) < 0)
		return -1;
	return profiles_load(&e->profiles, settings->rules_dir);
}

void explainer_close(struct explainer *e)
{
	table_release(&e->sources, exhibit_free);
	profiles_release(&e->profiles);
	text_context_close(&e->text_context);
}

static void take_print(void *context, const struct stored_text_row *row)
{
	struct exhibit *x = context;

	if (row->text.time == x->source->time &&
	    str_eq(row->locator, x->source->locator))
		stored_text_fingerprint(x->store, &row->text, &x->fingerprint);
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
			       .missing = source_text_read(e->l, &e->profiles,
							   source, &text) };
	quotable_init(&x->quotable, &e->text_context.hasher, buf_span(&text));
	/* A line that cites a page by its URL has that from the page. */
	if (source->kind == SOURCE_WEB)
		buf_addf(&text, "\n%c%s", '\0', source->locator);
	if (!x->missing)
		fingerprint_make(&x->fingerprint, &e->text_context.hasher,
				 buf_span(&text), span_of(""));
	else if (e->text_context.keyed)
		stored_text_sources(x->store, source->time, take_print, x);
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
	overlap_find(&e->text_context.hasher, &e->text_context.anchors, line,
		     buf_span(&x->fingerprint), origin->link, &w->shared);
	quotable_find(&x->quotable, &e->text_context.anchors, line, &passage);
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
