#include "agent/change/quarantine.h"

#include <errno.h>
#include <fcntl.h>
#include <fnmatch.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/change/apply.h"
#include "agent/change/folder.h"
#include "agent/change/move.h"
#include "agent/change/plan_files.h"
#include "agent/change/uncommitted.h"
#include "agent/store/coverage.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"
#include "scanner/tree/walk.h"

/* What is to go into quarantine. */
struct refused {
	const struct versions *skills;
	quarantine_files_fn *files;
	void *context;
};

struct folder_link {
	char *path, *text, *target;
};

/* What a walk of the roots finds. */
struct disk_layout {
	struct strings roots;
	struct strings present;	       /* the roots that may hold something */
	struct strings real;	       /* the same, with links resolved */
	struct strings skills;	       /* their real paths */
	VEC(struct folder_link) links; /* those that lie outside every skill */
	char *state_dir;
};

/* Loads an operation into `op`, and returns its finished part for a skill. */
static const struct part *done_part(struct store *s, int64_t id, int64_t skill,
				    struct operation *op)
{
	operation_release(op);
	operation_get_for(s, id, skill, op);
	EACH (part, op->parts)
		if (part->skill == skill && part_done(part))
			return part;
	return NULL;
}

bool quarantine_find(struct store *s, const struct version *latest,
		     struct quarantine *q)
{
	struct version ours = { 0 };
	const struct part *part = NULL;
	bool released = false;

	*q = (struct quarantine){ 0 };
	/* Another copy may have come and gone since the quarantine. */
	if (latest->change == CHANGE_REMOVED &&
	    version_last_by_operation(s, latest->skill, &ours) &&
	    ours.change == CHANGE_REMOVED)
		part = done_part(s, ours.operation, latest->skill, &q->op);
	/* Undoing a release puts the skill back in its first quarantine. */
	while (part && part->undoes && part->undoes < q->op.id) {
		part = done_part(s, part->undoes, latest->skill, &q->op);
		released = !released;
	}
	/* A release that merged into another copy may have made no version. */
	if (part && !released && ours.seq != latest->seq) {
		struct operations later = { 0 };

		operations_since(s, q->op.id, &later);
		released = part_undone(&later, &q->op, part);
		operations_release(&later);
	}
	if (part && !released && q->op.revocation)
		q->part = part;
	version_release(&ours);
	return q->part;
}

bool quarantine_version(struct store *s, const struct version *latest,
			struct version *out)
{
	struct quarantine q;
	int64_t number = quarantine_find(s, latest, &q) ? q.part->prior_version
							: latest->number;

	quarantine_release(&q);
	return version_get(s, latest->skill, number, out) &&
	       out->change != CHANGE_REMOVED;
}

void quarantined_copies_get(struct store *s, struct quarantined_copies *out)
{
	*out = (struct quarantined_copies){ 0 };
	operations_since(s, 0, &out->operations);
	for (size_t i = out->operations.n; i; i--) {
		const struct operation *op = &out->operations.v[i - 1];

		EACH (part, op->parts)
			if (op->revocation && !part->undoes &&
			    part_done(part) && !part_edits_file(part) &&
			    !part_undone(&out->operations, op, part))
				PUSH(*out,
				     (struct quarantined_copy){ op, part });
	}
}

void quarantined_copies_release(struct quarantined_copies *list)
{
	operations_release(&list->operations);
	free(list->v);
}

char *quarantined_copy_folder(const struct quarantined_copy *copy)
{
	const struct step *first = &copy->part->steps.v[0];
	char *dir = xstrdup(first->to ? first->to : copy->part->path);

	/* If a nested skill had to stay, the files were moved one by one. */
	if (first->to && !str_eq(first->path, copy->part->path))
		path_up(dir);
	return dir;
}

char *quarantine_folder(const struct quarantine *q)
{
	return quarantined_copy_folder(
		&(struct quarantined_copy){ &q->op, q->part });
}

void quarantine_release(struct quarantine *q)
{
	operation_release(&q->op);
}

static void on_found(void *context, const struct found_item *skill)
{
	struct disk_layout *disk = context;

	PUSH(disk->skills, node_path(skill->dir));
}

/* Searches the mirror, which has every name that the walk came across. */
static void find_links(struct disk_layout *disk, struct mirror *m,
		       struct node *dir)
{
	if (dir->listed && node_child(dir, SKILL_FILE))
		return;
	for (size_t i = 0; i < dir->children.n; i++) {
		struct node *child = dir->children.v[i], *target;

		if (child->type == NODE_DIR)
			find_links(disk, m, child);
		if (child->type != NODE_LINK || !dir->listed)
			continue;
		target = mirror_resolve(m, dir, child->name);
		if (target && target->type == NODE_DIR && child->link)
			PUSH(disk->links,
			     (struct folder_link){ node_path(child),
						   xstrdup(child->link),
						   node_path(target) });
	}
}

/* Of the many roots that each project could have, few exist. */
static void find_present_roots(struct disk_layout *disk)
{
	EACH (root, disk->roots)
		if (access(*root, F_OK) == 0 || strpbrk(*root, "*?[") ||
		    path_below(*root, disk->state_dir)) {
			strings_add(&disk->present, *root);
			PUSH(disk->real, path_real(*root));
		}
}

static const char *root_holding(const struct disk_layout *disk,
				const char *path)
{
	for (size_t i = 0; i < disk->real.n; i++)
		if (path_below(path, disk->real.v[i]) ||
		    !fnmatch(disk->real.v[i], path,
			     FNM_PATHNAME | FNM_LEADING_DIR))
			return disk->present.v[i];
	return NULL;
}

/* The outermost other skill, or the state folder, at or below `path`. */
static const char *foreign_path(const struct disk_layout *disk,
				const struct part *part, const char *path)
{
	const char *outer =
		path_below(disk->state_dir, path) ? disk->state_dir : NULL;

	EACH (skill, disk->skills)
		if (!str_eq(*skill, part->path) && path_below(*skill, path) &&
		    (!outer || strlen(*skill) < strlen(outer)))
			outer = *skill;
	return outer;
}

/* Lists a folder without following links, or gives the part a fault. */
static void list_folder(struct part *part, const char *path,
			struct listing *out)
{
	int parent = folder_open_parent(path, false), dir = -1;

	if (parent < 0 || (dir = folder_enter(parent, path_base(path))) < 0 ||
	    listing_read(out, dir) < 0)
		plan_fault(part, "cannot read '%s': %s", path, strerror(errno));
	file_close(parent);
	file_close(dir);
}

static void move_child(const struct disk_layout *disk, struct part *part,
		       const char *from, const char *to, const char *name);

/* Moves `from` in one step, or piece by piece if something in it must stay. */
static void move_own_files(const struct disk_layout *disk, struct part *part,
			   const char *from, const char *to)
{
	const char *foreign = foreign_path(disk, part, from);
	bool top = str_eq(from, part->path);
	struct listing list = { 0 };

	if (!foreign)
		plan_move(part, from, to);
	if (!foreign || str_eq(foreign, from))
		return;
	if (top)
		move_child(disk, part, from, to, SKILL_FILE);
	list_folder(part, from, &list);
	EACH (child, list)
		if (!top || !str_eq(child->name, SKILL_FILE))
			move_child(disk, part, from, to, child->name);
	listing_release(&list);
}

static void move_child(const struct disk_layout *disk, struct part *part,
		       const char *from, const char *to, const char *name)
{
	char *source = path_join(from, name), *target = path_join(to, name);

	move_own_files(disk, part, source, target);
	free(source);
	free(target);
}

/* In a linked worktree or a submodule, ".git" is a file. */
static bool is_repository(const char *dir)
{
	return S_ISREG(folder_entry_mode(dir, ".git")) ||
	       folder_entry_mode(dir, ".git/objects");
}

/* Have sessions stood in the folder, so that it has roots of its own? */
static bool is_project(const struct disk_layout *disk, const char *dir)
{
	EACH (root, disk->roots) {
		const char *below = path_below(*root, dir);

		if (below && *below == '.')
			return true;
	}
	return false;
}

static bool has_skill_that_stays(const struct disk_layout *disk,
				 const struct refused *refused, const char *dir)
{
	EACH (skill, disk->skills) {
		bool stays = path_below(*skill, dir);

		EACH (v, *refused->skills)
			stays = stays && !str_eq(v->path, *skill);
		if (stays)
			return true;
	}
	return false;
}

/* Is nothing in the repository the user's, or another skill's? */
static bool is_untouched_clone(const struct disk_layout *disk,
			       const struct refused *refused, const char *top)
{
	return !is_project(disk, top) &&
	       !has_skill_that_stays(disk, refused, top) &&
	       !uncommitted_is_worked_in(top);
}

static void move_skill(const struct disk_layout *disk,
		       const struct refused *refused, const struct version *v,
		       struct part *part, const char *to)
{
	struct strings files = { 0 };

	if (v->kind != KIND_SKILL || !is_repository(v->path) ||
	    (refused->files(refused->context, v, &files) &&
	     is_untouched_clone(disk, refused, v->path))) {
		move_own_files(disk, part, part->path, to);
		return;
	}
	move_child(disk, part, part->path, to, SKILL_FILE);
	EACH (file, files)
		if (!str_eq(*file, SKILL_FILE))
			move_child(disk, part, part->path, to, *file);
	plan_note(part, "its git repository stays, with every other file; no "
			"harness loads it without " SKILL_FILE);
	strings_release(&files);
}

static void quarantine_skill(struct plan *p, const struct disk_layout *disk,
			     const struct refused *refused,
			     const struct version *v)
{
	struct part *part = plan_add_part(p, v);
	char *to = plan_state_path(p, part, QUARANTINE_AREA,
				   path_base(part->path));
	const char *root = root_holding(disk, to);

	if (root)
		plan_fault(part,
			   "the quarantine would lie in the root '%s'; set "
			   "XDG_STATE_HOME to a folder outside it",
			   root);
	else if (folder_writable(part->path) < 0 ||
		 (part->kind == KIND_SKILL && access(part->path, W_OK) < 0))
		plan_fault(part, "cannot move '%s': %s", part->path,
			   strerror(errno));
	else
		move_skill(disk, refused, v, part, to);
	free(to);
	/* Outside the roots, a skill that cannot move still loses its links. */
	if (part->fault && root_holding(disk, part->path))
		return;
	EACH (link, disk->links) {
		if (!str_eq(link->target, part->path))
			continue;
		if (folder_writable(link->path) == 0)
			plan_link(part, link->path, link->text, NULL);
		else
			plan_note(part, "the link '%s' stays: %s", link->path,
				  strerror(errno));
	}
}

void quarantine_plan(struct plan *p, const struct settings *settings,
		     const struct versions *skills, quarantine_files_fn *files,
		     void *context)
{
	struct refused refused = { skills, files, context };
	struct disk_layout disk = { 0 };
	struct ignore ignore;
	struct mirror m;
	struct walk w = { &m, (int)settings->depth, on_found, NULL, &disk };

	if (!skills->n)
		return;
	disk.state_dir = path_real(store_dir(p->store));
	roots_get(p->store, &disk.roots);
	/* No check is needed: the engine has just loaded the same rules. */
	ignore_load(&ignore, settings->rules_dir);
	mirror_init(&m, &ignore, NULL);
	find_present_roots(&disk);
	walk_roots(&w, &disk.present);
	find_links(&disk, &m, m.root);
	mirror_release(&m);
	ignore_release(&ignore);

	EACH (v, *skills)
		quarantine_skill(p, &disk, &refused, v);

	EACH (link, disk.links) {
		free(link->path);
		free(link->text);
		free(link->target);
	}
	free(disk.links.v);
	free(disk.state_dir);
	strings_release(&disk.roots);
	strings_release(&disk.present);
	strings_release(&disk.real);
	strings_release(&disk.skills);
}

void arrivals_release(struct arrivals *a)
{
	table_release(&a->paths, free);
	table_release(&a->folders, NULL);
}

static void arrivals_add(struct arrivals *a, const char *from, const char *to)
{
	char *up = xstrdup(to);

	free(table_get(&a->paths, span_of(to)));
	table_put(&a->paths, span_of(to), xstrdup(from));
	while (path_up(up) && table_add(&a->folders, span_of(up)))
		continue;
	free(up);
}

/*
 * Finds what will lie at `path` after the steps so far. Sets its mode, or 0 for
 * nothing, and returns its present path, which the caller frees.
 */
static char *future_file(const struct arrivals *a, const char *path,
			 mode_t *mode)
{
	char *up = xstrdup(path), *now = xstrdup(path);
	const char *from;
	struct stat st;

	while (!(from = table_get(&a->paths, span_of(up))) && path_up(up))
		continue;
	if (from) {
		free(now);
		now = xformat("%s%s", from, path + strlen(up));
	}
	if (lstat(now, &st) == 0)
		*mode = st.st_mode;
	else
		*mode = table_get(&a->folders, span_of(path)) ? S_IFDIR : 0;
	free(up);
	return now;
}

/*
 * Moves from `from` whatever `to` lacks. Returns true if anything is left,
 * which the caller must then move to `aside`.
 */
static bool merge(struct arrivals *a, struct part *part, const char *from,
		  const char *to, const char *aside)
{
	mode_t mode;
	char *existing = future_file(a, to, &mode);
	struct listing list = { 0 };
	struct stat st = { 0 };
	bool left = true;

	lstat(from, &st);
	if (!mode) {
		plan_move(part, from, to);
		arrivals_add(a, from, to);
		left = false;
	} else if (S_ISDIR(mode) && S_ISDIR(st.st_mode) &&
		   /* A mix of two repositories would be neither of them. */
		   !str_eq(path_base(to), ".git")) {
		list_folder(part, from, &list);
		left = !list.n;
	} else if (mode != st.st_mode || !move_is_same(from, existing)) {
		plan_note(part,
			  "'%s' differs from the one that was in quarantine, "
			  "which is kept at '%s'",
			  to, aside);
	}
	/* SKILL.md goes last, since that puts a skill into service. */
	for (int last = 0; last <= 1; last++)
		EACH (child, list) {
			char *source = path_join(from, child->name);
			char *target = path_join(to, child->name);
			char *spare = path_join(aside, child->name);

			if (str_eq(child->name, SKILL_FILE) == last)
				left |= merge(a, part, source, target, spare);
			free(source);
			free(target);
			free(spare);
		}
	listing_release(&list);
	free(existing);
	return left;
}

static void return_files(struct arrivals *a, struct part *part,
			 const struct step *done, const char *displaced)
{
	char *aside =
		xformat("%s%s", displaced, done->path + strlen(part->path));
	size_t notes = part->notes.n;
	struct stat st;

	if (lstat(done->to, &st) < 0) {
		/* One lost piece must not keep the others in quarantine. */
		if (errno == ENOENT && !str_eq(done->path, part->path))
			plan_note(part, "'%s' is gone from quarantine",
				  done->to);
		else
			plan_fault(part, "cannot move '%s': %s", done->to,
				   strerror(errno));
	} else if (merge(a, part, done->to, done->path, aside)) {
		plan_move(part, done->to, aside);
		if (part->notes.n == notes)
			plan_note(part,
				  "what '%s' has already is kept at '%s', and "
				  "can be deleted",
				  done->path, aside);
	}
	free(aside);
}

static void return_link(struct arrivals *a, struct part *part,
			const struct step *done, const struct tree_file *link)
{
	char *path = path_join(done->path, link->path);
	char *text = file_link(AT_FDCWD, path);
	bool planned = table_get(&a->paths, span_of(path));
	mode_t mode;

	free(future_file(a, path, &mode));
	if (!mode && !planned) {
		plan_link(part, path, NULL, link->link);
		arrivals_add(a, path, path);
	} else if (mode && !str_eq(text, link->link)) {
		plan_note_link_taken(part, path, link->link);
	}
	free(text);
	free(path);
}

void quarantine_plan_return(struct plan *p, struct arrivals *a,
			    const struct quarantined_copy *copy)
{
	const struct part *done = copy->part;
	struct part *part = plan_add_undo_part(p, copy->op, done);
	char *name = xformat("%lld/%s", (long long)copy->op->id,
			     path_base(done->path));
	char *displaced = plan_state_path(p, part, DISPLACED_AREA, name);

	for (size_t i = done->steps.n; i--;) {
		const struct step *step = &done->steps.v[i];

		if (step->to)
			return_files(a, part, step, displaced);
		EACH (link, step->before)
			return_link(a, part, step, link);
	}
	if (!part->fault && part->steps.n)
		part->fault = step_obstacle(p->store, part->steps.v);
	if (part->fault) {
		EACH (step, part->steps)
			if (step->to) {
				free(table_get(&a->paths, span_of(step->to)));
				table_remove(&a->paths, span_of(step->to));
			}
		strings_release(&part->notes);
	}
	plan_cancel_if_faulty(part);
	plan_drop_empty_part(p);
	free(displaced);
	free(name);
}
