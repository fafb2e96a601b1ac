#include "agent/record/skills.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>

#include "agent/record/compare.h"
#include "agent/record/own_writes.h"
#include "agent/store/baseline.h"
#include "agent/store/blob.h"
#include "agent/store/call_write.h"
#include "agent/store/runtime.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/tree/frontmatter.h"

bool route_leads_to(const char *route, const char *path)
{
	char *file = path_join(route, SKILL_FILE), *real = path_real(route);
	struct stat st;
	bool there =
		stat(file, &st) == 0
			? S_ISREG(st.st_mode) && str_eq(real, path)
			: errno != ENOENT && errno != ENOTDIR && errno != ELOOP;

	free(file);
	free(real);
	return there;
}

/* With the time of its birth, since a freed inode is soon used again. */
static char *inode_of(const char *path)
{
	struct statx st;

	if (statx(AT_FDCWD, path, 0, STATX_INO | STATX_BTIME, &st) < 0 ||
	    !(st.stx_mask & STATX_BTIME))
		return NULL;
	return xformat("%llu:%lld.%u", (unsigned long long)st.stx_ino,
		       (long long)st.stx_btime.tv_sec, st.stx_btime.tv_nsec);
}

/* The same folder, the same way to it, or the same files. Best first. */
#define CLUES 3

static struct span clue(const struct version *v, int i)
{
	return i == 0	? span_of(v->inode)
	       : i == 1 ? span_of(v->route)
			: digest_span(&v->tree);
}

void skills_set_vanished(struct recorder *r, const char *path, bool vanished)
{
	struct skill *skill = table_get(&r->skills, span_of(path));

	for (int i = 0; skill && i < CLUES; i++) {
		struct span key = clue(&skill->latest, i);

		if (vanished && key.n)
			table_put(&r->vanished, key, skill);
		else if (table_get(&r->vanished, key) == skill)
			table_remove(&r->vanished, key);
	}
}

static struct skill *find_moved(struct recorder *r, const struct version *v)
{
	for (int i = 0; i < CLUES; i++) {
		struct skill *skill = table_get(&r->vanished, clue(v, i));

		if (skill &&
		    !route_leads_to(skill->latest.route, skill->latest.path))
			return skill;
	}
	return NULL;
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

static void remember_tree(struct recorder *r, struct skill *skill,
			  struct tree *tree)
{
	const struct tree_file *main = tree_find(tree, SKILL_FILE);
	char *path = path_join(skill->latest.path, SKILL_FILE);

	set_target(r, skill, main && main->link ? path_real(path) : NULL);
	tree_release(&skill->known);
	skill->known = *tree;
	*tree = (struct tree){ 0 };
	free(path);
}

void skills_distrust(struct recorder *r, const char *path)
{
	struct skill *skill = table_get(&r->skills, span_of(path));

	for (size_t i = 0; skill && i < skill->known.n; i++)
		skill->known.v[i].stamp = 0;
}

static void keep_content(void *store, const struct digest *hash,
			 struct span content)
{
	blob_put(store, hash, content);
}

/* Content that is lost costs some origins, and must not stop the recording. */
static void load_content(void *store, const struct digest *hash,
			 struct buf *out)
{
	blob_get(store, hash, out);
}

static void load_earlier(struct store *s, const struct version *v,
			 const struct version *previous, int64_t basis,
			 struct version_files *earlier)
{
	int64_t number =
		basis ? basis : version_with_tree(s, v->skill, &v->tree);
	struct version old;

	if (!number && previous->change == CHANGE_REMOVED)
		number = previous->number - 1;
	if (number && number != previous->number &&
	    version_get(s, v->skill, number, &old)) {
		version_read_files(s, &old, earlier);
		version_release(&old);
	}
}

/* Sets up the comparison of what is on the disk with a version. */
static void compare_with(struct comparison *c, struct recorder *r,
			 const struct version *v, struct tree *old,
			 const struct tree *now)
{
	int64_t taken = baseline_get(r->store, v->skill, &v->tree, old);

	*c = (struct comparison){
		.ignore = &r->ignore, .dir = v->path, .old = old, .now = now
	};
	if (old->n && !old->folders.n)
		c->upgraded = store_get(r->store, META_UPGRADED);
	else if (chain_last(r->store, ENTRY_KEY) > MAX(taken, v->seq))
		c->other_key =
			MAX(v->written, store_get(r->store, META_LOOKED));
}

static void count_change(struct version *v, const char *path, const char *end)
{
	if (v->changed++ < VERSION_FILES_NAMED)
		PUSH(v->files, xformat("%s%s", path, end));
}

/* Leaves out what is only described differently from the last version. */
static void count_changes(struct version *v, const struct linemap_diff *c,
			  const struct comparison *since)
{
	EACH (change, c->changes) {
		if (since->now->n && compare_file(since, change->path))
			continue;
		v->added += (int64_t)change->added;
		v->removed += (int64_t)change->removed;
		count_change(v, change->path, "");
	}
	/* A tree of format 1 cannot show that a link's target has changed. */
	EACH (f, c->before->tree)
		if (tree_lacks_target(f) &&
		    tree_same_file(f, tree_find(since->now, f->path)) &&
		    !compare_file(since, f->path))
			count_change(v, f->path, "");
	EACH (folder, since->now->folders)
		if (!compare_folder(since, folder))
			count_change(v, folder->path, "/");
}

/* `previous` is all zeros for a skill's first version. `ours` may be NULL. */
static void append(struct recorder *r, struct version *v,
		   const struct version *previous, const struct tree *tree,
		   const struct sighting *at, const struct part *ours)
{
	int64_t basis =
		ours && ours->skill == previous->skill ? ours->basis : 0;
	struct version_files before = { 0 }, earlier = { 0 },
			     after = { .tree = *tree };
	struct linemap_diff carry = { .hasher = &r->hasher,
				      .load = load_content,
				      .context = r->store,
				      .before = &before,
				      .earlier = &earlier,
				      .restoring = basis };
	struct comparison since;
	struct tree baseline;
	struct buf bytes = { 0 };

	v->skill = previous->skill;
	v->operation = ours ? r->operation->id : 0;
	after.version = v->number = previous->number + 1;
	if (previous->skill) {
		version_read_files(r->store, previous, &before);
		load_earlier(r->store, v, previous, basis, &earlier);
	}
	linemap_diff(&carry, &after);
	v->limits = carry.limits;
	if (basis)
		own_writes_lines(ours, &after);
	compare_with(&since, r, previous, &baseline, tree);
	count_changes(v, &carry, &since);
	tree_release(&baseline);
	if (v->change != CHANGE_FOUND)
		process_writes_tell(at->process_writes, at->heard, v, previous,
				    &before.tree, tree);
	tree_encode(tree, &bytes);
	v->tree = blob_add(r->store, buf_span(&bytes));
	buf_resize(&bytes, 0);
	linemap_encode(&after.map, &bytes);
	v->lines = blob_add(r->store, buf_span(&bytes));
	version_append(r->store, v);
	review_add(r->store, v->seq);
	/* A number comes again after a transaction has failed. */
	if (!previous->skill)
		runtime_clear(r->store, v->skill);
	buf_release(&bytes);
	free(carry.changes.v);
	linemap_release(&after.map);
	version_files_release(&before);
	version_files_release(&earlier);
}

/* A skill keeps its name when a second link comes to lead to it. */
static void locate(struct version *v, const struct sighting *at,
		   const struct skill *skill)
{
	const struct version *old = skill ? &skill->latest : NULL;
	bool stays = old && !str_eq(old->route, at->route) &&
		     route_leads_to(old->route, at->path);

	v->path = xstrdup(at->path);
	v->route = xstrdup(stays ? old->route : at->route);
	v->root = xstrdup(stays ? old->root : at->root);
	v->name = xstrdup(stays ? old->name : path_base(at->route));
}

static void describe(struct recorder *r, struct version *v,
		     const struct snapshot *shot, const struct sighting *at)
{
	struct buf text = { 0 };

	v->inode = inode_of(at->path);
	v->partial = shot->partial;
	v->since = at->since;
	v->written = MAX(shot->file_written, shot->folder_written);
	blob_read(r->store, &tree_find(&shot->tree, SKILL_FILE)->hash, &text);
	v->declared = frontmatter_name(buf_span(&text));
	buf_release(&text);
}

/* The removal that ended a skill at this path, if nothing has come since. */
static void find_removed(struct store *s, const char *path, struct version *v)
{
	struct version latest = { 0 };

	if (version_at_path(s, path, v) &&
	    (!version_latest(s, v->skill, &latest) || latest.seq != v->seq))
		version_release(v);
	version_release(&latest);
}

/* Of a skill that we have put in place, we know which it is. */
static struct skill *find_ours(struct recorder *r, const struct part *ours,
			       struct version *removed)
{
	struct skill *skill = NULL;

	if (version_latest(r->store, ours->skill, removed) &&
	    removed->change != CHANGE_REMOVED) {
		if (str_eq(removed->path, ours->former))
			skill = table_get(&r->skills, span_of(removed->path));
		version_release(removed);
	}
	return skill;
}

/* A link pointed at other content is, to whoever uses the link, an edit. */
static bool has_moved(const struct version *old, const struct version *v)
{
	if (str_eq(old->route, v->route) && !digest_eq(&old->tree, &v->tree))
		return false;
	return !str_eq(old->path, v->path) || !str_eq(old->name, v->name);
}

/* Takes over `v`, and returns the skill that it is now the latest of. */
static struct skill *record(struct recorder *r, struct version *v,
			    struct skill *old, const struct tree *tree,
			    const struct sighting *at, const struct part *ours)
{
	struct skill *skill = xcalloc(1, sizeof(*skill));
	struct version removed = { 0 };

	if (!old && ours)
		old = find_ours(r, ours, &removed);
	else if (!old && !(old = find_moved(r, v)))
		find_removed(r->store, v->path, &removed);
	if (!old) {
		v->change = at->first_sight && !removed.skill ? CHANGE_FOUND
							      : CHANGE_CREATED;
	} else {
		v->change = has_moved(&old->latest, v) ? CHANGE_MOVED
						       : CHANGE_MODIFIED;
	}
	if (v->change == CHANGE_FOUND)
		v->since = 0;
	append(r, v, old ? &old->latest : &removed, tree, at, ours);
	if (old)
		untrack(r, old);
	version_release(&removed);
	skill->latest = *v;
	*v = (struct version){ 0 };
	table_put(&r->skills, span_of(skill->latest.path), skill);
	return skill;
}

/* When the folder, or the link to it, was last made, renamed or changed. */
static int64_t time_placed(const char *route)
{
	struct stat st;

	return lstat(route, &st) == 0 ? clock_ms(st.st_ctim) : 0;
}

/* A time in the future comes from another clock, and says nothing. */
static bool is_recent(int64_t written, const struct sighting *at)
{
	return written > at->quiet_from && written < clock_now() + SECOND;
}

static enum look judge(const struct snapshot *shot, const struct sighting *at)
{
	if (is_recent(shot->file_written, at) ||
	    (at->folders_too && is_recent(shot->folder_edited, at)))
		return LOOK_BUSY;
	if (at->wait_for_text && !tree_find(&shot->tree, SKILL_FILE)->size)
		return LOOK_EMPTY;
	return LOOK_RECORDED;
}

/*
 * Are the files as the latest version has them, though their tree is another?
 * Sets `stale` if the baseline does not say so yet.
 */
static bool is_redescribed(struct recorder *r, const struct skill *skill,
			   const struct tree *now, bool *stale)
{
	struct digest hash = tree_digest(now), baseline;
	struct comparison c;
	struct tree old;
	bool same;

	compare_with(&c, r, &skill->latest, &old, now);
	same = compare_trees(&c);
	baseline = tree_digest(&old);
	*stale = same && !digest_eq(&hash, &baseline);
	tree_release(&old);
	return same;
}

/* A baseline holds no blob, so such a file must be read for its version. */
static void distrust_unrecorded(struct recorder *r, struct skill *skill)
{
	struct version_files state;

	version_read_files(r->store, &skill->latest, &state);
	EACH (f, skill->known)
		if (tree_has_content(f) &&
		    !tree_same_file(f, tree_find(&state.tree, f->path)))
			f->stamp = 0;
	version_files_release(&state);
}

static void save_runtime(struct recorder *r, const struct skill *skill,
			 struct look_result *result)
{
	struct snapshot_extras *extras = &result->extras;
	struct strings missed = { 0 };

	result->put_off =
		runtime_save(r->store, &r->ignore, skill->latest.skill,
			     skill->latest.path, &extras->runtime, &missed);
	EACH (path, missed)
		PUSH(extras->uncovered,
		     (struct uncovered){
			     xstrdup(*path),
			     "runtime data that is too large to keep a copy "
			     "of, holds a key, or cannot be copied" });
	strings_release(&missed);
}

struct look_result skills_look(struct recorder *r, const struct sighting *at)
{
	static const struct tree nothing;
	struct skill *skill = table_get(&r->skills, span_of(at->path));
	struct look_result result = { .look = LOOK_FAILED };
	struct snapshot shot = { .ignore = &r->ignore,
				 .known = skill ? &skill->known : &nothing,
				 .keep = keep_content,
				 .context = r->store,
				 .key = &r->key,
				 .extras = &result.extras };
	bool redescribed = false, stale = false;
	const struct part *ours = NULL;
	struct version v = { 0 };

	if (skill && !skill->known.n)
		baseline_get(r->store, skill->latest.skill, &skill->latest.tree,
			     &skill->known);
	/* Content is stored as it is read, and taken back if it is not kept. */
	store_mark(r->store);
	if (snapshot_take(&shot, at->path) < 0) {
		result.error = errno;
	} else {
		int64_t placed = time_placed(at->route);
		bool same = false;

		shot.folder_written = MAX(shot.folder_written, placed);
		if (!result.extras.runtime.n)
			shot.folder_edited = MAX(shot.folder_edited, placed);
		locate(&v, at, skill);
		v.tree = tree_digest(&shot.tree);
		if (skill && str_eq(skill->latest.name, v.name))
			same = digest_eq(&skill->latest.tree, &v.tree) ||
			       (redescribed = is_redescribed(
					r, skill, &shot.tree, &stale));
		result.look = same ? LOOK_SAME : judge(&shot, at);
		ours = own_writes_part(r, at->path, &shot.tree);
	}
	if (ours && !r->operation->outcome)
		result.look = LOOK_HELD;
	if (result.look == LOOK_RECORDED) {
		describe(r, &v, &shot, at);
		skill = record(r, &v, skill, &shot.tree, at, ours);
	}
	store_unmark(r->store, result.look <= LOOK_RECORDED && !redescribed);
	if (skill && result.look <= LOOK_RECORDED) {
		remember_tree(r, skill, &shot.tree);
		if (stale)
			baseline_put(r->store, skill->latest.skill,
				     &skill->latest.tree, &skill->known);
		if (redescribed)
			distrust_unrecorded(r, skill);
		if (result.extras.runtime.n)
			save_runtime(r, skill, &result);
	}
	result.partial = shot.partial;
	result.hard_linked = shot.hard_linked;
	version_release(&v);
	tree_release(&shot.tree);
	return result;
}

bool skills_remove(struct recorder *r, const struct sighting *at,
		   int64_t written)
{
	static const struct tree nothing;
	struct skill *skill = table_get(&r->skills, span_of(at->path));
	const struct part *ours = own_writes_part(r, at->path, &nothing);
	struct version v = { .change = CHANGE_REMOVED,
			     .since = at->since,
			     .written = written };

	if (!skill)
		return true;
	if (ours && !r->operation->outcome)
		return false;
	str_set(&v.name, skill->latest.name);
	str_set(&v.path, skill->latest.path);
	str_set(&v.root, skill->latest.root);
	str_set(&v.route, skill->latest.route);
	str_set(&v.declared, skill->latest.declared);
	append(r, &v, &skill->latest, &nothing, at, ours);
	untrack(r, skill);
	version_release(&v);
	return true;
}
