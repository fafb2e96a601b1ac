#include "agent/attribute/delta.h"

#include "agent/store/blob.h"
#include "scanner/base/path.h"
#include "scanner/text/fingerprint.h"
#include "scanner/tree/target.h"

static void add_path(struct delta *d, const struct recorder *r,
		     const char *path, size_t file, bool above)
{
	PUSH(d->paths,
	     (struct delta_path){ recorder_path_key(r, path), file, above });
}

/* Adds a path and its parents, up to one that is in `seen`. Frees `path`. */
static void add_upwards(struct delta *d, const struct recorder *r, char *path,
			size_t file, struct table *seen)
{
	for (bool above = false; table_add(seen, span_of(path)); above = true) {
		add_path(d, r, path, file, above);
		path_up(path);
	}
	free(path);
}

/* Adds the paths that bear on every file: the skill's, and those above. */
static void add_folders(struct delta *d, const struct recorder *r,
			struct table *seen)
{
	const struct version *v = &d->version;

	/* Only git makes a checkout in a repository, and it names the top. */
	if (v->checkout && v->work_tree) {
		add_path(d, r, v->work_tree, DELTA_ALL,
			 !str_eq(v->work_tree, v->path));
		return;
	}
	add_upwards(d, r, xstrdup(v->path), DELTA_ALL, seen);
	if (!str_eq(v->logical_path, v->path))
		add_upwards(d, r, path_real_dir(v->logical_path), DELTA_ALL,
			    seen);
	if (d->previous.path)
		add_upwards(d, r, xstrdup(d->previous.path), DELTA_ALL, seen);
}

static void add_file(struct delta *d, const struct recorder *r,
		     struct tree_pair at, struct table *seen)
{
	const struct version *v = &d->version;
	const struct tree_file *either = at.b ? at.b : at.a;
	char *path = version_file_path(v, either->path);
	struct delta_file f = { .file = at.b, .written = v->written };

	if (at.b && d->after.map.v[at.j - 1].written)
		f.written = d->after.map.v[at.j - 1].written;
	if (at.b && at.b->type == TREE_LINKED_FILE) {
		add_upwards(d, r, path_real(path), d->files.n, seen);
	} else if (at.a && at.b && at.b->link &&
		   str_eq(at.a->link, at.b->link)) {
		/* A call may name the link's target, or a file in that. */
		char *real = path_real_dangling(path);
		struct link_target t;

		target_list(&t, &r->ignore, real);
		for (size_t i = 1; i < t.parts.n && !t.problem; i++)
			add_path(d, r, t.parts.v[i].path, d->files.n, false);
		target_release(&t);
		add_upwards(d, r, real, d->files.n, seen);
	}
	/* The item's own path is among those of add_folders(). */
	for (; strlen(path) > strlen(v->path); path_up(path))
		add_path(d, r, path, d->files.n, false);
	PUSH(d->files, f);
	free(path);
}

int delta_load(struct delta *d, struct recorder *r, int64_t seq)
{
	const struct version *v = &d->version;
	struct version_files before = { 0 };
	struct table seen = { 0 };

	*d = (struct delta){ .read_upto = SAME_ITEM };
	query_init(&d->query, &r->hasher, &r->anchors);
	if (!version_at_seq(r->store, seq, &d->version) ||
	    version_read_files(r->store, v, &d->after) < 0)
		return -1;
	if (version_previous(r->store, v, &d->previous))
		version_read_files(r->store, &d->previous, &before);
	add_folders(d, r, &seen);
	/* The main file in the first round, and the others in the second. */
	for (int round = 0; round < 2 && !v->checkout; round++) {
		struct tree_pair at = { 0 };

		while (tree_next_pair(&at, &before.tree, &d->after.tree))
			if (!tree_same_file(at.a, at.b) &&
			    str_eq((at.b ? at.b : at.a)->path,
				   version_main(v)) == !round)
				add_file(d, r, at, &seen);
	}
	/* A move or a checkout writes no file, and still has a maker. */
	if (!d->files.n)
		PUSH(d->files, (struct delta_file){ .written = v->written });
	table_release(&seen, NULL);
	version_files_release(&before);
	return 0;
}

void delta_read_lines(struct delta *d, struct recorder *r)
{
	size_t budget = ADDED_TEXT_MAX;

	if (d->lines_read)
		return;
	EACH (f, d->files) {
		size_t file, front_matter;
		struct added_lines added;

		f->first = f->end = d->lines.n;
		if (!f->file || f->same > d->read_upto)
			continue;
		file = (size_t)(f->file - d->after.tree.v);
		added_read(&added, r->store, &d->after, file, &budget);
		front_matter =
			added_front_matter(&added, &d->after.tree, f->file);
		EACH (a, added) {
			query_add(&d->query, a->text, a->follows);
			PUSH(d->lines, (struct delta_line){
					       file, a->line, span_dup(a->text),
					       a->line < front_matter });
		}
		d->partial |= added.partial;
		added_release(&added);
		f->end = d->lines.n;
	}
	query_finish(&d->query);
	d->lines_read = true;
}

uint8_t *delta_probe_previous(const struct delta *d, struct recorder *r)
{
	struct buf text = { 0 }, content = { 0 };
	struct version_files before = { 0 };
	uint8_t *hits;

	if (d->previous.skill)
		version_read_files(r->store, &d->previous, &before);
	EACH (f, before.tree)
		if (tree_has_content(f) &&
		    text.n + (size_t)f->size <= ADDED_TEXT_MAX &&
		    !blob_read(r->store, &f->hash, &content))
			buf_add(&text, buf_span(&content));
	fingerprint_make(&content, &r->hasher, buf_span(&text), span_of(""));
	hits = query_probe(&d->query, buf_span(&content));
	version_files_release(&before);
	buf_release(&text);
	buf_release(&content);
	return hits;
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
