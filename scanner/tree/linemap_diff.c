#include "scanner/tree/linemap_diff.h"

#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/match/nearest.h"
#include "scanner/text/diff.h"
#include "scanner/text/plain.h"

/*
 * Of the lines that left, and of those that came, this many are kept to find
 * the ones that moved. Edits are looked for in this many bytes of them.
 */
#define POOL_LINES 300000
#define POOL_TEXT (2 * MIB)

/* So that no other file can crowd a SKILL.md out, it has this much more. */
#define POOL_RESERVE (MIB / 4)

/* The search takes memory by the word, so none counts as fewer bytes. */
#define WORD_COST 6

/* Lines this short have no phrase, and a room of their own. */
#define SHORT_LINE 2
#define POOL_SHORT_LINES 40000

/* The runs in a version's line map. */
#define RUNS_MAX 400000

/* The percentage that an edited line keeps of the one that it replaces. */
#define EDIT_SHARE 40

/* And of what that line does not have in common with the lines around it. */
#define OWN_SHARE 10

/* Unchanged lines this near a removed one show what is only their template. */
#define AROUND ((size_t)2)

struct stray {
	uint64_t hash;
	struct line_id id;
	uint32_t offset, length; /* in the pool's text, if that had room */
	enum birth birth;	 /* of a line with the same text */
	uint32_t twin : 31;	 /* the next with the same text, from 1 */
	bool unread : 1;	 /* there was no room */
};

struct pool {
	struct stray *v;
	size_t n, cap;
	struct buf text;
	size_t spent, short_lines;
	/* Of the lines that are not blank, some were: */
	bool offered, unread, refused;
};

struct carrier {
	struct linemap_diff *c;
	struct version_files *after;
	struct pool left, came, stayed;
	size_t recent;	       /* how many of `left` the version before had */
	struct table departed; /* files that are gone, by content */
	size_t runs;	       /* added to the map since it was last counted */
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

static void content_load(struct content *content, const struct linemap_diff *c,
			 const struct tree_file *f)
{
	*content = (struct content){ 0 };
	if (tree_has_content(f))
		c->load(c->context, &f->hash, &content->bytes);
	plain_text(buf_span(&content->bytes), &content->converted,
		   &content->text);
}

static void content_release(struct content *content)
{
	buf_release(&content->converted);
	buf_release(&content->bytes);
}

/* Its bytes, or more if its words are short or of a script without spaces. */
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
	return MAX(line.n, words * WORD_COST) + sizeof(struct stray);
}

/* Returns the line's place, for the caller to fill in; or NULL. */
static struct stray *pool_add(struct pool *p, const struct tree_file *f,
			      struct span line)
{
	size_t reserve = f && str_eq(f->path, SKILL_FILE) ? POOL_RESERVE : 0;
	struct stray s = { .offset = (uint32_t)p->text.n };
	size_t cost;

	line = span_trim(utf8_unmarked(line));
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

static struct span pool_text(const struct pool *p, const struct stray *s)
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

/* Adds lines of an older state as they are. */
static void keep_lines(struct file_map *to, const struct version_files *old,
		       const struct tree_file *f, size_t line, size_t count)
{
	size_t file = (size_t)(f - old->tree.v);

	for (size_t end = line + count, n; line < end; line += n) {
		n = MIN(MAX(linemap_run_rest(&old->map, file, line), 1),
			end - line);
		file_map_add(to, BIRTH_KEPT, n, first_written(old, f, line));
	}
}

static void keep_file(struct file_map *to, const struct version_files *old,
		      const struct tree_file *f)
{
	size_t file = (size_t)(f - old->tree.v);

	if (file < old->map.n)
		keep_lines(to, old, f, 0, file_map_lines(&old->map.v[file]));
}

/* `text` starts at line `first` of a file of an older state. */
static void add_left(struct carrier *k, const struct version_files *old,
		     const struct tree_file *f, size_t first, struct span text)
{
	for (struct span line; span_line(&text, &line); first++) {
		struct stray *s = pool_add(&k->left, f, line);

		if (!s)
			continue;
		s->id = first_written(old, f, first);
		/* Lines that come back are written anew, with their origins. */
		s->birth = old == k->c->before ? BIRTH_KEPT : BIRTH_EDITED;
	}
}

static void add_came(struct carrier *k, struct line_id at, struct span text)
{
	for (struct span line; span_line(&text, &line); at.line++) {
		struct stray *s =
			pool_add(&k->came, &k->after->tree.v[at.file], line);

		if (s)
			s->id = at;
	}
}

static void add_stayed(struct carrier *k, struct span text)
{
	struct span line;

	while (k->stayed.spent < POOL_TEXT / 4 && !k->stayed.unread &&
	       span_line(&text, &line))
		pool_add(&k->stayed, NULL, line);
}

/* The file of the earlier version that `f` is a restoration of, or NULL. */
static const struct tree_file *restored_from(const struct linemap_diff *c,
					     const struct tree_file *f)
{
	const struct tree_file *old =
		c->earlier && c->restoring && f
			? tree_find(&c->earlier->tree, f->path)
			: NULL;

	return tree_has_content(old) && digest_eq(&old->hash, &f->hash) ? old
									: NULL;
}

static void diff_file(struct carrier *k, struct tree_pair at,
		      struct file_map *to)
{
	struct file_change change = { at.b ? at.b->path : at.a->path, 0, 0 };
	struct line_id here = { k->after->version, at.j - 1, 0 };
	const struct linemap_diff *c = k->c;
	const struct tree_file *restored = restored_from(c, at.b);
	/* No line can have moved unless the skill has files on both sides. */
	bool may_move =
		k->after->tree.n &&
		(c->before->tree.n || (c->earlier && c->earlier->tree.n));
	struct diff_walk w = { 0 };
	struct content a, b;
	struct diff diff;
	size_t old = 0;

	content_load(&a, c, at.a);
	content_load(&b, c, at.b);
	diff_find(&diff, a.text, b.text);
	while (diff_next(&w, &diff, a.text, b.text)) {
		size_t removed = text_lines(w.removed);
		size_t added = text_lines(w.added), same = text_lines(w.same);

		if (may_move && removed) {
			add_stayed(k, text_tail(w.before, AROUND));
			add_stayed(k, text_head(w.same, AROUND));
			add_left(k, c->before, at.a, old, w.removed);
		}
		if (may_move && !restored)
			add_came(k, here, w.added);
		if (!restored)
			file_map_add(to, BIRTH_NEW, added, here);
		if (!restored && same)
			keep_lines(to, c->before, at.a, old + removed, same);
		change.removed += removed;
		change.added += added;
		old += removed + same;
		here.line += added + same;
	}
	if (restored)
		keep_file(to, c->earlier, restored);
	if (diff.rough)
		k->c->limits |= LIMIT_DIFF;
	PUSH(k->c->changes, change);
	diff_release(&diff);
	content_release(&a);
	content_release(&b);
}

static void thin_map(struct carrier *k)
{
	if (linemap_thin(&k->after->map, RUNS_MAX))
		k->c->limits |= LIMIT_LINE_MAP;
	k->runs = 0;
}

static void carry_file(struct carrier *k, struct tree_pair at)
{
	const struct version_files *before = k->c->before;
	const struct tree_file *renamed = NULL;
	struct file_map to = { 0 };

	if (at.b && !at.a && !restored_from(k->c, at.b))
		renamed = table_get(&k->departed, digest_span(&at.b->hash));
	if (tree_same_file(at.a, at.b)) {
		keep_file(&to, before, at.a);
	} else if (at.b && renamed) {
		keep_file(&to, before, renamed);
		PUSH(k->c->changes,
		     (struct file_change){ at.b->path, file_map_lines(&to),
					   0 });
	} else {
		diff_file(k, at, &to);
	}
	if (!at.b)
		return;
	if (!tree_same_file(at.a, at.b))
		to.written = at.b->written;
	PUSH(k->after->map, to);
	k->runs += to.n;
	if (k->runs > RUNS_MAX / 8)
		thin_map(k);
}

static void add_earlier(struct carrier *k, const struct version_files *earlier)
{
	EACH (f, earlier->tree) {
		struct content old;

		if (tree_same_file(f, tree_find(&k->c->before->tree, f->path)))
			continue;
		content_load(&old, k->c, f);
		add_left(k, earlier, f, 0, old.text);
		content_release(&old);
	}
}

/* The lines of `left` that are of one version, and that may have been edited.
 */
struct candidates {
	VEC(const struct stray *) lines;
	struct nearest nearest;
};

static void candidates_init(struct candidates *c, const struct carrier *k,
			    size_t first, size_t end)
{
	*c = (struct candidates){ 0 };
	nearest_init(&c->nearest, k->c->hasher);
	for (size_t i = first; i < end; i++) {
		const struct stray *s = &k->left.v[i];

		if (!s->length)
			continue;
		PUSH(c->lines, s);
		nearest_add(&c->nearest, pool_text(&k->left, s));
	}
	if (!first)
		EACH (s, k->stayed)
			nearest_add(&c->nearest, pool_text(&k->stayed, s));
	nearest_finish(&c->nearest);
}

static void candidates_release(struct candidates *c)
{
	nearest_release(&c->nearest);
	free(c->lines.v);
}

static const struct stray *find_edited(const struct candidates *c,
				       struct span text)
{
	struct neighbour near = nearest_find(&c->nearest, text);

	if (!near.phrase || near.share < EDIT_SHARE ||
	    near.own_share < OWN_SHARE || near.line >= c->lines.n)
		return NULL;
	return c->lines.v[near.line];
}

/* The line that left for one that came. */
struct source_line {
	const struct stray *stray; /* NULL if there is none */
	enum birth birth;
};

/* The same text goes in order. */
static void find_moves(struct carrier *k, struct source_line *found)
{
	struct map texts = { 0 };

	for (size_t i = k->left.n; i; i--) {
		struct stray *s = &k->left.v[i - 1];
		uint64_t *first = map_at(&texts, s->hash);

		s->twin = *first & INT32_MAX;
		*first = i;
	}
	for (size_t i = 0; i < k->came.n; i++) {
		size_t same = map_get(&texts, k->came.v[i].hash);
		const struct stray *s = same ? &k->left.v[same - 1] : NULL;

		if (!s)
			continue;
		found[i] = (struct source_line){ s, s->birth };
		*map_at(&texts, s->hash) = s->twin;
	}
	map_release(&texts);
}

/* Among the lines of `left` from `first` up to `end`. */
static void find_edits(const struct carrier *k, struct source_line *found,
		       size_t first, size_t end)
{
	struct candidates c;
	size_t i = 0;

	while (i < k->came.n && (found[i].stray || !k->came.v[i].length))
		i++;
	if (i == k->came.n || first == end)
		return;
	candidates_init(&c, k, first, end);
	for (; c.lines.n && i < k->came.n; i++) {
		struct span text = pool_text(&k->came, &k->came.v[i]);

		if (!found[i].stray && text.n)
			found[i] = (struct source_line){ find_edited(&c, text),
							 BIRTH_EDITED };
	}
	candidates_release(&c);
}

/* Might a line that counts as new have come from one that left? */
static bool may_have_missed(const struct carrier *k,
			    const struct source_line *found)
{
	if (!k->left.offered)
		return false;
	for (size_t i = 0; i < k->came.n; i++) {
		const struct stray *s = &k->came.v[i];

		if (!found[i].stray &&
		    (s->unread || (s->length && k->left.refused) ||
		     (s->length > SHORT_LINE && k->left.unread)))
			return true;
	}
	return k->came.refused;
}

/* Rewrites the map of the file that line `i` of `came` is in. Returns the
 * first line of the next file. */
static size_t adopt_in_file(struct carrier *k, const struct source_line *found,
			    size_t i)
{
	size_t file = k->came.v[i].id.file;
	struct file_map *from = &k->after->map.v[file];
	struct file_map to = { .written = from->written };

	EACH (run, *from) {
		size_t line = run->first, end = run->first + run->count;

		for (; i < k->came.n && k->came.v[i].id.file == file &&
		       k->came.v[i].id.line < end;
		     i++) {
			if (!found[i].stray)
				continue;
			file_map_add(&to, BIRTH_NEW,
				     k->came.v[i].id.line - line, run->from);
			file_map_add(&to, found[i].birth, 1,
				     found[i].stray->id);
			line = k->came.v[i].id.line + 1;
		}
		file_map_add(&to, run->birth, end - line, run->from);
	}
	free(from->v);
	*from = to;
	return i;
}

static void adopt_strays(struct carrier *k)
{
	struct source_line *found = xcalloc(k->came.n, sizeof(*found));

	find_moves(k, found);
	find_edits(k, found, 0, k->recent);
	find_edits(k, found, k->recent, k->left.n);
	if (may_have_missed(k, found))
		k->c->limits |= LIMIT_CHANGED_LINES;
	for (size_t i = 0; i < k->came.n;)
		i = adopt_in_file(k, found, i);
	free(found);
}

void linemap_diff(struct linemap_diff *c, struct version_files *after)
{
	struct carrier k = { .c = c, .after = after };
	struct tree_pair at = { 0 };

	EACH (f, c->before->tree)
		if (tree_has_content(f) && !tree_find(&after->tree, f->path))
			table_put(&k.departed, digest_span(&f->hash), f);
	while (tree_next_pair(&at, &c->before->tree, &after->tree))
		carry_file(&k, at);
	k.recent = k.left.n;
	if (c->earlier && k.came.n)
		add_earlier(&k, c->earlier);
	if (k.left.n && k.came.n)
		adopt_strays(&k);
	thin_map(&k);
	table_release(&k.departed, NULL);
	pool_release(&k.left);
	pool_release(&k.came);
	pool_release(&k.stayed);
}
