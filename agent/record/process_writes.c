#include "agent/record/process_writes.h"

#include "agent/record/procfs.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

/* Notes between two quiet moments. Past this, writers go unknown. */
#define NOTES_MAX 200000

/* A pid cannot come round again this soon after its process was there. */
#define PID_SAFE SECOND

#define ONLY(fs_action) (1U << (fs_action))

struct actor {
	struct process process;
	int64_t started; /* as procfs_identify() gives it */
	int64_t looked;	 /* by the steady clock */
};

struct marks {
	VEC(struct mark {
		size_t actor;
		enum fs_action fs_action;
		uint64_t serial;
	}) all;
};

/* An actor's share of the version in hand. */
struct process_part {
	struct process process;
	uint64_t serial;
	size_t changes, last_change;
};

struct telling {
	const struct process_writes *w;
	uint64_t after;
	VEC(struct process_part) parts;
	struct map by_actor; /* both counted from 1 */
	size_t changes;	     /* so far, with the one in hand */
	size_t file;	     /* its place in the tree, or SIZE_MAX */
};

static void marks_free(void *value)
{
	struct marks *marks = value;

	free(marks->all.v);
	free(marks);
}

void process_writes_forget(struct process_writes *w)
{
	table_release(&w->marks, marks_free);
	EACH (actor, w->actors)
		process_release(&actor->process);
	free(w->actors.v);
	map_release(&w->by_pid);
	*w = (struct process_writes){ .harnesses = w->harnesses,
				      .serial = w->serial,
				      .forgotten = w->serial };
}

void process_writes_expire(struct process_writes *w, int64_t before)
{
	if (w->began < before)
		process_writes_forget(w);
}

/*
 * In "tool >file" a shell opens the file and then becomes the tool, so a later
 * look is the better one, unless the process was ending by then.
 */
static void update(struct actor *known, struct actor *seen)
{
	struct process *old = &known->process, *new = &seen->process;

	if (new->name && (new->program || !old->program)) {
		str_set(&old->name, new->name);
		str_set(&old->program, new->program);
		old->uid = new->uid;
	}
	if (!old->sessions.n) {
		old->sessions = new->sessions;
		memset(&new->sessions, 0, sizeof(new->sessions));
	}
	known->looked = seen->looked;
	process_release(new);
}

static size_t find_actor(struct process_writes *w, int64_t pid, int pidfd)
{
	uint64_t *index = map_at(&w->by_pid, (uint64_t)pid);
	struct actor *known = *index ? &w->actors.v[*index - 1] : NULL;
	struct actor seen = { .process.pid = pid, .looked = clock_steady() };

	/* One look a millisecond is enough for a process that copies a tree. */
	if (known && known->looked == seen.looked)
		return *index - 1;
	seen.started = procfs_identify(&seen.process, pidfd, w->harnesses);
	if (known && (seen.started < 0 ? seen.looked - known->looked < PID_SAFE
				       : seen.started == known->started)) {
		update(known, &seen);
	} else {
		PUSH(w->actors, seen);
		*index = w->actors.n;
	}
	return *index - 1;
}

void process_writes_note(struct process_writes *w, const char *path,
			 enum fs_action fs_action, int64_t pid, int pidfd)
{
	struct marks *marks;
	struct mark *last;
	size_t actor;

	if (w->serial - w->forgotten >= NOTES_MAX)
		process_writes_forget(w);
	if (!w->marks.n)
		w->began = clock_steady();
	actor = find_actor(w, pid, pidfd);
	marks = table_get(&w->marks, span_of(path));
	if (!marks) {
		marks = xcalloc(1, sizeof(*marks));
		table_put(&w->marks, span_of(path), marks);
	}
	last = marks->all.n ? &marks->all.v[marks->all.n - 1] : NULL;
	if (last && last->actor == actor && last->fs_action == fs_action)
		marks->all.n--;
	PUSH(marks->all, (struct mark){ actor, fs_action, ++w->serial });
}

static struct process_part *part_of(struct telling *t, size_t actor)
{
	const struct process *from = &t->w->actors.v[actor].process;
	uint64_t *index = map_at(&t->by_actor, actor + 1);
	struct process p = { .pid = from->pid, .uid = from->uid };

	if (!*index) {
		str_set(&p.name, from->name);
		str_set(&p.program, from->program);
		EACH (s, from->sessions)
			PUSH(p.sessions,
			     (struct writer){ .harness = xstrdup(s->harness),
					      .session = xstrdup(s->session) });
		PUSH(t->parts, (struct process_part){ .process = p });
		*index = t->parts.n;
	}
	return &t->parts.v[*index - 1];
}

/* Gives the change in hand to each who did one of these deeds at the path. */
static bool credit(struct telling *t, const char *path, unsigned deeds)
{
	const struct marks *marks = table_get(&t->w->marks, span_of(path));
	bool any = false;

	for (size_t i = 0; marks && i < marks->all.n; i++) {
		const struct mark *m = &marks->all.v[i];
		struct process_part *part;

		if (m->serial <= t->after || !(deeds & ONLY(m->fs_action)))
			continue;
		any = true;
		part = part_of(t, m->actor);
		part->serial = MAX(part->serial, m->serial);
		part->process.fs_action =
			MAX(part->process.fs_action, m->fs_action);
		if (part->last_change == t->changes)
			continue;
		part->last_change = t->changes;
		part->changes++;
		if (t->file != SIZE_MAX)
			PUSH(part->process.files, t->file);
	}
	return any;
}

/* The same at the nearest place on the way to it. Takes over `path`. */
static bool credit_nearest(struct telling *t, char *path, unsigned deeds)
{
	bool any;

	while (!(any = credit(t, path, deeds)) && path_up(path))
		continue;
	free(path);
	return any;
}

/* A file also changes when a link on the way to it does. */
static void credit_file(struct telling *t, const struct version *v,
			const char *name, unsigned deeds)
{
	if (!credit_nearest(t, path_join(v->path, name), deeds) &&
	    !str_eq(v->route, v->path))
		credit_nearest(t, path_real_dir(v->route), deeds);
}

static void credit_change(struct telling *t, const struct version *v,
			  struct tree_pair at)
{
	unsigned deeds = ONLY(FS_ACTION_MKDIR) | ONLY(FS_ACTION_RENAME) |
			 ONLY(FS_ACTION_WRITE);
	char *path = path_join(v->path, at.b->path);
	char *real = at.b->type == TREE_LINKED_FILE ? path_real(path) : NULL;
	bool same_text = at.a && digest_eq(&at.a->hash, &at.b->hash) &&
			 str_eq(at.a->link, at.b->link);

	if (!(same_text &&
	      credit(t, real ? real : path, ONLY(FS_ACTION_MODE))) &&
	    !(real && credit(t, real, deeds)))
		credit_file(t, v, at.b->path, deeds);
	free(real);
	free(path);
}

static int by_serial(const void *a, const void *b)
{
	return COMPARE(((const struct process_part *)a)->serial,
		       ((const struct process_part *)b)->serial);
}

void process_writes_tell(const struct process_writes *w, uint64_t after,
			 struct version *v, const struct version *previous,
			 const struct tree *before, const struct tree *now)
{
	struct telling t = { .w = w, .after = after };
	struct tree_pair at = { 0 };

	while (w->marks.n && tree_next_pair(&at, before, now)) {
		if (tree_same_file(at.a, at.b))
			continue;
		t.changes++;
		t.file = at.b ? at.j - 1 : SIZE_MAX;
		if (at.b)
			credit_change(&t, v, at);
		else
			credit_file(&t, previous, at.a->path,
				    ONLY(FS_ACTION_REMOVE) |
					    ONLY(FS_ACTION_RENAME));
	}
	if (v->change == CHANGE_MOVED) {
		t.changes++;
		t.file = SIZE_MAX;
		credit_nearest(&t, path_real_dir(v->route),
			       ONLY(FS_ACTION_RENAME) | ONLY(FS_ACTION_MKDIR) |
				       ONLY(FS_ACTION_WRITE));
	}
	SORT(t.parts, by_serial);
	EACH (part, t.parts) {
		part->process.all_files = part->changes == t.changes;
		if (t.parts.v + t.parts.n - part <= PROCESSES_MAX) {
			PUSH(v->processes, part->process);
		} else {
			v->processes.unlisted++;
			process_release(&part->process);
		}
	}
	free(t.parts.v);
	map_release(&t.by_actor);
}
