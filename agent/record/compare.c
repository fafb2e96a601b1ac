#include "agent/record/compare.h"

bool compare_is_runtime(const struct ignore *ignore, const char *dir,
			const struct tree_file *old)
{
	return (old->link || !(old->mode & 0111)) &&
	       ignore_runtime_path(ignore, dir, old->path);
}

/*
 * Format 1 kept credentials and runtime data as content, and recorded neither
 * links' targets nor files with ignored names. A target or such a file counts
 * as unchanged if it was last written before the upgrade.
 */
static bool same_as_format_1(const struct comparison *c,
			     const struct tree_file *old,
			     const struct tree_file *now)
{
	if (!now)
		return compare_is_runtime(c->ignore, c->dir, old);
	if (!old)
		return now->ignored_name && now->written <= c->upgraded;
	if (tree_is_credential(now))
		return old->mode == now->mode &&
		       digest_eq(&old->hash, &now->unkeyed_hash);
	return tree_same_file(old, now) &&
	       (now->type != TREE_LINK || now->written <= c->upgraded);
}

static bool same_file(const struct comparison *c, const struct tree_file *old,
		      const struct tree_file *now)
{
	if (c->upgraded)
		return same_as_format_1(c, old, now);
	if (tree_same_file(old, now))
		return true;
	/* Hashes under two keys cannot be compared, so go by the time. */
	return old && now && now->written <= c->other_key &&
	       (tree_is_credential(now) || now->type == TREE_LINK) &&
	       old->type == now->type && old->mode == now->mode &&
	       old->size == now->size && str_eq(old->link, now->link);
}

bool compare_file(const struct comparison *c, const char *path)
{
	const struct tree_file *old = tree_find(c->old, path);
	const struct tree_file *now = tree_find(c->now, path);

	return (!old && !now) || same_file(c, old, now);
}

bool compare_folder(const struct comparison *c, const struct tree_folder *now)
{
	const struct tree_folder *old = tree_find_folder(c->old, now->path);

	if (c->upgraded)
		return now->metadata_changed <= c->upgraded;
	return !old || old->mode == now->mode;
}

bool compare_trees(const struct comparison *c)
{
	struct tree_pair at = { 0 };

	while (tree_next_pair(&at, c->old, c->now))
		if (!same_file(c, at.a, at.b))
			return false;
	EACH (folder, c->now->folders)
		if (!compare_folder(c, folder))
			return false;
	return true;
}
