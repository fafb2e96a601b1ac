#include "agent/change/plan_files.h"

#include <sys/stat.h>

#include "agent/change/folder.h"
#include "agent/change/foresee.h"
#include "agent/change/patch.h"
#include "agent/store/erase.h"
#include "agent/store/runtime.h"
#include "agent/store/version.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/text/mask.h"
#include "scanner/tree/database.h"
#include "scanner/tree/masked.h"
#include "scanner/tree/snapshot.h"

/* The state of plan_files(). Every `name` below is a path within the skill. */
struct file_planner {
	struct plan *plan;
	struct part *part;
	const char *dir;
	const char *only; /* the file or folder that is asked for, or NULL */
	bool restoring;
	/*
	 * `have` and `want` as they would be recorded today; see
	 * store/version.h.
	 */
	struct tree now, then;
	struct strings copies;	  /* of runtime data, in a restore */
	struct strings displaced; /* what earlier steps move out of the way */
	struct step patch;
	struct table folders; /* that have been added to `patch` */
};

/* Is the file's content at hand, to write it now or in an undo? */
static bool has_content(const struct file_planner *fp,
			const struct tree_file *f)
{
	struct buf bytes = { 0 };
	bool has = f->link || (f->type == TREE_FILE &&
			       !blob_read(fp->plan->store, &f->hash, &bytes));

	EACH (content, fp->plan->contents)
		has |= digest_eq(&content->hash, &f->hash);
	buf_release(&bytes);
	return has;
}

static mode_t mode_at(const struct file_planner *fp, const char *name)
{
	return folder_entry_mode(fp->dir, name);
}

static bool is_on_disk(const struct file_planner *fp, const struct tree_file *f)
{
	char *path = path_join(fp->dir, f->path);
	bool same = !tree_is_credential(f) &&
		    patch_file_matches(fp->plan->store, path, f);

	free(path);
	return same;
}

static bool is_displaced(const struct file_planner *fp, const char *name)
{
	EACH (top, fp->displaced)
		if (path_below(name, *top))
			return true;
	return false;
}

static void displace(struct file_planner *fp, const char *name)
{
	char *from = path_join(fp->part->path, name);
	char *to = plan_state_path(fp->plan, fp->part, DISPLACED_AREA, name);

	plan_move(fp->part, from, to);
	strings_add(&fp->displaced, name);
	free(from);
	free(to);
}

/* A rebuild replaces revoked text even while a program is writing the file. */
static bool is_in_use(struct file_planner *fp, const char *name)
{
	return fp->restoring && plan_check_in_use(fp->part, fp->dir, name);
}

/*
 * Displaces each file that lies where a folder above `name` must be. Returns
 * false if such a file is in use, or such a folder is another skill.
 */
static bool clear_way(struct file_planner *fp, const char *name)
{
	bool clear = true;

	for (const char *end = name; clear && (end = strchr(end + 1, '/'));) {
		char *folder = xformat("%.*s", (int)(end - name), name);
		char *nested = path_join(folder, SKILL_FILE);
		mode_t mode =
			is_displaced(fp, folder) ? 0 : mode_at(fp, folder);

		if (S_ISDIR(mode))
			clear = !mode_at(fp, nested);
		else if (mode && is_in_use(fp, folder))
			clear = false;
		else if (mode)
			displace(fp, folder);
		free(folder);
		free(nested);
	}
	return clear;
}

/* Will `path` lead to this content, after the steps that are planned? */
static bool will_hold(const struct plan *p, const char *path,
		      const struct digest *wanted)
{
	char *target = foresee_real_path(&p->op, path);
	const struct tree_file *planned = foresee_file(&p->op, target);
	struct buf content = { 0 };
	bool holds = false;

	if (planned) {
		holds = digest_eq(&planned->hash, wanted);
	} else if (file_read(target, &content, SNAPSHOT_FILE_MAX) == 0) {
		struct digest hash = digest_of(buf_span(&content));

		holds = digest_eq(&hash, wanted);
	}
	buf_release(&content);
	free(target);
	return holds;
}

/*
 * A link is never written through. So a SKILL.md that was a link becomes a
 * plain file, unless the link's target will have the wanted content.
 */
static struct tree_file file_to_write(struct file_planner *fp,
				      const struct tree_file *wanted)
{
	struct tree_file f = *wanted;
	char *path;

	if (f.type != TREE_LINKED_FILE)
		return f;
	path = path_absolute(fp->part->path, f.link);
	if (!path || !will_hold(fp->plan, path, &f.hash)) {
		plan_note(fp->part,
			  "%s becomes a file; '%s', which it was a link to, is "
			  "left as it is",
			  f.path, f.link);
		f.type = TREE_FILE;
		f.link = NULL;
	}
	free(path);
	return f;
}

static bool is_asked_for(const struct file_planner *fp, const char *name)
{
	return !fp->only || path_below(name, fp->only);
}

/* The outermost folder of dependencies that a file lies in, or NULL. */
static const char *dependency_folder(const struct tree *t, const char *name)
{
	EACH (folder, t->folders)
		if (folder->ignored && path_below(name, folder->path))
			return folder->path;
	return NULL;
}

/*
 * Is the file on the disk runtime data or a credential, whatever it was in the
 * wanted version? No version lists the files that a removed skill left behind,
 * so those are judged by name.
 */
static bool is_protected(const struct file_planner *fp,
			 const struct tree_file *old, const char *name)
{
	const struct tree_file *now = tree_find(&fp->now, name);
	const struct ignore *ignore = fp->plan->ignore;
	mode_t mode = mode_at(fp, name);

	if (!S_ISREG(mode) || now)
		return mode && tree_is_credential(now);
	return old || (ignore && !(mode & 0111) &&
		       (ignore_runtime_path(ignore, fp->dir, name) ||
			ignore_credential_name(ignore, path_base(name))));
}

/* Would the file lie beside a database or a journal from another time? */
static bool would_damage_database(const struct file_planner *fp,
				  const char *name)
{
	char *other = database_of_journal(name),
	     *path = path_join(fp->dir, name);
	const char *suffix = other ? NULL : runtime_journal(path);
	bool damage;

	if (suffix)
		other = xformat("%s%s", name, suffix);
	damage = other && mode_at(fp, other) && !tree_find(&fp->now, other);
	free(other);
	free(path);
	return damage;
}

static void note_protected(struct file_planner *fp, const char *name)
{
	const struct tree_file *now = tree_find(&fp->now, name);

	if (tree_same_file(now, tree_find(&fp->then, name)))
		return;
	if (now && now->type == TREE_MASKED)
		plan_fault(
			fp->part,
			"'%s' holds credentials, so its commands are left as "
			"they are; edit it yourself",
			name);
	else
		plan_note(fp->part, "'%s' is left as it is, as it holds %s",
			  name,
			  now || tree_is_credential(tree_find(&fp->then, name))
				  ? "credentials"
				  : "runtime data or credentials");
}

static void fault_not_held(struct file_planner *fp, const struct tree_file *f)
{
	plan_fault(fp->part, "the record does not hold '%s'%s", f->path,
		   f->type == TREE_LARGE ? ", which is over 16 MiB"
		   : tombstone_time(fp->plan->store, &f->hash)
			   ? ", which was forgotten"
			   : "");
}

static void plan_write(struct file_planner *fp, const struct tree_file *old,
		       const struct tree_file *wanted)
{
	struct tree_file f = file_to_write(fp, wanted);
	const struct tree_file *then = tree_find(&fp->then, f.path);

	if (is_on_disk(fp, &f))
		return;
	/* Format 1 stored credentials, which the user may have erased since. */
	if (!mode_at(fp, f.path) &&
	    (tree_is_credential(wanted) ||
	     (tree_is_credential(then) && !has_content(fp, &f)))) {
		plan_note(fp->part,
			  "'%s' is missing, and as it holds credentials, the "
			  "record has no copy",
			  f.path);
		return;
	}
	if (tree_is_credential(wanted) || is_protected(fp, old, f.path)) {
		note_protected(fp, f.path);
		return;
	}
	if (would_damage_database(fp, f.path)) {
		if (then)
			plan_fault(fp->part,
				   "'%s' is of a database that is in use",
				   f.path);
		return;
	}
	if (!has_content(fp, &f)) {
		fault_not_held(fp, &f);
		return;
	}
	if (is_in_use(fp, f.path))
		return;
	if (!clear_way(fp, f.path)) {
		plan_fault(fp->part, "'%s' would lie in another skill", f.path);
		return;
	}
	tree_add(&fp->patch.after, &f);
	if (is_displaced(fp, f.path) || !mode_at(fp, f.path))
		return;
	if (old && has_content(fp, old) && is_on_disk(fp, old))
		tree_add(&fp->patch.before, old);
	else
		displace(fp, f.path);
}

static void plan_removal(struct file_planner *fp, const struct tree_file *old)
{
	if (is_displaced(fp, old->path) || !tree_find(&fp->now, old->path) ||
	    (fp->restoring && tree_find(&fp->then, old->path)))
		return;
	if (is_protected(fp, old, old->path))
		note_protected(fp, old->path);
	else if (dependency_folder(&fp->now, old->path))
		plan_note(fp->part, "'%s' stays, as it is among dependencies",
			  old->path);
	else if (would_damage_database(fp, old->path))
		plan_fault(fp->part, "'%s' is of a database that is in use",
			   old->path);
	else if (!has_content(fp, old) || !is_on_disk(fp, old))
		plan_note(fp->part,
			  "'%s' stays, as the record does not hold it",
			  old->path);
	else if (!is_in_use(fp, old->path))
		tree_add(&fp->patch.before, old);
}

/* The mode that a folder is to have, or 0 if no record or copy has one. */
static unsigned wanted_mode(const struct file_planner *fp, const char *name,
			    mode_t present)
{
	const struct tree_folder *then = tree_find_folder(&fp->then, name);
	const struct tree_folder *now = tree_find_folder(&fp->now, name);
	char *copies, *copy;
	struct stat st = { 0 };

	if (present && (!fp->restoring || !then || then->ignored))
		return present & 07777;
	/* Restoring one file must not widen access to the folders above it. */
	if (present && !is_asked_for(fp, name))
		return present & 07777 & (then->mode | 07700);
	if (then || now)
		return then ? then->mode : now->mode;
	copies = runtime_folder(fp->plan->store, fp->part->skill);
	copy = path_join(copies, name);
	if (str_eq(name, ".") || stat(copy, &st) < 0)
		st.st_mode = 0;
	free(copy);
	free(copies);
	return st.st_mode & 07777;
}

/* A folder that is not `needed` afterwards is removed if it ends up empty. */
static void add_folder(struct file_planner *fp, const char *name, bool needed)
{
	mode_t present = is_displaced(fp, name) ? 0 : mode_at(fp, name);
	struct tree_folder folder = { .path = (char *)name };

	if (!table_add(&fp->folders, span_of(name)))
		return;
	if (!S_ISDIR(present))
		present = 0;
	if ((folder.mode = present & 07777))
		tree_add_folder(&fp->patch.before, &folder);
	if (needed && (folder.mode = wanted_mode(fp, name, present)))
		tree_add_folder(&fp->patch.after, &folder);
	if (!present && str_eq(dependency_folder(&fp->then, name), name))
		plan_note(fp->part,
			  "only a few files of '%s' were recorded; install the "
			  "rest again",
			  name);
}

static void add_folders_above(struct file_planner *fp, const char *name,
			      bool needed)
{
	add_folder(fp, ".", true);
	for (const char *end = name; (end = strchr(end + 1, '/'));) {
		char *folder = xformat("%.*s", (int)(end - name), name);

		add_folder(fp, folder,
			   needed || tree_find_folder(&fp->then, folder));
		free(folder);
	}
}

static void plan_folders(struct file_planner *fp, const struct strings *missing)
{
	EACH (f, fp->patch.after)
		add_folders_above(fp, f->path, true);
	EACH (path, *missing)
		add_folders_above(fp, *path, true);
	EACH (f, fp->patch.before)
		add_folders_above(fp, f->path, false);
	EACH (then, fp->then.folders) {
		mode_t present = mode_at(fp, then->path);

		if (S_ISDIR(present) && is_asked_for(fp, then->path) &&
		    tree_find_folder(&fp->now, then->path) &&
		    wanted_mode(fp, then->path, present) != (present & 07777))
			add_folder(fp, then->path, true);
	}
}

/* Is `name` free? No file is displaced to make way for runtime data. */
static bool has_room(const struct file_planner *fp, const char *name)
{
	bool room = !mode_at(fp, name) && !tree_find(&fp->patch.after, name);

	for (const char *end = name; room && (end = strchr(end + 1, '/'));) {
		char *folder = xformat("%.*s", (int)(end - name), name);
		char *nested = path_join(folder, SKILL_FILE);
		mode_t mode = mode_at(fp, folder);

		room = (!mode || (S_ISDIR(mode) && !mode_at(fp, nested))) &&
		       !tree_find(&fp->patch.after, folder);
		free(folder);
		free(nested);
	}
	return room;
}

/*
 * Lists the copies of runtime data whose files are missing from the skill, and
 * notes the missing files that have no copy.
 */
static void find_missing_data(struct file_planner *fp, struct strings *out)
{
	struct strings uncopied = { 0 };

	EACH (name, fp->copies) {
		char *database = database_of_journal(*name);

		/* A journal comes back only together with its database. */
		if (database ? strings_has(out, database)
			     : is_asked_for(fp, *name) && has_room(fp, *name) &&
				       !would_damage_database(fp, *name))
			strings_add(out, *name);
		free(database);
	}
	runtime_list_uncopied(fp->plan->store, fp->part->skill, &uncopied);
	EACH (name, uncopied)
		if (is_asked_for(fp, *name) && has_room(fp, *name))
			plan_note(fp->part,
				  "'%s' is missing, and is runtime data of "
				  "which no copy was kept",
				  *name);
	strings_release(&uncopied);
}

/* Format 1 stored runtime data as content. A copy of the data is newer. */
static bool has_newer_copy(const struct file_planner *fp, const char *name)
{
	char *database = database_of_journal(name);
	bool has = !tree_find(&fp->now, name) &&
		   strings_has(&fp->copies, database ? database : name);

	free(database);
	return has;
}

/* Gets a tree's baseline, or copies a tree that the record does not have. */
static void describe_today(const struct file_planner *fp, const struct tree *t,
			   struct tree *out)
{
	struct digest hash = tree_digest(t);

	if (baseline_get(fp->plan->store, fp->part->skill, &hash, out) ||
	    out->n)
		return;
	EACH (f, *t)
		tree_add(out, f);
}

static void plan_folder(struct file_planner *fp, const struct tree *have,
			const struct tree *want)
{
	struct part *part = fp->part;
	struct step *patch = &fp->patch;
	char *runtime = runtime_folder(fp->plan->store, part->skill);
	struct strings missing = { 0 };

	describe_today(fp, have, &fp->now);
	describe_today(fp, want, &fp->then);
	if (fp->restoring)
		runtime_list(fp->plan->store, part->skill, &fp->copies);
	EACH (f, *want) {
		const struct tree_file *old = tree_find(have, f->path);
		const struct tree_file *now = tree_find(&fp->now, f->path);
		const struct tree_file *then = tree_find(&fp->then, f->path);

		if (!is_asked_for(fp, f->path) ||
		    (!want->folders.n && has_newer_copy(fp, f->path)))
			continue;
		if (now && then && then->type == TREE_LINK &&
		    str_eq(now->link, then->link) && !tree_same_file(now, then))
			plan_note(part,
				  "what '%s' leads to has changed, and the "
				  "record has no copy",
				  f->path);
		if (!tree_same_file(f, old) || !mode_at(fp, f->path))
			plan_write(fp, old, f);
	}
	EACH (f, fp->then)
		if (is_asked_for(fp, f->path) && !tree_find(want, f->path) &&
		    !tree_same_file(f, tree_find(&fp->now, f->path)))
			plan_note(part,
				  "'%s' has changed or gone, and this version "
				  "is too old to hold it",
				  f->path);
	EACH (f, *have)
		if (is_asked_for(fp, f->path) && !tree_find(want, f->path))
			plan_removal(fp, f);
	if (fp->restoring)
		find_missing_data(fp, &missing);
	plan_folders(fp, &missing);
	tree_sort(&patch->before);
	tree_sort(&patch->after);
	if (patch->before.n || patch->after.n || patch->after.folders.n) {
		patch->path = xstrdup(part->path);
		PUSH(part->steps, *patch);
	} else {
		step_release(patch);
	}
	/* In reverse, so that a database is never there without its journal. */
	for (size_t i = missing.n; i--;) {
		char *from = path_join(runtime, missing.v[i]);
		char *to = path_join(part->path, missing.v[i]);

		plan_move(part, from, to);
		free(from);
		free(to);
	}
	free(runtime);
	strings_release(&missing);
	strings_release(&fp->copies);
	strings_release(&fp->displaced);
	table_release(&fp->folders, NULL);
	tree_release(&fp->now);
	tree_release(&fp->then);
}

static void displace_single_file(struct file_planner *fp)
{
	char *aside = plan_state_path(fp->plan, fp->part, DISPLACED_AREA,
				      path_base(fp->part->path));

	plan_move(fp->part, fp->part->path, aside);
	free(aside);
}

/* Replaces `old` with `wanted`, which is not masked. Either may be NULL. */
static void plan_single_file(struct file_planner *fp,
			     const struct tree_file *old,
			     const struct tree_file *wanted)
{
	struct store *s = fp->plan->store;
	struct part *part = fp->part;
	mode_t mode = mode_at(fp, "");

	if (patch_file_matches(s, fp->dir, wanted) ||
	    (mode && old && tree_same_file(old, wanted) &&
	     !has_content(fp, old)))
		return;
	if (mode && !S_ISREG(mode))
		plan_fault(part, "something else lies at '%s'", fp->dir);
	else if ((old && old->type == TREE_CREDENTIAL) ||
		 tree_is_credential(wanted))
		plan_fault(part,
			   "'%s' may hold credentials, so the record has no "
			   "copy, and it is left as it is",
			   part->name);
	else if (wanted && !has_content(fp, wanted))
		fault_not_held(fp, wanted);
	else if (old && !tree_has_content(old))
		fault_not_held(fp, old);
	if (part->fault || is_in_use(fp, ""))
		return;
	if (old &&
	    (!has_content(fp, old) || !patch_file_matches(s, fp->dir, old)))
		old = NULL;
	if (mode && !old)
		displace_single_file(fp);
	if (old || wanted)
		plan_replace(part, part->path, old, wanted);
}

/* Keeps the lines with secrets that the file has now, which must be alike. */
static void plan_around_secrets(struct file_planner *fp,
				const struct tree_file *old, struct tree_file f,
				struct span wanted)
{
	struct buf stored = { 0 }, adapted = { 0 };
	struct part *part = fp->part;

	if (blob_read(fp->plan->store, &old->hash, &stored) ||
	    !masked_adapt(&adapted, wanted, buf_span(&stored))) {
		plan_fault(part,
			   "its lines with secrets have changed, and the "
			   "record has them only masked; edit it yourself");
	} else if (!is_in_use(fp, "")) {
		if (!span_eq(buf_span(&adapted), wanted))
			plan_note(part, "its secrets have changed, and stay as "
					"they are now");
		f.hash = plan_add_content(fp->plan, buf_span(&adapted));
		if (!digest_eq(&f.hash, &old->hash) || f.mode != old->mode)
			plan_replace(part, part->path, old, &f);
	}
	buf_release(&stored);
	buf_release(&adapted);
}

static void plan_masked_file(struct file_planner *fp,
			     const struct tree_file *old,
			     const struct tree_file *wanted)
{
	struct tree_file f = *wanted;
	struct buf stored = { 0 };

	if (blob_read(fp->plan->store, &f.hash, &stored)) {
		fault_not_held(fp, &f);
	} else if (old && old->type == TREE_MASKED) {
		plan_around_secrets(fp, old, f, buf_span(&stored));
	} else if (!patch_file_matches(fp->plan->store, fp->dir, &f)) {
		struct span lines = masked_lines(buf_span(&stored));

		f.type = TREE_FILE;
		f.size = (int64_t)lines.n;
		f.hash = plan_add_content(fp->plan, lines);
		plan_single_file(fp, old, &f);
		plan_fault(fp->part, "its secrets were not recorded; fill them "
				     "in where it says " MASK);
	}
	buf_release(&stored);
}

static void plan_trees(struct file_planner *fp, const struct tree *have,
		       const struct tree *want)
{
	const struct tree_file *wanted = tree_main(want);

	if (fp->part->kind == KIND_SKILL)
		plan_folder(fp, have, want);
	else if (wanted && wanted->type == TREE_MASKED)
		plan_masked_file(fp, tree_main(have), wanted);
	else
		plan_single_file(fp, tree_main(have), wanted);
}

void plan_files(struct plan *p, struct part *part, const char *dir,
		const struct tree *have, const struct tree *want)
{
	struct file_planner fp = { .plan = p, .part = part, .dir = dir };

	plan_trees(&fp, have, want);
}

void plan_restored_files(struct plan *p, struct part *part, const char *dir,
			 const struct tree *have, const struct tree *want,
			 const char *only)
{
	struct file_planner fp = { .plan = p, .part = part, .dir = dir };

	fp.only = only;
	fp.restoring = true;
	plan_trees(&fp, have, want);
}
