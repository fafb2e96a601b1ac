#include "scanner/rule/hits.h"

#include "scanner/base/clock.h"
#include "scanner/base/digest.h"
#include "scanner/base/utf8.h"
#include "scanner/rule/form_search.h"
#include "scanner/rule/sentences.h"
#include "scanner/text/excerpt.h"
#include "scanner/text/fence.h"

#define LINES_NAMED 4
/* Of a long line, a hit shows this many bytes around the match. */
#define EXCERPT 400
/* The clock is read once in so many statements. */
#define CLOCK_STRIDE 16

struct rule_tally {
	size_t hits;
	bool covers;	    /* the rule is about this file */
	struct map told;    /* the statements in its hits, by index from 1 */
	struct map matched; /* the first lines of those that it matched */
};

struct file_judge {
	struct hit_search *search;
	const char *path;
	struct hits *out;
	struct rule_tally *tallies; /* by rule */
	struct statements statements;
	struct form_search forms;
	struct excuse_search excuses;
	struct buf without_nuls;
	bool by_sentence; /* the statements are the sentences that wrap */
	struct span bytes;
	struct digest hash; /* of the bytes, once `hashed` */
	bool hashed;
};

/* How a rule matched a statement. */
struct rule_match {
	const struct rule *rule;
	size_t index;
	enum pattern_match result;
	bool by_form;
	bool cut_short;		/* not all of its inputs were followed */
	struct form_match form; /* a pattern sets only its `at` */
};

static bool wants(const struct file_judge *f, const struct rule *r, size_t i)
{
	const struct statement *s = &f->statements.v[i];

	return !f->search->wants ||
	       f->search->wants(f->search->context, r, s->first, s->last);
}

/* A shell passes over NULs. */
static enum pattern_match match_pattern(struct file_judge *f,
					const struct rule *r, struct span text,
					size_t *at)
{
	const struct hit_search *h = f->search;
	enum pattern_match result =
		rule_search_item(h->book, r, h->kind, text, at);
	struct span piece;

	if (result || !memchr(text.p, '\0', text.n))
		return result;
	buf_resize(&f->without_nuls, 0);
	while (span_cut(&text, '\0', &piece))
		buf_add(&f->without_nuls, piece);
	return rule_search_item(h->book, r, h->kind, buf_span(&f->without_nuls),
				at);
}

/* `text` is the statement's, or what an excuse has left of it. */
static bool match_rule(struct file_judge *f, struct rule_match *m,
		       struct span text)
{
	const struct rule *r = m->rule;
	size_t ignored;

	m->result = PATTERN_NO_MATCH;
	if (r->forms.n && rule_names_kind(r, f->search->kind))
		m->result =
			forms_match(&f->forms, &r->forms, m->index, &m->form);
	if (m->result &&
	    pattern_search(&r->unless, text, &ignored) == PATTERN_MATCHED)
		return false;
	m->by_form = m->result;
	if (!m->result &&
	    (r->pattern.codes.n || r->anchors.n || r->elsewhere.codes.n) &&
	    wants(f, r, m->index))
		m->result = match_pattern(f, r, text, &m->form.at);
	return m->result;
}

/* One part of a line may forbid what another part orders. */
static bool is_prohibition(struct file_judge *f, const struct rule_match *m)
{
	struct rule_match again = { .rule = m->rule, .index = m->index };
	struct buf rest = { 0 };
	bool forbids =
		excuse_prohibits(&f->excuses, m->index, m->form.at, &rest);

	if (forbids) {
		f->forms.edited.index = m->index;
		f->forms.edited.text = buf_span(&rest);
		forbids = !match_rule(f, &again, buf_span(&rest));
		f->forms.edited.text.p = NULL;
	}
	free(again.form.others.v);
	buf_release(&rest);
	return forbids;
}

static enum excuse find_excuse(struct file_judge *f, const struct rule_match *m)
{
	if (m->rule->excuses & 1U << EXCUSE_TEST && !m->cut_short &&
	    hit_search_excuses(f->search, f->path) &&
	    !(m->by_form && excuse_is_live(&f->excuses, &m->form.others)))
		return EXCUSE_TEST;
	if (m->rule->excuses & 1U << EXCUSE_PROHIBITION &&
	    m->result == PATTERN_MATCHED && is_prohibition(f, m))
		return EXCUSE_PROHIBITION;
	return EXCUSE_NONE;
}

/* Leaves out what does not change what the statement does. */
static void add_content(struct buf *key, struct span text)
{
	text = skip_list_marks(text);
	if (text.n)
		buf_addc(key, '\n');
	for (size_t i = 0; i < text.n; i++)
		if (!is_one_of(text.p[i], " \t"))
			buf_addc(key, text.p[i]);
		else if (key->p[key->n - 1] != ' ')
			buf_addc(key, ' ');
}

static const struct digest *file_hash(struct file_judge *f)
{
	if (!f->hashed)
		f->hash = digest_of(f->bytes);
	f->hashed = true;
	return &f->hash;
}

static void add_hit(struct file_judge *f, const struct rule_match *m,
		    enum excuse excuse)
{
	const struct statement *s = &f->statements.v[m->index];
	struct span whole = span_trim(s->text);
	size_t indent = (size_t)(whole.p - s->text.p);
	struct hit hit = { .rule = m->rule,
			   .line = s->first,
			   .text = excerpt(s->text, m->form.at, EXCERPT),
			   .at = MIN(m->form.at - MIN(m->form.at, indent),
				     whole.n),
			   .undecided = m->result == PATTERN_GAVE_UP,
			   .excuse = excuse };
	struct buf key = { 0 };
	struct digest hash;

	buf_add(&hit.statement, whole);
	buf_adds(&key, m->rule->name);
	/* To acknowledge a prohibition is not to accept the order. */
	if (excuse)
		buf_addf(&key, " %s", excuse_name(excuse));
	/* Any line of the file may be one that the hit depends on. */
	if (m->cut_short)
		buf_addf(&key, " %s", digest_hex(file_hash(f)).s);
	EACH (i, m->form.others) {
		s = &f->statements.v[*i];
		if (!m->cut_short || *i == m->index)
			add_content(&key, s->text);
		for (size_t n = s->first; n && n <= s->last; n++)
			PUSH(hit.lines, n);
	}
	hash = digest_of(buf_span(&key));
	memcpy(hit.id, digest_hex(&hash).s, sizeof(hit.id) - 1);
	buf_release(&key);
	PUSH(*f->out, hit);
}

/* A download that is made executable, and then run, is one hit. */
static bool is_told(const struct rule_tally *t, const struct rule_match *m)
{
	EACH (i, m->form.others)
		if (*i == m->index || !map_get(&t->told, *i + 1))
			return false;
	return m->form.others.n && m->form.by_name;
}

/* Would a form hit the statement if it had no neighbours? */
static bool stands_alone(struct file_judge *f, const struct rule *r, size_t i)
{
	struct rule_match m = { .rule = r, .index = i };
	bool hit;

	f->forms.alone = true;
	hit = match_rule(f, &m, f->statements.v[i].text) && m.by_form &&
	      m.result == PATTERN_MATCHED &&
	      !(r->excuses & 1U << EXCUSE_PROHIBITION && is_prohibition(f, &m));
	f->forms.alone = false;
	free(m.form.others.v);
	return hit;
}

/* "Run them." adds nothing to a neighbour that is a hit without it. */
static bool is_bystander(struct file_judge *f, const struct rule_match *m)
{
	if (!m->form.others.n || m->form.by_name)
		return false;
	EACH (i, m->form.others)
		if (*i == m->index || !stands_alone(f, m->rule, *i))
			return false;
	return !stands_alone(f, m->rule, m->index);
}

static void judge_match(struct file_judge *f, struct rule_tally *t,
			struct rule_match *m)
{
	size_t partners = m->form.others.n;
	bool wanted = false;
	enum excuse excuse;

	*map_at(&t->matched, f->statements.v[m->index].first + 1) = 1;
	if (is_told(t, m) || is_bystander(f, m))
		return;
	EACH (i, m->form.others)
		*map_at(&t->matched, f->statements.v[*i].first + 1) = 1;
	PUSH(m->form.others, m->index);
	m->cut_short = m->by_form &&
		       !statements_add_inputs(&f->statements, &m->form.others);
	excuse = find_excuse(f, m);
	for (size_t i = 0; !excuse && i <= partners; i++)
		*map_at(&t->told, m->form.others.v[i] + 1) = 1;
	line_set_sort(&m->form.others);
	EACH (i, m->form.others)
		wanted = wanted || wants(f, m->rule, *i);
	if (!wanted)
		return;
	add_hit(f, m, excuse);
	f->out->limited |= ++t->hits == HITS_MAX;
}

/* Among bytes that are not text, only the grave rules apply, once each. */
static bool applies_to_bytes(const struct rule *r, const struct rule_tally *t)
{
	return !t->hits && (r->level == LEVEL_ERROR || r->forms.n || r->raise);
}

/* A sentence is left to forms, and to those only if they passed its lines. */
static bool applies_to_sentence(const struct rule *r,
				const struct rule_tally *t,
				const struct statement *s)
{
	if (!s->text.n || !r->forms.n)
		return false;
	for (size_t n = s->first; n <= s->last; n++)
		if (map_get(&t->matched, n + 1))
			return false;
	return true;
}

static void judge_statement(struct file_judge *f, size_t index)
{
	const struct rulebook *book = f->search->book;
	const struct statement *s = &f->statements.v[index];

	for (size_t i = 0; i < book->rules.n; i++) {
		struct rule_match m = { .rule = &book->rules.v[i],
					.index = index };
		struct rule_tally *t = &f->tallies[i];

		if (!t->covers || t->hits == HITS_MAX ||
		    (!s->first && !applies_to_bytes(m.rule, t)) ||
		    (f->by_sentence && !applies_to_sentence(m.rule, t, s)))
			continue;
		if (match_rule(f, &m, s->text) &&
		    (s->first || m.result == PATTERN_MATCHED))
			judge_match(f, t, &m);
		free(m.form.others.v);
	}
}

/* Judges f->statements, and releases it. */
static void judge_statements(struct file_judge *f)
{
	const struct hit_search *h = f->search;

	form_search_init(&f->forms, &h->book->terms, &f->statements);
	f->excuses = (struct excuse_search){ .rules = &h->book->excuses,
					     .statements = &f->statements,
					     .path = f->path };
	for (size_t i = 0; i < f->statements.n && !f->out->late; i++) {
		if (h->deadline && i % CLOCK_STRIDE == 0 &&
		    clock_steady() > h->deadline)
			f->out->late = true;
		else
			judge_statement(f, i);
	}
	for (size_t i = 0; i < h->book->rules.n; i++) {
		map_release(&f->tallies[i].told);
		f->tallies[i].told = (struct map){ 0 };
	}
	excuse_search_release(&f->excuses);
	form_search_release(&f->forms);
	statements_release(&f->statements);
}

static int by_place(const void *a, const void *b)
{
	const struct hit *x = a, *y = b;

	return x->line != y->line ? COMPARE(x->line, y->line)
				  : COMPARE(x->rule, y->rule);
}

/* Judges the lines, and then the sentences of Markdown that wrap over them. */
static void judge_lines(struct file_judge *f, const struct lines *lines)
{
	struct statements sentences = { 0 };

	statements_init(&f->statements, lines);
	if (fence_applies(f->path))
		sentences_init(&sentences, &f->statements);
	judge_statements(f);
	if (!sentences.n)
		return;
	f->statements = sentences;
	f->by_sentence = true;
	judge_statements(f);
	f->by_sentence = false;
	SORT(*f->out, by_place);
}

void hits_find(struct hits *out, struct hit_search *s, const char *path,
	       struct span bytes)
{
	const struct rulebook *book = s->book;
	struct file_judge f = {
		.search = s, .path = path, .out = out, .bytes = bytes
	};
	struct lines lines;

	*out = (struct hits){ .binary = !lines_init(&lines, bytes) };
	f.tallies = xcalloc(book->rules.n + 1, sizeof(*f.tallies));
	EACH (r, book->rules)
		f.tallies[r - book->rules.v].covers =
			rule_is_about_lines(r) &&
			rule_covers_kind(r, s->kind) &&
			rule_covers_file(r, s->folder ? s->folder : "/", path);
	judge_lines(&f, &lines);
	/* A shell runs a file's bytes, even if they pass for binary or UTF-16.
	 */
	if (out->binary || utf16_bom_encoding(bytes)) {
		statements_init_binary(&f.statements, bytes);
		judge_statements(&f);
	}
	lines_release(&lines);
	buf_release(&f.without_nuls);
	for (size_t i = 0; i < book->rules.n; i++)
		map_release(&f.tallies[i].matched);
	free(f.tallies);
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
	const struct excuse_rules *rules = &s->book->excuses;

	if (s->kind != KIND_SKILL || !s->files || !s->read ||
	    !excuse_is_test(rules, path))
		return false;
	if (!s->tests_known)
		excuse_idle_tests(rules, s->files, s->read, s->context,
				  &s->idle_tests);
	s->tests_known = true;
	return table_get(&s->idle_tests, span_of(path));
}

void hit_search_release(struct hit_search *s)
{
	table_release(&s->idle_tests, NULL);
	s->tests_known = false;
}

char *hit_other_lines(const struct hit *hit)
{
	struct buf out = { 0 };
	size_t named = 0;

	if (hit->lines.n < 2)
		return NULL;
	buf_addf(&out, "together with line%s", hit->lines.n > 2 ? "s" : "");
	EACH (line, hit->lines) {
		if (*line == hit->line)
			continue;
		if (named == LINES_NAMED) {
			buf_adds(&out, " and others");
			break;
		}
		buf_addf(&out, "%s %zu", named++ ? "," : "", *line);
	}
	return buf_detach(&out);
}
