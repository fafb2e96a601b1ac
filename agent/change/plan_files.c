/* plan_files() and plan_restored_files(), of plan.h. */
#include <sys/stat.h>
#include <unistd.h>

#include "agent/change/patch.h"
#include "agent/change/plan.h"
#include "agent/store/baseline.h"
#include "agent/store/blob.h"
#include "agent/store/runtime.h"
#include "agent/store/tombstone.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/tree/database.h"
#include "scanner/tree/snapshot.h"

#define SHELF "displaced"

struct planner {
	struct plan *plan;
	struct part *part;
	const char *dir;
	struct strings shelved; /* within the skill */
	struct step patch;
	const char *only; /* the file or folder that is asked for, or NULL */
	/* Both trees as they are described today; see baseline.h. */
	struct tree now, then;
	bool restoring;
	struct strings copies; /* of runtime data, if it is restoring */
	struct table folders;  /* that the patch has been given */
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

/* A rebuild replaces revoked text even under a program that is writing it. */
static bool is_in_use(struct planner *k, const char *name)
{
	return k->restoring && plan_in_use(k->part, k->dir, name);
}

/* Shelves what is no folder where one must be. False if the way stays shut. */
static bool clear_way(struct planner *k, const char *name)
{
	bool clear = true;

	for (const char *end = name; clear && (end = strchr(end + 1, '/'));) {
		char *folder = xformat("%.*s", (int)(end - name), name);
		char *nested = path_join(folder, SKILL_FILE);
		mode_t mode = is_shelved(k, folder) ? 0 : mode_at(k, folder);

		if (S_ISDIR(mode))
			clear = !mode_at(k, nested);
		else if (mode && is_in_use(k, folder))
			clear = false;
		else if (mode)
			shelve(k, folder);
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

static bool is_asked_for(const struct planner *k, const char *name)
{
	return !k->only || path_below(name, k->only);
}

/* The outermost folder of dependencies that a file lies in, or NULL. */
static const char *dependencies_of(const struct tree *t, const char *name)
{
	EACH (folder, t->folders)
		if (folder->ignored && path_below(name, folder->path))
			return folder->path;
	return NULL;
}

/*
 * Is this runtime data or a credential on the disk, whatever it was in the
 * version that is wanted? No version lists what a removed skill left behind.
 */
static bool is_protected(const struct planner *k, const struct tree_file *old,
			 const char *name)
{
	const struct tree_file *now = tree_find(&k->now, name);
	const struct ignore *ignore = k->plan->ignore;
	mode_t mode = mode_at(k, name);

	if (!S_ISREG(mode) || now)
		return mode && tree_is_credential(now);
	return old || (ignore && !(mode & 0111) &&
		       (ignore_runtime_path(ignore, k->dir, name) ||
			ignore_credential_name(ignore, path_base(name))));
}

/* Would the file lie beside a database, or a journal, of another time? */
static bool would_damage(const struct planner *k, const char *name)
{
	char *other = database_of_journal(name),
	     *path = path_join(k->dir, name);
	const char *suffix = other ? NULL : runtime_journal(path);
	bool damage;

	if (suffix)
		other = xformat("%s%s", name, suffix);
	damage = other && mode_at(k, other) && !tree_find(&k->now, other);
	free(other);
	free(path);
	return damage;
}

static void leave_alone(struct planner *k, const char *name)
{
	const struct tree_file *now = tree_find(&k->now, name);

	if (tree_same_file(now, tree_find(&k->then, name)))
		return;
	if (now && now->type == TREE_MASKED)
		plan_fault(
			k->part,
			"'%s' holds credentials, so its commands are left as "
			"they are; edit it yourself",
			name);
	else
		plan_note(k->part, "'%s' is left as it is, as it holds %s",
			  name,
			  now || tree_is_credential(tree_find(&k->then, name))
				  ? "credentials"
				  : "runtime data or credentials");
}

/* Format 1 stored credentials, which `doctor` has its users forget. */
static bool was_erased_credential(const struct planner *k,
				  const struct tree_file *f)
{
	return tree_is_credential(tree_find(&k->then, f->path)) &&
	       !is_held(k, f);
}

static void plan_write(struct planner *k, const struct tree_file *old,
		       const struct tree_file *wanted)
{
	struct tree_file f = as_written(k, wanted);

	if (finds(k, f.path, &f))
		return;
	if (!mode_at(k, f.path) &&
	    (tree_is_credential(wanted) || was_erased_credential(k, &f))) {
		plan_note(k->part,
			  "'%s' is missing, and as it holds credentials, the "
			  "record has no copy",
			  f.path);
		return;
	}
	if (tree_is_credential(wanted) || is_protected(k, old, f.path)) {
		leave_alone(k, f.path);
		return;
	}
	if (would_damage(k, f.path)) {
		if (tree_find(&k->then, f.path))
			plan_fault(k->part,
				   "'%s' is of a database that is in use",
				   f.path);
		return;
	}
	if (!is_held(k, &f)) {
		plan_fault(k->part, "the record does not hold '%s'%s", f.path,
			   f.type == TREE_LARGE ? ", which is over 16 MiB"
			   : tombstone_time(k->plan->store, &f.hash)
				   ? ", which was forgotten"
				   : "");
		return;
	}
	if (is_in_use(k, f.path))
		return;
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
	if (is_shelved(k, old->path) || !tree_find(&k->now, old->path) ||
	    (k->restoring && tree_find(&k->then, old->path)))
		return;
	if (is_protected(k, old, old->path))
		leave_alone(k, old->path);
	else if (dependencies_of(&k->now, old->path))
		plan_note(k->part, "'%s' stays, as it is among dependencies",
			  old->path);
	else if (would_damage(k, old->path))
		plan_fault(k->part, "'%s' is of a database that is in use",
			   old->path);
	else if (!is_held(k, old) || !finds(k, old->path, old))
		plan_note(k->part, "'%s' stays, as the record does not hold it",
			  old->path);
	else if (!is_in_use(k, old->path))
		tree_add(&k->patch.before, old);
}

/* A link can be put back, and what it leads to cannot. */
static void note_target(struct planner *k, const struct tree_file *now,
			const struct tree_file *then)
{
	if (now && then && then->type == TREE_LINK &&
	    str_eq(now->link, then->link) && !tree_same_file(now, then))
		plan_note(
			k->part,
			"what '%s' leads to has changed, and the record has no "
			"copy",
			then->path);
}

/* The mode that a folder is to have, or 0 if nothing says. */
static unsigned wanted_mode(const struct planner *k, const char *name,
			    mode_t present)
{
	const struct tree_folder *then = tree_find_folder(&k->then, name);
	const struct tree_folder *now = tree_find_folder(&k->now, name);
	char *copies, *copy;
	struct stat st = { 0 };

	if (present && (!k->restoring || !then || then->ignored))
		return present & 07777;
	/* Bringing one file back opens up none of the folders above it. */
	if (present && !is_asked_for(k, name))
		return present & 07777 & (then->mode | 07700);
	if (then || now)
		return then ? then->mode : now->mode;
	copies = runtime_folder(k->plan->store, k->part->skill);
	copy = path_join(copies, name);
	if (str_eq(name, ".") || stat(copy, &st) < 0)
		st.st_mode = 0;
	free(copy);
	free(copies);
	return st.st_mode & 07777;
}

/* A folder that is not `needed` afterwards goes if the patch empties it. */
static void add_folder(struct planner *k, const char *name, bool needed)
{
	mode_t present = is_shelved(k, name) ? 0 : mode_at(k, name);
	struct tree_folder folder = { .path = (char *)name };

	if (!table_add(&k->folders, span_of(name)))
		return;
	if (!S_ISDIR(present))
		present = 0;
	if ((folder.mode = present & 07777))
		tree_add_folder(&k->patch.before, &folder);
	if (needed && (folder.mode = wanted_mode(k, name, present)))
		tree_add_folder(&k->patch.after, &folder);
	if (!present && str_eq(dependencies_of(&k->then, name), name))
		plan_note(k->part,
			  "only a few files of '%s' were recorded; install the "
			  "rest again",
			  name);
}

static void add_folders_above(struct planner *k, const char *name, bool needed)
{
	add_folder(k, ".", true);
	for (const char *end = name; (end = strchr(end + 1, '/'));) {
		char *folder = xformat("%.*s", (int)(end - name), name);

		add_folder(k, folder,
			   needed || tree_find_folder(&k->then, folder));
		free(folder);
	}
}

static void plan_folders(struct planner *k, const struct strings *returning)
{
	EACH (f, k->patch.after)
		add_folders_above(k, f->path, true);
	EACH (path, *returning)
		add_folders_above(k, *path, true);
	EACH (f, k->patch.before)
		add_folders_above(k, f->path, false);
	EACH (then, k->then.folders) {
		mode_t present = mode_at(k, then->path);

		if (S_ISDIR(present) && is_asked_for(k, then->path) &&
		    tree_find_folder(&k->now, then->path) &&
		    wanted_mode(k, then->path, present) != (present & 07777))
			add_folder(k, then->path, true);
	}
}

/* Nothing is shelved to make way for runtime data. */
static bool has_room(const struct planner *k, const char *name)
{
	bool room = !mode_at(k, name) && !tree_find(&k->patch.after, name);

	for (const char *end = name; room && (end = strchr(end + 1, '/'));) {
		char *folder = xformat("%.*s", (int)(end - name), name);
		char *nested = path_join(folder, SKILL_FILE);
		mode_t mode = mode_at(k, folder);

		room = (!mode || (S_ISDIR(mode) && !mode_at(k, nested))) &&
		       !tree_find(&k->patch.after, folder);
		free(folder);
		free(nested);
	}
	return room;
}

/* Lists the copies whose files are missing. A journal goes with its database.
 */
static void find_missing(const struct planner *k, struct strings *out)
{
	EACH (name, k->copies) {
		char *database = database_of_journal(*name);

		if (database ? strings_has(out, database)
			     : is_asked_for(k, *name) && has_room(k, *name) &&
				       !would_damage(k, *name))
			strings_add(out, *name);
		free(database);
	}
}

static void note_uncopied(struct planner *k)
{
	struct strings names = { 0 };

	runtime_list_uncopied(k->plan->store, k->part->skill, &names);
	EACH (name, names)
		if (is_asked_for(k, *name) && has_room(k, *name))
			plan_note(
				k->part,
				"'%s' is missing, and is runtime data of which "
				"no copy was kept",
				*name);
	strings_release(&names);
}

/* In reverse, so that a database is never there without its journal. */
static void plan_runtime(struct planner *k, const struct strings *returning)
{
	char *copies = runtime_folder(k->plan->store, k->part->skill);

	for (size_t i = returning->n; i--;) {
		char *from = path_join(copies, returning->v[i]);
		char *to = path_join(k->part->path, returning->v[i]);

		plan_move(k->part, from, to);
		free(from);
		free(to);
	}
	free(copies);
}

/* Format 1 has runtime data as content, which a copy supersedes. */
static bool has_later_copy(const struct planner *k, const char *name)
{
	char *database = database_of_journal(name);
	bool found = !tree_find(&k->now, name) &&
		     strings_has(&k->copies, database ? database : name);

	free(database);
	return found;
}

static void describe_today(const struct planner *k, const struct tree *t,
			   struct tree *out)
{
	struct digest hash = tree_digest(t);

	if (baseline_get(k->plan->store, k->part->skill, &hash, out) || out->n)
		return;
	EACH (f, *t)
		tree_add(out, f);
}

static void plan(struct planner *k, const struct tree *have,
		 const struct tree *want)
{
	struct strings returning = { 0 };

	describe_today(k, have, &k->now);
	describe_today(k, want, &k->then);
	if (k->restoring)
		runtime_list(k->plan->store, k->part->skill, &k->copies);
	EACH (f, *want) {
		const struct tree_file *old = tree_find(have, f->path);

		if (!is_asked_for(k, f->path) ||
		    (!want->folders.n && has_later_copy(k, f->path)))
			continue;
		note_target(k, tree_find(&k->now, f->path),
			    tree_find(&k->then, f->path));
		if (!tree_same_file(f, old) || !mode_at(k, f->path))
			plan_write(k, old, f);
	}
	EACH (f, k->then)
		if (is_asked_for(k, f->path) && !tree_find(want, f->path) &&
		    !tree_same_file(f, tree_find(&k->now, f->path)))
			plan_note(k->part,
				  "'%s' has changed or gone, and this version "
				  "is too old to hold it",
				  f->path);
	EACH (f, *have)
		if (is_asked_for(k, f->path) && !tree_find(want, f->path))
			plan_removal(k, f);
	find_missing(k, &returning);
	if (k->restoring)
		note_uncopied(k);
	plan_folders(k, &returning);
	tree_sort(&k->patch.before);
	tree_sort(&k->patch.after);
	if (k->patch.before.n || k->patch.after.n || k->patch.after.folders.n) {
		k->patch.path = xstrdup(k->part->path);
		PUSH(k->part->steps, k->patch);
	} else {
		step_release(&k->patch);
	}
	plan_runtime(k, &returning);
	strings_release(&returning);
	strings_release(&k->copies);
	strings_release(&k->shelved);
	table_release(&k->folders, NULL);
	tree_release(&k->now);
	tree_release(&k->then);
}

void plan_files(struct plan *p, struct part *part, const char *dir,
		const struct tree *have, const struct tree *want)
{
	plan(&(struct planner){ .plan = p, .part = part, .dir = dir }, have,
	     want);
}

void plan_restored_files(struct plan *p, struct part *part, const char *dir,
			 const struct tree *have, const struct tree *want,
			 const char *only)
{
	plan(&(struct planner){ .plan = p,
				.part = part,
				.dir = dir,
				.only = only,
				.restoring = true },
	     have, want);
}
