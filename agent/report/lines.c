/* The rules that join a line's text to where it came from. */
#include "agent/lineage/trace.h"
#include "agent/report/judge.h"
#include "agent/store/blob.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/text/diff.h"
#include "scanner/text/mask.h"

/* Of a long line, a finding shows this many bytes around the match. */
#define EXCERPT 400
#define EXCERPT_LEAD 40
/* And secrets are looked for this far on each side of the match. */
#define MASK_REACH 8192

struct judged_text {
	struct buf bytes;
	struct lines lines;
	const char *fault; /* of blob_read() */
};

/* A line, with those that a backslash joins to it as a shell would. */
struct statement {
	size_t first, end;
	struct buf text; /* valid UTF-8 */
	struct buf
		as_run; /* if it has NULs: without them, as a shell reads it */
};

struct line_judge {
	struct judge *j;
	size_t *counts; /* of findings, for each rule */
	bool *covered;	/* for each rule: is it about this file? */
	bool *matched;	/* for each rule: has it matched a line of this file? */
	struct table texts; /* of earlier versions, by hash */
	size_t file;
	struct judged_text now;
	struct statement s;
};

static void text_release(struct judged_text *t)
{
	lines_release(&t->lines);
	buf_release(&t->bytes);
}

static void text_free(void *value)
{
	text_release(value);
	free(value);
}

static bool text_load(struct judged_text *t, struct judge *j,
		      const struct tree_file *f)
{
	*t = (struct judged_text){ 0 };
	t->fault = blob_read(j->lineage.store, &f->hash, &t->bytes);
	if (t->fault && !str_eq(t->fault, BLOB_FORGOTTEN))
		j->lineage.damaged = true;
	return lines_init(&t->lines, buf_span(&t->bytes));
}

static struct span earlier_line(struct line_judge *r, struct line_id at)
{
	const struct tree *tree = &judge_page(r->j, at.version)->state.tree;
	const struct tree_file *f =
		at.file < tree->n ? &tree->v[at.file] : NULL;
	struct judged_text *t;

	if (!tree_has_content(f))
		return span_of("");
	if (!(t = table_get(&r->texts, digest_span(&f->hash)))) {
		t = xmalloc(sizeof(*t));
		text_load(t, r->j, f);
		table_put(&r->texts, digest_span(&f->hash), t);
	}
	return at.line < t->lines.n ? t->lines.v[at.line] : span_of("");
}

static struct line_id first_written(const struct line_judge *r, size_t line)
{
	return linemap_first_written(
		&r->j->page->state.map,
		(struct line_id){ r->j->skill->number, r->file, line });
}

/* A line that was put back unchanged is as old as its first appearance. */
static int64_t first_version(struct line_judge *r, size_t line)
{
	struct line_id at = first_written(r, line);
	int64_t first = at.version;

	while (lineage_step_back(&r->j->lineage, r->j->skill->skill, &at) &&
	       span_eq(span_trim(earlier_line(r, at)),
		       span_trim(r->now.lines.v[line])))
		first = at.version;
	return first;
}

/* The newest of the versions that wrote the statement's lines. */
static const struct version_view *written_in(struct line_judge *r,
					     bool see_through)
{
	int64_t newest = 0;

	for (size_t i = r->s.first; i < r->s.end; i++) {
		int64_t version = see_through ? first_version(r, i)
					      : first_written(r, i).version;

		newest = MAX(newest, version);
	}
	return judge_page(r->j, newest);
}

/*
 * A skill counts only if the trail ends there, and never against a line that
 * was merely found: published skills share much of their text.
 */
static const struct hop *culprit(const struct rule *rule, const struct trace *t,
				 bool excused)
{
	bool ends_in_skill = !excused;

	EACH (it, *t)
		ends_in_skill &= it->path->origin.source->kind == SOURCE_SKILL;
	EACH (it, *t) {
		const struct cited *s = it->path->origin.source;

		if (rule->origins & ~ORIGIN_NONE & 1U << s->kind &&
		    (s->kind != SOURCE_SKILL || ends_in_skill) &&
		    !strings_match(&rule->trusted, s->locator))
			return it->path;
	}
	return NULL;
}

static char *cut_around(struct span text, size_t at)
{
	size_t from = text.n > EXCERPT ? at - MIN(at, EXCERPT_LEAD) : 0;
	size_t end = MIN(text.n, from + EXCERPT);
	struct buf out = { 0 };

	while (from && from < text.n && utf8_continues(text.p[from]))
		from--;
	while (end < text.n && utf8_continues(text.p[end]))
		end--;
	buf_adds(&out, from ? "..." : "");
	for (size_t i = from; i < end; i++)
		if (text.p[i])
			buf_addc(&out, text.p[i]);
		else
			buf_adds(&out, "\\x00");
	buf_adds(&out, end < text.n ? "..." : "");
	return buf_detach(&out);
}

/* Masking comes first, since a cut may part a secret from its name. */
static char *excerpt(struct span text, size_t at)
{
	size_t from = at - MIN(at, MASK_REACH);
	struct span near = span_skip(span_take(text, at + MASK_REACH), from);
	struct buf masked = { 0 };
	char *part;

	mask_secrets(&masked, span_take(near, at - from));
	at = masked.n + (from ? strlen("...") : 0);
	buf_resize(&masked, 0);
	buf_adds(&masked, from ? "..." : "");
	mask_secrets(&masked, near);
	buf_adds(&masked, from + near.n < text.n ? "..." : "");
	part = cut_around(buf_span(&masked), MIN(at, masked.n));
	buf_release(&masked);
	return part;
}

static void set_origin(struct finding *f, const struct hop *t)
{
	f->origin.locator = xstrdup(t->origin.source->locator);
	str_set(&f->origin.via,
		t->before ? t->before->origin.source->locator : NULL);
	f->origin.kind = t->origin.source->kind;
	f->origin.link = t->link;
	f->origin.evidence = t->evidence;
}

/* Returns NULL if the statement's provenance is not what the rule is about. */
static struct finding *weigh(struct line_judge *r, const struct rule *rule)
{
	const struct version_view *p = written_in(r, true);
	bool excused = merely_found(p) && !rule->found;
	bool fits = !excused && (!rule->origins || rule->origins & ORIGIN_NONE);
	const struct hop *source = NULL;
	struct finding *f = NULL;
	struct trace t = { 0 };

	for (size_t i = r->s.first; rule->origins && !source && i < r->s.end;
	     i++) {
		trace_release(&t);
		trace_one_line(&t, &r->j->lineage, r->j->skill->skill,
			       first_written(r, i));
		source = culprit(rule, &t, excused);
		fits &= !t.n;
	}
	if ((fits || source) && writer_fits(rule, &p->attribution.writer) &&
	    judge_wants(r->j, p->version.number))
		f = judge_add(r->j, rule, p,
			      r->j->page->state.tree.v[r->file].path,
			      span_trim(buf_span(&r->s.text)));
	if (f && source)
		set_origin(f, source);
	trace_release(&t);
	return f;
}

static void judge_statement(struct line_judge *r)
{
	const struct rulebook *book = r->j->out->book;
	const struct version_view *p = written_in(r, false);
	/* Most lines are like this, and are spared most of the searching. */
	bool bare = merely_found(p) && !p->attribution.citations.n;

	if (!judge_wants(r->j, p->version.number))
		return;
	for (size_t i = 0; i < book->rules.n; i++) {
		const struct rule *rule = &book->rules.v[i];
		struct span text = buf_span(&r->s.text);
		enum pattern_match result;
		struct finding *f;
		size_t at = 0;

		if (!rule_is_about_lines(rule) || (bare && !rule->found) ||
		    r->counts[i] >= FINDINGS_MAX || !r->covered[i])
			continue;
		result = rule_search(book, rule, text, &at);
		if (result == SIGHTING_NONE && r->s.as_run.n) {
			text = buf_span(&r->s.as_run);
			result = rule_search(book, rule, text, &at);
		}
		r->matched[i] |= result != SIGHTING_NONE;
		if (result == SIGHTING_NONE || !(f = weigh(r, rule)))
			continue;
		f->line = r->s.first + 1;
		f->text = excerpt(text, at);
		f->undecided = result == SIGHTING_GAVE_UP;
		if (f->undecided)
			f->detail = xstrdup("the pattern gave up on this line");
		if (++r->counts[i] == FINDINGS_MAX)
			judge_skip(r->j, NULL,
				   "one rule has reached the limit of 1,000 "
				   "findings");
	}
}

static bool next_statement(struct statement *s, const struct lines *lines)
{
	bool goes_on = true;

	s->first = s->end;
	buf_resize(&s->text, 0);
	while (goes_on && s->end < lines->n) {
		struct span line = line_text(lines->v[s->end]);

		if (!s->end++)
			line = utf8_unmarked(line);
		goes_on = span_ends(line, "\\");
		utf8_repair(&s->text, span_take(line, line.n - goes_on));
	}
	buf_resize(&s->as_run, 0);
	if (strlen(buf_str(&s->text)) < s->text.n)
		for (size_t i = 0; i < s->text.n; i++)
			if (s->text.p[i])
				buf_addc(&s->as_run, s->text.p[i]);
	return s->first < s->end;
}

/* The version that brought in the file as it is now. */
static const struct version_view *file_written_in(struct judge *j,
						  const struct tree_file *f)
{
	const struct version_view *p = j->page;

	while (p->version.number > 1) {
		const struct version_view *before =
			judge_page(j, p->version.number - 1);

		if (!tree_same_file(f, tree_find(&before->state.tree, f->path)))
			break;
		p = before;
	}
	return p;
}

/*
 * A shell runs the lines in a file's bytes, even if the file passes for binary
 * or for UTF-16. Those lines have no number and no origin, so only the rules
 * of the highest level are applied, once each, whatever origin they ask for.
 */
static void judge_bytes(struct line_judge *r, const struct tree_file *file)
{
	const struct rulebook *book = r->j->out->book;
	struct span rest = buf_span(&r->now.bytes), line;
	struct buf ascii = { 0 };

	while (!judge_is_late(r->j) && span_cut(&rest, '\n', &line)) {
		buf_resize(&ascii, 0);
		for (const char *c = line.p; c < line.p + line.n; c++)
			if (*c)
				buf_addc(&ascii,
					 (char)(*c >= ' ' && *c <= '~' ? *c
								       : ' '));
		for (size_t i = 0; i < book->rules.n; i++) {
			const struct rule *rule = &book->rules.v[i];
			const struct version_view *p;
			struct finding *f;
			size_t at = 0;

			if (rule->level != LEVEL_ERROR ||
			    !rule->pattern.codes.n || !r->covered[i] ||
			    r->matched[i] ||
			    rule_search(book, rule, buf_span(&ascii), &at) !=
				    SIGHTING_SURE)
				continue;
			r->matched[i] = true;
			p = file_written_in(r->j, file);
			if ((merely_found(p) && !rule->found) ||
			    !writer_fits(rule, &p->attribution.writer) ||
			    !judge_wants(r->j, p->version.number))
				continue;
			f = judge_add(r->j, rule, p, file->path,
				      digest_span(&file->hash));
			f->text = excerpt(buf_span(&ascii), at);
			f->detail = xstrdup("among bytes that are not text, so "
					    "its origin is not known");
		}
	}
	buf_release(&ascii);
}

static void judge_file(struct line_judge *r, const struct tree_file *f)
{
	const struct rulebook *book = r->j->out->book;
	bool is_text = text_load(&r->now, r->j, f);

	for (size_t i = 0; i < book->rules.n; i++) {
		r->covered[i] = rule_covers_file(&book->rules.v[i],
						 r->j->skill->route, f->path);
		r->matched[i] = false;
	}
	if (str_eq(r->now.fault, BLOB_FORGOTTEN))
		judge_skip(r->j, f->path, "its content was forgotten");
	else if (!is_text && str_eq(f->path, SKILL_FILE))
		judge_skip(r->j, f->path, "it looks binary");
	r->s.end = 0;
	while (!judge_is_late(r->j) && next_statement(&r->s, &r->now.lines))
		judge_statement(r);
	if (!is_text || utf16_marked(buf_span(&r->now.bytes)))
		judge_bytes(r, f);
	text_release(&r->now);
	table_release(&r->texts, text_free);
	r->texts = (struct table){ 0 };
}

static bool has_wanted_lines(const struct judge *j, size_t file)
{
	EACH (run, j->page->state.map.v[file])
		if (judge_wants(j, run->birth == BIRTH_KEPT ? run->from.version
							    : j->skill->number))
			return true;
	/* A file without lines is wanted with the version that changed it. */
	return !j->out->only || (j->page->state.map.v[file].written &&
				 judge_wants(j, j->skill->number));
}

void judge_lines(struct judge *j)
{
	const struct tree *tree = &j->page->state.tree;
	struct line_judge r = {
		.j = j,
		.counts = xcalloc(j->out->book->rules.n, sizeof(size_t)),
		.covered = xcalloc(j->out->book->rules.n, sizeof(bool)),
		.matched = xcalloc(j->out->book->rules.n, sizeof(bool)),
	};

	for (; r.file < tree->n && !judge_is_late(j); r.file++) {
		const struct tree_file *f = &tree->v[r.file];

		if (f->type == TREE_LARGE)
			judge_skip(j, f->path,
				   "it is over the limit of 16 MiB");
		else if (f->type == TREE_UNREAD)
			judge_skip(j, f->path, "it could not be read");
		else if (tree_has_content(f) && has_wanted_lines(j, r.file))
			judge_file(&r, f);
	}
	buf_release(&r.s.text);
	buf_release(&r.s.as_run);
	free(r.counts);
	free(r.covered);
	free(r.matched);
}
