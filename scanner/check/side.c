#include "scanner/check/side.h"

#include "scanner/base/path.h"
#include "scanner/text/diff.h"

/* The search of one item. */
struct item_reading {
	struct side *side;
	const struct repo_item *item;
	struct hit_search search;
	struct table files; /* by name, once one has been asked for */
	char *folder;
};

struct side_reading {
	struct side *side;
	struct item_reading *items;
	struct map roles; /* for each file, a sum over the ways it counts */
};

static uint64_t number_of(const struct checkout_file *f)
{
	return (uintptr_t)f;
}

static bool read_member(void *context, const char *name, struct buf *out)
{
	struct item_reading *r = context;
	struct checkout_file *f;
	struct buf bytes = { 0 };
	bool ok;

	for (size_t i = r->files.n ? SIZE_MAX : 0; i < r->item->names.n; i++)
		table_put(&r->files, span_of(r->item->names.v[i]),
			  r->item->files.v[i]);
	f = table_get(&r->files, span_of(name));
	ok = f && checkout_read(&r->side->files, f, &bytes);
	buf_add(out, buf_span(&bytes));
	buf_release(&bytes);
	return ok;
}

/* All but its bytes that decides which hits a file has in an item. */
static uint64_t role_of(struct item_reading *r, size_t i, bool with_excuse)
{
	const char *name = r->item->names.v[i];
	char *text =
		xformat("%d %d %d %s/%s %s", r->item->kind, r->item->form,
			with_excuse && hit_search_excuses(&r->search, name),
			r->folder, name, r->item->files.v[i]->path);
	uint64_t hash = hash_bytes(span_of(text));

	free(text);
	return hash;
}

static void reading_init(struct side_reading *s, struct side *side,
			 const struct rulebook *book)
{
	*s = (struct side_reading){ .side = side };
	s->items = xcalloc(side->items.list.n + 1, sizeof(*s->items));
	for (size_t i = 0; i < side->items.list.n; i++) {
		const struct repo_item *item = side->items.list.v[i];
		struct item_reading *r = &s->items[i];

		/* Where the clone lies must not decide what a rule excepts. */
		*r = (struct item_reading){
			side, item, .folder = path_join("/", item->folder)
		};
		r->search = (struct hit_search){ .book = book,
						 .kind = item->kind,
						 .folder = r->folder,
						 .context = r };
		if (repo_item_is_folder(&side->items, item)) {
			r->search.files = &item->names;
			r->search.read = read_member;
		}
	}
}

static void reading_release(struct side_reading *s)
{
	for (struct item_reading *r = s->items; r->item; r++) {
		hit_search_release(&r->search);
		table_release(&r->files, NULL);
		free(r->folder);
	}
	free(s->items);
	map_release(&s->roles);
}

/* Whether a test is excused can change only with some file of its item. */
static void sum_roles(struct side_reading *s, const struct table *changed_items)
{
	map_release(&s->roles);
	s->roles = (struct map){ 0 };
	for (struct item_reading *r = s->items; r->item; r++) {
		bool changed = table_get(changed_items, span_of(r->folder));

		for (size_t i = 0; i < r->item->files.n; i++)
			*map_at(&s->roles, number_of(r->item->files.v[i])) +=
				role_of(r, i, changed);
	}
}

static void keep_hits(struct item_reading *r, struct checkout_file *f,
		      const char *name, struct span bytes, size_t line)
{
	struct hits hits;

	hits_find(&hits, &r->search, name, bytes);
	if (hits.limited && !f->problem)
		f->problem =
			xformat("a rule matches %d lines, and no more were "
				"searched",
				HITS_MAX);
	EACH (hit, hits) {
		hit->line = line ? line : hit->line;
		PUSH(r->side->hits,
		     (struct placed_hit){ *hit, f, r->item, 0, false });
	}
	hits.n = 0;
	hits_release(&hits);
}

/* `wanted` has the paths to search, unless it is NULL. */
static void search_items(struct side_reading *s, const struct table *wanted)
{
	struct buf bytes = { 0 };

	for (struct item_reading *r = s->items; r->item; r++)
		for (size_t i = 0; i < r->item->files.n; i++) {
			struct checkout_file *f = r->item->files.v[i];
			const char *name = r->item->names.v[i];

			if (wanted && !table_get(wanted, span_of(f->path)))
				continue;
			EACH (c, r->item->commands)
				keep_hits(r, f, name, buf_span(&c->text),
					  c->line);
			if (r->item->form != FORM_SETTINGS &&
			    checkout_read(&s->side->files, f, &bytes))
				keep_hits(r, f, name, buf_span(&bytes), 0);
		}
	buf_release(&bytes);
}

/* Of one hit that was found under several names, the loudest comes first. */
static int by_place(const void *x, const void *y)
{
	const struct placed_hit *a = x, *b = y;
	int order = strcmp(a->file->path, b->file->path);

	order = order ? order : COMPARE(a->hit.line, b->hit.line);
	order = order ? order : strcmp(a->hit.id, b->hit.id);
	return order ? order : COMPARE(a->hit.excuse, b->hit.excuse);
}

static void placed_hit_release(struct placed_hit *h)
{
	free(h->hit.lines.v);
	free(h->hit.text);
	buf_release(&h->hit.statement);
}

static void sort_hits(struct side *s)
{
	size_t n = 0;

	SORT(s->hits, by_place);
	EACH (h, s->hits) {
		const struct placed_hit *last = n ? &s->hits.v[n - 1] : NULL;

		if (last && last->file == h->file &&
		    last->hit.line == h->hit.line &&
		    str_eq(last->hit.id, h->hit.id))
			placed_hit_release(h);
		else
			s->hits.v[n++] = *h;
	}
	s->hits.n = n;
}

/* Sets `old_line` in the hits from `first` to `end`, which are of one file. */
static void pair_lines(struct side *head, struct side *base,
		       struct placed_hit *first, const struct placed_hit *end)
{
	struct checkout_file *old =
		checkout_at(&base->files, first->file->path);
	struct buf before = { 0 }, after = { 0 };
	struct lines a, b;
	size_t *pairs;

	if (old && old->type == CHECKOUT_FILE)
		checkout_read(&base->files, old, &before);
	checkout_read(&head->files, first->file, &after);
	lines_init(&a, buf_span(&before));
	lines_init(&b, buf_span(&after));
	pairs = diff_pair(&a, &b);
	for (struct placed_hit *h = first; h < end; h++)
		if (h->hit.line && h->hit.line <= b.n &&
		    pairs[h->hit.line - 1] != DIFF_NONE)
			h->old_line = pairs[h->hit.line - 1] + 1;
	free(pairs);
	lines_release(&a);
	lines_release(&b);
	buf_release(&before);
	buf_release(&after);
}

/* How near a hit of the base must be, to account for one of the head. */
enum nearness { SAME_LINE, SAME_FILE, SAME_NAME, ANYWHERE, NEARNESSES };

struct hit_queue {
	VEC(struct placed_hit *) list;
};

static void make_key(struct buf *key, const struct placed_hit *h, size_t line,
		     enum nearness near, bool excused)
{
	buf_resize(key, 0);
	buf_addf(key, "%s %d %zu %s", h->hit.id, excused,
		 near == SAME_LINE ? line : 0,
		 near <= SAME_FILE   ? h->file->path
		 : near == SAME_NAME ? h->file->name
				     : "");
}

static void free_queue(void *q)
{
	free(((struct hit_queue *)q)->list.v);
	free(q);
}

/*
 * Among bytes that are no text, a rule's first match hides any others. So such
 * a hit is old only in a file that is as it was.
 */
static bool may_pair(struct side *head, const struct placed_hit *h,
		     const struct placed_hit *old)
{
	return h->hit.line || checkout_same(&head->files, h->file, old->file);
}

/* Each hit of the base accounts for one, so a further copy is new. */
static void pair_hits(struct side *head, struct side *base, enum nearness near)
{
	struct table waiting = { 0 };
	struct buf key = { 0 };
	struct hit_queue *q;

	EACH (h, base->hits) {
		if (h->old)
			continue;
		make_key(&key, h, h->hit.line, near, h->hit.excuse);
		if (!(q = table_get(&waiting, buf_span(&key))))
			table_put(&waiting, buf_span(&key),
				  q = xcalloc(1, sizeof(*q)));
		PUSH(q->list, h);
	}
	EACH (h, head->hits) {
		make_key(&key, h, h->old_line, near, h->hit.excuse);
		q = h->old ? NULL : table_get(&waiting, buf_span(&key));
		if (q && q->list.n &&
		    may_pair(head, h, q->list.v[q->list.n - 1]))
			h->old = q->list.v[--q->list.n]->old = true;
	}
	table_release(&waiting, free_queue);
	buf_release(&key);
}

static void mark_old_hits(struct side *head, struct side *base)
{
	for (size_t i = 0, end = 0; base->hits.n && i < head->hits.n; i = end) {
		while (end < head->hits.n &&
		       head->hits.v[end].file == head->hits.v[i].file)
			end++;
		pair_lines(head, base, &head->hits.v[i], &head->hits.v[end]);
	}
	for (enum nearness near = SAME_LINE; near < NEARNESSES; near++)
		pair_hits(head, base, near);
}

/* Adds the paths whose bytes differ, or that only one side uses. */
static void find_changes(struct side *head, struct side *base,
			 struct table *out)
{
	EACH (f, head->files.files) {
		struct checkout_file *old =
			(*f)->used ? checkout_at(&base->files, (*f)->path)
				   : NULL;

		if ((*f)->used &&
		    !(old && old->used && checkout_same(&head->files, *f, old)))
			table_add(out, span_of((*f)->path));
	}
	EACH (old, base->files.files) {
		const struct checkout_file *f =
			(*old)->used ? checkout_at(&head->files, (*old)->path)
				     : NULL;

		if ((*old)->used && !(f && f->used))
			table_add(out, span_of((*old)->path));
	}
}

/* Adds the paths that count differently on the other side. */
static void find_new_roles(const struct side_reading *s,
			   const struct side_reading *other, struct table *out)
{
	for (const struct item_reading *r = s->items; r->item; r++)
		EACH (f, r->item->files) {
			const struct checkout_file *twin =
				checkout_at(&other->side->files, (*f)->path);

			if (!twin ||
			    map_get(&s->roles, number_of(*f)) !=
				    map_get(&other->roles, number_of(twin)))
				table_add(out, span_of((*f)->path));
		}
}

static void find_changed_items(const struct side_reading *s,
			       const struct table *changed, struct table *out)
{
	for (const struct item_reading *r = s->items; r->item; r++)
		EACH (f, r->item->files)
			if (table_get(changed, span_of((*f)->path)))
				table_add(out, span_of(r->folder));
}

/*
 * Adds to `changed` the files that joined or left an item. A second round adds
 * the tests of changed items that gained or lost their excuse.
 */
static void compare_roles(struct side_reading *now, struct side_reading *then,
			  struct table *changed)
{
	struct table items = { 0 };

	for (int round = 0; round < 2; round++) {
		sum_roles(now, &items);
		sum_roles(then, &items);
		find_new_roles(now, then, changed);
		find_new_roles(then, now, changed);
		find_changed_items(now, changed, &items);
		find_changed_items(then, changed, &items);
	}
	table_release(&items, NULL);
}

void side_search(struct side *head, struct side *base,
		 const struct rulebook *book)
{
	struct side_reading now, then;
	struct table *changed = &head->changed;

	reading_init(&now, head, book);
	if (base) {
		reading_init(&then, base, book);
		find_changes(head, base, changed);
		if (changed->n)
			compare_roles(&now, &then, changed);
	}
	search_items(&now, base ? changed : NULL);
	sort_hits(head);
	if (base && head->hits.n) {
		search_items(&then, changed);
		sort_hits(base);
		mark_old_hits(head, base);
	}
	if (base)
		reading_release(&then);
	reading_release(&now);
}

void side_release(struct side *s)
{
	EACH (h, s->hits)
		placed_hit_release(h);
	free(s->hits.v);
	table_release(&s->changed, NULL);
	repo_items_release(&s->items);
	checkout_release(&s->files);
}
