#include "agent/attribute/delta.h"

#include "scanner/base/path.h"
#include "scanner/tree/target.h"

static void add_path(struct delta *d, const struct recorder *r,
		     const char *path, size_t file, bool above)
{
	PUSH(d->paths,
	     (struct delta_path){ recorder_hash(r, "path", span_of(path)), file,
				  above });
}

/* Takes over `path`. Stops at a folder that `seen` has already. */
static void add_upwards(struct delta *d, const struct recorder *r, char *path,
			size_t file, struct table *seen)
{
	for (bool above = false; table_add(seen, span_of(path)); above = true) {
		add_path(d, r, path, file, above);
		path_up(path);
	}
	free(path);
}

/* A call may name what a link leads to, or a file in that folder. */
static void add_target(struct delta *d, const struct recorder *r,
		       const char *link, struct table *seen)
{
	char *real = path_aim(link);
	struct link_target t;

	target_list(&t, &r->ignore, real);
	for (size_t i = 1; i < t.parts.n && !t.fault; i++)
		add_path(d, r, t.parts.v[i].path, d->files.n, false);
	target_release(&t);
	add_upwards(d, r, real, d->files.n, seen);
}

static void add_file(struct delta *d, const struct recorder *r,
		     struct tree_pair at, struct table *seen)
{
	const struct version *v = &d->version;
	const struct tree_file *either = at.b ? at.b : at.a;
	char *path = path_join(v->path, either->path);
	struct delta_file f = { .file = at.b, .written = v->written };

	if (at.b && d->after.map.v[at.j - 1].written)
		f.written = d->after.map.v[at.j - 1].written;
	if (at.b && at.b->type == TREE_LINKED_FILE)
		add_upwards(d, r, path_real(path), d->files.n, seen);
	else if (at.a && at.b && at.b->link && str_eq(at.a->link, at.b->link))
		add_target(d, r, path, seen);
	do
		add_path(d, r, path, d->files.n, false);
	while (path_up(path) && strlen(path) > strlen(v->path));
	PUSH(d->files, f);
	free(path);
}

static void add_files(struct delta *d, const struct recorder *r,
		      const struct tree *before, struct table *seen)
{
	for (int round = 0; round < 2; round++) {
		struct tree_pair at = { 0 };

		while (tree_next_pair(&at, before, &d->after.tree))
			if (!tree_same_file(at.a, at.b) &&
			    str_eq((at.b ? at.b : at.a)->path, SKILL_FILE) ==
				    !round)
				add_file(d, r, at, seen);
	}
	/* A move changes no file, and still has a writer. */
	if (!d->files.n)
		PUSH(d->files,
		     (struct delta_file){ .written = d->version.written });
}

int delta_load(struct delta *d, struct recorder *r, int64_t seq)
{
	const struct version *v = &d->version;
	struct version_files before = { 0 };
	struct table seen = { 0 };

	*d = (struct delta){ 0 };
	query_init(&d->query, &r->hasher, &r->anchors);
	if (!version_at_seq(r->store, seq, &d->version) ||
	    version_read_files(r->store, v, &d->after) < 0)
		return -1;
	if (version_get(r->store, v->skill, v->number - 1, &d->previous))
		version_read_files(r->store, &d->previous, &before);
	add_upwards(d, r, xstrdup(v->path), DELTA_ALL, &seen);
	if (!str_eq(v->route, v->path))
		add_upwards(d, r, path_real_dir(v->route), DELTA_ALL, &seen);
	if (d->previous.path)
		add_upwards(d, r, xstrdup(d->previous.path), DELTA_ALL, &seen);
	add_files(d, r, &before.tree, &seen);
	table_release(&seen, NULL);
	version_files_release(&before);
	return 0;
}

static void read_lines(struct delta *d, struct store *s,
		       const struct tree_file *f, size_t *budget)
{
	size_t file = (size_t)(f - d->after.tree.v), front_matter;
	struct added added;

	added_read(&added, s, &d->after, file, budget);
	front_matter = added_front_matter(&added, f);
	EACH (a, added) {
		query_add(&d->query, a->text, a->follows);
		PUSH(d->lines,
		     (struct delta_line){ file, a->line, span_dup(a->text),
					  a->line < front_matter });
	}
	d->partial |= added.partial;
	added_release(&added);
}

void delta_read_lines(struct delta *d, struct recorder *r)
{
	size_t budget = ADDED_TEXT_MAX;

	if (d->lines_read)
		return;
	EACH (f, d->files) {
		f->first = d->lines.n;
		if (f->file)
			read_lines(d, r->store, f->file, &budget);
		f->end = d->lines.n;
	}
	query_finish(&d->query);
	d->lines_read = true;
}

void delta_release(struct delta *d)
{
	version_release(&d->version);
	version_release(&d->previous);
	version_files_release(&d->after);
	EACH (line, d->lines)
		free(line->text);
	free(d->lines.v);
	free(d->files.v);
	free(d->paths.v);
	query_release(&d->query);
}

size_t delta_size(const struct delta *d)
{
	size_t size = 0;

	EACH (f, d->files)
		if (f->file && tree_has_content(f->file))
			size += (size_t)f->file->size;
	return MIN(size, ADDED_TEXT_MAX);
}

bool delta_is_new(const struct delta *d)
{
	return d->version.change == CHANGE_CREATED ||
	       d->version.change == CHANGE_FOUND;
}

bool delta_has_words(const struct delta *d, size_t line)
{
	struct range s = d->query.lines.v[line];

	for (size_t i = s.first; i < s.end; i++)
		for (enum gram kind = 0; kind < GRAMS; kind++)
			if (query_has_gram(&d->query, s, i, kind))
				return true;
	return false;
}
