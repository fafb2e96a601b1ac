#include "agent/restore/restore.h"

#include <fcntl.h>
#include <sys/stat.h>

#include "agent/change/apply.h"
#include "agent/change/folder.h"
#include "agent/change/foresee.h"
#include "agent/change/plan_files.h"
#include "agent/change/quarantine.h"
#include "agent/restore/links.h"
#include "agent/revoke/resolve.h"
#include "agent/store/call_write.h"
#include "agent/store/runtime.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

/* The names of folders that skills are moved to when they are retired. */
#define ARCHIVES "archive archived archives attic backup disabled trash"

/* Makes the pending error this part's fault, so that the other parts go on. */
static void fail_part(struct part *part)
{
	char *cause = error_take_message();

	plan_fault(part, "%s", cause);
	free(cause);
}

/* Is the skill in a hidden folder of its root, or in one of ARCHIVES? */
static bool is_archived(const struct version *v)
{
	struct span rest = span_of(path_below(v->logical_path, v->root)), name;

	while (v->kind == KIND_SKILL && span_cut(&rest, '/', &name))
		if (span_starts(name, ".") ||
		    (rest.n && span_in(span_skip(name, span_starts(name, "_")),
				       ARCHIVES)))
			return true;
	return false;
}

static bool has_file(struct store *s, const struct version *v, const char *file)
{
	struct strings copies = { 0 };
	struct version_files files;
	bool has = false;

	version_read_files(s, v, &files);
	EACH (f, files.tree)
		has |= path_below(f->path, file) != NULL;
	if (!has)
		runtime_list(s, v->skill, &copies);
	EACH (copy, copies)
		has |= path_below(*copy, file) != NULL;
	strings_release(&copies);
	version_files_release(&files);
	return has;
}

static bool step_back(struct store *s, struct version *v)
{
	int64_t skill = v->skill, number = v->previous;

	version_release(v);
	return version_get(s, skill, number, v);
}

int restore_choose(struct store *s, struct version *v, const char *file)
{
	struct version old;

	if (v->change == CHANGE_REMOVED)
		step_back(s, v);
	version_get(s, v->skill, v->number, &old);
	while (old.skill &&
	       (old.change == CHANGE_REMOVED ||
		(file ? !has_file(s, &old, file) : is_archived(&old))))
		step_back(s, &old);
	if (old.skill) {
		version_release(v);
		*v = old;
	} else if (file) {
		return error_invalid("no version of '%s' has a file '%s'",
				     v->name, file);
	}
	return 0;
}

/*
 * Replaces `v` with the skill's version at `time`. A file's time may lag, so a
 * write that is stamped just before `time` may have come after.
 */
static bool go_to_time(struct store *s, struct version *v, int64_t time)
{
	int64_t skill = v->skill;

	version_release(v);
	version_at_time(s, skill, time, v);
	while (v->skill && v->time > time && v->written + CLOCK_TICK > time)
		step_back(s, v);
	return v->skill && v->change != CHANGE_REMOVED;
}

int restore_choose_at(struct store *s, struct version *v, int64_t time)
{
	char *name = xstrdup(v->name);
	int rc = go_to_time(s, v, time)
			 ? 0
			 : error_invalid("the record has no '%s' as of %s",
					 name, clock_iso(time).s);

	free(name);
	return rc;
}

/*
 * Where the version goes back to. Its root may have become a link since; no
 * link below the root is followed.
 */
static char *restored_path(const struct version *v)
{
	const char *below = path_below(v->path, v->root);
	char *root = path_real_dangling(v->root);
	char *place = below ? path_join(root, below) : xstrdup(v->path);

	free(root);
	return place;
}

static bool item_exists(enum item_kind kind, char *path)
{
	char *file = version_main_path(
		&(struct version){ .kind = kind, .path = path });
	struct stat st;
	bool exists = stat(file, &st) == 0 && S_ISREG(st.st_mode);

	free(file);
	return exists;
}

static void check_destination(struct store *s, struct part *part)
{
	struct version there = { 0 }, latest = { 0 };

	plan_check_place(part);
	if (version_at_path(s, part->path, &there) &&
	    there.skill != part->skill && there.change != CHANGE_REMOVED &&
	    version_latest(s, there.skill, &latest) && latest.seq == there.seq)
		plan_fault(part, "another %s lies at '%s'",
			   there.kind == KIND_SKILL ? "skill" : "file",
			   part->path);
	version_release(&there);
	version_release(&latest);
}

/*
 * A refused version cannot be restored. The one exception is an undo, which may
 * go back to a refused version that was in service, if `revoke` has not run
 * since the operation.
 */
static void check_revoked(struct store *s, struct part *part,
			  const struct version *v)
{
	struct revocations list = { 0 };
	struct resolution r;

	revocations_get(s, &list);
	if (resolve_version(s, &list, v, &r) < 0) {
		fail_part(part);
	} else if (r.state == RESOLVE_REFUSED) {
		char *reason = resolution_reason(&r);

		if (part->undoes > chain_last(s, ENTRY_REVOCATION))
			plan_note(part, "it will be refused again: %s", reason);
		else
			plan_fault(part, "version %lld cannot come back: %s",
				   (long long)v->number, reason);
		free(reason);
	}
	revocations_release(&list);
}

/* A quarantined folder may have what no version holds, such as a .git. */
static void note_quarantine(struct store *s, struct part *part,
			    const struct version *latest)
{
	struct quarantine q;

	if (quarantine_find(s, latest, &q)) {
		char *dir = quarantine_folder(&q);

		if (item_exists(part->kind, dir))
			plan_note(part, "the quarantined %s stays at '%s'",
				  part->kind == KIND_SKILL ? "folder" : "file",
				  dir);
		free(dir);
	}
	quarantine_release(&q);
}

/*
 * The real path of the skill's entry in its root, which may itself be a link.
 */
static char *root_entry(const struct version *v)
{
	char *up = xstrdup(v->logical_path), *dir, *entry;

	path_up(up);
	dir = path_real_dangling(up);
	entry = path_join(dir, path_base(v->logical_path));
	free(dir);
	free(up);
	return entry;
}

/* Makes a link where the skill was found, for want of a recorded one. */
static void plan_logical_path(const struct plan *p, struct part *part,
			      const struct version *v)
{
	char *link = root_entry(v);
	char *real = foresee_real_path(&p->op, v->logical_path);
	struct stat st;

	if (str_eq(real, part->path))
		goto out;
	if (lstat(link, &st) < 0)
		plan_link(part, link, NULL, part->path);
	else if (!S_ISLNK(st.st_mode) || item_exists(v->kind, link))
		plan_fault(part, "something else lies at '%s'",
			   v->logical_path);
out:
	free(link);
	free(real);
}

/* A version's main file. The caller frees its link, which may be NULL. */
static char *read_main_file(struct store *s, const struct version *v,
			    struct digest *hash)
{
	const struct tree_file *f;
	char *link = NULL;
	struct tree tree;

	baseline_get(s, v->skill, &v->tree, &tree);
	f = tree_main(&tree);
	*hash = f ? f->hash : (struct digest){ 0 };
	str_set(&link, f ? f->link : NULL);
	tree_release(&tree);
	return link;
}

/* A wrapper is a skill whose SKILL.md is a link, most often to another's. */
static bool is_wrapper(struct store *s, const struct version *v)
{
	struct digest hash;
	char *link = read_main_file(s, v, &hash);
	bool is = link;

	free(link);
	return is;
}

static bool is_planned(const struct plan *p, int64_t skill)
{
	EACH (part, p->op.parts)
		if (part->skill == skill)
			return true;
	return false;
}

static int plan_skill(struct plan *p, const struct version *v,
		      const struct version *latest, const char *file,
		      bool relocate);

/*
 * If `file` is the missing SKILL.md of a removed skill, plans the return of
 * that skill's last version in which the file had this hash and this link, or
 * no link for NULL. Returns false if there is no such version.
 */
static bool plan_owner(struct plan *p, const char *file,
		       const struct digest *hash, const char *link)
{
	struct version v = { 0 }, latest = { 0 };
	char *dir = xstrdup(file);
	bool found = false;

	path_up(dir);
	if (str_eq(path_base(file), SKILL_FILE) &&
	    !folder_entry_mode(dir, SKILL_FILE) &&
	    version_at_path(p->store, dir, &v))
		version_latest(p->store, v.skill, &latest);
	while (!found && latest.change == CHANGE_REMOVED &&
	       step_back(p->store, &v)) {
		struct digest had;
		char *text = read_main_file(p->store, &v, &had);

		found = digest_eq(&had, hash) && str_eq(v.path, dir) &&
			(link ? str_eq(text, link) : !text);
		free(text);
	}
	if (found && !is_planned(p, v.skill) &&
	    plan_skill(p, &v, &latest, NULL, false) < 0)
		fail_part(plan_add_part(p, &latest));
	version_release(&v);
	version_release(&latest);
	free(dir);
	return found;
}

/*
 * Completes the plan's last part with the links that led to `v`, and adds a
 * part for each wrapper around it that is gone.
 */
static void plan_links(struct plan *p, const struct version *v, bool returning)
{
	size_t index = p->op.parts.n - 1;
	struct skill_links wanted, wrappers = { 0 };
	bool recorded = links_wanted(p, v, &wanted);
	bool leads = links_plan(p, &wanted, &wrappers);
	struct digest hash;

	if (returning && !leads && (!recorded || wanted.n))
		plan_logical_path(p, &p->op.parts.v[index], v);
	if (wrappers.n)
		free(read_main_file(p->store, v, &hash));
	EACH (link, wrappers)
		if (!plan_owner(p, link->path, &hash, link->text))
			plan_link(&p->op.parts.v[index], link->path, NULL,
				  link->text);
	skill_links_release(&wrappers);
	skill_links_release(&wanted);
}

static int plan_tree(struct plan *p, struct part *part, const struct version *v,
		     const struct version *latest, const char *file)
{
	struct version_files have = { 0 }, want;
	int rc = version_read_files(p->store, v, &want);

	/* If this tree is unreadable, the present files are only displaced. */
	version_read_files(p->store, latest, &have);
	if (rc == 0 && file && !has_file(p->store, v, file))
		rc = error_invalid("%s@%lld has no file '%s'", v->name,
				   (long long)v->number, file);
	if (rc == 0)
		plan_restored_files(p, part,
				    part->former_path ? part->former_path
						      : part->path,
				    &have.tree, &want.tree, file);
	if (v->partial && !file && part->steps.n)
		plan_note(part, "this version was recorded only in part");
	version_files_release(&have);
	version_files_release(&want);
	return rc;
}

static int plan_skill(struct plan *p, const struct version *v,
		      const struct version *latest, const char *file,
		      bool relocate)
{
	bool gone = latest->change == CHANGE_REMOVED;
	struct part *part = plan_add_part(p, latest);
	size_t index = p->op.parts.n - 1;
	int rc = 0;

	part->basis = v->number;
	if (gone || (relocate && !str_eq(v->path, latest->path))) {
		free(part->path);
		part->path = restored_path(v);
		str_set(&part->name, v->name);
	}
	check_destination(p->store, part);
	check_revoked(p->store, part, v);
	if (!gone && !str_eq(part->path, latest->path)) {
		struct step move = { .path = latest->path, .to = part->path };

		part->former_path = xstrdup(latest->path);
		if (!part->fault &&
		    !(part->fault = step_obstacle(p->store, &move)))
			plan_move(part, latest->path, part->path);
	}
	if (!part->fault) {
		rc = plan_tree(p, part, v, latest, file);
		note_quarantine(p->store, part, latest);
		if (gone || part->former_path || !file)
			plan_links(p, v, gone || part->former_path);
	}
	plan_drop_part_if_empty(p, index);
	return rc;
}

/* A wrapper stays a link if the skill that it wrapped can come back too. */
static void plan_wrapped(struct plan *p, const struct version *v)
{
	struct digest hash;
	char *link = read_main_file(p->store, v, &hash);
	char *path = version_main_path(v);
	struct versions all = { 0 };

	if (link)
		versions_latest(p->store, &all);
	EACH (latest, all) {
		char *file = version_main_path(latest);

		if (latest->change == CHANGE_REMOVED &&
		    !is_planned(p, v->skill) && !is_planned(p, latest->skill) &&
		    link_had(p->store, latest->skill, path) &&
		    !restore_link(p, latest))
			plan_owner(p, file, &hash, NULL);
		free(file);
	}
	versions_release(&all);
	free(path);
	free(link);
}

static int refuse_removal(const struct version *v)
{
	return error_invalid("%s@%lld is the %s's removal, and has no files",
			     v->name, (long long)v->number,
			     v->kind == KIND_SKILL ? "skill" : "file");
}

int restore_into(struct plan *p, const struct version *v,
		 const struct version *latest, const char *file)
{
	struct part *part;
	int rc = 0;

	if (v->change == CHANGE_REMOVED)
		return refuse_removal(v);
	part = plan_add_part(p, latest);
	part->basis = v->number;
	check_destination(p->store, part);
	check_revoked(p->store, part, v);
	if (!part->fault)
		rc = plan_tree(p, part, v, latest, file);
	plan_drop_empty_part(p);
	return rc;
}

int restore_version(struct plan *p, const struct version *v, const char *file)
{
	struct version latest;
	int rc = 0;

	if (v->change == CHANGE_REMOVED)
		return refuse_removal(v);
	version_latest(p->store, v->skill, &latest);
	if (!file && latest.change == CHANGE_REMOVED)
		plan_wrapped(p, v);
	if (file || !is_planned(p, v->skill))
		rc = plan_skill(p, v, &latest, file,
				!file && is_archived(&latest) &&
					!is_archived(v));
	version_release(&latest);
	return rc;
}

bool restore_link(struct plan *p, const struct version *latest)
{
	size_t index = p->op.parts.n;
	struct version last;
	struct part *part;

	if (latest->change != CHANGE_REMOVED ||
	    !item_exists(latest->kind, latest->path) ||
	    !version_previous(p->store, latest, &last))
		return false;
	part = plan_add_part(p, latest);
	part->basis = last.number;
	check_revoked(p->store, part, &last);
	if (!part->fault)
		plan_links(p, &last, true);
	plan_drop_part_if_empty(p, index);
	version_release(&last);
	return true;
}

/* Several roots may be links to one folder, and the record names just one. */
static bool was_under(const struct version *v, const char *dir,
		      const char *real)
{
	char *entry = root_entry(v);
	bool under = path_below(v->logical_path, dir) ||
		     path_below(v->path, real) || path_below(entry, real);

	free(entry);
	return under;
}

/* Does the skill lack one of these links now? */
static bool lacks_link(const struct skill_links *links)
{
	bool lacks = false;

	EACH (link, *links) {
		char *text = file_link(AT_FDCWD, link->path);

		lacks |= !str_eq(text, link->text);
		free(text);
	}
	return lacks;
}

static void plan_as_it_was(struct plan *p, const struct version *v)
{
	struct version latest;

	version_latest(p->store, v->skill, &latest);
	if (!is_planned(p, v->skill) &&
	    plan_skill(p, v, &latest, NULL, true) < 0)
		fail_part(plan_add_part(p, &latest));
	version_release(&latest);
}

int restore_under(struct plan *p, const char *dir, int64_t time)
{
	struct versions all = { 0 }, differing = { 0 };
	char *real = path_real_dangling(dir);
	bool any = false;

	p->as_of = time;
	versions_latest(p->store, &all);
	EACH (latest, all) {
		struct version v = { .skill = latest->skill };
		struct skill_links links = { 0 };
		bool under = go_to_time(p->store, &v, time);

		if (under) {
			links_wanted(p, &v, &links);
			under = was_under(&v, dir, real) ||
				(links.n && links_led_from(&links, dir, &v));
		}
		any |= under;
		if (under &&
		    (!digest_eq(&v.tree, &latest->tree) ||
		     !str_eq(v.path, latest->path) || lacks_link(&links)))
			PUSH(differing, v);
		else
			version_release(&v);
		skill_links_release(&links);
	}
	/* A wrapper can be a link only once its target is in the plan. */
	for (int wrappers = 0; wrappers <= 1; wrappers++)
		EACH (v, differing)
			if (is_wrapper(p->store, v) == wrappers)
				plan_as_it_was(p, v);
	versions_release(&differing);
	versions_release(&all);
	free(real);
	if (any)
		return 0;
	return error_invalid("the record has no skill under '%s' as of %s", dir,
			     clock_iso(time).s);
}

int restore_undo(struct plan *p, int64_t id)
{
	struct operations list = { 0 };
	const struct operation *op;
	int rc = 0;

	operations_since(p->store, id, &list);
	op = list.v;
	if (!list.n || op->id != id)
		rc = error_missing("there is no operation %lld", (long long)id);
	else if (op->revocation)
		rc = error_invalid(
			"operation %lld belongs to revocation %lld; see "
			"the --undo of 'skilltrail revoke' and 'waive'",
			(long long)id, (long long)op->revocation);
	for (size_t i = rc < 0 ? 0 : op->parts.n; i--;) {
		const struct part *done = &op->parts.v[i];
		struct part *part;
		struct version was;

		if (!part_done(done) || part_undone(&list, op, done))
			continue;
		part = plan_undo(p, op, done);
		if (version_get(p->store, done->skill, done->prior_version,
				&was) &&
		    was.change != CHANGE_REMOVED)
			check_revoked(p->store, part, &was);
		plan_cancel_if_faulty(part);
		version_release(&was);
	}
	operations_release(&list);
	return rc;
}
