#include "scanner/tree/linemap_diff.h"

#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/match/nearest.h"
#include "scanner/text/diff.h"
#include "scanner/text/plain.h"

/*
 * So many removed lines, and so many added lines, are kept to find the lines
 * that moved. Edits are looked for in POOL_TEXT bytes of each.
 */
#define POOL_LINES 300000
#define POOL_TEXT (2 * MIB)

/* A SKILL.md has this extra room, so that no other file crowds it out. */
#define POOL_RESERVE (MIB / 4)

/* The search takes memory by the word, so a word costs at least this. */
#define WORD_COST 6

/* Lines this short have no phrase, and count against a limit of their own. */
#define SHORT_LINE 2
#define POOL_SHORT_LINES 40000

/* The most runs in a version's line map. */
#define RUNS_MAX 400000

/* The percentage that an edited line keeps of the one that it replaces. */
#define EDIT_SHARE 40

/* The percentage that an edit keeps of the old line's unique grams. */
#define UNIQUE_SHARE 10

/* So many unchanged lines beside a removed one show what is a template. */
#define CONTEXT_LINES ((size_t)2)

struct pool_line {
	uint64_t hash;
	struct line_id id;
	uint32_t offset, length; /* in the pool's text, if that had room */
	enum line_change change; /* what an added line with this text becomes */
	uint32_t next_same : 31; /* the next with this text, plus 1 */
	bool unread : 1;	 /* its text did not fit in the pool */
};

struct pool {
	struct pool_line *v;
	size_t n, cap;
	struct buf text;
	size_t spent, short_lines;
	bool offered; /* was given a line that is not blank */
	bool unread;  /* has a line without its text */
	bool refused; /* had no room for a line that is not blank */
};

struct mapper {
	struct linemap_diff *diff;
	struct version_files *after;
	struct pool removed, added, context_lines;
	struct table deleted; /* files that are gone, by content hash */
	size_t runs;	      /* runs added since the last thin_map() */
};

struct content {
	struct buf bytes, converted;
	struct span text;
};

void version_files_release(struct version_files *s)
{
	tree_release(&s->tree);
	linemap_release(&s->map);
}

static void content_load(struct content *content,
			 const struct linemap_diff *diff,
			 const struct tree_file *f)
{
	*content = (struct content){ 0 };
	if (tree_has_content(f))
		diff->load(diff->context, &f->hash, &content->bytes);
	plain_text(buf_span(&content->bytes), &content->converted,
		   &content->text);
}

static void content_release(struct content *content)
{
	buf_release(&content->converted);
	buf_release(&content->bytes);
}

/* A line costs its bytes, or more if it has many words for its length. */
static size_t line_cost(struct span line)
{
	size_t words = 0;

	if (line.n <= SHORT_LINE)
		return 0;
	for (size_t i = 0; i < line.n; i++)
		words += (unsigned char)line.p[i] >= 0xe0 ||
			 (is_alnum(line.p[i]) &&
			  (!i || !is_alnum(line.p[i - 1]))) ||
			 (line.p[i] == ' ' && i && line.p[i - 1] & 0x80);
	return MAX(line.n, words * WORD_COST) + sizeof(struct pool_line);
}

/* Returns the new line for the caller to fill in; NULL if there is no room. */
static struct pool_line *pool_add(struct pool *p, const struct tree_file *f,
				  struct span line)
{
	size_t reserve = f && str_eq(f->path, SKILL_FILE) ? POOL_RESERVE : 0;
	struct pool_line s = { .offset = (uint32_t)p->text.n };
	size_t cost;

	line = span_trim(utf8_skip_bom(line));
	p->offered |= line.n > 0;
	if (line.n <= SHORT_LINE ? p->short_lines == POOL_SHORT_LINES
				 : p->n - p->short_lines >=
					   POOL_LINES + reserve / sizeof(s)) {
		p->refused |= line.n > 0;
		return NULL;
	}
	p->short_lines += line.n <= SHORT_LINE;
	cost = line_cost(line);
	s.hash = hash_bytes(line);
	s.unread = p->spent + cost > POOL_TEXT + reserve;
	p->unread |= s.unread;
	if (!s.unread) {
		p->spent += cost;
		s.length = (uint32_t)line.n;
		buf_add(&p->text, line);
	}
	PUSH(*p, s);
	return &p->v[p->n - 1];
}

static void pool_release(struct pool *p)
{
	free(p->v);
	buf_release(&p->text);
}

static struct span pool_text(const struct pool *p, const struct pool_line *s)
{
	return span_take(span_skip(buf_span(&p->text), s->offset), s->length);
}

static struct line_id first_written(const struct version_files *s,
				    const struct tree_file *f, size_t line)
{
	return linemap_first_written(
		&s->map,
		(struct line_id){ s->version, (size_t)(f - s->tree.v), line });
}

/* Adds lines of an older version's file, unchanged. */
static void keep_lines(struct file_map *to, const struct version_files *old,
		       const struct tree_file *f, size_t line, size_t count)
{
	size_t file = (size_t)(f - old->tree.v);

	for (size_t end = line + count, n; line < end; line += n) {
		n = MIN(MAX(linemap_run_rest(&old->map, file, line), 1),
			end - line);
		file_map_add(to, LINE_KEPT, n, first_written(old, f, line));
	}
}

static void keep_file(struct file_map *to, const struct version_files *old,
		      const struct tree_file *f)
{
	size_t file = (size_t)(f - old->tree.v);

	if (file < old->map.n)
		keep_lines(to, old, f, 0, file_map_lines(&old->map.v[file]));
}

/* Pools removed lines, which start at line `first` of an older file. */
static void pool_removed(struct mapper *m, const struct version_files *old,
			 const struct tree_file *f, size_t first,
			 struct span text)
{
	for (struct span line; span_line(&text, &line); first++) {
		struct pool_line *s = pool_add(&m->removed, f, line);

		if (!s)
			continue;
		s->id = first_written(old, f, first);
		/* Lines that come back are written anew, with their origins. */
		s->change = old == m->diff->before ? LINE_KEPT : LINE_EDITED;
	}
}

static void pool_added(struct mapper *m, struct line_id at, struct span text)
{
	for (struct span line; span_line(&text, &line); at.line++) {
		struct pool_line *s =
			pool_add(&m->added, &m->after->tree.v[at.file], line);

		if (s)
			s->id = at;
	}
}

static void pool_context(struct mapper *m, struct span text)
{
	struct span line;

	while (m->context_lines.spent < POOL_TEXT / 4 &&
	       !m->context_lines.unread && span_line(&text, &line))
		pool_add(&m->context_lines, NULL, line);
}

/* The file of the earlier version that `f` is a restoration of, or NULL. */
static const struct tree_file *restored_from(const struct linemap_diff *diff,
					     const struct tree_file *f)
{
	const struct tree_file *old =
		diff->earlier && diff->restoring && f
			? tree_find(&diff->earlier->tree, f->path)
			: NULL;

	return tree_has_content(old) && digest_eq(&old->hash, &f->hash) ? old
									: NULL;
}

static void diff_file(struct mapper *m, struct tree_pair at,
		      struct file_map *to)
{
	struct file_change change = { at.b ? at.b->path : at.a->path, 0, 0 };
	struct line_id here = { m->after->version, at.j - 1, 0 };
	const struct linemap_diff *diff = m->diff;
	const struct tree_file *restored = restored_from(diff, at.b);
	/* No line can have moved unless the skill has files on both sides. */
	bool may_move =
		m->after->tree.n && (diff->before->tree.n ||
				     (diff->earlier && diff->earlier->tree.n));
	struct diff_walk w = { 0 };
	struct content a, b;
	struct diff runs;
	size_t old = 0;

	content_load(&a, diff, at.a);
	content_load(&b, diff, at.b);
	diff_find(&runs, a.text, b.text);
	while (diff_next(&w, &runs, a.text, b.text)) {
		size_t removed = text_lines(w.removed);
		size_t added = text_lines(w.added), same = text_lines(w.same);

		if (may_move && removed) {
			pool_context(m, text_tail(w.before, CONTEXT_LINES));
			pool_context(m, text_head(w.same, CONTEXT_LINES));
			pool_removed(m, diff->before, at.a, old, w.removed);
		}
		if (may_move && !restored)
			pool_added(m, here, w.added);
		if (!restored)
			file_map_add(to, LINE_NEW, added, here);
		if (!restored && same)
			keep_lines(to, diff->before, at.a, old + removed, same);
		change.removed += removed;
		change.added += added;
		old += removed + same;
		here.line += added + same;
	}
	if (restored)
		keep_file(to, diff->earlier, restored);
	if (runs.approximate)
		m->diff->limits |= LIMIT_DIFF;
	PUSH(m->diff->changes, change);
	diff_release(&runs);
	content_release(&a);
	content_release(&b);
}

static void thin_map(struct mapper *m)
{
	if (linemap_thin(&m->after->map, RUNS_MAX))
		m->diff->limits |= LIMIT_LINE_MAP;
	m->runs = 0;
}

static void map_file(struct mapper *m, struct tree_pair at)
{
	const struct version_files *before = m->diff->before;
	const struct tree_file *renamed = NULL;
	struct file_map to = { 0 };

	if (at.b && !at.a && !restored_from(m->diff, at.b))
		renamed = table_get(&m->deleted, digest_span(&at.b->hash));
	if (tree_same_file(at.a, at.b)) {
		keep_file(&to, before, at.a);
	} else if (at.b && renamed) {
		keep_file(&to, before, renamed);
		PUSH(m->diff->changes,
		     (struct file_change){ at.b->path, file_map_lines(&to),
					   0 });
	} else {
		diff_file(m, at, &to);
	}
	if (!at.b)
		return;
	if (!tree_same_file(at.a, at.b))
		to.written = at.b->written;
	PUSH(m->after->map, to);
	m->runs += to.n;
	if (m->runs > RUNS_MAX / 8)
		thin_map(m);
}

/* The removed line that an added line was made from. */
struct predecessor {
	const struct pool_line *line; /* NULL if there is none */
	enum line_change change;
};

/* Pairs added and removed lines with the same text, in their order. */
static void find_moves(struct mapper *m, struct predecessor *previous)
{
	struct map texts = { 0 };

	for (size_t i = m->removed.n; i; i--) {
		struct pool_line *s = &m->removed.v[i - 1];
		uint64_t *first = map_at(&texts, s->hash);

		s->next_same = *first & INT32_MAX;
		*first = i;
	}
	for (size_t i = 0; i < m->added.n; i++) {
		size_t same = map_get(&texts, m->added.v[i].hash);
		const struct pool_line *s =
			same ? &m->removed.v[same - 1] : NULL;

		if (!s)
			continue;
		previous[i] = (struct predecessor){ s, s->change };
		*map_at(&texts, s->hash) = s->next_same;
	}
	map_release(&texts);
}

/* Finds the added lines that are edits of removed lines `first` to `end`. */
static void find_edits(const struct mapper *m, struct predecessor *previous,
		       size_t first, size_t end)
{
	VEC(const struct pool_line *) candidates = { 0 };
	struct nearest nearest;
	size_t i = 0;

	while (i < m->added.n && (previous[i].line || !m->added.v[i].length))
		i++;
	if (i == m->added.n || first == end)
		return;

	nearest_init(&nearest, m->diff->hasher);
	for (const struct pool_line *s = m->removed.v + first;
	     s < m->removed.v + end; s++)
		if (s->length) {
			PUSH(candidates, s);
			nearest_add(&nearest, pool_text(&m->removed, s));
		}
	if (!first)
		EACH (s, m->context_lines)
			nearest_add(&nearest, pool_text(&m->context_lines, s));
	nearest_finish(&nearest);

	for (; candidates.n && i < m->added.n; i++) {
		struct span text = pool_text(&m->added, &m->added.v[i]);
		struct nearest_line near;

		if (previous[i].line || !text.n)
			continue;
		near = nearest_find(&nearest, text);
		if (near.phrase && near.share >= EDIT_SHARE &&
		    near.unique_share >= UNIQUE_SHARE &&
		    near.line < candidates.n)
			previous[i] =
				(struct predecessor){ candidates.v[near.line],
						      LINE_EDITED };
	}
	nearest_release(&nearest);
	free(candidates.v);
}

/* Might a line that counts as new come from a removed one that did not fit? */
static bool may_have_missed(const struct mapper *m,
			    const struct predecessor *previous)
{
	if (!m->removed.offered)
		return false;
	for (size_t i = 0; i < m->added.n; i++) {
		const struct pool_line *s = &m->added.v[i];

		if (!previous[i].line &&
		    (s->unread || (s->length && m->removed.refused) ||
		     (s->length > SHORT_LINE && m->removed.unread)))
			return true;
	}
	return m->added.refused;
}

/*
 * Applies the pairs to the map of the file that added line `i` is in. Returns
 * the index of the first added line of the next file.
 */
static size_t apply_to_file(struct mapper *m,
			    const struct predecessor *previous, size_t i)
{
	size_t file = m->added.v[i].id.file;
	struct file_map *from = &m->after->map.v[file];
	struct file_map to = { .written = from->written };

	EACH (run, *from) {
		size_t line = run->first, end = run->first + run->count;

		for (; i < m->added.n && m->added.v[i].id.file == file &&
		       m->added.v[i].id.line < end;
		     i++) {
			if (!previous[i].line)
				continue;
			file_map_add(&to, LINE_NEW,
				     m->added.v[i].id.line - line, run->from);
			file_map_add(&to, previous[i].change, 1,
				     previous[i].line->id);
			line = m->added.v[i].id.line + 1;
		}
		file_map_add(&to, run->change, end - line, run->from);
	}
	free(from->v);
	*from = to;
	return i;
}

void linemap_diff(struct linemap_diff *diff, struct version_files *after)
{
	struct mapper m = { .diff = diff, .after = after };
	struct tree_pair at = { 0 };
	size_t recent; /* how many removed lines are from `before` */

	EACH (f, diff->before->tree)
		if (tree_has_content(f) && !tree_find(&after->tree, f->path))
			table_put(&m.deleted, digest_span(&f->hash), f);
	while (tree_next_pair(&at, &diff->before->tree, &after->tree))
		map_file(&m, at);
	recent = m.removed.n;
	if (diff->earlier && m.added.n)
		EACH (f, diff->earlier->tree) {
			struct content old;

			if (tree_same_file(
				    f, tree_find(&diff->before->tree, f->path)))
				continue;
			content_load(&old, diff, f);
			pool_removed(&m, diff->earlier, f, 0, old.text);
			content_release(&old);
		}

	if (m.removed.n && m.added.n) {
		struct predecessor *previous =
			xcalloc(m.added.n, sizeof(*previous));

		find_moves(&m, previous);
		find_edits(&m, previous, 0, recent);
		find_edits(&m, previous, recent, m.removed.n);
		if (may_have_missed(&m, previous))
			diff->limits |= LIMIT_CHANGED_LINES;
		for (size_t i = 0; i < m.added.n;)
			i = apply_to_file(&m, previous, i);
		free(previous);
	}
	thin_map(&m);
	table_release(&m.deleted, NULL);
	pool_release(&m.removed);
	pool_release(&m.added);
	pool_release(&m.context_lines);
}
