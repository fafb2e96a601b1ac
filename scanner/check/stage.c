#include "scanner/check/stage.h"

#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/check/scratch.h"
#include "scanner/git/blob_id.h"

/* Of a skill's files, only these can decide whether it loads, or name another.
 */
static bool is_read(const char *name)
{
	const char *dot = strrchr(name, '.');

	return dot && (dot == name ||
		       span_in_any_case(span_of(dot),
					".md .json .jsonc .toml .yaml .yml"));
}

static void find_read_files(const struct side *side, struct table *out)
{
	EACH (it, side->items.list)
		for (size_t i = 0; i < (*it)->files.n; i++)
			if ((*it)->kind != KIND_SKILL ||
			    is_read((*it)->names.v[i]))
				table_add(out, POINTER_KEY((*it)->files.v[i]));
}

/* Its id stands in for a file that is only compared with others. */
static int copy_file(struct checkout *c, struct checkout_file *f, bool whole,
		     const char *path)
{
	struct buf bytes = { 0 };
	json_object *ids = NULL;
	struct span text = span_of(f->id.s);
	int rc;

	if (whole || !f->repository) {
		checkout_read(c, f, &bytes);
		ids = whole ? NULL : git_blob_ids(buf_span(&bytes));
		text = whole ? buf_span(&bytes)
			     : json_text(json_at(ids, 0), "");
	}
	rc = scratch_write(path, text);
	json_object_put(ids);
	buf_release(&bytes);
	return rc;
}

/* The copy leads straight to the real file. */
static int copy_link(struct checkout *c, struct checkout_file *link,
		     const char *dir, const char *path)
{
	const struct checkout_file *f = checkout_follow(c, link);
	struct buf target = { 0 };
	int rc;

	if (!f)
		return 0;
	if (f->type == CHECKOUT_FOLDER) {
		char *folder = path_join(dir, f->path);

		file_mkdirs(folder, 0700);
		free(folder);
	}
	for (const char *p = link->path; (p = strchr(p, '/')); p++)
		buf_adds(&target, "../");
	buf_adds(&target, f->parent ? f->path : ".");
	rc = scratch_link(path, buf_str(&target));
	buf_release(&target);
	return rc;
}

int stage_make(struct stage *out, struct side *side, const char *name)
{
	struct checkout *c = &side->files;
	struct table read = { 0 };
	char *path;
	int rc;

	*out = (struct stage){ .dir = scratch_path(name) };
	if (!out->dir)
		return -1;
	path = path_join(out->dir, ".git/HEAD");
	rc = scratch_write(path, span_of("ref: refs/heads/main\n"));
	free(path);
	find_read_files(side, &read);
	for (size_t i = 0; rc == 0 && i < c->files.n; i++) {
		struct checkout_file *f = c->files.v[i];

		if (f->type != CHECKOUT_FOLDER)
			strings_add(&out->files, f->path);
		if (!f->used)
			continue;
		path = path_join(out->dir, f->path);
		rc = f->type == CHECKOUT_LINK
			     ? copy_link(c, f, out->dir, path)
			     : copy_file(
				       c, f,
				       is_read(f->name) ||
					       table_get(&read, POINTER_KEY(f)),
				       path);
		free(path);
	}
	strings_sort(&out->files);
	table_release(&read, NULL);
	return rc;
}

void stage_release(struct stage *s)
{
	free(s->dir);
	strings_release(&s->files);
}
