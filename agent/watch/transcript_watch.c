#include "agent/watch/transcript_watch.h"

#include <errno.h>
#include <fnmatch.h>

#include "agent/transcript/locate.h"
#include "scanner/base/clock.h"
#include "scanner/base/path.h"

/* Bytes that are read in one turn. */
#define BUDGET (2 * MIB)

/* The delay between two polls of a database grows between these. */
#define POLL_DELAY_FIRST 50
#define POLL_DELAY_LAST (10 * SECOND)

/*
 * A database that has been written is read a few times, ever further apart. A
 * commit goes to the log first, and is then made visible through shared memory,
 * which raises no event, so any one read may come too early. The first read
 * also waits a moment, to serve for a whole burst of commits.
 */
struct db_poll {
	char *path;
	const struct profile *profile;
	int64_t due, delay; /* by the steady clock */
};

struct history_file {
	char *path;
	const struct profile *profile;
	int64_t written, size; /* when it was queued */
	int64_t left;
};

void transcript_watch_init(struct transcript_watch *t, struct recorder *r,
			   const struct mirror_owner *owner)
{
	static const struct ignore nothing;

	*t = (struct transcript_watch){ .recorder = r };
	mirror_init(&t->mirror, &nothing, owner);
}

void transcript_watch_release(struct transcript_watch *t)
{
	mirror_release(&t->mirror);
	EACH (live, t->live)
		free(live->path);
	free(t->live.v);
	EACH (poll, t->db_polls)
		free(poll->path);
	free(t->db_polls.v);
	EACH (file, t->history) {
		free((*file)->path);
		free(*file);
	}
	free(t->history.v);
	table_release(&t->history_by_path, NULL);
	table_release(&t->paths, free);
	json_object_put(t->backfill.state);
	coverage_release(&t->obstacles);
	*t = (struct transcript_watch){ 0 };
}

/* Queues a transcript: as history in the first walk, and later as live. */
static void enqueue(struct transcript_watch *t, const struct profile *profile,
		    const char *path, uint64_t turn)
{
	struct history_file *file =
		table_get(&t->history_by_path, span_of(path));
	struct stat st = { 0 };

	if (file || !t->walked)
		free(locate_file(path, &st));
	if (t->walked) {
		/*
		 * A transcript that is still in the history stays there if it
		 * is unchanged. So does a database, which is read in order.
		 */
		if (!file || (!profile_transcript(profile, path)->rows.n &&
			      (st.st_size != file->size ||
			       clock_ms(st.st_mtim) != file->written)))
			PUSH(t->live, (struct live_transcript){
					      xstrdup(path), profile, turn });
		return;
	}
	if (file || transcript_is_read(t->recorder->store, path, st.st_size,
				       clock_ms(st.st_mtim)))
		return;
	file = xmalloc(sizeof(*file));
	*file = (struct history_file){ xstrdup(path), profile,
				       clock_ms(st.st_mtim), st.st_size,
				       st.st_size };
	PUSH(t->history, file);
	table_put(&t->history_by_path, span_of(path), file);
	t->history_total += file->size;
	t->history_left += file->size;
	t->history_sorted = false;
}

static struct db_poll *find_poll(const struct transcript_watch *t,
				 const char *path)
{
	EACH (poll, t->db_polls)
		if (str_eq(poll->path, path))
			return poll;
	return NULL;
}

static bool is_of_kind(const struct transcript_kind *kind, const char *file)
{
	char *name =
		span_dup(span_take(span_of(file), locate_plain_length(file)));
	bool fits = fnmatch(kind->files, name, 0) == 0;

	free(name);
	return fits;
}

/* Queues a file, or starts polling it, if it is a changed transcript. */
static void check_file(struct transcript_watch *t,
		       const struct profile *profile,
		       const struct transcript_kind *kind, struct node *file,
		       uint64_t turn)
{
	bool database = kind->rows.n, changed = file->tick > t->tick;
	char *path;

	/* A database's commits go to the log beside it. */
	if (database) {
		char *name = xformat("%s-wal", file->name);
		const struct node *log = node_child(file->parent, name);

		changed |= log && log->tick > t->tick;
		free(name);
	}
	if (!changed || !is_of_kind(kind, file->name))
		return;
	path = node_path(file);
	path[locate_plain_length(path)] = '\0';
	if (database) {
		struct db_poll *poll = find_poll(t, path);

		if (!poll) {
			PUSH(t->db_polls,
			     (struct db_poll){ xstrdup(path), profile, NEVER,
					       0 });
			poll = &t->db_polls.v[t->db_polls.n - 1];
		}
		poll->delay = POLL_DELAY_FIRST;
		poll->due = MIN(poll->due, clock_steady() + poll->delay);
	}
	if (!database || !t->walked)
		enqueue(t, profile, path, turn);
	free(path);
}

static void walk(struct transcript_watch *t, const struct profile *profile,
		 const struct transcript_kind *kind, struct node *dir,
		 int64_t depth, uint64_t turn)
{
	if (!mirror_list(&t->mirror, dir)) {
		char *path = node_path(dir);

		coverage_add_unreadable(&t->obstacles, path, dir->error);
		free(path);
	}
	for (size_t i = 0; i < dir->children.n; i++) {
		struct node *child = dir->children.v[i];

		if (child->type == NODE_LINK)
			child = mirror_resolve(&t->mirror, dir, child->name);
		if (!child)
			continue;
		if (child->type == NODE_DIR && depth > 0 &&
		    !strings_has(&kind->skip, child->name))
			walk(t, profile, kind, child,
			     child->parent == dir ? depth - 1
						  : MIN(depth - 1, 2),
			     turn);
		else if (child->type == NODE_FILE)
			check_file(t, profile, kind, child, turn);
	}
}

/*
 * Gives `dir` the children that fit a pattern. Every program writes in the home
 * directory, so that is not listed, and a new name there waits for a rescan.
 */
static void find_children(struct transcript_watch *t, struct node *dir,
			  const char *pattern)
{
	char *path = node_path(dir), *whole = path_join(path, pattern);
	struct strings found = { 0 };

	if (!path_below(t->mirror.home, path)) {
		if (!mirror_list(&t->mirror, dir))
			coverage_add_unreadable(&t->obstacles, path,
						dir->error);
	} else if (dir->tick > t->tick) {
		path_glob_last(whole, &found);
	}
	EACH (each, found)
		mirror_resolve(&t->mirror, dir, path_base(*each));
	strings_release(&found);
	free(whole);
	free(path);
}

/*
 * A component of the folder's path that has a "*" stands for each folder that
 * matches it. The first `known` bytes are names, whatever they hold.
 */
static void walk_kind(struct transcript_watch *t, const struct profile *profile,
		      const struct transcript_kind *kind, const char *folder,
		      size_t known, uint64_t turn)
{
	const char *star = strchr(folder + known, '*');
	const char *end = star ? strchrnul(star, '/') : strchr(folder, '\0');
	char *path = span_dup((struct span){ folder, (size_t)(end - folder) });
	char *pattern = xstrdup(path_base(path));
	struct node *dir;

	if (star)
		path_up(path);
	dir = mirror_resolve(&t->mirror, t->mirror.root, path);
	if (!dir) {
		coverage_add_unreadable(&t->obstacles, path, errno);
	} else if (dir->type == NODE_DIR && !star) {
		walk(t, profile, kind, dir, kind->depth, turn);
	} else if (dir->type == NODE_DIR) {
		find_children(t, dir, pattern);
		for (size_t i = 0; i < dir->children.n; i++) {
			const char *name = dir->children.v[i]->name;
			char *one = xformat("%s/%s%s", path, name, end);

			if (fnmatch(pattern, name, 0) == 0)
				walk_kind(t, profile, kind, one,
					  strlen(one) - strlen(end), turn);
			free(one);
		}
	}
	free(pattern);
	free(path);
}

static void note_path(struct transcript_watch *t, const char *path)
{
	struct span name = span_of(path_base(path));

	free(table_get(&t->paths, name));
	table_put(&t->paths, name, xstrdup(path));
}

static void note_stored_paths(struct transcript_watch *t)
{
	struct strings paths = { 0 };

	transcripts_get(t->recorder->store, &paths);
	EACH (path, paths)
		note_path(t, *path);
	strings_release(&paths);
}

/* As follow_transcript(), and keeps the obstacles up to date. */
static int follow(struct transcript_watch *t, const struct profile *profile,
		  const char *path, size_t *spent)
{
	const char *former = table_get(&t->paths, span_of(path_base(path)));
	int rc = follow_transcript(t->recorder, profile, path, former, spent,
				   BUDGET);
	int error = errno;
	struct stat st;
	char *file = rc < 0 || t->obstacles.n ? locate_file(path, &st) : NULL;

	if (rc < 0)
		coverage_add_unreadable(&t->obstacles, file ? file : path,
					error);
	else if (file)
		coverage_remove(&t->obstacles, "unreadable", file);
	if (!str_eq(former, path) &&
	    transcript_is_known(t->recorder->store, path))
		note_path(t, path);
	free(file);
	errno = error;
	return rc;
}

static int oldest_first(const void *a, const void *b)
{
	return COMPARE((*(struct history_file *const *)a)->written,
		       (*(struct history_file *const *)b)->written);
}

static void read_history(struct transcript_watch *t, size_t spent)
{
	if (!t->history_sorted)
		SORT(t->history, oldest_first);
	t->history_sorted = true;
	while (t->history.n && spent < BUDGET) {
		struct history_file *file = t->history.v[t->history.n - 1];
		size_t before = spent;
		int rc = follow(t, file->profile, file->path, &spent);
		int64_t done =
			rc > 0 ? MIN(file->left, (int64_t)(spent - before))
			       : file->left;

		file->left -= done;
		t->history_left -= done;
		if (rc > 0)
			continue;
		table_remove(&t->history_by_path, span_of(file->path));
		free(file->path);
		free(file);
		t->history.n--;
	}
	/* Which sessions wrote skills is known only at the end. */
	t->backfilling =
		t->history.n ||
		follow_backfill(t->recorder, &t->backfill, &spent, BUDGET);
}

void transcript_watch_read(struct transcript_watch *t, uint64_t turn,
			   bool hurried)
{
	size_t spent = 0;

	if (t->mirror.changed) {
		if (!t->walked)
			note_stored_paths(t);
		EACH (profile, t->recorder->profiles)
			EACH (kind, profile->transcripts)
				if (kind->folder)
					walk_kind(t, profile, kind,
						  kind->folder, 0, turn);
		t->walked = true;
		t->tick = t->mirror.tick;
		t->mirror.changed = false;
	}
	EACH (poll, t->db_polls) {
		int64_t now = clock_steady();

		if (poll->due == NEVER || (!hurried && poll->due > now))
			continue;
		/* A hurried poll is an extra one, and keeps the delay. */
		if (!hurried)
			poll->delay = MIN(poll->delay * 4, POLL_DELAY_LAST);
		poll->due = poll->delay < POLL_DELAY_LAST ? now + poll->delay
							  : NEVER;
		enqueue(t, poll->profile, poll->path, turn);
	}
	while (spent < BUDGET && t->live.n) {
		struct live_transcript *live = &t->live.v[t->live.n - 1];
		int rc = follow(t, live->profile, live->path, &spent);
		struct db_poll *locked = rc < 0 && errno == EBUSY
						 ? find_poll(t, live->path)
						 : NULL;

		/* The poll of a locked database must not be its last. */
		if (locked)
			locked->due = MIN(locked->due,
					  clock_steady() + POLL_DELAY_LAST);
		if (rc <= 0) {
			free(live->path);
			t->live.n--;
		}
	}
	read_history(t, spent);
}

int transcript_watch_unread(const struct transcript_watch *t)
{
	if (!t->history.n && !t->backfilling)
		return 0;
	return (int)MAX(1, t->history_left * 100 / MAX(1, t->history_total));
}

int64_t transcript_watch_due(const struct transcript_watch *t)
{
	int64_t due = NEVER;

	if (t->live.n || t->mirror.changed || transcript_watch_unread(t))
		return 0;
	EACH (poll, t->db_polls)
		due = MIN(due, poll->due);
	return due;
}

bool transcript_watch_passed(const struct transcript_watch *t, uint64_t turn)
{
	return !t->live.n || t->live.v[0].turn > turn;
}
