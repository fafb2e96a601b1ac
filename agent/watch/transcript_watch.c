#include "agent/watch/transcript_watch.h"

#include <errno.h>
#include <fnmatch.h>

/* Bytes in one turn of the loop. */
#define BUDGET (2 * MIB)

void transcript_watch_init(struct transcript_watch *t, struct recorder *r,
			   const struct mirror_owner *owner)
{
	static const struct ignore nothing;

	*t = (struct transcript_watch){ .recorder = r,
					.backlog = { r, &t->obstacles } };
	mirror_init(&t->mirror, &nothing, owner);
}

void transcript_watch_release(struct transcript_watch *t)
{
	mirror_release(&t->mirror);
	EACH (tail, t->waiting)
		free(tail->path);
	free(t->waiting.v);
	history_release(&t->backlog);
	revisits_release(&t->revisits);
	notices_release(&t->obstacles);
	*t = (struct transcript_watch){ 0 };
}

/* A database is read in order, so its new rows wait for its history. */
static void add(struct transcript_watch *t, const struct profile *profile,
		const char *path, uint64_t turn)
{
	bool database = profile_transcript(profile, path)->rows.n;

	if (!t->walked)
		history_add(&t->backlog, profile, path);
	else if (database ? !table_get(&t->backlog.by_path, span_of(path))
			  : !history_holds(&t->backlog, path))
		PUSH(t->waiting, (struct tail){ xstrdup(path), profile, turn });
}

/* A database's commits go to the log beside it. */
static bool has_changed(const struct transcript_watch *t,
			const struct transcript_kind *kind,
			const struct node *file)
{
	const struct node *log = NULL;

	if (kind->rows.n) {
		char *name = xformat("%s-wal", file->name);

		log = node_child(file->parent, name);
		free(name);
	}
	return file->tick > t->tick || (log && log->tick > t->tick);
}

static void found(struct transcript_watch *t, const struct profile *profile,
		  const struct transcript_kind *kind, struct node *file,
		  uint64_t turn)
{
	char *path = node_path(file);

	if (kind->rows.n)
		revisit_soon(&t->revisits, profile, path);
	if (!kind->rows.n || !t->walked)
		add(t, profile, path, turn);
	free(path);
}

static void walk(struct transcript_watch *t, const struct profile *profile,
		 const struct transcript_kind *kind, struct node *dir,
		 int64_t depth, uint64_t turn)
{
	if (!mirror_list(&t->mirror, dir)) {
		char *path = node_path(dir);

		notices_add_unreadable(&t->obstacles, path, dir->error);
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
		else if (child->type == NODE_FILE &&
			 has_changed(t, kind, child) &&
			 fnmatch(kind->files, child->name, 0) == 0)
			found(t, profile, kind, child, turn);
	}
}

/* A "*" in the folder's path stands for each folder at that level. */
static void walk_kind(struct transcript_watch *t, const struct profile *profile,
		      const struct transcript_kind *kind, const char *folder,
		      uint64_t turn)
{
	const char *rest =
		strstr(folder, span_ends(span_of(folder), "/*") ? "/*" : "/*/");
	char *path = rest ? xformat("%.*s", (int)(rest - folder), folder)
			  : xstrdup(folder);
	struct node *dir = mirror_resolve(&t->mirror, t->mirror.root, path);

	if (!dir) {
		notices_add_unreadable(&t->obstacles, path, errno);
	} else if (dir->type == NODE_DIR && !rest) {
		walk(t, profile, kind, dir, kind->depth, turn);
	} else if (dir->type == NODE_DIR) {
		if (!mirror_list(&t->mirror, dir))
			notices_add_unreadable(&t->obstacles, path, dir->error);
		for (size_t i = 0; i < dir->children.n; i++) {
			char *one = xformat("%s/%s%s", path,
					    dir->children.v[i]->name, rest + 2);

			if (!str_eq(one, folder))
				walk_kind(t, profile, kind, one, turn);
			free(one);
		}
	}
	free(path);
}

void transcript_watch_walk(struct transcript_watch *t, uint64_t turn)
{
	EACH (profile, t->recorder->profiles)
		EACH (kind, profile->transcripts)
			if (kind->folder)
				walk_kind(t, profile, kind, kind->folder, turn);
	t->walked = true;
	t->tick = t->mirror.tick;
	t->mirror.changed = false;
}

void transcript_watch_revisit(struct transcript_watch *t, uint64_t turn)
{
	const struct db_poll *it;

	while ((it = revisit_take(&t->revisits)))
		add(t, it->profile, it->path, turn);
}

void transcript_watch_read(struct transcript_watch *t)
{
	size_t spent = 0;

	while (spent < BUDGET && t->waiting.n) {
		struct tail *tail = &t->waiting.v[t->waiting.n - 1];
		int rc = follow_transcript(t->recorder, tail->profile,
					   tail->path, &spent, BUDGET);

		if (rc < 0 && errno == EBUSY)
			revisit_again(&t->revisits, tail->path);
		if (rc < 0)
			notices_add_unreadable(&t->obstacles, tail->path,
					       errno);
		else
			notices_remove(&t->obstacles, "unreadable", tail->path);
		if (rc <= 0) {
			free(tail->path);
			t->waiting.n--;
		}
	}
	history_read(&t->backlog, &spent, BUDGET);
}

bool transcript_watch_passed(const struct transcript_watch *t, uint64_t turn)
{
	return !t->waiting.n || t->waiting.v[0].turn > turn;
}
