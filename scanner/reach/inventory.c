#include "scanner/reach/inventory.h"

#include <errno.h>
#include <poll.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

#define FOLDERS_PER_POLL 32

/* A folder in the queue of a walk. Its fields are as in inventory_item. */
struct inventory_folder {
	struct node *dir;
	char *path;    /* below the root */
	size_t parent; /* its index in the queue */
	int depth, outer;
	bool linked, has_skill;
};

struct inventory_walk {
	struct inventory *inv;
	struct root_listing *listing;
	VEC(struct inventory_folder) queue;
};

static struct skill_file *file_of(struct inventory *inv,
				  const struct node *node)
{
	struct skill_file *f = table_get(&inv->files, POINTER_KEY(node));
	struct buf *bytes = &inv->scratch;

	if (f)
		return f;
	f = xcalloc(1, sizeof(*f));
	f->path = node_path(node);
	buf_resize(bytes, 0);
	if (file_read(f->path, bytes, SNAPSHOT_FILE_MAX) < 0 && errno != EFBIG)
		f->error = errno;
	f->size = (int64_t)bytes->n;
	frontmatter_parse(&f->front, buf_span(bytes));
	table_put(&inv->files, POINTER_KEY(node), f);
	return f;
}

const struct frontmatter *skill_file_front(struct skill_file *f,
					   const struct dialect *dialect)
{
	struct dialect_reading *reading;
	struct buf bytes = { 0 };

	if (!dialect_matters(dialect, &f->front))
		return &f->front;
	EACH (known, f->readings)
		if ((*known)->dialect == dialect)
			return &(*known)->front;
	reading = xcalloc(1, sizeof(*reading));
	reading->dialect = dialect;
	file_read(f->path, &bytes, SNAPSHOT_FILE_MAX);
	frontmatter_parse_as(&reading->front, buf_span(&bytes), dialect);
	PUSH(f->readings, reading);
	buf_release(&bytes);
	return &reading->front;
}

static void add_error(struct inventory_walk *w, const char *below,
		      const char *cause)
{
	char *path = path_join(w->listing->root, below);

	PUSH(w->listing->errors, xformat("%s: %s", path, cause));
	free(path);
}

static enum item_shape shape_of(const char *name)
{
	if (strcasecmp(name, SKILL_FILE) == 0)
		return str_eq(name, SKILL_FILE) ? SHAPE_SKILL : SHAPE_MISCASED;
	return SHAPE_FLAT;
}

static void descend(struct inventory_walk *w, size_t at, struct node *dir,
		    const struct inventory_item *item, bool is_skill)
{
	struct inventory_folder below = {
		.dir = dir,
		.parent = at,
		.depth = item->depth + 1,
		.outer = is_skill ? item->depth : item->outer,
		.linked = item->linked_folder || item->linked_file
	};

	/* A link may lead back to a folder above. */
	while (at && w->queue.v[at].dir != dir)
		at = w->queue.v[at].parent;
	if (w->queue.v[at].dir == dir || str_eq(path_base(item->path), ".git"))
		return;
	if (item->depth >= INVENTORY_DEPTH_MAX) {
		w->listing->too_deep = true;
		return;
	}
	below.path = xstrdup(item->path);
	PUSH(w->queue, below);
}

/* Within a skill, only another SKILL.md is of interest. */
static bool is_wanted(const struct inventory_item *item,
		      const struct node *node, bool in_skill)
{
	if (!node || node->type != NODE_FILE)
		return item->shape == SHAPE_SKILL || (!node && !in_skill);
	return item->shape != SHAPE_FLAT ||
	       (!in_skill && span_ends(span_of(item->path), ".md"));
}

static void visit(struct inventory_walk *w, size_t at, struct node *child,
		  bool is_skill)
{
	struct inventory_folder here = w->queue.v[at];
	struct inventory_item item = { .shape = shape_of(child->name),
				       .depth = here.depth,
				       .outer = here.outer,
				       .beside_skill = here.has_skill,
				       .linked_folder = here.linked,
				       .linked_file =
					       child->type == NODE_LINK };
	struct node *node =
		item.linked_file
			? mirror_resolve(&w->inv->mirror, here.dir, child->name)
			: child;
	bool in_skill = !w->listing->commands &&
			((is_skill && here.depth) || here.outer > 0);

	item.error = node ? 0 : errno;
	item.path = path_join(here.path, child->name);
	if (node && node->type == NODE_DIR) {
		descend(w, at, node, &item, is_skill);
	} else if (is_wanted(&item, node, in_skill)) {
		if (node && node->type == NODE_FILE)
			item.file = file_of(w->inv, node);
		else
			item.shape = SHAPE_BROKEN;
		if (item.error == EACCES)
			add_error(w, item.path, strerror(item.error));
		PUSH(w->listing->items, item);
		return;
	}
	free(item.path);
}

static bool is_interrupted(struct inventory *inv, size_t folders)
{
	struct pollfd ready = { inv->interrupt, POLLIN, 0 };

	if (inv->interrupt && folders % FOLDERS_PER_POLL == 0)
		inv->interrupted |= poll(&ready, 1, 0) > 0;
	return inv->interrupted;
}

/* Breadth first, so that a limit costs the least likely places. */
static void walk(struct inventory_walk *w)
{
	for (size_t at = 0; at < w->queue.n && !is_interrupted(w->inv, at);
	     at++) {
		struct node *dir = w->queue.v[at].dir;
		int64_t deadline = w->inv->deadline;

		if (at >= INVENTORY_FOLDERS_MAX ||
		    (deadline && w->queue.v[at].depth > 1 &&
		     clock_steady() > deadline)) {
			w->listing->cut = w->queue.v[at].depth;
			w->inv->late |= at < INVENTORY_FOLDERS_MAX;
			break;
		}
		/* An unreadable folder within a skill is no error. */
		if (!mirror_list(&w->inv->mirror, dir) &&
		    w->queue.v[at].outer <= 0)
			add_error(w, w->queue.v[at].path, strerror(dir->error));
		EACH (child, dir->children)
			w->queue.v[at].has_skill |=
				(*child)->type != NODE_MISSING &&
				shape_of((*child)->name) != SHAPE_FLAT;
		/* Following a link may insert children before `child`. */
		for (size_t i = 0; i < dir->children.n; i++) {
			struct node *child = dir->children.v[i];

			if (child->type != NODE_MISSING)
				visit(w, at, child,
				      node_child(dir, SKILL_FILE));
			while (dir->children.v[i] != child)
				i++;
		}
	}
	EACH (folder, w->queue)
		free(folder->path);
	free(w->queue.v);
}

struct mirror *inventory_mirror(struct inventory *inv)
{
	static const struct ignore nothing;

	if (!inv->mirror.root)
		mirror_init(&inv->mirror, &nothing, NULL);
	return &inv->mirror;
}

/* The listing is of the file's folder, and has no other item. */
static void list_file(struct inventory_walk *w)
{
	struct mirror *m = &w->inv->mirror;
	char *name = xstrdup(path_base(w->listing->root));
	struct node *dir, *child;

	path_up(w->listing->root);
	dir = mirror_resolve(m, m->root, w->listing->root);
	if (dir && (child = node_child(dir, name))) {
		char top[] = "";

		PUSH(w->queue, (struct inventory_folder){
				       .dir = dir, .path = top, .outer = -1 });
		visit(w, 0, child, false);
		free(w->queue.v);
	}
	free(name);
}

static const struct root_listing *list(struct inventory *inv, const char *root,
				       bool commands)
{
	struct mirror *m = inventory_mirror(inv);
	struct inventory_walk w = {
		.inv = inv, .listing = table_get(&inv->by_root, span_of(root))
	};
	struct node *dir;

	if (w.listing)
		return w.listing;
	w.listing = xcalloc(1, sizeof(*w.listing));
	w.listing->root = xstrdup(root);
	w.listing->commands = commands;
	table_put(&inv->by_root, span_of(root), w.listing);
	PUSH(inv->listings, w.listing);
	dir = mirror_resolve(m, m->root, root);
	if (dir && dir->type == NODE_FILE && span_ends(span_of(root), ".md") &&
	    shape_of(path_base(root)) == SHAPE_FLAT) {
		list_file(&w);
		return w.listing;
	}
	if (dir && dir->type == NODE_DIR)
		PUSH(w.queue, (struct inventory_folder){ .dir = dir,
							 .path = xstrdup(""),
							 .outer = -1 });
	else if (!dir && errno != ENOENT && errno != ENOTDIR)
		add_error(&w, "", strerror(errno));
	walk(&w);
	return w.listing;
}

const struct root_listing *inventory_list(struct inventory *inv,
					  const char *root)
{
	return list(inv, root, false);
}

void inventory_list_commands(struct inventory *inv, const char *root)
{
	list(inv, root, true);
}

static void file_free(void *value)
{
	struct skill_file *f = value;

	EACH (reading, f->readings) {
		frontmatter_release(&(*reading)->front);
		free(*reading);
	}
	free(f->readings.v);
	frontmatter_release(&f->front);
	free(f->path);
	free(f);
}

static void listing_free(void *value)
{
	struct root_listing *listing = value;

	EACH (item, listing->items)
		free(item->path);
	free(listing->items.v);
	strings_release(&listing->errors);
	free(listing->root);
	free(listing);
}

void inventory_release(struct inventory *inv)
{
	table_release(&inv->files, file_free);
	table_release(&inv->by_root, listing_free);
	free(inv->listings.v);
	buf_release(&inv->scratch);
	mirror_release(&inv->mirror);
}

char *item_name(const struct root_listing *listing,
		const struct inventory_item *item)
{
	char *path = path_join(listing->root, item->path), *name;
	struct span base;

	if (shape_of(path_base(path)) != SHAPE_FLAT)
		path_up(path);
	base = span_of(path_base(path));
	base.n -= item->shape == SHAPE_FLAT ? strlen(".md") : 0;
	name = span_dup(base);
	free(path);
	return name;
}
