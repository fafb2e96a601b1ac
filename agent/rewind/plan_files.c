/* plan_files(), of plan.h. */
#include <sys/stat.h>
#include <unistd.h>

#include "agent/rewind/patch.h"
#include "agent/rewind/plan.h"
#include "agent/store/blob.h"
#include "agent/store/tombstone.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

#define SHELF "displaced"

struct planner {
	struct plan *plan;
	struct part *part;
	const char *dir;
	struct strings shelved; /* within the skill */
	struct step patch;
};

/* Can we write it, now or for an undo? */
static bool is_held(const struct planner *k, const struct tree_file *f)
{
	struct buf content = { 0 };
	bool held = f->link || (f->type == TREE_FILE &&
				!blob_read(k->plan->store, &f->hash, &content));

	EACH (fresh, k->plan->contents)
		held |= digest_eq(&fresh->hash, &f->hash);
	buf_release(&content);
	return held;
}

static mode_t mode_at(const struct planner *k, const char *name)
{
	char *path = path_join(k->dir, name);
	struct stat st = { 0 };

	lstat(path, &st);
	free(path);
	return st.st_mode;
}

static bool finds(const struct planner *k, const char *name,
		  const struct tree_file *f)
{
	char *path = path_join(k->dir, name);
	bool found = patch_finds(path, f);

	free(path);
	return found;
}

static bool is_shelved(const struct planner *k, const char *name)
{
	EACH (top, k->shelved)
		if (path_below(name, *top))
			return true;
	return false;
}

static void shelve(struct planner *k, const char *name)
{
	char *from = path_join(k->part->path, name);
	char *to = plan_shelf(k->plan, k->part, SHELF, name);

	plan_move(k->part, from, to);
	strings_add(&k->shelved, name);
	free(from);
	free(to);
}

/* Shelves what is no folder where one must be. False if a skill is there. */
static bool clear_way(struct planner *k, const char *name)
{
	bool clear = true;

	for (const char *end = name; clear && (end = strchr(end + 1, '/'));) {
		char *folder = xformat("%.*s", (int)(end - name), name);
		char *nested = path_join(folder, SKILL_FILE);
		mode_t mode = is_shelved(k, folder) ? 0 : mode_at(k, folder);

		if (mode && !S_ISDIR(mode))
			shelve(k, folder);
		else if (mode)
			clear = !mode_at(k, nested);
		free(folder);
		free(nested);
	}
	return clear;
}

/* Does the link of a SKILL.md still lead to what it did? */
static bool leads_to_same(const struct planner *k, const struct tree_file *f)
{
	char *joined = path_absolute(k->part->path, f->link);
	char *target = joined ? path_real(joined) : NULL;
	struct buf content = { 0 };
	bool same =
		target && file_read(target, &content, SNAPSHOT_FILE_MAX) == 0;
	struct digest hash = digest_of(buf_span(&content));

	buf_release(&content);
	free(joined);
	free(target);
	return same && digest_eq(&hash, &f->hash);
}

/* What to write for a wanted file: a link is never written through. */
static struct tree_file as_written(struct planner *k, const struct tree_file *f)
{
	struct tree_file copy = *f;

	if (f->type == TREE_LINKED_FILE && !leads_to_same(k, f)) {
		plan_note(k->part,
			  "%s becomes a file; '%s', which it was a link to, is "
			  "left as it is",
			  f->path, f->link);
		copy.type = TREE_FILE;
		copy.link = NULL;
	}
	return copy;
}

static void plan_write(struct planner *k, const struct tree_file *old,
		       const struct tree_file *wanted)
{
	struct tree_file f = as_written(k, wanted);

	if (finds(k, f.path, &f))
		return;
	if (!is_held(k, &f)) {
		plan_fault(k->part, "the record does not hold '%s'%s", f.path,
			   f.type == TREE_LARGE ? ", which is over 16 MiB"
			   : tombstone_time(k->plan->store, &f.hash)
				   ? ", which was forgotten"
				   : "");
		return;
	}
	if (!clear_way(k, f.path)) {
		plan_fault(k->part, "'%s' would lie in another skill", f.path);
		return;
	}
	tree_add(&k->patch.after, &f);
	if (is_shelved(k, f.path) || !mode_at(k, f.path))
		return;
	if (old && is_held(k, old) && finds(k, f.path, old))
		tree_add(&k->patch.before, old);
	else
		shelve(k, f.path);
}

static void plan_removal(struct planner *k, const struct tree_file *old)
{
	if (is_shelved(k, old->path))
		return;
	if (is_held(k, old) && finds(k, old->path, old))
		tree_add(&k->patch.before, old);
	else
		plan_note(k->part, "'%s' stays, as the record does not hold it",
			  old->path);
}

void plan_files(struct plan *p, struct part *part, const char *dir,
		const struct tree *have, const struct tree *want)
{
	struct planner k = { .plan = p, .part = part, .dir = dir };

	EACH (f, *want)
		if (!tree_same_file(f, tree_find(have, f->path)))
			plan_write(&k, tree_find(have, f->path), f);
	EACH (f, *have)
		if (!tree_find(want, f->path))
			plan_removal(&k, f);
	tree_sort(&k.patch.before);
	if (k.patch.before.n || k.patch.after.n) {
		k.patch.path = xstrdup(part->path);
		PUSH(part->steps, k.patch);
	}
	strings_release(&k.shelved);
}
