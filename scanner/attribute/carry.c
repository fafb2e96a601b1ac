#include "scanner/attribute/carry.h"

#include "scanner/attribute/nearest.h"
#include "scanner/base/utf8.h"
#include "scanner/text/diff.h"

/* Lines that left, and that came, are compared up to this many bytes each. */
#define POOL_MAX (2 * MIB)

/* The percentage that an edited line keeps of the one that it replaces. */
#define EDIT_SHARE 40

/* And of what that line does not have in common with the lines around it. */
#define OWN_SHARE 10

/* Unchanged lines this near a removed one show what is only their template. */
#define AROUND ((size_t)2)

struct stray {
	size_t offset, length; /* in the pool's text */
	struct line_id id;
	enum birth birth; /* of a line with the same text */
	size_t twin;	  /* the next with the same text, counted from 1 */
};

struct pool {
	struct stray *v;
	size_t n, cap;
	struct buf text;
};

struct carrier {
	struct carry *c;
	struct state *after;
	struct pool left, came, stayed;
	size_t recent;	       /* how many of `left` the version before had */
	struct table departed; /* files that are gone, by content */
};

struct content {
	struct buf bytes;
	struct lines lines;
};

void state_release(struct state *s)
{
	tree_release(&s->tree);
	linemap_release(&s->map);
}

static void content_load(struct content *content, const struct carry *c,
			 const struct tree_file *f)
{
	*content = (struct content){ 0 };
	if (tree_has_content(f))
		c->load(c->context, &f->hash, &content->bytes);
	lines_init(&content->lines, buf_span(&content->bytes));
}

static void content_release(struct content *content)
{
	lines_release(&content->lines);
	buf_release(&content->bytes);
}

static void pool_add(struct pool *p, struct span line, struct line_id id,
		     enum birth birth)
{
	line = span_trim(utf8_unmarked(line));
	if (p->text.n + line.n + p->n * sizeof(*p->v) > POOL_MAX)
		return;
	PUSH(*p, (struct stray){ p->text.n, line.n, id, birth, 0 });
	buf_add(&p->text, line);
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

static struct line_id birthplace(const struct state *s,
				 const struct tree_file *f, size_t line)
{
	return linemap_birthplace(
		&s->map,
		(struct line_id){ s->version, (size_t)(f - s->tree.v), line });
}

static void keep_file(struct file_map *to, const struct state *before,
		      const struct tree_file *f)
{
	size_t file = (size_t)(f - before->tree.v);

	if (file < before->map.n)
		EACH (run, before->map.v[file])
			file_map_add(to, BIRTH_KEPT, run->count,
				     birthplace(before, f, run->first));
}

/* Adds the lines of `b` around the place where some were removed. */
static void add_stayed(struct carrier *k, const struct lines *b,
		       const size_t *pairs, size_t from, size_t to)
{
	for (size_t j = from - MIN(from, AROUND); j < MIN(to + AROUND, b->n);
	     j++)
		if (pairs[j] != DIFF_NONE)
			pool_add(&k->stayed, b->v[j], (struct line_id){ 0 },
				 BIRTH_KEPT);
}

static void diff_file(struct carrier *k, struct tree_pair at,
		      struct file_map *to)
{
	struct file_change change = { at.b ? at.b->path : at.a->path, 0, 0 };
	const struct state *before = k->c->before;
	struct content a, b;
	size_t *pairs, i = 0, gap = 0;

	content_load(&a, k->c, at.a);
	content_load(&b, k->c, at.b);
	pairs = diff_pair(&a.lines, &b.lines);
	for (size_t j = 0; j <= b.lines.n; j++) {
		size_t old = j < b.lines.n ? pairs[j] : a.lines.n;
		struct line_id here = { k->after->version, at.j - 1, j };

		if (old == DIFF_NONE) {
			file_map_add(to, BIRTH_NEW, 1, here);
			pool_add(&k->came, b.lines.v[j], here, BIRTH_NEW);
			change.added++;
			continue;
		}
		if (i < old)
			add_stayed(k, &b.lines, pairs, gap, j);
		gap = j + 1;
		for (; i < old; i++, change.removed++)
			pool_add(&k->left, a.lines.v[i],
				 birthplace(before, at.a, i), BIRTH_KEPT);
		if (j < b.lines.n)
			file_map_add(to, BIRTH_KEPT, 1,
				     birthplace(before, at.a, i++));
	}
	PUSH(k->c->changes, change);
	free(pairs);
	content_release(&a);
	content_release(&b);
}

static void carry_file(struct carrier *k, struct tree_pair at)
{
	const struct state *before = k->c->before;
	const struct tree_file *renamed = NULL;
	struct file_map to = { 0 };

	if (at.b && !at.a)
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
}

/* Lines that come back are written anew, and bring their origins along. */
static void add_earlier(struct carrier *k, const struct state *earlier)
{
	EACH (f, earlier->tree) {
		struct content old;

		if (tree_same_file(f, tree_find(&k->c->before->tree, f->path)))
			continue;
		content_load(&old, k->c, f);
		for (size_t i = 0; i < old.lines.n; i++)
			pool_add(&k->left, old.lines.v[i],
				 birthplace(earlier, f, i), BIRTH_EDITED);
		content_release(&old);
	}
}

/* The lines of `left` from `first` up to `end`, which are of one version. */
struct candidates {
	size_t first, end;
	struct nearest nearest;
};

static void candidates_init(struct candidates *c, const struct carrier *k,
			    size_t first, size_t end)
{
	*c = (struct candidates){ first,
				  end,
				  { .draft.scheme = k->c->scheme } };
	for (size_t i = first; i < end; i++)
		nearest_add(&c->nearest, pool_text(&k->left, &k->left.v[i]));
	if (!first)
		EACH (s, k->stayed)
			nearest_add(&c->nearest, pool_text(&k->stayed, s));
	nearest_finish(&c->nearest);
}

static const struct stray *find_edited(const struct carrier *k,
				       const struct candidates *c,
				       struct span text)
{
	struct neighbour near;

	if (!text.n || c->first == c->end)
		return NULL;
	near = nearest_find(&c->nearest, text);
	if (!near.phrase || near.share < EDIT_SHARE ||
	    near.own_share < OWN_SHARE || near.line >= c->end - c->first)
		return NULL;
	return &k->left.v[c->first + near.line];
}

/* Finds the line that left for each that came. The same text goes in order. */
static struct line_run *find_sources(struct carrier *k)
{
	struct line_run *found = xcalloc(k->came.n, sizeof(*found));
	struct candidates recent, earlier;
	struct map texts = { 0 };

	for (size_t i = k->left.n; i; i--) {
		struct stray *s = &k->left.v[i - 1];
		uint64_t *first =
			map_at(&texts, hash_bytes(pool_text(&k->left, s)));

		s->twin = *first;
		*first = i;
	}
	candidates_init(&recent, k, 0, k->recent);
	candidates_init(&earlier, k, k->recent, k->left.n);
	for (size_t i = 0; i < k->came.n; i++) {
		struct span text = pool_text(&k->came, &k->came.v[i]);
		uint64_t *same = map_at(&texts, hash_bytes(text));
		const struct stray *old;

		if (*same) {
			found[i].birth = k->left.v[*same - 1].birth;
			found[i].from = k->left.v[*same - 1].id;
			*same = k->left.v[*same - 1].twin;
			continue;
		}
		if (!(old = find_edited(k, &recent, text)))
			old = find_edited(k, &earlier, text);
		found[i].birth = old ? BIRTH_EDITED : BIRTH_NEW;
		if (old)
			found[i].from = old->id;
	}
	map_release(&texts);
	nearest_release(&recent.nearest);
	nearest_release(&earlier.nearest);
	return found;
}

static void adopt_strays(struct carrier *k)
{
	struct line_run *found = find_sources(k);
	struct linemap *map = &k->after->map;

	for (size_t i = 0; i < k->came.n;) {
		size_t file = k->came.v[i].id.file;
		struct file_map to = { .written = map->v[file].written };

		for (size_t line = 0; line < file_map_lines(&map->v[file]);
		     line++) {
			struct line_run run = linemap_line(map, file, line);

			if (i < k->came.n && k->came.v[i].id.file == file &&
			    k->came.v[i].id.line == line)
				run = found[i++];
			file_map_add(&to, run.birth, 1, run.from);
		}
		free(map->v[file].v);
		map->v[file] = to;
	}
	free(found);
}

static void restore_maps(const struct carry *c, struct state *after)
{
	EACH (f, after->tree) {
		const struct tree_file *old =
			tree_find(&c->earlier->tree, f->path);
		struct file_map *map = &after->map.v[f - after->tree.v];

		if (!tree_has_content(old) ||
		    !digest_eq(&old->hash, &f->hash) ||
		    tree_same_file(f, tree_find(&c->before->tree, f->path)))
			continue;
		map->n = 0;
		keep_file(map, c->earlier, old);
	}
}

void carry_lines(struct carry *c, struct state *after)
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
	if (c->earlier && c->restoring)
		restore_maps(c, after);
	table_release(&k.departed, NULL);
	pool_release(&k.left);
	pool_release(&k.came);
	pool_release(&k.stayed);
}
