#include "scanner/rule/form_search.h"

#include "scanner/base/utf8.h"
#include "scanner/text/undisguise.h"

/* Of the names that a term captures in a statement, so many are compared. */
#define NAMES_MAX 64
#define LONG_LINE (2 * PATTERN_REACH)
/* A `close` form takes terms so near, in a line of more than MINIFIED bytes. */
#define CLOSE 150
#define MINIFIED 2000
/* Results are kept from one file to the next until there are so many. */
#define RESULTS_MAX 1000000

/* Where a term is in the file. */
struct term_places {
	struct line_set passed; /* the statements that the filter passes */
	/* Past the last of those that was judged; SIZE_MAX with no filter. */
	size_t reached;
	size_t gap, gap_end; /* the statements between these do not have it */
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

	if (w->is_long) {
		const size_t key[] = { w->statement, term };

		*map_at(&s->windows, window_key(w, term)) = 1;
		if ((*map_at(&s->windows, hash_bytes(KEY(key))))++)
			return;
	}
	PUSH(*s->terms->results,
	     (struct term_result){ .term = (uint32_t)term });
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

/* Where the statement's results start. An equal text has the same ones. */
static size_t find_results(struct form_search *s, size_t i)
{
	struct term_results *all = s->terms->results;
	struct span text = s->statements->v[i].text;
	uint64_t hash = text.n <= LONG_LINE ? hash_bytes(text) : 0;
	size_t start = hash ? map_get(&all->by_text, hash) : 0;

	if (start)
		return start - 1;
	start = all->n;
	filter_statement(s, i);
	PUSH(*all, (struct term_result){ .term = TERM_END });
	if (hash && start < RESULTS_MAX)
		*map_at(&all->by_text, hash) = start + 1;
	return start;
}

static struct term_result *results_of(const struct form_search *s, size_t i)
{
	return &s->terms->results->v[s->starts[i]];
}

void form_search_init(struct form_search *s, const struct terms *terms,
		      const struct statements *statements)
{
	if (terms->results->n >= RESULTS_MAX) {
		free(terms->results->v);
		map_release(&terms->results->by_text);
		*terms->results = (struct term_results){ 0 };
	}
	*s = (struct form_search){ .terms = terms, .statements = statements };
	s->starts = xcalloc(statements->n + 1, sizeof(*s->starts));
	s->places = xcalloc(terms->n + 1, sizeof(*s->places));
	for (size_t i = 0; i < terms->n; i++)
		s->places[i].reached = terms->v[i].filtered ? 0 : SIZE_MAX;
	for (size_t i = 0; i < statements->n; i++) {
		s->starts[i] = find_results(s, i);
		for (const struct term_result *r = results_of(s, i);
		     r->term != TERM_END; r++)
			PUSH(s->places[r->term].passed, i);
	}
}

void form_search_release(struct form_search *s)
{
	free(s->starts);
	for (size_t i = 0; i < s->terms->n; i++)
		free(s->places[i].passed.v);
	free(s->places);
	map_release(&s->windows);
	free(s->names.v);
	map_release(&s->names_of);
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
	for (struct term_result *r = results_of(s, i); r->term != TERM_END; r++)
		if (r->term == term)
			return r;
	return NULL;
}

/* The first statement from `i` on that may have the term; or SIZE_MAX. */
static size_t next_passed(const struct form_search *s, size_t term, size_t i)
{
	const struct line_set *passed = &s->places[term].passed;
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
	struct text_window w = {
		s, i, .is_long = text.n > LONG_LINE && !is_edited(s, i)
	};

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

static void add_names(struct form_search *s, const struct pattern *pattern,
		      struct span text)
{
	struct pattern_place place;

	for (size_t from = 0, n = 0;
	     n < NAMES_MAX &&
	     pattern_find(pattern, text, from, &place) == PATTERN_MATCHED &&
	     place.end > from;
	     from = place.end, n++)
		if (bare_name(place.group).n)
			PUSH(s->names, hash_bytes(bare_name(place.group)));
}

/* Where the names that the term captures in a statement start, in s->names. */
static size_t find_names(struct form_search *s, size_t term, size_t i)
{
	const struct pattern *pattern = term_pattern(&s->terms->v[term]);
	const size_t key[] = { i, term };
	uint64_t fresh = 0;
	uint64_t *start = is_edited(s, i)
				  ? &fresh
				  : map_at(&s->names_of, hash_bytes(KEY(key)));

	if (!*start) {
		*start = s->names.n + 1;
		add_names(s, pattern, statement_text(s, i));
		if (find_plain(s, i))
			add_names(s, pattern, buf_span(&s->plain));
		PUSH(s->names, 0);
	}
	return *start - 1;
}

/* Does the term capture in statement `k` one of the names that start at `ours`?
 */
static bool shares_name(struct form_search *s, size_t ours, size_t term,
			size_t k)
{
	for (size_t theirs = find_names(s, term, k); s->names.v[theirs];
	     theirs++)
		for (size_t n = ours; s->names.v[n]; n++)
			if (s->names.v[n] == s->names.v[theirs])
				return true;
	return false;
}

static bool is_minified(const struct form_search *s, size_t i)
{
	return s->statements->v[i].text.n > MINIFIED;
}

/* Between two minified lines, only what is at an end of the other is close. */
static bool is_remote(const struct form_search *s, size_t i, size_t k,
		      size_t at)
{
	return k != i && is_minified(s, i) && is_minified(s, k) && at > CLOSE &&
	       at + CLOSE < s->statements->v[k].text.n;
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
	size_t ours = same ? find_names(s, form->all.v[0], i) : 0;

	if (!same && (one = match_term(s, term, i, &at)))
		return one;
	for (size_t k = next_passed(s, term, i - MIN(i, within)); k <= last;
	     k = next_passed(s, term, k + 1)) {
		one = match_term(s, term, k, &at);
		if (!one || (form->close && is_remote(s, i, k, at)) ||
		    (same && one == PATTERN_MATCHED &&
		     !shares_name(s, ours, term, k)))
			continue;
		PUSH(*others, k);
		result = result ? MIN(result, one) : one;
	}
	return result;
}

/* Has any statement from `first` to `last` the term? Neighbours ask alike. */
static bool is_between(struct form_search *s, size_t term, size_t first,
		       size_t last)
{
	struct term_places *p = &s->places[term];
	size_t at;

	if (first < p->gap || first > p->gap_end)
		p->gap = p->gap_end = first;
	for (; p->gap_end <= last; p->gap_end++) {
		p->gap_end = next_passed(s, term, p->gap_end);
		if (p->gap_end > last)
			break;
		if (is_edited(s, p->gap_end) ||
		    match_term(s, term, p->gap_end, &at))
			return true;
	}
	return false;
}

/* Spares the patterns a form that the filter rules out. */
static bool is_possible(struct form_search *s, const struct form *form,
			size_t i)
{
	size_t within = s->alone ? 0 : (size_t)form->within, first, last;

	for (size_t n = 0; n < (within ? 1 : form->all.n); n++)
		if (s->places[form->all.v[n]].reached <= i)
			return false;
	first = i - MIN(i, within);
	last = MIN(s->statements->n - 1, i + within);
	for (size_t n = 1; within && n < form->all.n; n++)
		if (form->same ? !is_between(s, form->all.v[n], first, last)
			       : next_passed(s, form->all.v[n], first) > last)
			return false;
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

static enum pattern_match match_all(struct form_search *s,
				    const struct form *form, size_t i,
				    size_t *at, struct line_set *others)
{
	enum pattern_match result = match_term(s, form->all.v[0], i, at);

	for (size_t n = 1; result && n < form->all.n; n++) {
		enum pattern_match one =
			match_near(s, form, form->all.v[n], i, others);

		result = one ? MAX(result, one) : one;
	}
	return result;
}

/* Tries the form on what is around each match of its first term in `text`. */
static enum pattern_match match_pieces(struct form_search *s,
				       const struct form *form, size_t i,
				       struct span text, size_t *at,
				       struct line_set *others)
{
	const struct pattern *first =
		term_pattern(&s->terms->v[form->all.v[0]]);
	enum pattern_match result = PATTERN_NO_MATCH, found;
	size_t before = others->n, from = 0, start;
	struct pattern_place place;

	while (!result && (found = pattern_find(first, text, from, &place))) {
		if (found == PATTERN_GAVE_UP)
			return found;
		start = utf8_boundary(text,
				      place.start - MIN(place.start, CLOSE));
		from = utf8_boundary(text, place.start + CLOSE);
		s->edited.index = i;
		s->edited.text = span_skip(
			span_take(text,
				  utf8_boundary(text,
						MAX(from, place.end) + CLOSE)),
			start);
		others->n = before;
		result = match_all(s, form, i, at, others);
		*at += start;
		if (from == text.n)
			break;
	}
	return result;
}

/* In a minified line, two things are no closer for being in it together. */
static enum pattern_match match_closely(struct form_search *s,
					const struct form *form, size_t i,
					size_t *at, struct line_set *others)
{
	struct span text = statement_text(s, i);
	struct statement_edit outer = s->edited;
	enum pattern_match result;
	struct buf plain = { 0 };
	size_t before = others->n;

	result = match_pieces(s, form, i, text, at, others);
	if (!result && undisguise(&plain, text)) {
		others->n = before;
		result = match_pieces(s, form, i, buf_span(&plain), at, others);
		*at = MIN(*at, text.n);
	}
	s->edited = outer;
	buf_release(&plain);
	return result;
}

static enum pattern_match match_form(struct form_search *s,
				     const struct form *form, size_t i,
				     size_t *at, struct line_set *others)
{
	size_t before = others->n;
	enum pattern_match result;

	/* Every term is dear in a long line, and this may spare several. */
	if (statement_text(s, i).n > LONG_LINE && is_excluded(s, form, i))
		return PATTERN_NO_MATCH;
	result = match_all(s, form, i, at, others);
	if (!result || is_excluded(s, form, i))
		return PATTERN_NO_MATCH;
	if (!form->close || !is_minified(s, i))
		return result;
	others->n = before;
	return match_closely(s, form, i, at, others);
}

enum pattern_match forms_match(struct form_search *s, const struct forms *forms,
			       size_t i, struct form_match *m)
{
	enum pattern_match result = PATTERN_NO_MATCH;

	for (const struct term_result *r = results_of(s, i);
	     r->term != TERM_END; r++)
		s->places[r->term].reached = i + 1;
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
