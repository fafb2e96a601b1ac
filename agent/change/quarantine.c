#include "agent/change/quarantine.h"

#include <errno.h>
#include <fnmatch.h>
#include <unistd.h>

#include "agent/change/folder.h"
#include "agent/store/coverage.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/listing.h"
#include "scanner/tree/walk.h"

struct way_in {
	char *path, *text, *target;
};

/* What lies around the skills that are to go. */
struct surroundings {
	struct strings roots;
	struct strings skills;	  /* the real path of each on the disk */
	VEC(struct way_in) links; /* to folders, outside of any skill */
	char *own;		  /* the state folder */
};

static const struct part *done_part(struct store *s, int64_t id, int64_t skill,
				    struct operation *op)
{
	operation_release(op);
	operation_get(s, id, op);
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
	/* The original is still held if a copy has come and gone since. */
	if (latest->change == CHANGE_REMOVED &&
	    version_last_ours(s, latest->skill, &ours) &&
	    ours.change == CHANGE_REMOVED)
		part = done_part(s, ours.operation, latest->skill, &q->op);
	/* To take back its release is to put it where it lay before. */
	while (part && part->undoes && part->undoes < q->op.id) {
		part = done_part(s, part->undoes, latest->skill, &q->op);
		released = !released;
	}
	/* A release into the place of such a copy may have made no version. */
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
	int64_t number =
		quarantine_find(s, latest, &q) ? q.part->was : latest->number;

	quarantine_release(&q);
	return version_get(s, latest->skill, number, out) &&
	       out->change != CHANGE_REMOVED;
}

void held_copies_get(struct store *s, struct held_copies *out)
{
	*out = (struct held_copies){ 0 };
	operations_since(s, 0, &out->operations);
	for (size_t i = out->operations.n; i; i--) {
		const struct operation *op = &out->operations.v[i - 1];

		EACH (part, op->parts)
			if (op->revocation && !part->undoes &&
			    part_done(part) &&
			    !part_undone(&out->operations, op, part))
				PUSH(*out, (struct held_copy){ op, part });
	}
}

void held_copies_release(struct held_copies *list)
{
	operations_release(&list->operations);
	free(list->v);
}

char *held_copy_folder(const struct held_copy *copy)
{
	const struct step *first = &copy->part->steps.v[0];
	char *dir = xstrdup(first->to ? first->to : copy->part->path);

	/* Around a nested skill, the files went one by one. */
	if (first->to && !str_eq(first->path, copy->part->path))
		path_up(dir);
	return dir;
}

char *quarantine_folder(const struct quarantine *q)
{
	return held_copy_folder(&(struct held_copy){ &q->op, q->part });
}

void quarantine_release(struct quarantine *q)
{
	operation_release(&q->op);
}

static void on_found(void *context, const struct found *skill)
{
	struct surroundings *around = context;

	PUSH(around->skills, node_path(skill->dir));
}

static void on_blocked(void *context, const char *route, enum obstacle why,
		       int error)
{
	(void)context, (void)route, (void)why, (void)error;
}

/* The mirror has every name that the walk came across. */
static void find_links(struct surroundings *around, struct mirror *m,
		       struct node *dir)
{
	if (dir->listed && node_child(dir, SKILL_FILE))
		return;
	for (size_t i = 0; i < dir->children.n; i++) {
		struct node *child = dir->children.v[i], *target;

		if (child->type == NODE_DIR)
			find_links(around, m, child);
		if (child->type != NODE_LINK || !dir->listed)
			continue;
		target = mirror_resolve(m, dir, child->name);
		if (target && target->type == NODE_DIR && child->link)
			PUSH(around->links,
			     (struct way_in){ node_path(child),
					      xstrdup(child->link),
					      node_path(target) });
	}
}

static void look_around(struct surroundings *around, struct store *s,
			const struct settings *settings)
{
	struct ignore ignore;
	struct mirror m;
	struct walk w = { &m, (int)settings->depth, on_found, on_blocked,
			  around };

	around->own = path_real(store_dir(s));
	roots_get(s, &around->roots);
	/* The writer has just read the same rules. */
	ignore_load(&ignore, settings->rules_dir);
	mirror_init(&m, &ignore, NULL);
	walk_roots(&w, &around->roots);
	find_links(around, &m, m.root);
	mirror_release(&m);
	ignore_release(&ignore);
}

static void surroundings_release(struct surroundings *around)
{
	EACH (link, around->links) {
		free(link->path);
		free(link->text);
		free(link->target);
	}
	free(around->links.v);
	free(around->own);
	strings_release(&around->roots);
	strings_release(&around->skills);
}

static const char *root_around(const struct surroundings *around,
			       const char *path)
{
	EACH (root, around->roots) {
		char *real = path_real(*root);
		bool holds =
			path_below(path, real) ||
			!fnmatch(real, path, FNM_PATHNAME | FNM_LEADING_DIR);

		free(real);
		if (holds)
			return *root;
	}
	return NULL;
}

/* The outermost thing at or below `path` that is not the part's to move. */
static const char *stranger_in(const struct surroundings *around,
			       const struct part *part, const char *path)
{
	const char *found = path_below(around->own, path) ? around->own : NULL;

	EACH (skill, around->skills)
		if (!str_eq(*skill, part->path) && path_below(*skill, path) &&
		    (!found || strlen(*skill) < strlen(found)))
			found = *skill;
	return found;
}

static void move_around(const struct surroundings *around, struct part *part,
			const char *from, const char *to);

static void move_child(const struct surroundings *around, struct part *part,
		       const char *from, const char *to, const char *name)
{
	char *below = path_join(from, name), *shelved = path_join(to, name);

	move_around(around, part, below, shelved);
	free(below);
	free(shelved);
}

static void move_around(const struct surroundings *around, struct part *part,
			const char *from, const char *to)
{
	const char *stranger = stranger_in(around, part, from);
	bool top = str_eq(from, part->path);
	struct listing list = { 0 };
	int parent, dir = -1;

	if (!stranger)
		plan_move(part, from, to);
	if (!stranger || str_eq(stranger, from))
		return;
	if (top)
		move_child(around, part, from, to, SKILL_FILE);
	if ((parent = folder_of(from, false)) < 0 ||
	    (dir = folder_enter(parent, path_base(from))) < 0 ||
	    listing_read(&list, dir) < 0)
		plan_fault(part, "cannot read '%s': %s", from, strerror(errno));
	EACH (child, list)
		if (!top || !str_eq(child->name, SKILL_FILE))
			move_child(around, part, from, to, child->name);
	listing_release(&list);
	file_close(parent);
	file_close(dir);
}

static void plan_folder(const struct plan *p, const struct surroundings *around,
			struct part *part)
{
	char *shelf =
		plan_shelf(p, part, QUARANTINE_SHELF, path_base(part->path));
	const char *root = root_around(around, shelf);

	if (root)
		plan_fault(part,
			   "the quarantine would lie in the root '%s'; set "
			   "XDG_STATE_HOME to a folder outside it",
			   root);
	else if (folder_writable(part->path) < 0 ||
		 access(part->path, W_OK) < 0)
		plan_fault(part, "cannot move '%s': %s", part->path,
			   strerror(errno));
	else
		move_around(around, part, part->path, shelf);
	free(shelf);
}

/* Without its links, even a skill that cannot be moved is found by no root. */
static void plan_links(const struct surroundings *around, struct part *part)
{
	if (part->fault && root_around(around, part->path))
		return;
	EACH (link, around->links) {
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
		     const struct versions *skills)
{
	struct surroundings around = { 0 };

	if (skills->n)
		look_around(&around, p->store, settings);
	EACH (v, *skills) {
		struct part *part = plan_part(p, v);

		plan_folder(p, &around, part);
		plan_links(&around, part);
	}
	surroundings_release(&around);
}
