#include "agent/attribute/cite.h"

#include "agent/record/locator.h"
#include "agent/store/blob.h"
#include "agent/store/copy.h"
#include "agent/store/select.h"
#include "agent/store/transcript.h"
#include "scanner/base/path.h"
#include "scanner/text/plain.h"

/* A source that has been looked up, and may or may not be in the result yet. */
struct cited_source {
	struct cited cited;
	size_t index; /* among the result's sources, counted from 1; or 0 */
	/* For a skill: */
	struct digest content;
	struct nearest lines;
	struct line_numbers numbers; /* in the file, of each of `lines` */
	bool indexed;
	bool cut;    /* the file goes on past `lines` */
	bool stored; /* `lines` has only those that its version added */
};

static void cited_source_free(void *value)
{
	struct cited_source *src = value;

	if (!src->index)
		cited_release(&src->cited);
	nearest_release(&src->lines);
	free(src->numbers.v);
	free(src);
}

void citer_init(struct citer *c, struct recorder *r, const struct delta *d)
{
	*c = (struct citer){ .recorder = r, .delta = d };
}

void citer_release(struct citer *c)
{
	table_release(&c->sources, cited_source_free);
	map_release(&c->files);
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

/*
 * The newest version of the item that a place is in. A file may have become an
 * item only after it was read, as when an instruction file comes to import it.
 */
static bool find_item(struct store *s, const struct place *p, struct version *v)
{
	char *real;

	*v = (struct version){ 0 };
	if (p->skill_file)
		return select_enclosing(s, p->skill_file, v);
	if (p->kind != SOURCE_FILE || p->locator[0] != '/')
		return false;
	real = path_real(p->locator);
	if (version_at_path(s, real, v) && v->kind == KIND_SKILL)
		version_release(v);
	free(real);
	return v->skill;
}

bool cite_is_self(struct citer *c, const struct place *place)
{
	struct version enclosing;
	bool self = find_item(c->recorder->store, place, &enclosing) &&
		    enclosing.skill == c->delta->version.skill;

	version_release(&enclosing);
	return self;
}

/* A skill is cited as NAME@N, and any other item as the file that it is. */
static void set_version(const struct citer *c, struct cited *cited,
			const struct version *v)
{
	cited->skill = v->skill;
	cited->version = v->number;
	if (v->kind == KIND_SKILL) {
		free(cited->locator);
		cited->locator =
			xformat("%s@%lld", v->name, (long long)v->number);
		cited->kind = SOURCE_SKILL;
		return;
	}
	cited->kind = SOURCE_FILE;
	if (!cited->locator) {
		struct place p = place_of(
			c->recorder, &(struct input){ SOURCE_FILE, v->path });

		cited->locator = xstrdup(p.locator);
		place_release(&p);
	}
}

static void set_skill(const struct citer *c, struct cited_source *src,
		      const struct version *v, const struct tree *tree,
		      const struct tree_file *f)
{
	set_version(c, &src->cited, v);
	src->cited.file = (size_t)(f - tree->v);
	if (tree_has_content(f))
		src->content = f->hash;
}

/* As find_item(), but remembered, since it is asked for each cited line. */
static bool is_unmarked_item(struct citer *c, const struct place *p)
{
	uint64_t *known =
		map_at(&c->files, hash_bytes(span_of(p->locator)) | 1);
	struct version v = { 0 };

	if (!*known)
		*known = 1 + find_item(c->recorder->store, p, &v);
	version_release(&v);
	return *known > 1;
}

/*
 * Finds or makes the entry for a source. One in a recorded skill becomes that
 * skill's file as of `time`; `file` is used if the source is the whole folder.
 */
static struct cited_source *get_source(struct citer *c, int64_t session,
				       const struct source *source,
				       const char *file, int64_t time)
{
	struct store *s = c->recorder->store;
	const struct place *p = &source->place;
	bool is_item = p->skill_file || is_unmarked_item(c, p);
	char *key = xformat("%lld %d %d %lld %s//%s//%s", (long long)session,
			    p->kind, p->claimed, is_item ? (long long)time : 0,
			    p->locator, p->skill_file ? file : "",
			    p->through.locator ? p->through.locator : "");
	struct cited_source *src = table_get(&c->sources, span_of(key));
	struct version enclosing = { 0 }, v = { 0 };
	struct version_files files = { 0 };

	if (src)
		goto out;
	src = xcalloc(1, sizeof(*src));
	src->cited = (struct cited){ .kind = p->kind,
				     .locator = xstrdup(p->locator),
				     .through = input_copy(&p->through),
				     .claimed = p->claimed,
				     .time = source->at.time,
				     .transcript = transcript_path(
					     s, source->at.transcript),
				     .offset = source->at.offset };
	session_get(s, session, &src->cited.reader);
	table_put(&c->sources, span_of(key), src);
	if (is_item && find_item(s, p, &enclosing) &&
	    version_live_at(s, enclosing.skill, time, &v) &&
	    version_read_files(s, &v, &files) == 0) {
		const struct tree_file *f = tree_main(&files.tree);

		if (v.kind == KIND_SKILL) {
			const char *name =
				path_below(p->skill_file, enclosing.path);

			f = tree_find(&files.tree, name && *name ? name : file);
		} else if (!tree_has_content(f)) {
			f = NULL;
		}

		if (f)
			set_skill(c, src, &v, &files.tree, f);
	}
	version_files_release(&files);
	version_release(&enclosing);
	version_release(&v);
out:
	free(key);
	return src;
}

/* Finds or makes the entry for a stored file. NULL if the record is damaged. */
static struct cited_source *get_stored(struct citer *c, struct stored_file at)
{
	struct cited_source *src = table_get(&c->sources, KEY(at));
	struct store *s = c->recorder->store;
	struct version_files files = { 0 };
	struct version v = { 0 };

	if (!src && version_get(s, at.skill, at.version, &v) &&
	    version_read_files(s, &v, &files) == 0 && at.file < files.tree.n) {
		src = xcalloc(1, sizeof(*src));
		src->cited.time = v.written;
		src->stored = true;
		set_skill(c, src, &v, &files.tree, &files.tree.v[at.file]);
		table_put(&c->sources, KEY(at), src);
	}
	version_files_release(&files);
	version_release(&v);
	return src;
}

/* Returns the source's index in the result, which takes over its strings. */
static size_t list_source(struct citer *c, struct cited_source *src)
{
	struct store *s = c->recorder->store;

	if (!src->index) {
		if (src->cited.skill &&
		    copy_item(s, src->cited.skill) ==
			    copy_item(s, c->delta->version.skill))
			src->cited.same = SAME_ITEM;
		PUSH(c->result.sources, src->cited);
		src->index = c->result.sources.n;
	}
	return src->index - 1;
}

static void drop_lines(void *context, void *value)
{
	struct cited_source *src = value;

	(void)context;
	nearest_release(&src->lines);
	free(src->numbers.v);
	src->lines = (struct nearest){ 0 };
	src->numbers = (struct line_numbers){ 0 };
	src->indexed = false;
}

void cite_drop_lines(struct citer *c)
{
	table_each(&c->sources, drop_lines, NULL);
	c->indexed = 0;
}

static void index_lines(struct citer *c, struct cited_source *src)
{
	struct store *s = c->recorder->store;
	size_t budget = ADDED_TEXT_MAX, size = 0;
	struct version_files files = { 0 };
	struct version v = { 0 };
	struct added_lines a = { 0 };

	if (!src->stored) {
		struct span rest, line;

		blob_read(s, &src->content, &a.content);
		plain_text(buf_span(&a.content), &a.converted, &a.text);
		src->cut = a.text.n > budget;
		rest = span_take(a.text, budget);
		for (size_t i = 0; span_line(&rest, &line); i++)
			PUSH(a, (struct added_line){ i, line, false });
	} else if (version_get(s, src->cited.skill, src->cited.version, &v) &&
		   version_read_files(s, &v, &files) == 0) {
		added_read(&a, s, &files, src->cited.file, &budget);
	}
	EACH (line, a)
		size += line->text.n + 1;
	/* An index takes some forty times the room of its text. */
	if (c->indexed + size > ADDED_TEXT_MAX)
		cite_drop_lines(c);
	c->indexed += size;

	nearest_init(&src->lines, &c->recorder->hasher);
	EACH (line, a) {
		nearest_add(&src->lines, line->text);
		PUSH(src->numbers, line->line);
	}
	nearest_finish(&src->lines);
	src->indexed = true;
	added_release(&a);
	version_files_release(&files);
	version_release(&v);
}

/* Fills `out` with the skill's lines that a line of the delta is made from. */
static bool find_lines(struct citer *c, struct cited_source *src, size_t line,
		       struct line_numbers *out)
{
	if (!src || !src->cited.skill)
		return false;
	if (!src->indexed)
		index_lines(c, src);
	nearest_parts(&src->lines, span_of(c->delta->lines.v[line].text),
		      &c->recorder->anchors, out);
	EACH (number, *out)
		*number = src->numbers.v[*number];
	return out->n;
}

/* Adds a citation for each of the source's lines, or one that names no line. */
static void add_citations(struct citer *c, size_t line,
			  struct cited_source *src,
			  const struct line_numbers *from,
			  struct citation grades)
{
	grades.file = c->delta->lines.v[line].file;
	grades.line = c->delta->lines.v[line].line;
	grades.count = 1;
	grades.source = list_source(c, src);
	/* Within an item, a line that is plainly copied is the same line. */
	if (src->cited.same && from->n && grades.link == LINK_STRONG)
		grades.evidence = EVIDENCE_RECORDED;
	for (size_t i = 0; i < MAX(from->n, 1); i++) {
		grades.from = from->n ? from->v[i] : LINE_UNKNOWN;
		PUSH(c->result.citations, grades);
	}
}

/* Returns the source that was cited, or NULL. */
static struct cited_source *cite_source(struct citer *c, size_t line,
					int64_t session,
					const struct source *source,
					struct citation grades)
{
	const struct delta_line *at = &c->delta->lines.v[line];
	const char *file = c->delta->after.tree.v[at->file].path;
	struct line_numbers from = { 0 };
	struct cited_source *src;

	if (cite_is_unlisted(c, &source->place)) {
		c->result.limits |= LIMIT_CALL_SOURCES;
		return NULL;
	}
	src = get_source(c, session, source, file, source->at.time);
	if (src->cited.skill && !find_lines(c, src, line, &from)) {
		/* A time by another clock may point to the wrong version. */
		struct cited_source *later = get_source(
			c, session, source, file, c->delta->version.written);

		if (find_lines(c, later, line, &from))
			src = later;
		else if (src->cut)
			c->result.limits |= LIMIT_SOURCE_TEXT;
		else if (source->mixed && src->cited.kind == SOURCE_SKILL)
			return NULL;
	}
	/* In a mixed result, only a skill's own lines show the true source. */
	if (source->mixed && !from.n)
		grades.evidence = EVIDENCE_INFERRED;
	add_citations(c, line, src, &from, grades);
	free(from.v);
	return src;
}

void cite_line(struct citer *c, size_t line, int64_t session,
	       const struct source *source, struct citation grades)
{
	cite_source(c, line, session, source, grades);
}

void cite_pipe(struct citer *c, size_t line, const struct call_write *pipe,
	       const struct place *from, struct citation grades)
{
	struct source source = { .place = *from, .at = pipe->at };
	const struct cited_source *src =
		cite_source(c, line, pipe->session, &source, grades);

	if (src &&
	    (pipe->scope != SCOPE_PATH || (pipe->flags & CALL_WRITE_FOLDER)))
		c->result.sources.v[src->index - 1].bulk = true;
}

/* With a `file` of SIZE_MAX, the source stands for all unchanged files. */
static size_t list_same(struct citer *c, const struct version *from,
			size_t file, enum sameness same)
{
	const uint64_t key[] = { (uint64_t)from->seq, file, same, 0 };
	struct cited_source *src = table_get(&c->sources, KEY(key));

	if (!src) {
		src = xcalloc(1, sizeof(*src));
		src->cited = (struct cited){
			.time = from->written,
			.file = file == SIZE_MAX ? 0 : file,
			.same = same,
			.all_files = file == SIZE_MAX,
		};
		set_version(c, &src->cited, from);
		table_put(&c->sources, KEY(key), src);
	}
	return list_source(c, src);
}

void cite_same_files(struct citer *c, const struct version *from,
		     enum sameness same)
{
	list_same(c, from, SIZE_MAX, same);
}

void cite_same_lines(struct citer *c, const struct version *from, size_t file,
		     enum sameness same, struct citation where)
{
	where.source = list_same(c, from, file, same);
	where.link = LINK_STRONG;
	where.evidence = EVIDENCE_RECORDED;
	where.score = 100;
	PUSH(c->result.citations, where);
}

void cite_locate(struct citer *c, size_t line, struct stored_file file,
		 struct line_numbers *out)
{
	find_lines(c, get_stored(c, file), line, out);
}

void cite_stored(struct citer *c, size_t line, struct stored_file file,
		 struct citation grades)
{
	struct cited_source *src = get_stored(c, file);
	struct line_numbers from = { 0 };

	if (find_lines(c, src, line, &from))
		add_citations(c, line, src, &from, grades);
	free(from.v);
}

void cite_seen(struct citer *c, int64_t session, const struct source *source)
{
	if (!cite_is_unlisted(c, &source->place))
		list_source(c, get_source(c, session, source, SKILL_FILE,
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

void cite_finish(struct citer *c)
{
	struct attribution *a = &c->result;
	size_t n = 0;

	SORT(a->citations, by_source);
	EACH (next, a->citations) {
		struct citation *last = n ? &a->citations.v[n - 1] : NULL;
		bool same = last && last->file == next->file &&
			    last->source == next->source;
		size_t end = same ? last->line + last->count : 0;
		bool in_step =
			same && next->from == citation_from(last, next->line);

		/* Lengthen the last citation, or drop a repeat of it. */
		if (in_step && next->line == end && last->link == next->link &&
		    last->evidence == next->evidence &&
		    last->score == next->score &&
		    last->hidden == next->hidden &&
		    last->rare_phrases == next->rare_phrases)
			last->count += next->count;
		else if (next->line >= end ||
			 (!in_step && next->from != LINE_UNKNOWN))
			a->citations.v[n++] = *next;
	}
	a->citations.n = n;
	SORT(a->citations, by_line);
}
