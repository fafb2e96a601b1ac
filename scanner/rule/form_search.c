#include "scanner/rule/form_search.h"

#include "scanner/text/undisguise.h"

/* Of the names that a term captures in a statement, so many are compared. */
#define NAMES_MAX 64

/* What is known of one term in one statement. */
struct term_result {
	uint32_t term;
	uint32_t at;
	bool tried;
	enum pattern_match match;
};

static void note_term(void *context, size_t term)
{
	struct form_search *s = context;

	PUSH(s->results, (struct term_result){ .term = (uint32_t)term });
}

void form_search_init(struct form_search *s, const struct terms *terms,
		      const struct statements *statements)
{
	*s = (struct form_search){ .terms = terms, .statements = statements };
	s->starts = xcalloc(statements->n + 1, sizeof(*s->starts));
	s->passed = xcalloc(terms->n + 1, sizeof(*s->passed));
	for (size_t i = 0; i < statements->n; i++) {
		struct span text = statements->v[i].text;

		regex_filter_run(terms->filter, text, note_term, s);
		if (undisguise(&s->plain, text))
			regex_filter_run(terms->filter, buf_span(&s->plain),
					 note_term, s);
		for (size_t k = s->starts[i]; k < s->results.n; k++)
			PUSH(s->passed[s->results.v[k].term], i);
		s->starts[i + 1] = (uint32_t)s->results.n;
	}
}

void form_search_release(struct form_search *s)
{
	free(s->results.v);
	free(s->starts);
	for (size_t i = 0; i < s->terms->n; i++)
		free(s->passed[i].v);
	free(s->passed);
	buf_release(&s->plain);
}

static bool is_edited(const struct form_search *s, size_t i)
{
	return s->edited.text.p && s->edited.index == i;
}

static struct span statement_text(const struct form_search *s, size_t i)
{
	return is_edited(s, i) ? s->edited.text : s->statements->v[i].text;
}

static struct term_result *result_of(const struct form_search *s, size_t term,
				     size_t i)
{
	for (uint32_t k = s->starts[i]; k < s->starts[i + 1]; k++)
		if (s->results.v[k].term == term)
			return &s->results.v[k];
	return NULL;
}

/* The first statement from `i` on that may have the term; or SIZE_MAX. */
static size_t next_passed(const struct form_search *s, size_t term, size_t i)
{
	const struct line_set *passed = &s->passed[term];
	size_t low = 0, high = passed->n;

	if (!s->terms->v[term].filtered)
		return i;
	while (low < high) {
		size_t middle = low + (high - low) / 2;

		if (passed->v[middle] < i)
			low = middle + 1;
		else
			high = middle;
	}
	return low < passed->n ? passed->v[low] : SIZE_MAX;
}

/* Searches the statement as it is written, and then without its disguises. */
static enum pattern_match match_term(struct form_search *s, size_t term,
				     size_t i, size_t *at)
{
	struct term_result *known = result_of(s, term, i), fresh = { 0 };
	struct span text = statement_text(s, i);

	if (!known && s->terms->v[term].filtered)
		return PATTERN_NO_MATCH;
	if (!known || is_edited(s, i))
		known = &fresh;
	if (!known->tried) {
		const struct pattern *pattern =
			term_pattern(&s->terms->v[term]);
		size_t start = 0;

		known->match = pattern_search(pattern, text, &start);
		if (!known->match && undisguise(&s->plain, text))
			known->match = pattern_search(
				pattern, buf_span(&s->plain), &start);
		known->at = (uint32_t)MIN(start, text.n);
		known->tried = true;
	}
	*at = known->at;
	return known->match;
}

/* A file's base name or a variable's name, however it was written. */
static struct span bare_name(struct span name)
{
	size_t start;

	while (name.n && is_one_of(name.p[name.n - 1], "\"'}.\\"))
		name.n--;
	start = name.n;
	while (start && !is_one_of(name.p[start - 1], "/\\${\"'"))
		start--;
	return span_skip(name, start);
}

static void add_names(const struct pattern *pattern, struct span text,
		      struct strings *names)
{
	struct pattern_place place;

	for (size_t from = 0, n = 0;
	     n < NAMES_MAX &&
	     pattern_find(pattern, text, from, &place) == PATTERN_MATCHED &&
	     place.end > from;
	     from = place.end, n++)
		if (bare_name(place.group).n)
			PUSH(*names, span_dup(bare_name(place.group)));
}

static void find_names(struct form_search *s, size_t term, size_t i,
		       struct strings *names)
{
	const struct pattern *pattern = term_pattern(&s->terms->v[term]);

	add_names(pattern, statement_text(s, i), names);
	if (undisguise(&s->plain, statement_text(s, i)))
		add_names(pattern, buf_span(&s->plain), names);
}

/* Do the form's first term in `i`, and `term` in `k`, capture one name? */
static bool share_name(struct form_search *s, const struct form *form, size_t i,
		       size_t term, size_t k)
{
	struct strings ours = { 0 }, theirs = { 0 };
	bool shared = false;

	find_names(s, form->all.v[0], i, &ours);
	find_names(s, term, k, &theirs);
	EACH (name, ours)
		shared |= strings_has(&theirs, *name);
	strings_release(&ours);
	strings_release(&theirs);
	return shared;
}

/*
 * Adds every statement near `i` that has the term, since any of them may be the
 * one that counts. A term that `i` itself has needs no other.
 */
static enum pattern_match match_near(struct form_search *s,
				     const struct form *form, size_t term,
				     size_t i, struct line_set *others)
{
	size_t within = (size_t)form->within, at;
	size_t last = MIN(s->statements->n - 1, i + within);
	bool same = form->same && term == form->all.v[1];
	enum pattern_match result = PATTERN_NO_MATCH, one;

	if (!same && (one = match_term(s, term, i, &at)))
		return one;
	for (size_t k = next_passed(s, term, i - MIN(i, within)); k <= last;
	     k = next_passed(s, term, k + 1)) {
		one = match_term(s, term, k, &at);
		if (!one || (same && one == PATTERN_MATCHED &&
			     !share_name(s, form, i, term, k)))
			continue;
		PUSH(*others, k);
		result = result ? MIN(result, one) : one;
	}
	return result;
}

/* Spares the patterns a form that the filter rules out. */
static bool is_possible(struct form_search *s, const struct form *form,
			size_t i)
{
	size_t within = (size_t)form->within, at;
	size_t last = MIN(s->statements->n - 1, i + within);

	if (s->terms->v[form->all.v[0]].filtered &&
	    !result_of(s, form->all.v[0], i))
		return false;
	for (size_t n = 1; n < form->all.n; n++) {
		size_t term = form->all.v[n];
		size_t k = next_passed(s, term, i - MIN(i, within));

		/* Many lines share a far one, and its result is kept. */
		while (form->same && k <= last && !match_term(s, term, k, &at))
			k = next_passed(s, term, k + 1);
		if (k > last)
			return false;
	}
	return true;
}

static enum pattern_match match_form(struct form_search *s,
				     const struct form *form, size_t i,
				     size_t *at, struct line_set *others)
{
	enum pattern_match result = match_term(s, form->all.v[0], i, at);
	size_t ignored;

	for (size_t n = 1; result && n < form->all.n; n++) {
		enum pattern_match one =
			match_near(s, form, form->all.v[n], i, others);

		result = one ? MAX(result, one) : one;
	}
	EACH (term, form->none)
		if (result &&
		    match_term(s, *term, i, &ignored) == PATTERN_MATCHED)
			return PATTERN_NO_MATCH;
	return result;
}

enum pattern_match forms_match(struct form_search *s, const struct forms *forms,
			       size_t i, struct form_match *m)
{
	enum pattern_match result = PATTERN_NO_MATCH;

	m->by_name = true;
	EACH (form, *forms) {
		size_t before = m->others.n, at = 0;
		enum pattern_match one;

		/* A line that is a hit already may also run another's file. */
		if ((result == PATTERN_MATCHED && !m->by_name && !form->same) ||
		    !is_possible(s, form, i))
			continue;
		one = match_form(s, form, i, &at, &m->others);
		if (!one) {
			m->others.n = before;
			continue;
		}
		m->by_name &= form->same;
		if (result != PATTERN_MATCHED) {
			result = one;
			m->at = at;
		}
	}
	return result;
}
