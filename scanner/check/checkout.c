#include "scanner/check/checkout.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/blob_id.h"
#include "scanner/git/excludes.h"
#include "scanner/tree/git_index.h"

/* The mode that git gives a submodule. */
#define MODE_SUBMODULE 0160000

/* A work tree that is being listed: the outermost, or one within it. */
struct work_tree {
	struct checkout *checkout;
	struct checkout_file *top;
	const char *repository;
	struct git_index index;
	struct table folders; /* that hold a tracked file */
	struct git_excludes excludes;
	bool staged; /* its files are taken from the index */
};

/* A folder on the way down. What it ignores is worked out only if asked. */
struct descent {
	struct descent *above; /* NULL at the top of its work tree */
	struct checkout_file *folder;
	struct git_excludes excludes;
	bool known, ignored;
};

static struct checkout_file *add_file(struct checkout *c,
				      struct checkout_file *parent,
				      struct span name, enum checkout_type type)
{
	struct checkout_file *f = xcalloc(1, sizeof(*f));
	size_t above = parent && parent->parent ? strlen(parent->path) + 1 : 0;

	f->path = xcalloc(above + name.n + 1, 1);
	if (above) {
		memcpy(f->path, parent->path, above - 1);
		f->path[above - 1] = '/';
	}
	f->name = memcpy(f->path + above, name.p, name.n);
	f->type = type;
	f->parent = parent;
	if (parent)
		PUSH(parent->children, f);
	PUSH(c->files, f);
	table_put(&c->by_path, span_of(f->path), f);
	return f;
}

void checkout_init(struct checkout *c, const char *top)
{
	*c = (struct checkout){ .top = top };
	c->root = add_file(c, NULL, span_of(""), CHECKOUT_FOLDER);
}

void checkout_release(struct checkout *c)
{
	EACH (f, c->files) {
		free((*f)->path);
		free((*f)->children.v);
		free((*f)->target);
		free((*f)->problem);
		free(*f);
	}
	free(c->files.v);
	table_release(&c->by_path, NULL);
	strings_release(&c->repositories);
}

struct checkout_file *checkout_at(const struct checkout *c, const char *path)
{
	return table_get(&c->by_path, span_of(path));
}

struct checkout_file *checkout_child(const struct checkout *c,
				     const struct checkout_file *folder,
				     struct span name)
{
	struct buf path = { 0 };
	struct checkout_file *f;

	buf_adds(&path, folder->path);
	if (folder->parent)
		buf_addc(&path, '/');
	buf_add(&path, name);
	f = table_get(&c->by_path, buf_span(&path));
	buf_release(&path);
	return f;
}

static int by_path(const void *a, const void *b)
{
	return strcmp((*(struct checkout_file *const *)a)->path,
		      (*(struct checkout_file *const *)b)->path);
}

/* The same files must give the same result, wherever they were listed. */
static void sort_files(struct checkout *c)
{
	SORT(c->files, by_path);
	EACH (f, c->files)
		(*f)->children.n = 0;
	EACH (f, c->files)
		if ((*f)->parent)
			PUSH((*f)->parent->children, *f);
}

static const char *keep_repository(struct checkout *c, const char *common)
{
	strings_add(&c->repositories, common);
	return c->repositories.v[c->repositories.n - 1];
}

/* Is the folder the top of a work tree? Release `out` either way. */
static bool find_inner(const struct checkout *c, const struct checkout_file *f,
		       struct git_layout *out)
{
	char *path = path_join(c->top, f->path);
	bool is = git_layout_around(path, out) && str_eq(out->top, path);

	free(path);
	return is;
}

/* Returns NULL for a path that git would refuse to check out. */
static struct checkout_file *add_path(struct checkout *c,
				      struct checkout_file *at,
				      struct span path, enum checkout_type type)
{
	const char *slash = memrchr(path.p, '/', path.n);
	struct span name =
		span_take(path, slash ? (size_t)(slash - path.p) : 0);
	struct checkout_file *folder =
		slash ? checkout_child(c, at, name) : NULL;

	if (folder && folder->type == CHECKOUT_FOLDER) {
		at = folder;
		path = span_skip(path, name.n + 1);
	}
	while (span_cut(&path, '/', &name)) {
		enum checkout_type wanted = path.n ? CHECKOUT_FOLDER : type;
		struct checkout_file *f;

		if (!name.n || span_in(name, ". .. .git"))
			return NULL;
		f = checkout_child(c, at, name);
		if (f && f->type != wanted)
			return NULL;
		at = f ? f : add_file(c, at, name, wanted);
	}
	return at;
}

static char *add_tree(struct checkout *c, struct checkout_file *at,
		      const char *repository, const struct git_id *id);

static void add_submodule(struct checkout *c, struct checkout_file *f)
{
	struct git_layout l;
	char *problem = NULL;

	f->absent = !find_inner(c, f, &l) ||
		    (problem = add_tree(c, f, keep_repository(c, l.common),
					&f->id));
	git_layout_release(&l);
	free(problem);
}

static struct checkout_file *add_object(struct checkout *c,
					struct checkout_file *at,
					const char *repository,
					const struct git_listed *e)
{
	struct checkout_file *f =
		add_path(c, at, span_of(e->name),
			 S_ISREG(e->mode)   ? CHECKOUT_FILE
			 : S_ISLNK(e->mode) ? CHECKOUT_LINK
					    : CHECKOUT_FOLDER);

	if (!f)
		return NULL;
	f->repository = repository;
	f->id = e->id;
	if (e->mode == MODE_SUBMODULE)
		add_submodule(c, f);
	return f;
}

/* Returns NULL, or why the tree cannot be read, for the caller to free. */
static char *add_tree(struct checkout *c, struct checkout_file *at,
		      const char *repository, const struct git_id *id)
{
	struct git_listing listing;
	char *problem = git_listing_read_deep(repository, id, &listing);

	EACH (e, listing)
		add_object(c, at, repository, e);
	git_listing_release(&listing);
	return problem;
}

int checkout_list_commit(struct checkout *c, const struct git_layout *l,
			 const struct git_id *commit)
{
	char *problem =
		add_tree(c, c->root, keep_repository(c, l->common), commit);
	int rc =
		problem ? error_fault("cannot list commit %s: %s; in a partial "
				      "clone, 'git ls-tree -r %s' fetches it",
				      commit->s, problem, commit->s)
			: 0;

	sort_files(c);
	free(problem);
	return rc;
}

static struct git_id id_of_entry(const struct git_entry *e)
{
	struct git_id id = { 0 };
	struct buf hex = { 0 };

	buf_add_hex(&hex,
		    (struct span){ (const char *)e->hash, sizeof(id.s) / 2 });
	memcpy(id.s, hex.p, hex.n);
	buf_release(&hex);
	return id;
}

/* What a sparse checkout leaves out is not deleted, so git is asked for it. */
static void add_indexed(void *context, struct span path)
{
	struct work_tree *w = context;
	struct checkout *c = w->checkout;
	const struct git_entry *e = table_get(&w->index.tracked, path);
	struct git_listed entry = { .mode = e->mode };
	struct checkout_file *f;
	char *problem, *whole;

	if (!w->staged && !e->sparse)
		return;
	entry.name = span_dup(path);
	entry.id = id_of_entry(e);
	whole = path_join(w->top->path, entry.name);
	f = checkout_at(c, whole)
		    ? NULL
		    : add_object(c, w->top, w->repository, &entry);
	if (f && S_ISDIR(e->mode) &&
	    (problem = add_tree(c, f, w->repository, &entry.id)))
		f->problem = problem;
	free(entry.name);
	free(whole);
}

int checkout_list_index(struct checkout *c, const struct git_layout *l,
			const char *file)
{
	struct work_tree w = { .checkout = c,
			       .top = c->root,
			       .repository = keep_repository(c, l->common),
			       .staged = true };
	const char *problem;

	git_index_read_all(&w.index, l, file);
	problem = w.index.unreadable
			  ? "it is damaged, too large or closed to us"
		  : w.index.split    ? "it is split; run 'git update-index "
				       "--no-split-index'"
		  : w.index.unmerged ? "a conflict is not resolved"
				     : NULL;
	if (problem)
		error_fault("cannot use the index '%s': %s", w.index.file,
			    problem);
	else
		table_each_key(&w.index.tracked, add_indexed, &w);
	sort_files(c);
	git_index_release(&w.index);
	return problem ? -1 : 0;
}

/* Git reads no such file through a link. */
static void read_excludes(struct git_excludes *out, const char *dir,
			  const char *name)
{
	char *path = path_join(dir, name);
	struct buf text = { 0 };
	struct stat st;
	int fd = file_open(AT_FDCWD, path, O_NOFOLLOW, &st);

	if (fd >= 0 && file_read_fd(fd, &text, MIB) == 0)
		git_excludes_add(out, buf_span(&text));
	file_close(fd);
	buf_release(&text);
	free(path);
}

static const char *path_within(const char *path, const struct checkout_file *f)
{
	return f->parent ? path_below(path, f->path) : path;
}

/* Would git ignore `path`, an entry of the folder, if it were not tracked? */
static bool is_ignored(const struct work_tree *w, struct descent *d,
		       const char *path, bool is_folder)
{
	enum git_exclusion result = GIT_UNDECIDED;

	if (!d->known) {
		char *dir = path_join(w->checkout->top, d->folder->path);

		d->known = true;
		d->ignored = d->above &&
			     is_ignored(w, d->above, d->folder->path, true);
		read_excludes(&d->excludes, dir, ".gitignore");
		free(dir);
	}
	if (d->ignored)
		return true;
	for (; d && !result; d = d->above)
		result = git_excludes_match(
			&d->excludes, path_within(path, d->folder), is_folder);
	if (!result)
		result = git_excludes_match(
			&w->excludes, path_within(path, w->top), is_folder);
	return result == GIT_EXCLUDED;
}

static void list_work_tree(struct checkout *c, struct checkout_file *top,
			   const struct git_layout *l);
static void list_folder(struct work_tree *w, struct descent *above,
			struct checkout_file *folder);

/* Another work tree of the same repository is no part of this one. */
static void list_inner(struct work_tree *w, struct descent *d,
		       struct checkout_file *f, bool is_submodule)
{
	char *dot_git = xformat("%s/%s/.git", w->checkout->top, f->path);
	struct git_layout l = { 0 };
	struct stat st;

	if (lstat(dot_git, &st) < 0 || !find_inner(w->checkout, f, &l)) {
		list_folder(w, d, f);
		f->absent = is_submodule && !f->children.n;
	} else if (!str_eq(l.common, w->repository)) {
		list_work_tree(w->checkout, f, &l);
	}
	git_layout_release(&l);
	free(dot_git);
}

static void list_entry(struct work_tree *w, struct descent *d, const char *name,
		       mode_t mode)
{
	char *path = path_join(d->folder->path, name);
	struct span within = span_of(path_within(path, w->top));
	const struct git_entry *e = table_get(&w->index.tracked, within);
	bool holds_tracked = S_ISDIR(mode) && table_get(&w->folders, within);
	struct checkout_file *f = NULL;

	if (e || holds_tracked || !w->repository || w->index.unreadable ||
	    !is_ignored(w, d, path, S_ISDIR(mode)))
		f = add_file(w->checkout, d->folder, span_of(name),
			     S_ISDIR(mode)   ? CHECKOUT_FOLDER
			     : S_ISLNK(mode) ? CHECKOUT_LINK
					     : CHECKOUT_FILE);
	free(path);
	if (f && e) {
		f->id = id_of_entry(e);
		f->size = e->size;
		f->seconds = e->seconds;
	}
	if (f && holds_tracked)
		list_folder(w, d, f);
	else if (f && S_ISDIR(mode))
		list_inner(w, d, f, e && e->mode == MODE_SUBMODULE);
}

static void list_folder(struct work_tree *w, struct descent *above,
			struct checkout_file *folder)
{
	struct descent d = { .above = above, .folder = folder };
	char *path = path_join(w->checkout->top, folder->path);
	struct dirent **entries = NULL;
	int n = scandir(path, &entries, NULL, NULL);

	if (n < 0)
		str_set(&folder->problem, strerror(errno));
	for (int i = 0; i < n; i++) {
		const char *name = entries[i]->d_name;
		struct stat st = { .st_mode = DTTOIF(entries[i]->d_type) };

		if (!st.st_mode) {
			char *whole = path_join(path, name);

			lstat(whole, &st);
			free(whole);
		}
		if (*name != '.' || !str_in(name, ". .. .git"))
			list_entry(w, &d, name, st.st_mode);
		free(entries[i]);
	}
	free(entries);
	git_excludes_release(&d.excludes);
	free(path);
}

static void note_folders(void *context, struct span path)
{
	struct work_tree *w = context;
	const char *slash;

	while ((slash = memrchr(path.p, '/', path.n))) {
		path.n = (size_t)(slash - path.p);
		if (!table_add(&w->folders, path))
			break;
	}
}

static void list_work_tree(struct checkout *c, struct checkout_file *top,
			   const struct git_layout *l)
{
	struct work_tree w = { .checkout = c, .top = top };

	if (l) {
		w.repository = keep_repository(c, l->common);
		git_index_read_all(&w.index, l, NULL);
		table_each_key(&w.index.tracked, note_folders, &w);
		read_excludes(&w.excludes, l->common, "info/exclude");
	}
	list_folder(&w, NULL, top);
	table_each_key(&w.index.tracked, add_indexed, &w);
	git_excludes_release(&w.excludes);
	table_release(&w.folders, NULL);
	git_index_release(&w.index);
}

void checkout_list_disk(struct checkout *c, const struct git_layout *l)
{
	list_work_tree(c, c->root, l);
	sort_files(c);
}

static bool read_disk(const struct checkout *c, struct checkout_file *f,
		      struct buf *out)
{
	char *path = path_join(c->top, f->path), *target = NULL;
	struct stat st;
	int fd = -1;
	bool ok;

	if (f->type == CHECKOUT_LINK)
		ok = (target = file_link(AT_FDCWD, path));
	else
		ok = (fd = file_open(AT_FDCWD, path, O_NOFOLLOW, &st)) >= 0 &&
		     file_read_fd(fd, out, CHECKOUT_FILE_MAX) == 0;
	if (!ok)
		str_set(&f->problem, file_read_error(errno));
	buf_add(out, span_of(target));
	file_close(fd);
	free(target);
	free(path);
	return ok;
}

static bool has_id(struct span bytes, const struct git_id *id)
{
	json_object *ids = git_blob_ids(bytes);
	bool has = false;

	JSON_EACH (it, ids)
		has |= json_is(it.v, "", id->s);
	json_object_put(ids);
	return has;
}

/* A partial clone may have no other copy. */
static bool read_twin(const struct checkout *c, const struct checkout_file *f,
		      struct buf *out)
{
	struct checkout_file *twin =
		c->twin ? checkout_at(c->twin, f->path) : NULL;
	struct checkout_file copy;
	bool ok;

	if (!twin || twin->repository || twin->type != f->type ||
	    !str_eq(twin->id.s, f->id.s))
		return false;
	copy = (struct checkout_file){ .path = f->path, .type = f->type };
	ok = read_disk(c, &copy, out) && has_id(buf_span(out), &f->id);
	free(copy.problem);
	return ok;
}

bool checkout_read(struct checkout *c, struct checkout_file *f, struct buf *out)
{
	buf_resize(out, 0);
	if (f->problem)
		return false;
	if (!f->repository)
		return read_disk(c, f, out);
	if (read_twin(c, f, out))
		return true;
	buf_release(out);
	f->problem =
		git_blob_read(f->repository, &f->id, CHECKOUT_FILE_MAX, out);
	c->incomplete |= f->problem != NULL;
	return !f->problem;
}

static bool is_as_indexed(const struct checkout *c,
			  const struct checkout_file *f)
{
	char *path = path_join(c->top, f->path);
	struct stat st;
	bool is = lstat(path, &st) == 0 && (uint32_t)st.st_size == f->size &&
		  (uint32_t)st.st_mtime == f->seconds;

	free(path);
	return is;
}

bool checkout_same(struct checkout *c, struct checkout_file *f,
		   const struct checkout_file *old)
{
	struct checkout_file copy;
	struct buf bytes = { 0 };
	bool same;

	if (!f || !old || f->type != old->type)
		return !f && !old;
	if (f->type == CHECKOUT_FOLDER)
		return !f->absent || str_eq(f->id.s, old->id.s);
	if (f->repository)
		return str_eq(f->id.s, old->id.s);
	/* The index speaks only for a file that is too large to read. */
	copy = (struct checkout_file){ .path = f->path, .type = f->type };
	if (read_disk(c, &copy, &bytes))
		same = has_id(buf_span(&bytes), &old->id);
	else
		same = str_eq(copy.problem, file_read_error(EFBIG)) &&
		       str_eq(f->id.s, old->id.s) && is_as_indexed(c, f);
	free(copy.problem);
	buf_release(&bytes);
	return same;
}

struct path_lookup {
	struct checkout *checkout;
	int links;
	bool outside;
};

static struct checkout_file *
resolve(struct path_lookup *r, struct checkout_file *at, const char *path);

static struct checkout_file *follow(struct path_lookup *r,
				    struct checkout_file *f)
{
	struct checkout_file *end;
	struct buf target = { 0 };

	if (f && f->absent && !f->problem)
		str_set(&f->problem,
			"it is a submodule that is not checked out; "
			"run 'git submodule update --init'");
	if (!f || f->type != CHECKOUT_LINK)
		return f;
	f->used = true;
	if (!f->target && checkout_read(r->checkout, f, &target))
		f->target = buf_detach(&target);
	buf_release(&target);
	if (!f->target || r->links++ == LINKS_MAX)
		return NULL;
	end = resolve(r, f->parent, f->target);
	if (r->outside && !f->problem)
		f->problem = xformat("it is a link to '%s', which is outside",
				     f->target);
	r->outside = false;
	return end;
}

static struct checkout_file *resolve(struct path_lookup *r,
				     struct checkout_file *at, const char *path)
{
	struct span rest, name;

	if (*path == '/') {
		path = path_below(path, r->checkout->top);
		at = path ? r->checkout->root : NULL;
		r->outside = !at;
	}
	for (rest = span_of(path); at && span_cut(&rest, '/', &name);) {
		if (at->type != CHECKOUT_FOLDER)
			return NULL;
		if (span_is(name, ".."))
			r->outside = !(at = at->parent);
		else if (name.n && !span_is(name, "."))
			at = follow(r, checkout_child(r->checkout, at, name));
	}
	return at;
}

struct checkout_file *checkout_resolve(struct checkout *c,
				       struct checkout_file *folder,
				       const char *path)
{
	return resolve(&(struct path_lookup){ .checkout = c }, folder, path);
}

struct checkout_file *checkout_follow(struct checkout *c,
				      struct checkout_file *f)
{
	return follow(&(struct path_lookup){ .checkout = c }, f);
}
