#include "scanner/rule/hits.h"

#include "scanner/base/clock.h"
#include "scanner/base/digest.h"
#include "scanner/base/utf8.h"
#include "scanner/text/diff.h"
#include "scanner/text/excerpt.h"

/* Of a long line, a hit shows this many bytes around the match. */
#define EXCERPT 400

/* A line, with those that a backslash joins to it as a shell would. */
struct logical_line {
	size_t first, last; /* from 1; 0 among binary bytes */
	struct buf text;    /* valid UTF-8 */
	struct buf as_run;  /* `text` without its NULs, if it has any */
};

struct file_judge {
	struct hit_search *search;
	struct hits *out;
	VEC(struct logical_line) statements;
	size_t *counts; /* of each rule's hits */
	bool *covered;	/* whether each rule is about this file */
};

/* How a rule matched a statement. */
struct rule_match {
	struct span text;
	size_t at;
	VEC(const struct logical_line *) involved;
};

const char *excuse_name(enum excuse excuse)
{
	static const char *const names[] = { NULL, "prohibition", "test" };

	return names[excuse];
}

static void read_statements(struct file_judge *f, const struct lines *lines)
{
	for (size_t n = 0; n < lines->n;) {
		struct logical_line s = { .first = n + 1 };

		for (bool goes_on = true; goes_on && n < lines->n;) {
			struct span line = line_text(lines->v[n]);

			if (!n++)
				line = utf8_skip_bom(line);
			goes_on = span_ends(line, "\\");
			utf8_repair(&s.text, span_take(line, line.n - goes_on));
		}
		s.last = n;
		if (strlen(buf_str(&s.text)) < s.text.n)
			for (size_t i = 0; i < s.text.n; i++)
				if (s.text.p[i])
					buf_addc(&s.as_run, s.text.p[i]);
		PUSH(f->statements, s);
	}
}

/* A shell runs the lines in a file's bytes, even if it passes for binary. */
static void read_bytes(struct file_judge *f, struct span bytes)
{
	struct span line;

	while (span_cut(&bytes, '\n', &line)) {
		struct logical_line s = { 0 };

		for (const char *c = line.p; c < line.p + line.n; c++)
			if (*c >= ' ' && *c <= '~')
				buf_addc(&s.text, *c);
			else if (*c)
				buf_addc(&s.text, ' ');
		PUSH(f->statements, s);
	}
}

static void release_statements(struct file_judge *f)
{
	EACH (s, f->statements) {
		buf_release(&s->text);
		buf_release(&s->as_run);
	}
	f->statements.n = 0;
}

static bool wants(const struct file_judge *f, const struct rule *r,
		  const struct logical_line *s)
{
	return !f->search->wants ||
	       f->search->wants(f->search->context, r, s->first, s->last);
}

static enum pattern_match search_term(const struct file_judge *f, size_t term,
				      const struct logical_line *s, size_t *at)
{
	return pattern_search(&f->search->book->terms.v[term].pattern,
			      buf_span(s->as_run.n ? &s->as_run : &s->text),
			      at);
}

/* Looks for the term in `s`, and then ever further from it. */
static enum pattern_match search_near(const struct file_judge *f, size_t term,
				      const struct logical_line *s,
				      size_t within, struct rule_match *m)
{
	size_t i = (size_t)(s - f->statements.v), at;

	for (size_t step = 0; step <= 2 * within; step++) {
		size_t k = step % 2 ? i - (step + 1) / 2 : i + step / 2;
		enum pattern_match result;

		if (k >= f->statements.n)
			continue;
		result = search_term(f, term, &f->statements.v[k], &at);
		if (result != PATTERN_NO_MATCH) {
			PUSH(m->involved, &f->statements.v[k]);
			return result;
		}
	}
	return PATTERN_NO_MATCH;
}

static enum pattern_match search_form(const struct file_judge *f,
				      const struct form *form,
				      const struct logical_line *s,
				      struct rule_match *m)
{
	enum pattern_match result = search_term(f, form->all.v[0], s, &m->at);
	size_t at;

	m->involved.n = 1;
	m->text = buf_span(s->as_run.n ? &s->as_run : &s->text);
	for (size_t i = 1; result && i < form->all.n; i++) {
		enum pattern_match one = search_near(f, form->all.v[i], s,
						     (size_t)form->within, m);

		result = one ? MAX(result, one) : one;
	}
	EACH (term, form->none)
		if (result && search_term(f, *term, s, &at) == PATTERN_MATCHED)
			return PATTERN_NO_MATCH;
	return result;
}

static enum pattern_match search_rule(const struct file_judge *f,
				      const struct rule *r,
				      const struct logical_line *s,
				      struct rule_match *m)
{
	const struct hit_search *h = f->search;
	enum pattern_match result = PATTERN_NO_MATCH;
	size_t at;

	m->involved.n = 0;
	PUSH(m->involved, s);
	m->at = 0;
	if (wants(f, r, s)) {
		m->text = buf_span(&s->text);
		result = rule_search_item(h->book, r, h->kind, m->text, &m->at);
		if (!result && s->as_run.n) {
			m->text = buf_span(&s->as_run);
			result = rule_search_item(h->book, r, h->kind, m->text,
						  &m->at);
		}
	}
	if (result || !rule_names_kind(r, h->kind))
		return result;
	EACH (form, r->forms) {
		if (!(result = search_form(f, form, s, m)) ||
		    pattern_search(&r->unless, m->text, &at) == PATTERN_MATCHED)
			continue;
		EACH (it, m->involved)
			if (wants(f, r, *it))
				return result;
	}
	return PATTERN_NO_MATCH;
}

/* The text without the marks of the lists and quotations that it is in. */
static struct span skip_marks(struct span text)
{
	for (;;) {
		size_t n = 0;

		text = span_trim(text);
		while (n < text.n && is_digit(text.p[n]))
			n++;
		if (n + 1 >= text.n || !is_space(text.p[n + 1]) ||
		    !is_one_of(text.p[n], n ? ".)" : "-+*>"))
			return text;
		text = span_skip(text, n + 1);
	}
}

static void add_content(struct buf *key, const struct logical_line *s)
{
	struct span text = skip_marks(buf_span(&s->text));

	buf_addc(key, '\n');
	for (size_t i = 0; i < text.n; i++)
		if (!is_one_of(text.p[i], " \t"))
			buf_addc(key, text.p[i]);
		else if (key->p[key->n - 1] != ' ')
			buf_addc(key, ' ');
}

static int by_address(const void *a, const void *b)
{
	return COMPARE(*(const struct logical_line *const *)a,
		       *(const struct logical_line *const *)b);
}

static void add_hit(struct file_judge *f, const struct rule *r,
		    struct rule_match *m, bool undecided)
{
	struct hit hit = { .rule = r,
			   .line = m->involved.v[0]->first,
			   .text = excerpt(m->text, m->at, EXCERPT),
			   .undecided = undecided };
	struct buf key = { 0 };
	struct digest hash;

	struct span whole = span_trim(buf_span(&m->involved.v[0]->text));
	size_t indent = (size_t)(whole.p - buf_str(&m->involved.v[0]->text));

	buf_add(&hit.statement, whole);
	hit.at = MIN(m->at - MIN(m->at, indent), whole.n);
	buf_adds(&key, r->name);
	SORT(m->involved, by_address);
	EACH (it, m->involved) {
		if (it > m->involved.v && it[0] == it[-1])
			continue;
		add_content(&key, *it);
		for (size_t n = (*it)->first; n && n <= (*it)->last; n++)
			PUSH(hit.lines, n);
	}
	hash = digest_of(buf_span(&key));
	memcpy(hit.id, digest_hex(&hash).s, sizeof(hit.id) - 1);
	buf_release(&key);
	PUSH(*f->out, hit);
}

/* Among bytes that are not text, only the grave rules apply. */
static bool is_grave(const struct rule *r)
{
	return r->level == LEVEL_ERROR || r->forms.n ||
	       (r->level == LEVEL_WARNING && r->judges_existing);
}

static void search_statements(struct file_judge *f)
{
	const struct hit_search *h = f->search;
	struct rule_match m = { 0 };

	EACH (s, f->statements) {
		if (h->deadline && clock_steady() > h->deadline) {
			f->out->late = true;
			break;
		}
		for (size_t i = 0; i < h->book->rules.n; i++) {
			const struct rule *r = &h->book->rules.v[i];
			enum pattern_match result;

			if (!f->covered[i] || f->counts[i] == HITS_MAX ||
			    (!s->first && (f->counts[i] || !is_grave(r))))
				continue;
			result = search_rule(f, r, s, &m);
			if (!result || (!s->first && result == PATTERN_GAVE_UP))
				continue;
			add_hit(f, r, &m, result == PATTERN_GAVE_UP);
			f->out->limited |= ++f->counts[i] == HITS_MAX;
		}
	}
	free(m.involved.v);
	release_statements(f);
}

void hits_find(struct hits *out, struct hit_search *s, const char *path,
	       struct span bytes)
{
	const struct rulebook *book = s->book;
	struct file_judge f = { .search = s, .out = out };
	struct lines lines;

	*out = (struct hits){ .binary = !lines_init(&lines, bytes) };
	f.counts = xcalloc(book->rules.n, sizeof(*f.counts));
	f.covered = xcalloc(book->rules.n, sizeof(*f.covered));
	EACH (r, book->rules)
		f.covered[r - book->rules.v] =
			rule_is_about_lines(r) &&
			rule_covers_kind(r, s->kind) &&
			rule_covers_file(r, s->folder ? s->folder : "/", path);
	read_statements(&f, &lines);
	search_statements(&f);
	if (out->binary || utf16_bom_encoding(bytes)) {
		read_bytes(&f, bytes);
		search_statements(&f);
	}
	lines_release(&lines);
	free(f.statements.v);
	free(f.counts);
	free(f.covered);
}

void hits_release(struct hits *hits)
{
	EACH (hit, *hits) {
		free(hit->lines.v);
		free(hit->text);
		buf_release(&hit->statement);
	}
	free(hits->v);
	*hits = (struct hits){ 0 };
}

bool hit_search_excuses(struct hit_search *s, const char *path)
{
	return table_get(&s->idle_tests, span_of(path));
}

void hit_search_release(struct hit_search *s)
{
	table_release(&s->idle_tests, NULL);
	s->tests_known = false;
}
