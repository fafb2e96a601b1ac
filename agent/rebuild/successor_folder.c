/* successor_write() and successor_read(), of successor.h. */
#include <unistd.h>

#include "agent/rebuild/successor.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

static int write_file(const struct successor *s, const char *dir,
		      const struct tree_file *f)
{
	char *path = path_join(dir, f->path), *folder = xstrdup(path);
	struct buf content = { 0 };
	int rc = 0;

	path_up(folder);
	if (f->type == TREE_LINK) {
		if (file_mkdirs(folder, 0777) < 0 || symlink(f->link, path) < 0)
			rc = error_errno("cannot write '%s'", path);
	} else if (!tree_has_content(f)) {
		log_note("'%s' is left out, as the record does not hold it",
			 f->path);
	} else if (plan_load(s->plan, &f->hash, &content) < 0) {
		rc = -1;
	} else if (file_mkdirs(folder, 0777) < 0 ||
		   file_replace(path, buf_span(&content), f->mode) < 0) {
		rc = error_errno("cannot write '%s'", path);
	}
	buf_release(&content);
	free(folder);
	free(path);
	return rc;
}

int successor_write(const struct successor *s, const char *dir)
{
	if (mkdir(dir, 0700) < 0)
		return error_errno("cannot make the folder '%s'", dir);
	/* Links come last, so that nothing can be written through one. */
	for (int links = 0; links < 2; links++)
		EACH (f, s->tree)
			if ((f->type == TREE_LINK) == links &&
			    write_file(s, dir, f) < 0)
				return -1;
	return 0;
}

static void keep_content(void *plan, const struct digest *hash,
			 struct span content)
{
	(void)hash;
	plan_content(plan, content);
}

/* Lines that the edit left alone keep their origins. */
static struct file_map map_edited(struct successor *s,
				  const struct tree_file *f)
{
	const struct tree_file *made = tree_find(&s->tree, f->path);
	struct buf old_bytes = { 0 }, new_bytes = { 0 };
	struct file_map map = { 0 };
	struct lines old, new;
	size_t *pairs;

	if (tree_has_content(made))
		plan_load(s->plan, &made->hash, &old_bytes);
	if (tree_has_content(f))
		plan_load(s->plan, &f->hash, &new_bytes);
	lines_init(&old, buf_span(&old_bytes));
	lines_init(&new, buf_span(&new_bytes));
	pairs = diff_pair(&old, &new);
	for (size_t i = 0; i < new.n; i++) {
		struct line_run run = { .birth = BIRTH_NEW };

		if (pairs[i] != DIFF_NONE)
			run = linemap_line(&s->map, (size_t)(made - s->tree.v),
					   pairs[i]);
		file_map_add(&map, run.birth, 1, run.from);
		s->kept += pairs[i] != DIFF_NONE && span_trim(new.v[i]).n;
	}
	free(pairs);
	lines_release(&old);
	lines_release(&new);
	buf_release(&old_bytes);
	buf_release(&new_bytes);
	return map;
}

/*
 * The skill keeps its credentials and the modes of its folders, which the copy
 * that was written out for editing never had.
 */
static void keep_unwritten(struct tree *edited, const struct tree *made)
{
	struct tree all = { 0 };

	EACH (f, *edited)
		if (!tree_is_credential(f) || !tree_find(made, f->path))
			tree_add(&all, f);
	EACH (f, *made) {
		const struct tree_file *own = tree_find(edited, f->path);

		if (own ? tree_is_credential(own) : f->type == TREE_CREDENTIAL)
			tree_add(&all, f);
	}
	tree_sort(&all);
	tree_release(edited);
	*edited = all;
}

int successor_read(struct successor *s, const struct settings *settings,
		   const char *dir)
{
	static const struct tree nothing;
	struct ignore ignore;
	struct snapshot shot = { .ignore = &ignore,
				 .known = &nothing,
				 .keep = keep_content,
				 .context = s->plan };
	struct linemap map = { 0 };
	int rc = ignore_load(&ignore, settings->rules_dir);

	if (rc == 0 && snapshot_take(&shot, dir) < 0)
		rc = error_errno("cannot read a SKILL.md in '%s'", dir);
	else if (rc == 0 && shot.partial)
		rc = error_fault("cannot read all of '%s'", dir);
	keep_unwritten(&shot.tree, &s->tree);
	s->kept = s->torn = 0;
	EACH (f, shot.tree)
		PUSH(map, map_edited(s, f));
	s->kept -= MIN(s->kept, s->put_back);
	tree_release(&s->tree);
	linemap_release(&s->map);
	s->tree = shot.tree;
	s->map = map;
	ignore_release(&ignore);
	return rc;
}
