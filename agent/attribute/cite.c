#include "agent/attribute/cite.h"

#include "agent/record/locator.h"
#include "agent/store/blob.h"
#include "agent/store/select.h"
#include "agent/store/transcript.h"
#include "scanner/base/path.h"
#include "scanner/text/plain.h"

struct listed_source {
	struct cited cited;
	size_t index; /* among the result's sources, counted from 1; or 0 */
	/* For a skill: */
	struct digest content;
	struct nearest lines;
	struct line_numbers numbers; /* of those lines, in the file */
	bool indexed;
	bool cut;    /* the file goes on past those lines */
	bool stored; /* it stands for just the lines that its version added */
};

static void listing_free(void *value)
{
	struct listed_source *l = value;

	if (!l->index)
		cited_release(&l->cited);
	nearest_release(&l->lines);
	free(l->numbers.v);
	free(l);
}

void citer_release(struct citer *c)
{
	table_release(&c->listed, listing_free);
	attribution_release(&c->result);
	free(c->unlisted);
}

bool cite_is_unlisted(struct citer *c, const struct place *place)
{
	if (place->kind != SOURCE_TOOL)
		return false;
	if (!c->unlisted)
		c->unlisted = place_of(c->recorder, &input_unlisted).locator;
	return str_eq(place->locator, c->unlisted);
}

bool cite_is_self(struct citer *c, const struct place *place)
{
	struct version holder = { 0 };
	bool self =
		place->skill_file &&
		select_holder(c->recorder->store, place->skill_file, &holder) &&
		holder.skill == c->delta->version.skill;

	version_release(&holder);
	return self;
}

static void set_skill(struct listed_source *l, const struct version *v,
		      const struct tree *tree, const struct tree_file *f)
{
	free(l->cited.locator);
	l->cited.locator = xformat("%s@%lld", v->name, (long long)v->number);
	l->cited.kind = SOURCE_SKILL;
	l->cited.skill = v->skill;
	l->cited.version = v->number;
	l->cited.file = (size_t)(f - tree->v);
	if (tree_has_content(f))
		l->content = f->hash;
}

/* Makes it a recorded skill's file as of `time`, if it is one. */
static void resolve_skill(struct store *s, struct listed_source *l,
			  const char *path, const char *if_folder, int64_t time)
{
	struct version holder = { 0 }, v = { 0 };
	struct version_files state = { 0 };
	const struct tree_file *f = NULL;

	if (select_holder(s, path, &holder) &&
	    version_standing_at(s, holder.skill, time, &v) &&
	    version_read_files(s, &v, &state) == 0) {
		const char *name = path_below(path, holder.path);

		f = tree_find(&state.tree, name && *name ? name : if_folder);
	}
	if (f)
		set_skill(l, &v, &state.tree, f);
	version_files_release(&state);
	version_release(&holder);
	version_release(&v);
}

/* `file` is the one being written, for a source that is a whole folder. */
static struct listed_source *listing_of(struct citer *c, int64_t session,
					const struct source *source,
					const char *file, int64_t time)
{
	struct store *s = c->recorder->store;
	const struct place *p = &source->place;
	char *key = xformat("%lld %d %lld %s//%s", (long long)session, p->kind,
			    p->skill_file ? (long long)time : 0, p->locator,
			    p->skill_file ? file : "");
	struct listed_source *l = table_get(&c->listed, span_of(key));

	if (!l) {
		l = xcalloc(1, sizeof(*l));
		l->cited = (struct cited){ .kind = p->kind,
					   .locator = xstrdup(p->locator),
					   .time = source->at.time,
					   .transcript = transcript_path(
						   s, source->at.transcript),
					   .offset = source->at.offset };
		session_get(s, session, &l->cited.reader);
		if (p->skill_file)
			resolve_skill(s, l, p->skill_file, file, time);
		table_put(&c->listed, span_of(key), l);
	}
	free(key);
	return l;
}

/* NULL if the record is damaged there. */
static struct listed_source *listing_of_stored(struct citer *c,
					       struct stored_file at)
{
	struct listed_source *l = table_get(&c->listed, KEY(at));
	struct store *s = c->recorder->store;
	struct version_files state = { 0 };
	struct version v = { 0 };

	if (!l && version_get(s, at.skill, at.version, &v) &&
	    version_read_files(s, &v, &state) == 0 && at.file < state.tree.n) {
		l = xcalloc(1, sizeof(*l));
		l->cited.time = v.written;
		l->stored = true;
		set_skill(l, &v, &state.tree, &state.tree.v[at.file]);
		table_put(&c->listed, KEY(at), l);
	}
	version_files_release(&state);
	version_release(&v);
	return l;
}

/* The result takes over the strings. */
static size_t list(struct citer *c, struct listed_source *l)
{
	if (!l->index) {
		PUSH(c->result.sources, l->cited);
		l->index = c->result.sources.n;
	}
	return l->index - 1;
}

static void drop_lines(void *context, void *value)
{
	struct listed_source *l = value;

	(void)context;
	nearest_release(&l->lines);
	free(l->numbers.v);
	l->lines = (struct nearest){ 0 };
	l->numbers = (struct line_numbers){ 0 };
	l->indexed = false;
}

void cite_drop_lines(struct citer *c)
{
	table_each(&c->listed, drop_lines, NULL);
	c->indexed = 0;
}

static void index_lines(struct citer *c, struct listed_source *l)
{
	struct store *s = c->recorder->store;
	size_t budget = ADDED_TEXT_MAX, size = 0;
	struct version_files state = { 0 };
	struct version v = { 0 };
	struct added a = { 0 };

	if (!l->stored) {
		struct span rest, line;

		blob_read(s, &l->content, &a.content);
		plain_text(buf_span(&a.content), &a.converted, &a.text);
		l->cut = a.text.n > budget;
		rest = span_take(a.text, budget);
		for (size_t i = 0; span_line(&rest, &line); i++)
			PUSH(a, (struct added_line){ i, line, false });
	} else if (version_get(s, l->cited.skill, l->cited.version, &v) &&
		   version_read_files(s, &v, &state) == 0) {
		added_read(&a, s, &state, l->cited.file, &budget);
	}
	EACH (line, a)
		size += line->text.n + 1;
	/* An index takes some forty times the room of its text. */
	if (c->indexed + size > ADDED_TEXT_MAX)
		cite_drop_lines(c);
	c->indexed += size;

	nearest_init(&l->lines, &c->recorder->hasher);
	EACH (line, a) {
		nearest_add(&l->lines, line->text);
		PUSH(l->numbers, line->line);
	}
	nearest_finish(&l->lines);
	l->indexed = true;
	added_release(&a);
	version_files_release(&state);
	version_release(&v);
}

/* Fills `out` with the skill's lines that a line of the delta is made from. */
static bool find_lines(struct citer *c, struct listed_source *l, size_t line,
		       struct line_numbers *out)
{
	if (!l || !l->cited.skill)
		return false;
	if (!l->indexed)
		index_lines(c, l);
	nearest_parts(&l->lines, span_of(c->delta->lines.v[line].text),
		      &c->recorder->anchors, out);
	EACH (found, *out)
		*found = l->numbers.v[*found];
	return out->n;
}

/* One for each line that it is from, or else one that names no line. */
static void add_citations(struct citer *c, size_t line, struct listed_source *l,
			  const struct line_numbers *from,
			  struct citation grades)
{
	grades.file = c->delta->lines.v[line].file;
	grades.line = c->delta->lines.v[line].line;
	grades.count = 1;
	grades.source = list(c, l);
	for (size_t i = 0; i < MAX(from->n, 1); i++) {
		grades.from = from->n ? from->v[i] : LINE_UNKNOWN;
		PUSH(c->result.citations, grades);
	}
}

void cite_line(struct citer *c, size_t line, int64_t session,
	       const struct source *source, struct citation grades)
{
	const struct delta_line *at = &c->delta->lines.v[line];
	const char *file = c->delta->after.tree.v[at->file].path;
	struct line_numbers from = { 0 };
	struct listed_source *l;

	if (cite_is_unlisted(c, &source->place)) {
		c->result.limits |= LIMIT_CALL_SOURCES;
		return;
	}
	l = listing_of(c, session, source, file, source->at.time);
	if (l->cited.skill && !find_lines(c, l, line, &from)) {
		/* By another clock, the time may point to the wrong version. */
		struct listed_source *later = listing_of(
			c, session, source, file, c->delta->version.written);

		if (find_lines(c, later, line, &from))
			l = later;
		else if (l->cut)
			c->result.limits |= LIMIT_SOURCE_TEXT;
		else if (source->mixed)
			return;
	}
	/* Here the stored skill shows which part of a mixed result it was. */
	if (source->mixed && !from.n)
		grades.evidence = EVIDENCE_INFERRED;
	add_citations(c, line, l, &from, grades);
	free(from.v);
}

void cite_locate(struct citer *c, size_t line, struct stored_file file,
		 struct line_numbers *out)
{
	find_lines(c, listing_of_stored(c, file), line, out);
}

void cite_stored(struct citer *c, size_t line, struct stored_file file,
		 struct citation grades)
{
	struct listed_source *l = listing_of_stored(c, file);
	struct line_numbers from = { 0 };

	if (find_lines(c, l, line, &from))
		add_citations(c, line, l, &from, grades);
	free(from.v);
}

void cite_seen(struct citer *c, int64_t session, const struct source *source)
{
	if (!cite_is_unlisted(c, &source->place))
		list(c, listing_of(c, session, source, SKILL_FILE,
				   source->at.time));
}

static int by_source(const void *pa, const void *pb)
{
	const struct citation *a = pa, *b = pb;

	if (a->file != b->file)
		return COMPARE(a->file, b->file);
	if (a->source != b->source)
		return COMPARE(a->source, b->source);
	if (a->line != b->line)
		return COMPARE(a->line, b->line);
	if (a->from != b->from)
		return COMPARE(a->from, b->from);
	return a->link != b->link ? COMPARE(a->link, b->link)
				  : COMPARE(a->evidence, b->evidence);
}

static int by_line(const void *pa, const void *pb)
{
	const struct citation *a = pa, *b = pb;

	return a->file == b->file && a->line != b->line
		       ? COMPARE(a->line, b->line)
		       : by_source(a, b);
}

static bool continues(const struct citation *a, const struct citation *b)
{
	return a->line + a->count == b->line && a->link == b->link &&
	       a->evidence == b->evidence && a->score == b->score &&
	       a->hidden == b->hidden && a->rare == b->rare &&
	       b->from == citation_from(a, b->line);
}

static bool repeats(const struct citation *a, const struct citation *b)
{
	return b->line < a->line + a->count &&
	       (b->from == LINE_UNKNOWN ||
		b->from == citation_from(a, b->line));
}

void cite_finish(struct citer *c)
{
	struct attribution *a = &c->result;
	size_t n = 0;

	SORT(a->citations, by_source);
	EACH (next, a->citations) {
		struct citation *last = n ? &a->citations.v[n - 1] : NULL;
		bool same = last && last->file == next->file &&
			    last->source == next->source;

		if (same && continues(last, next))
			last->count++;
		else if (!same || !repeats(last, next))
			a->citations.v[n++] = *next;
	}
	a->citations.n = n;
	SORT(a->citations, by_line);
}
