#include "agent/record/cite.h"

#include "agent/store/blob.h"
#include "agent/store/select.h"
#include "agent/store/transcript.h"
#include "scanner/attribute/nearest.h"
#include "scanner/base/path.h"
#include "scanner/text/diff.h"

/* The percentage that a line must share with the line it is said to be from. */
#define FROM_SHARE 20

struct listing {
	struct cited cited;
	size_t index; /* among the result's sources, counted from 1; or 0 */
	/* For a skill: */
	struct digest content;
	struct nearest lines;
	bool indexed;
};

static void listing_free(void *value)
{
	struct listing *l = value;

	if (!l->index)
		cited_release(&l->cited);
	nearest_release(&l->lines);
	free(l);
}

void citer_release(struct citer *c)
{
	table_release(&c->listed, listing_free);
	attribution_release(&c->result);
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

/* Makes it a recorded skill's file as of `time`, if it is one. */
static void resolve_skill(struct store *s, struct listing *l, const char *path,
			  const char *if_folder, int64_t time)
{
	struct version holder = { 0 }, v = { 0 };
	struct state state = { 0 };
	const struct tree_file *f = NULL;

	if (select_holder(s, path, &holder) &&
	    version_standing_at(s, holder.skill, time, &v) &&
	    version_state(s, &v, &state) == 0) {
		const char *name = path_below(path, holder.path);

		f = tree_find(&state.tree, name && *name ? name : if_folder);
	}
	if (f) {
		free(l->cited.locator);
		l->cited.locator =
			xformat("%s@%lld", v.name, (long long)v.number);
		l->cited.kind = SOURCE_SKILL;
		l->cited.skill = v.skill;
		l->cited.version = v.number;
		l->cited.file = (size_t)(f - state.tree.v);
		if (tree_has_content(f))
			l->content = f->hash;
	}
	state_release(&state);
	version_release(&holder);
	version_release(&v);
}

/* `file` is the one being written, for a source that is a whole folder. */
static struct listing *listing_of(struct citer *c, int64_t session,
				  const struct source *source, const char *file,
				  int64_t time)
{
	struct store *s = c->recorder->store;
	const struct place *p = &source->place;
	char *key = xformat("%d %lld %s//%s", p->kind,
			    p->skill_file ? (long long)time : 0, p->locator,
			    p->skill_file ? file : "");
	struct listing *l = table_get(&c->listed, span_of(key));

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

/* The result takes over the strings. */
static size_t list(struct citer *c, struct listing *l)
{
	if (!l->index) {
		PUSH(c->result.sources, l->cited);
		l->index = c->result.sources.n;
	}
	return l->index - 1;
}

static size_t find_line(struct citer *c, struct listing *l, const char *text)
{
	struct neighbour near;

	if (!l->indexed) {
		struct buf content = { 0 };
		struct lines lines;

		blob_read(c->recorder->store, &l->content, &content);
		lines_init(&lines,
			   span_take(buf_span(&content), DELTA_TEXT_MAX));
		l->lines.draft.scheme = &c->recorder->scheme;
		EACH (line, lines)
			nearest_add(&l->lines, *line);
		nearest_finish(&l->lines);
		l->indexed = true;
		lines_release(&lines);
		buf_release(&content);
	}
	near = nearest_find(&l->lines, span_of(text));
	return near.share >= FROM_SHARE ? near.line : LINE_UNKNOWN;
}

void cite_line(struct citer *c, size_t line, int64_t session,
	       const struct source *source, struct citation grades)
{
	const struct delta_line *at = &c->delta->lines.v[line];
	const char *file = c->delta->after.tree.v[at->file].path;
	struct listing *l =
		listing_of(c, session, source, file, source->at.time);

	grades.from = l->cited.skill ? find_line(c, l, at->text) : LINE_UNKNOWN;
	if (l->cited.skill && grades.from == LINE_UNKNOWN) {
		/* By another clock, the time may point to the wrong version. */
		struct listing *later = listing_of(c, session, source, file,
						   c->delta->version.written);

		if (later->cited.skill &&
		    (grades.from = find_line(c, later, at->text)) !=
			    LINE_UNKNOWN)
			l = later;
		else if (source->mixed)
			return;
	}
	/* Here the stored skill shows which part of a mixed result it was. */
	if (source->mixed && grades.from == LINE_UNKNOWN)
		grades.evidence = EVIDENCE_INFERRED;
	grades.file = at->file;
	grades.line = at->line;
	grades.count = 1;
	grades.source = list(c, l);
	PUSH(c->result.citations, grades);
}

void cite_seen(struct citer *c, int64_t session, const struct source *source)
{
	list(c, listing_of(c, session, source, SKILL_FILE, source->at.time));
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
	       b->from ==
		       (a->from == LINE_UNKNOWN ? a->from : a->from + a->count);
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
		else if (!same || next->line >= last->line + last->count)
			a->citations.v[n++] = *next;
	}
	a->citations.n = n;
	SORT(a->citations, by_line);
}
