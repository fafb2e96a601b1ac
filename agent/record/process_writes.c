#include "agent/record/process_writes.h"

#include "agent/record/procfs.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

/* Marks between two quiet moments. Past this many, writers go unknown. */
#define MARKS_MAX 200000

/* A pid is not reused this soon after its process was last seen. */
#define PID_SAFE SECOND

/* Sets of enum fs_action. */
#define ONLY(action) (1U << (action))
#define ADDING \
	(ONLY(FS_ACTION_MKDIR) | ONLY(FS_ACTION_RENAME) | ONLY(FS_ACTION_WRITE))

struct seen_process {
	struct process process;
	int64_t started; /* in ticks since boot; -1 if it was gone at once */
	int64_t checked; /* when /proc was last read, by the steady clock */
};

struct marks {
	VEC(struct mark {
		size_t process;
		enum fs_action action;
		uint64_t serial;
	}) all;
};

/* One process's share of a version. */
struct process_part {
	struct process process;
	uint64_t serial;    /* of its last mark */
	size_t changes;	    /* that it is credited with */
	size_t last_change; /* the number of the latest of them */
};

/* The state of process_writes_credit(). */
struct crediting {
	const struct process_writes *w;
	uint64_t after;
	VEC(struct process_part) parts;
	struct map by_process; /* its part's index; both count from 1 */
	size_t changes;	       /* so far, with the current one */
	size_t file; /* the changed file in the new tree, or SIZE_MAX */
};

static void marks_free(void *value)
{
	struct marks *marks = value;

	free(marks->all.v);
	free(marks);
}

void process_writes_init(struct process_writes *w,
			 const struct profiles *harnesses)
{
	*w = (struct process_writes){ .harnesses = harnesses };
}

void process_writes_forget(struct process_writes *w)
{
	table_release(&w->marks, marks_free);
	EACH (seen, w->processes)
		process_release(&seen->process);
	free(w->processes.v);
	map_release(&w->by_pid);
	*w = (struct process_writes){ .harnesses = w->harnesses,
				      .serial = w->serial,
				      .forgotten = w->serial };
}

/* Returns the process's index in w->processes, and adds it if it is new. */
static size_t find_process(struct process_writes *w, int64_t pid, int pidfd)
{
	uint64_t *index = map_at(&w->by_pid, (uint64_t)pid);
	struct seen_process *known =
		*index ? &w->processes.v[*index - 1] : NULL;
	struct seen_process seen = { .process.pid = pid,
				     .checked = clock_steady() };
	struct process *old, *new = &seen.process;

	/* One check a millisecond is enough, as when a tree is copied. */
	if (known && known->checked == seen.checked)
		return *index - 1;
	seen.started = procfs_identify(new, pidfd, w->harnesses);
	if (!known ||
	    (seen.started < 0 ? seen.checked - known->checked >= PID_SAFE
			      : seen.started != known->started)) {
		PUSH(w->processes, seen);
		*index = w->processes.n;
		return *index - 1;
	}
	/*
	 * In "tool >file" a shell opens the file and then becomes the tool. So
	 * the later name is the better one, unless the process was ending by
	 * then.
	 */
	old = &known->process;
	if (new->name && (new->program || !old->program)) {
		str_set(&old->name, new->name);
		str_set(&old->program, new->program);
		old->uid = new->uid;
	}
	if (!old->sessions.n) {
		old->sessions = new->sessions;
		memset(&new->sessions, 0, sizeof(new->sessions));
	}
	known->checked = seen.checked;
	process_release(new);
	return *index - 1;
}

void process_writes_note(struct process_writes *w, const char *path,
			 enum fs_action action, int64_t pid, int pidfd)
{
	struct marks *marks;
	struct mark *last;
	size_t process;

	if (w->serial - w->forgotten >= MARKS_MAX)
		process_writes_forget(w);
	if (!w->marks.n)
		w->began = clock_steady();
	process = find_process(w, pid, pidfd);
	marks = table_get(&w->marks, span_of(path));
	if (!marks) {
		marks = xcalloc(1, sizeof(*marks));
		table_put(&w->marks, span_of(path), marks);
	}
	last = marks->all.n ? &marks->all.v[marks->all.n - 1] : NULL;
	if (last && last->process == process && last->action == action)
		marks->all.n--;
	PUSH(marks->all, (struct mark){ process, action, ++w->serial });
}

static struct process_part *part_of(struct crediting *c, size_t process)
{
	const struct process *from = &c->w->processes.v[process].process;
	uint64_t *index = map_at(&c->by_process, process + 1);
	struct process p = { .pid = from->pid, .uid = from->uid };

	if (!*index) {
		str_set(&p.name, from->name);
		str_set(&p.program, from->program);
		EACH (s, from->sessions)
			PUSH(p.sessions,
			     (struct writer){ .harness = xstrdup(s->harness),
					      .session = xstrdup(s->session) });
		PUSH(c->parts, (struct process_part){ .process = p });
		*index = c->parts.n;
	}
	return &c->parts.v[*index - 1];
}

/*
 * Credits the current change to each process that did one of the actions at the
 * path. Returns false if there is none.
 */
static bool credit(struct crediting *c, const char *path, unsigned actions)
{
	const struct marks *marks = table_get(&c->w->marks, span_of(path));
	bool any = false;

	for (size_t i = 0; marks && i < marks->all.n; i++) {
		const struct mark *m = &marks->all.v[i];
		struct process_part *part;

		if (m->serial <= c->after || !(actions & ONLY(m->action)))
			continue;
		any = true;
		part = part_of(c, m->process);
		part->serial = MAX(part->serial, m->serial);
		part->process.fs_action =
			MAX(part->process.fs_action, m->action);
		if (part->last_change == c->changes)
			continue;
		part->last_change = c->changes;
		part->changes++;
		if (c->file != SIZE_MAX)
			PUSH(part->process.files, c->file);
	}
	return any;
}

/* Calls credit() on the path and upwards until it succeeds. Frees `path`. */
static bool credit_nearest(struct crediting *c, char *path, unsigned actions)
{
	bool any;

	while (!(any = credit(c, path, actions)) && path_up(path))
		continue;
	free(path);
	return any;
}

/* A file also changes when a link on the way to it does. */
static void credit_file(struct crediting *c, const struct version *v,
			const char *name, unsigned actions)
{
	if (!credit_nearest(c, version_file_path(v, name), actions) &&
	    !str_eq(v->logical_path, v->path))
		credit_nearest(c, path_real_dir(v->logical_path), actions);
}

static int by_serial(const void *a, const void *b)
{
	return COMPARE(((const struct process_part *)a)->serial,
		       ((const struct process_part *)b)->serial);
}

void process_writes_credit(const struct process_writes *w, uint64_t after,
			   struct version *v, const struct version *previous,
			   const struct tree *before, const struct tree *now)
{
	struct crediting c = { .w = w, .after = after };
	struct tree_pair at = { 0 };

	while (w->marks.n && tree_next_pair(&at, before, now)) {
		char *path, *real;
		bool mode_only;

		if (tree_same_file(at.a, at.b))
			continue;
		c.changes++;
		c.file = at.b ? at.j - 1 : SIZE_MAX;
		if (!at.b) {
			credit_file(&c, previous, at.a->path,
				    ONLY(FS_ACTION_REMOVE) |
					    ONLY(FS_ACTION_RENAME));
			continue;
		}
		path = version_file_path(v, at.b->path);
		real = at.b->type == TREE_LINKED_FILE ? path_real(path) : NULL;
		mode_only = at.a && digest_eq(&at.a->hash, &at.b->hash) &&
			    str_eq(at.a->link, at.b->link);
		if (!(mode_only &&
		      credit(&c, real ? real : path, ONLY(FS_ACTION_MODE))) &&
		    !(real && credit(&c, real, ADDING)))
			credit_file(&c, v, at.b->path, ADDING);
		free(real);
		free(path);
	}
	if (v->change == CHANGE_MOVED) {
		c.changes++;
		c.file = SIZE_MAX;
		credit_nearest(&c, path_real_dir(v->logical_path), ADDING);
	}
	SORT(c.parts, by_serial);
	EACH (part, c.parts) {
		part->process.all_files = part->changes == c.changes;
		if (c.parts.v + c.parts.n - part <= PROCESSES_MAX) {
			PUSH(v->processes, part->process);
		} else {
			v->processes.unlisted++;
			process_release(&part->process);
		}
	}
	free(c.parts.v);
	map_release(&c.by_process);
}
