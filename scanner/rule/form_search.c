#include "scanner/rule/form_search.h"

#include "scanner/text/undisguise.h"

/* Of the names that a term captures in a statement, so many are compared. */
#define NAMES_MAX 64
#define LONG_LINE (2 * PATTERN_REACH)

/* What is known of one term in one statement. */
struct term_result {
	uint32_t term;
	uint32_t at;
	bool tried;
	enum pattern_match match;
};

/* A window of a statement, as written or without its disguises. */
struct text_window {
	struct form_search *search;
	size_t statement, from;
	bool is_plain, is_long;
};

static uint64_t window_key(const struct text_window *w, size_t term)
{
	const size_t key[] = { w->statement, w->from, w->is_plain, term };

	return hash_bytes(KEY(key));
}

static void note_term(void *context, size_t term)
{
	const struct text_window *w = context;
	struct form_search *s = w->search;
	struct line_set *passed = &s->passed[term];

	if (w->is_long)
		*map_at(&s->windows, window_key(w, term)) = 1;
	if (passed->n && passed->v[passed->n - 1] == w->statement)
		return;
	PUSH(*passed, w->statement);
	PUSH(s->results, (struct term_result){ .term = (uint32_t)term });
}

/* A minified file has every word somewhere, but few in any one window. */
static void filter_windows(struct text_window *w, struct span text)
{
	for (w->from = 0; w->from < text.n; w->from += PATTERN_REACH)
		regex_filter_run(w->search->terms->filter,
				 span_take(span_skip(text, w->from), LONG_LINE),
				 note_term, w);
}

static void filter_statement(struct form_search *s, size_t i)
{
	struct span text = s->statements->v[i].text;
	struct text_window w = { s, i, .is_long = text.n > LONG_LINE };
	bool disguised = undisguise(&s->plain, text);

	if (w.is_long) {
		filter_windows(&w, text);
		w.is_plain = true;
		if (disguised)
			filter_windows(&w, buf_span(&s->plain));
		return;
	}
	if (disguised) {
		buf_addc(&s->plain, '\n');
		buf_add(&s->plain, text);
		text = buf_span(&s->plain);
	}
	regex_filter_run(s->terms->filter, text, note_term, &w);
}

void form_search_init(struct form_search *s, const struct terms *terms,
		      const struct statements *statements)
{
	*s = (struct form_search){ .terms = terms, .statements = statements };
	s->starts = xcalloc(statements->n + 1, sizeof(*s->starts));
	s->passed = xcalloc(terms->n + 1, sizeof(*s->passed));
	for (size_t i = 0; i < statements->n; i++) {
		filter_statement(s, i);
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
	map_release(&s->windows);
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

static enum pattern_match search_windows(struct text_window *w, size_t term,
					 struct span text, size_t *at)
{
	struct term *t = &w->search->terms->v[term];
	enum pattern_match result = PATTERN_NO_MATCH;
	struct pattern_place place;

	if (!w->is_long || !t->filtered)
		return pattern_search(term_pattern(t), text, at);
	for (w->from = 0; !result && w->from < text.n; w->from += PATTERN_REACH)
		if (map_get(&w->search->windows, window_key(w, term)))
			result = pattern_find_once(term_pattern(t), text,
						   w->from, &place);
	if (result == PATTERN_MATCHED)
		*at = place.start;
	return result;
}

/* Leaves the statement without its disguises in s->plain, if it has any. */
static bool find_plain(struct form_search *s, size_t i)
{
	struct span text = statement_text(s, i);

	if (is_edited(s, i) || s->plain_of != i + 1)
		s->disguised = undisguise(&s->plain, text);
	s->plain_of = is_edited(s, i) ? 0 : i + 1;
	return s->disguised;
}

/* Searches the statement as it is written, and then without its disguises. */
static enum pattern_match match_term(struct form_search *s, size_t term,
				     size_t i, size_t *at)
{
	struct term_result *known = result_of(s, term, i), fresh = { 0 };
	struct span text = statement_text(s, i);
	struct text_window w = { s, i, .is_long = text.n > LONG_LINE };

	if (!known && s->terms->v[term].filtered)
		return PATTERN_NO_MATCH;
	if (!known || is_edited(s, i))
		known = &fresh;
	if (!known->tried) {
		size_t start = 0;

		known->match = search_windows(&w, term, text, &start);
		w.is_plain = !known->match && find_plain(s, i);
		if (w.is_plain)
			known->match = search_windows(
				&w, term, buf_span(&s->plain), &start);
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
	if (find_plain(s, i))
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
	size_t within = s->alone ? 0 : (size_t)form->within, at;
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
	size_t within = s->alone ? 0 : (size_t)form->within, at;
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

static bool is_excluded(struct form_search *s, const struct form *form,
			size_t i)
{
	size_t at;

	EACH (term, form->none)
		if (match_term(s, *term, i, &at) == PATTERN_MATCHED)
			return true;
	return false;
}

static enum pattern_match match_form(struct form_search *s,
				     const struct form *form, size_t i,
				     size_t *at, struct line_set *others)
{
	enum pattern_match result;

	/* Every term is dear in a long line, and this may spare several. */
	if (statement_text(s, i).n > LONG_LINE && is_excluded(s, form, i))
		return PATTERN_NO_MATCH;
	result = match_term(s, form->all.v[0], i, at);
	for (size_t n = 1; result && n < form->all.n; n++) {
		enum pattern_match one =
			match_near(s, form, form->all.v[n], i, others);

		result = one ? MAX(result, one) : one;
	}
	return result && is_excluded(s, form, i) ? PATTERN_NO_MATCH : result;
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
