#include "agent/record/skills.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "agent/record/compare.h"
#include "agent/record/copies.h"
#include "agent/record/own_writes.h"
#include "agent/record/renames.h"
#include "agent/store/blob.h"
#include "agent/store/call_write.h"
#include "agent/store/runtime.h"
#include "agent/store/version.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"
#include "scanner/tree/frontmatter.h"

bool logical_path_leads_to(const char *logical_path, const char *path)
{
	struct stat st;
	bool is_file = stat(logical_path, &st) == 0 && S_ISREG(st.st_mode);
	char *file = path_join(logical_path, is_file ? "" : SKILL_FILE),
	     *real = path_real(logical_path);
	bool leads =
		stat(file, &st) == 0
			? S_ISREG(st.st_mode) && str_eq(real, path)
			: errno != ENOENT && errno != ENOTDIR && errno != ELOOP;

	free(file);
	free(real);
	return leads;
}

/* What a skill keeps when it is moved, from the surest sign. */
enum move_key { MOVE_INODE, MOVE_LOGICAL_PATH, MOVE_FILES, MOVE_KEYS };

/* A key of a skill in the table of vanished ones. */
static struct span move_key(const struct version *v, enum move_key key)
{
	return key == MOVE_INODE	  ? span_of(v->inode)
	       : key == MOVE_LOGICAL_PATH ? span_of(v->logical_path)
					  : digest_span(&v->tree);
}

void skills_set_vanished(struct recorder *r, const char *path, bool vanished)
{
	struct skill *skill = table_get(&r->skills, span_of(path));

	for (enum move_key i = 0; skill && i < MOVE_KEYS; i++) {
		struct span key = move_key(&skill->latest, i);

		if (vanished && key.n)
			table_put(&r->vanished, key, skill);
		else if (table_get(&r->vanished, key) == skill)
			table_remove(&r->vanished, key);
	}
}

static void set_target(struct recorder *r, struct skill *skill, char *target)
{
	if (skill->target &&
	    table_get(&r->targets, span_of(skill->target)) == skill)
		table_remove(&r->targets, span_of(skill->target));
	free(skill->target);
	skill->target = target;
	if (target)
		table_put(&r->targets, span_of(target), skill);
}

static void untrack(struct recorder *r, struct skill *skill)
{
	skills_set_vanished(r, skill->latest.path, false);
	set_target(r, skill, NULL);
	table_remove(&r->skills, span_of(skill->latest.path));
	skill_free(skill);
}

struct content_sink {
	struct store *store;
	const struct tree *known; /* or NULL */
};

static void keep_content(void *context, const struct tree_file *f,
			 struct span content)
{
	const struct content_sink *sink = context;
	const struct tree_file *was =
		sink->known ? tree_find(sink->known, f->path) : NULL;

	blob_put(sink->store, &f->hash, content, was ? &was->hash : NULL);
}

/* Content that is lost costs some origins, but must not stop the recording. */
static void load_content(void *store, const struct digest *hash,
			 struct buf *out)
{
	blob_get(store, hash, out);
}

/*
 * Sets up the comparison of the tree `now` with a version. Fills `old` with the
 * version's baseline, which the caller releases.
 */
static void compare_with(struct comparison *c, struct recorder *r,
			 const struct version *v, struct tree *old,
			 const struct tree *now)
{
	int64_t baseline_seq = baseline_get(r->store, v->skill, &v->tree, old);

	*c = (struct comparison){
		.ignore = &r->ignore, .dir = v->path, .old = old, .now = now
	};
	if (old->n && !old->folders.n)
		c->upgraded = store_get(r->store, META_UPGRADED);
	else if (chain_last(r->store, ENTRY_KEY) > MAX(baseline_seq, v->seq))
		c->other_key =
			MAX(v->written, store_get(r->store, META_LAST_SCAN));
}

static void count_change(struct version *v, const char *path, const char *end)
{
	if (v->changed++ < VERSION_FILES_NAMED)
		PUSH(v->files, xformat("%s%s", path, end));
}

/*
 * Counts the changed lines and files, but no file that is only described
 * differently from the previous version.
 */
static void count_changes(struct recorder *r, struct version *v,
			  const struct version *previous,
			  const struct tree *tree,
			  const struct linemap_diff *diff)
{
	struct comparison c;
	struct tree baseline;

	compare_with(&c, r, previous, &baseline, tree);
	EACH (change, diff->changes) {
		if (tree->n && compare_file(&c, change->path))
			continue;
		v->added += (int64_t)change->added;
		v->removed += (int64_t)change->removed;
		count_change(v, change->path, "");
	}
	/* A tree of format 1 cannot show that a link's target has changed. */
	EACH (f, diff->before->tree)
		if (tree_lacks_target(f) &&
		    tree_same_file(f, tree_find(tree, f->path)) &&
		    !compare_file(&c, f->path))
			count_change(v, f->path, "");
	EACH (folder, tree->folders)
		if (!compare_folder(&c, folder))
			count_change(v, folder->path, "/");
	tree_release(&baseline);
}

/* Counts the changes of a copy that has just arrived, against its basis. */
static void count_from_basis(struct recorder *r, struct version *v,
			     const struct tree *tree)
{
	struct version_files before = { 0 }, after = { .tree = *tree };
	struct linemap_diff diff = { .hasher = &r->hasher,
				     .load = load_content,
				     .context = r->store,
				     .before = &before };
	struct version basis;

	if (!v->checkout && version_parent(r->store, v, &basis)) {
		version_read_files(r->store, &basis, &before);
		linemap_diff(&diff, &after);
		count_changes(r, v, &basis, tree, &diff);
		version_release(&basis);
	}
	free(diff.changes.v);
	linemap_release(&after.map);
	version_files_release(&before);
}

/* A checkout has the number of the version that it holds, if it can. */
static int64_t next_number(struct recorder *r, const struct version *v,
			   int64_t item)
{
	if (v->checkout && v->basis.version > v->previous)
		return v->basis.version;
	if (!item || (v->checkout && v->change == CHANGE_REMOVED))
		return v->previous + 1;
	return item_next_number(r->store, item, &v->tree,
				MAX(v->basis.version, v->previous));
}

/*
 * Makes the version's line map, chains the version and queues its review.
 * `previous` is all zeros for a skill's first version. `place` is NULL for a
 * removal, and `ours` may be NULL.
 */
static void append(struct recorder *r, struct version *v,
		   const struct version *previous, const struct tree *tree,
		   const struct copy_place *place,
		   const struct skill_scan *scan, const struct part *ours)
{
	int64_t basis =
		ours && ours->skill == previous->skill ? ours->basis : 0;
	struct version_files before = { 0 }, earlier = { 0 },
			     after = { .tree = *tree };
	struct linemap_diff diff = { .hasher = &r->hasher,
				     .load = load_content,
				     .context = r->store,
				     .before = &before,
				     .earlier = &earlier,
				     .restoring = basis };
	struct buf bytes = { 0 };

	v->operation = ours ? r->operation->id : 0;
	v->previous = previous->number;
	after.version = v->number = next_number(
		r, v, place ? place->item : copy_item(r->store, v->skill));
	if (previous->skill) {
		int64_t number = basis;
		struct version old;

		version_read_files(r->store, previous, &before);
		/* Lines may come back from a version before the previous. */
		if (!number)
			number =
				version_with_tree(r->store, v->skill, &v->tree);
		if (!number && previous->change == CHANGE_REMOVED)
			number = previous->previous;
		if (number && number != previous->number &&
		    version_get(r->store, v->skill, number, &old)) {
			version_read_files(r->store, &old, &earlier);
			version_release(&old);
		}
	}
	linemap_diff(&diff, &after);
	v->limits = diff.limits;
	if (basis)
		own_writes_lines(ours, &after);
	if (v->basis.skill && v->change <= CHANGE_CREATED)
		count_from_basis(r, v, tree);
	else if (place || !v->checkout)
		count_changes(r, v, previous, tree, &diff);
	if (v->change != CHANGE_FOUND)
		process_writes_credit(scan->process_writes, scan->last_mark, v,
				      previous, &before.tree, tree);
	/* Without their times, the line maps of all worktrees are one blob. */
	if (v->checkout && !previous->skill)
		EACH (file, after.map)
			file->written = 0;
	tree_encode(tree, &bytes);
	v->tree = blob_add_after(r->store, buf_span(&bytes), &previous->tree);
	buf_resize(&bytes, 0);
	linemap_encode(&after.map, &bytes);
	v->lines = blob_add_after(r->store, buf_span(&bytes), &previous->lines);
	version_append(r->store, v);
	if (place || !v->checkout)
		review_add(r->store, v->seq);
	copies_note(r, v, place);
	/* A skill's number is reused after a failed transaction. */
	if (!previous->skill)
		runtime_clear(r->store, v->skill);
	buf_release(&bytes);
	free(diff.changes.v);
	linemap_release(&after.map);
	version_files_release(&before);
	version_files_release(&earlier);
}

/* An item may change its kind, but a folder never becomes a file. */
static bool can_become(enum item_kind was, enum item_kind now)
{
	return (was == KIND_SKILL) == (now == KIND_SKILL);
}

/*
 * Decides which skill a folder that is not known at its path is. Returns the
 * skill if it has moved here. Otherwise, if the folder brings back a removed
 * skill, fills in `removed` with the version that removed it.
 */
static struct skill *identify(struct recorder *r, const struct version *v,
			      const struct copy_place *place,
			      const struct part *ours, struct version *removed)
{
	/* Copies, and unrelated files, can be equal without a move. */
	enum move_key keys =
		place->item || v->kind != KIND_SKILL ? MOVE_FILES : MOVE_KEYS;
	struct version latest = { 0 };
	struct skill *skill = NULL;

	/* An operation says which skill it has put in place. */
	if (ours) {
		if (version_latest(r->store, ours->skill, removed) &&
		    removed->change != CHANGE_REMOVED) {
			if (str_eq(removed->path, ours->former_path))
				skill = table_get(&r->skills,
						  span_of(removed->path));
			version_release(removed);
		}
		return skill;
	}
	for (enum move_key i = 0; i < keys; i++) {
		skill = table_get(&r->vanished, move_key(v, i));
		if (skill && can_become(skill->latest.kind, v->kind) &&
		    !logical_path_leads_to(skill->latest.logical_path,
					   skill->latest.path))
			return skill;
	}
	/*
	 * A skill that was removed here counts if it has no later version,
	 * unless the folder now belongs to another repository. A worktree that
	 * comes back is a new copy, and so can have the number of its files.
	 */
	if (version_at_path(r->store, v->path, removed) &&
	    (!version_latest(r->store, removed->skill, &latest) ||
	     latest.seq != removed->seq ||
	     !can_become(removed->kind, v->kind) ||
	     (removed->checkout && removed->git_dir) ||
	     ((removed->checkout || place->item) &&
	      copy_item(r->store, removed->skill) != place->item)))
		version_release(removed);
	version_release(&latest);
	return NULL;
}

/*
 * Records the snapshot as a version, of the skill `old` if that is not NULL.
 * Takes over `v`, frees `old`, and returns the skill that replaces it.
 */
static struct skill *record(struct recorder *r, struct version *v,
			    struct skill *old, const struct snapshot *shot,
			    const struct skill_scan *scan,
			    const struct part *ours)
{
	struct skill *skill = xcalloc(1, sizeof(*skill));
	struct version removed = { 0 };
	const struct version *previous;
	struct copy_place place;
	struct buf text = { 0 };
	struct statx st;

	/* The birth time is added, since a freed inode is soon used again. */
	if (statx(AT_FDCWD, scan->path, 0, STATX_INO | STATX_BTIME, &st) == 0 &&
	    (st.stx_mask & STATX_BTIME))
		v->inode = xformat(
			"%llu:%lld.%u", (unsigned long long)st.stx_ino,
			(long long)st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
	v->partial = shot->partial;
	v->written = MAX(shot->file_written, shot->folder_written);
	if (v->kind == KIND_SKILL)
		blob_read(r->store, &tree_main(&shot->tree)->hash, &text);
	v->declared = frontmatter_name(buf_span(&text));
	buf_release(&text);

	place = copies_place(r, v);
	if (!old)
		old = identify(r, v, &place, ours, &removed);
	if (!old && !ours && (!removed.skill || place.item) &&
	    (old = renames_find(r, v, &shot->tree, place.item)))
		version_release(&removed);
	previous = old ? &old->latest : &removed;
	v->skill = previous->skill;
	if (v->skill)
		place.item = copy_item(r->store, v->skill);
	/* A link that is pointed at other content is an edit, and no move. */
	if (!old)
		v->change = scan->new_root && !removed.skill ? CHANGE_FOUND
							     : CHANGE_CREATED;
	else if ((str_eq(previous->path, v->path) &&
		  str_eq(previous->name, v->name)) ||
		 (str_eq(previous->logical_path, v->logical_path) &&
		  !digest_eq(&previous->tree, &v->tree)))
		v->change = CHANGE_MODIFIED;
	else
		v->change = CHANGE_MOVED;
	v->since = v->change == CHANGE_FOUND ? 0 : scan->since;
	if (!ours)
		copies_set_basis(r, v, previous, &shot->tree, &place);
	append(r, v, previous, &shot->tree, &place, scan, ours);

	if (old)
		untrack(r, old);
	version_release(&removed);
	skill->latest = *v;
	*v = (struct version){ 0 };
	table_put(&r->skills, span_of(skill->latest.path), skill);
	return skill;
}

/* Is a file still being saved? A time in the future is by another clock. */
static bool is_recent(int64_t written, const struct skill_scan *scan)
{
	return written > scan->quiet_from && written < clock_now() + SECOND;
}

/*
 * Fills in where the version lies, and its tree's hash. Returns SCAN_RECORDED
 * if it is to be recorded. Sets `redescribed` if the files are unchanged though
 * the hash is not the latest version's, and `stale` if the baseline has yet to
 * say so.
 */
static enum scan_status classify(struct recorder *r, struct version *v,
				 const struct skill *skill,
				 const struct snapshot *shot,
				 const struct skill_scan *scan,
				 bool *redescribed, bool *stale)
{
	const struct version *old = skill ? &skill->latest : NULL;
	/* A skill keeps its name when a second link comes to lead to it. */
	bool stays = old && !str_eq(old->logical_path, scan->logical_path) &&
		     logical_path_leads_to(old->logical_path, scan->path);
	/* A file that goes by its own name keeps it, whichever link is left. */
	bool own_name = old && scan->kind != KIND_SKILL &&
			str_eq(old->name, path_base(scan->path));

	v->kind = scan->kind;
	v->path = xstrdup(scan->path);
	v->logical_path =
		xstrdup(stays ? old->logical_path : scan->logical_path);
	v->root = xstrdup(stays ? old->root : scan->root);
	v->name = xstrdup(stays || own_name ? old->name
					    : path_base(scan->logical_path));
	v->tree = tree_digest(&shot->tree);
	if (old && str_eq(old->name, v->name)) {
		struct comparison c;
		struct tree baseline;
		struct digest hash;

		if (digest_eq(&old->tree, &v->tree))
			return SCAN_SAME;
		compare_with(&c, r, old, &baseline, &shot->tree);
		*redescribed = compare_trees(&c);
		hash = tree_digest(&baseline);
		*stale = *redescribed && !digest_eq(&hash, &v->tree);
		tree_release(&baseline);
		if (*redescribed)
			return SCAN_SAME;
	}
	if (is_recent(shot->file_written, scan) ||
	    (scan->folders_too && is_recent(shot->folder_edited, scan)))
		return SCAN_BUSY;
	/* Git writes the files first, and says what it did only afterwards. */
	if (scan->quiet_from != NEVER &&
	    git_layout_locked(scan->path, clock_now() - r->settings->max_delay))
		return SCAN_BUSY;
	if (scan->wait_for_text && !tree_main(&shot->tree)->size)
		return SCAN_EMPTY;
	return SCAN_RECORDED;
}

/* Takes over the tree as the one last read from the disk. See classify(). */
static void remember_tree(struct recorder *r, struct skill *skill,
			  struct tree *tree, bool redescribed, bool stale)
{
	const struct tree_file *main = tree_find(tree, SKILL_FILE);
	char *path = path_join(skill->latest.path, SKILL_FILE);
	struct version_files recorded;

	set_target(r, skill, main && main->link ? path_real(path) : NULL);
	free(path);
	tree_release(&skill->known);
	skill->known = *tree;
	*tree = (struct tree){ 0 };
	if (stale)
		baseline_put(r->store, skill->latest.skill, &skill->latest.tree,
			     &skill->known);
	if (!redescribed)
		return;
	/*
	 * A baseline holds no blob, so a file that is in no version must be
	 * read again for the next one.
	 */
	version_read_files(r->store, &skill->latest, &recorded);
	EACH (f, skill->known)
		if (tree_has_content(f) &&
		    !tree_same_file(f, tree_find(&recorded.tree, f->path)))
			f->stamp = 0;
	version_files_release(&recorded);
}

/* An old tree that is damaged takes its deltas with it, the latest included. */
static void mend_tree(struct recorder *r, const struct tree *tree)
{
	struct buf bytes = { 0 };

	tree_encode(tree, &bytes);
	blob_add(r->store, buf_span(&bytes));
	buf_release(&bytes);
}

static struct scan_result scan_item(struct recorder *r, struct skill *skill,
				    const struct skill_scan *scan)
{
	struct scan_result result = { .status = SCAN_FAILED };
	struct content_sink sink = { r->store, skill ? &skill->known : NULL };
	struct snapshot_options options = { .kind = scan->kind,
					    .ignore = &r->ignore,
					    .known = sink.known,
					    .keep = keep_content,
					    .context = &sink,
					    .key = &r->key,
					    .extras = &result.extras };
	struct snapshot shot = { 0 };
	bool redescribed = false, stale = false, current;
	struct strings missed = { 0 };
	const struct part *ours = NULL;
	struct version v = { 0 };

	if (skill && !skill->known.n)
		baseline_get(r->store, skill->latest.skill, &skill->latest.tree,
			     &skill->known);
	/* Content is stored as it is read, and taken back if it is not kept. */
	store_savepoint(r->store);
	if (snapshot_take(&shot, &options, scan->path) < 0) {
		result.error = errno;
	} else {
		struct stat st;
		/* When the folder, or the link to it, was made or renamed. */
		int64_t placed = lstat(scan->logical_path, &st) == 0
					 ? clock_ms(st.st_ctim)
					 : 0;

		shot.folder_written = MAX(shot.folder_written, placed);
		if (!result.extras.runtime.n)
			shot.folder_edited = MAX(shot.folder_edited, placed);
		result.status = classify(r, &v, skill, &shot, scan,
					 &redescribed, &stale);
		ours = own_writes_part(r, scan->path, &shot.tree);
	}
	if (ours && !r->operation->outcome)
		result.status = SCAN_OURS;
	if (result.status == SCAN_SAME && !redescribed && skill &&
	    !skill->known.n)
		mend_tree(r, &shot.tree);
	if (result.status == SCAN_RECORDED)
		skill = record(r, &v, skill, &shot, scan, ours);
	current = result.status == SCAN_SAME || result.status == SCAN_RECORDED;
	store_savepoint_end(r->store, current && !redescribed);

	if (skill && current) {
		remember_tree(r, skill, &shot.tree, redescribed, stale);
		if (result.extras.runtime.n)
			result.copy_pending = runtime_save(
				r->store, &r->ignore, skill->latest.skill,
				skill->latest.path, &result.extras.runtime,
				&missed);
	}
	EACH (path, missed)
		PUSH(result.extras.uncovered,
		     (struct uncovered){
			     xstrdup(*path),
			     "runtime data that is too large to keep a copy "
			     "of, holds a key, or cannot be copied" });
	result.partial = shot.partial;
	result.hard_linked = shot.hard_linked;
	strings_release(&missed);
	version_release(&v);
	tree_release(&shot.tree);
	return result;
}

struct scan_result skills_scan(struct recorder *r,
			       const struct skill_scan *scan)
{
	struct skill *skill = table_get(&r->skills, span_of(scan->path));
	struct stat st;

	if (!skill || can_become(skill->latest.kind, scan->kind))
		return scan_item(r, skill, scan);
	st = stat_nearest(scan->path, lstat);
	if (!skills_remove(r, scan, clock_ms(st.st_ctim)))
		return (struct scan_result){ .status = SCAN_OURS };
	return scan_item(r, NULL, scan);
}

bool skills_remove(struct recorder *r, const struct skill_scan *scan,
		   int64_t written)
{
	static const struct tree nothing;
	struct skill *skill = table_get(&r->skills, span_of(scan->path));
	const struct part *ours = own_writes_part(r, scan->path, &nothing);
	struct version v = { .change = CHANGE_REMOVED,
			     .since = scan->since,
			     .written = written };

	if (!skill)
		return true;
	if (ours && !r->operation->outcome)
		return false;
	str_set(&v.name, skill->latest.name);
	str_set(&v.path, skill->latest.path);
	str_set(&v.root, skill->latest.root);
	str_set(&v.logical_path, skill->latest.logical_path);
	str_set(&v.declared, skill->latest.declared);
	str_set(&v.git_dir, skill->latest.git_dir);
	v.kind = skill->latest.kind;
	v.skill = skill->latest.skill;
	v.checkout = !ours && copies_put_away(r, &skill->latest);
	/* A commit may have made a removal, and is looked for there. */
	str_set(&v.work_tree, v.checkout ? NULL : skill->latest.work_tree);
	append(r, &v, &skill->latest, &nothing, NULL, scan, ours);
	untrack(r, skill);
	version_release(&v);
	return true;
}
