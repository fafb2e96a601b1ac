/*
 * In the reader: finds the commit that made each of several changes.
 *
 * First comes a *tip* that has the change's files: HEAD, or where HEAD is going
 * or has just been. From there it goes back as `git log -1 -- FILES` does, each
 * time to the first parent that has the same files.
 */
#include "scanner/git/answer.h"

#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/history.h"

#define REFLOG_TIPS 32
#define ANCESTORS_CHECKED 256

/* Milliseconds. A reflog's dates are whole seconds. */
#define REFLOG_SLACK (2 * SECOND)
#define CHECKOUT_PATIENCE SECOND
#define CHECKOUT_POLL 20
#define LOCK_STALE_AFTER (10 * SECOND)

#define LFS_POINTER "version https://git-lfs"
#define LFS_POINTER_MAX 1024

struct tip {
	struct commit_node node;
	int64_t until; /* it cannot have made a change later than this */
};

struct tips {
	struct tip *v;
	size_t n, cap;
};

struct tracked_file {
	char *path;
	struct git_path_entry entry; /* as the tip has it */
};

struct commit_search {
	json_object *change;
	char *folder;
	struct span above, name; /* the folder's parent, and its own name */
	VEC(struct tracked_file) files;
	enum { SEARCH_UNMATCHED, SEARCH_WALKING, SEARCH_ENDED } state;
	bool exact;
	git_oid tip;
	struct commit_node at;
	struct git_path_entry above_entry, folder_entry; /* at `at` */
};

struct commit_searches {
	struct commit_search *v;
	size_t n, cap;
};

static void add_tip(struct tips *tips, const struct commit_node *node,
		    int64_t until)
{
	EACH (tip, *tips)
		if (id_eq(&tip->node.id, &node->id))
			return;
	PUSH(*tips, (struct tip){ *node, until });
}

static bool is_behind(git_repository *repo, const git_oid *id,
		      struct commit_node head)
{
	struct commit_parents parents;

	for (int i = 0; i < ANCESTORS_CHECKED; i++) {
		node_parents(repo, &head, &parents);
		for (size_t p = 0; p < parents.n; p++)
			if (id_eq(&parents.v[p].id, id))
				return true;
		if (!parents.n)
			break;
		head = parents.v[0];
	}
	return false;
}

static int64_t time_of(const char *dir, const char *name)
{
	char *path = path_join(dir, name);
	struct stat st;
	int64_t time = file_stat(path, &st) == 0 ? clock_ms(st.st_mtim) : 0;

	free(path);
	return time;
}

/*
 * Where HEAD has been. Files that were put back by hand also match an old
 * commit, so each counts only for changes from before HEAD moved there.
 */
static void add_reflog_tips(struct open_repo *r, struct tips *tips)
{
	int64_t last_move = time_of(r->own, "logs/HEAD");
	git_reflog *log = repo_reflog(r);
	size_t n = log ? MIN(git.reflog_entrycount(log), REFLOG_TIPS) : 0;
	struct commit_node node;

	for (size_t i = 0; i < n; i++) {
		const git_reflog_entry *e = git.reflog_entry_byindex(log, i);
		int64_t seconds = git.reflog_entry_committer(e)->when.time;

		seconds = MIN(MAX(seconds, 0), last_move / SECOND);
		if (node_read(r->repo, git.reflog_entry_id_new(e), &node))
			add_tip(tips, &node,
				MIN(seconds * SECOND + REFLOG_SLACK,
				    last_move));
	}
}

/* Where HEAD may be going, since git writes the files before it moves HEAD. */
static void add_coming_tips(struct open_repo *r, struct tips *tips,
			    const struct commit_node *head)
{
	const char *names[] = { "MERGE_HEAD", "CHERRY_PICK_HEAD", "FETCH_HEAD",
				NULL };
	char *branch = git_layout_branch(r->own);
	git_buf upstream = { 0 };
	struct commit_node node;

	if (branch && git.branch_upstream_name(&upstream, r->repo, branch) == 0)
		names[LEN(names) - 1] = upstream.ptr;
	for (size_t i = 0; i < LEN(names) && names[i]; i++)
		if (node_named(r->repo, names[i], &node) &&
		    !(head && is_behind(r->repo, &node.id, *head)))
			add_tip(tips, &node, NEVER);
	git.buf_dispose(&upstream);
	free(branch);
}

static bool is_lfs_pointer(git_repository *repo, const git_oid *id)
{
	struct buf text = { 0 };
	bool pointer = blob_content(repo, id, LFS_POINTER_MAX, &text) &&
		       span_starts(buf_span(&text), LFS_POINTER);

	buf_release(&text);
	return pointer;
}

enum file_match { FILE_AGREES, FILE_DIFFERS, FILE_SAYS_NOTHING };

static enum file_match match_file(git_repository *repo, json_object *file,
				  const struct git_path_entry *e)
{
	json_object *ids = json_get(file, "ids");
	int64_t how = json_int(file, "how");

	/* What the repository has never held, no commit has removed. */
	if (how == GIT_FILE_REMOVED)
		return e->mode && e->mode != GIT_FILEMODE_TREE ? FILE_DIFFERS
		       : has_any_object(repo, ids)	       ? FILE_AGREES
						   : FILE_SAYS_NOTHING;
	if (!e->mode)
		return FILE_SAYS_NOTHING;
	if (!id_among(&e->id, ids))
		return is_lfs_pointer(repo, &e->id) ? FILE_SAYS_NOTHING
						    : FILE_DIFFERS;
	if (how != GIT_FILE_WRITTEN &&
	    (how == GIT_FILE_MADE_EXECUTABLE) !=
		    (e->mode == GIT_FILEMODE_BLOB_EXECUTABLE))
		return FILE_DIFFERS;
	return FILE_AGREES;
}

static void drop_files(struct commit_search *s)
{
	EACH (f, s->files)
		free(f->path);
	s->files.n = 0;
}

/* Starts the walk at this commit, if it has the change's files. */
static void try_tip(git_repository *repo, struct commit_search *s,
		    const struct commit_node *tip)
{
	if (!entry_at(repo, &tip->tree, s->above, &s->above_entry) ||
	    !entry_below(repo, &s->above_entry, s->name, &s->folder_entry))
		return;
	JSON_EACH (it, json_get(s->change, "files")) {
		struct tracked_file f = { .path = json_bytes(it.v, "path") };
		enum file_match match = FILE_DIFFERS;

		if (entry_below(repo, &s->folder_entry, span_of(f.path),
				&f.entry))
			match = match_file(repo, it.v, &f.entry);
		if (match == FILE_AGREES) {
			PUSH(s->files, f);
			continue;
		}
		free(f.path);
		if (match == FILE_DIFFERS || json_true(it.v, "required")) {
			drop_files(s);
			return;
		}
	}
	if (!s->files.n)
		return;
	s->state = SEARCH_WALKING;
	s->at = *tip;
	s->tip = tip->id;
}

/* Returns true if each search now has its tip. */
static bool try_tips(git_repository *repo, struct commit_searches *all,
		     const struct tips *tips, size_t first)
{
	bool matched = true;

	EACH (s, *all) {
		for (size_t i = first; i < tips->n && !s->state; i++)
			if (json_int(s->change, "time") <= tips->v[i].until)
				try_tip(repo, s, &tips->v[i].node);
		matched = matched && s->state;
	}
	return matched;
}

static bool find_tips(struct open_repo *r, struct commit_searches *all)
{
	struct tips tips = { 0 };
	struct commit_node head;
	bool has_head = node_named(r->repo, "HEAD", &head), matched;

	if (has_head)
		add_tip(&tips, &head, NEVER);
	matched = try_tips(r->repo, all, &tips, 0);
	if (!matched) {
		add_coming_tips(r, &tips, has_head ? &head : NULL);
		add_reflog_tips(r, &tips);
		matched = try_tips(r->repo, all, &tips, has_head);
	}
	free(tips.v);
	return matched;
}

/*
 * A checkout or a rebase names its target nowhere until it has written every
 * file. Waits a moment if git holds the index's lock, and says whether it did.
 */
static bool wait_for_checkout(const struct open_repo *r)
{
	int64_t until = clock_steady() + CHECKOUT_PATIENCE;
	bool locked, waited = false;

	do {
		locked = llabs(clock_now() - time_of(r->own, "index.lock")) <
			 LOCK_STALE_AFTER;
		/* Once more after the lock has gone, for HEAD to follow. */
		if (locked || waited)
			usleep(CHECKOUT_POLL * 1000);
		waited |= locked;
	} while (locked && clock_steady() < until);
	return waited;
}

/* The skills of a pack share their parent folder, so it is looked up once. */
struct parent_view {
	const struct commit_node *node;
	const struct span *above; /* the path of `entry`, or NULL */
	struct git_path_entry entry;
	bool readable;
};

/*
 * Moves to the parent if it has the same files. Returns -1 if that is unknown.
 */
static int step_back(git_repository *repo, struct commit_search *s,
		     struct parent_view *parent)
{
	struct git_path_entry folder = s->folder_entry, file;

	if (!parent->above || !span_eq(*parent->above, s->above)) {
		parent->above = &s->above;
		parent->readable = entry_at(repo, &parent->node->tree, s->above,
					    &parent->entry);
	}
	if (!parent->readable ||
	    (!entry_eq(&parent->entry, &s->above_entry) &&
	     !entry_below(repo, &parent->entry, s->name, &folder)))
		return -1;
	if (!entry_eq(&folder, &s->folder_entry)) {
		if (json_true(s->change, "whole"))
			return 0;
		EACH (f, s->files) {
			if (!entry_below(repo, &folder, span_of(f->path),
					 &file))
				return -1;
			if (!entry_eq(&file, &f->entry))
				return 0;
		}
	}
	s->at = *parent->node;
	s->above_entry = parent->entry;
	s->folder_entry = folder;
	return 1;
}

/* Moves on, or ends, each search that stands at this commit. */
static void visit(git_repository *repo, struct commit_searches *all,
		  struct commit_node node)
{
	struct parent_view views[PARENTS_MAX];
	struct commit_parents parents;

	node_parents(repo, &node, &parents);
	for (size_t i = 0; i < parents.n; i++)
		views[i] = (struct parent_view){ .node = &parents.v[i] };
	EACH (s, *all) {
		int moved = 0;

		if (s->state != SEARCH_WALKING || !id_eq(&s->at.id, &node.id))
			continue;
		s->exact = !parents.incomplete;
		for (size_t i = 0; i < parents.n && moved <= 0; i++)
			if ((moved = step_back(repo, s, &views[i])) < 0)
				s->exact = false;
		/* A first commit removes nothing. */
		if (moved <= 0)
			s->state = parents.n || json_true(s->change, "whole") ||
						   s->files.v[0].entry.mode
					   ? SEARCH_ENDED
					   : SEARCH_UNMATCHED;
	}
}

/* Newest first, so that searches which a merge has parted meet again. */
static void walk(git_repository *repo, struct commit_searches *all)
{
	int64_t until = clock_steady() + WALK_FOR;

	while (clock_steady() < until) {
		const struct commit_search *newest = NULL;

		EACH (s, *all)
			if (s->state == SEARCH_WALKING &&
			    (!newest || s->at.time > newest->at.time))
				newest = s;
		if (!newest)
			break;
		visit(repo, all, newest->at);
	}
}

static struct commit_search search_of(json_object *change)
{
	struct commit_search s = { change,
				   .folder = json_bytes(change, "folder") };
	const char *slash = strrchr(s.folder, '/');

	s.above = (struct span){ s.folder,
				 slash ? (size_t)(slash - s.folder) : 0 };
	s.name = span_of(slash ? slash + 1 : s.folder);
	return s;
}

void answer_commits(struct open_repo *r, const struct message *request,
		    struct message *reply)
{
	json_object *commits = json_set_array(reply->head, "commits");
	struct commit_searches all = { 0 };

	JSON_EACH (it, json_get(request->head, "changes"))
		PUSH(all, search_of(it.v));
	if (!find_tips(r, &all) && wait_for_checkout(r))
		find_tips(r, &all);
	walk(r->repo, &all);
	EACH (s, all) {
		json_object *commit = NULL;

		if (s->state == SEARCH_ENDED)
			commit = node_describe(r->repo, &s->at.id, s->exact);
		else if (s->state == SEARCH_WALKING)
			commit = node_describe(r->repo, &s->tip, false);
		json_object_array_add(commits, commit);
		drop_files(s);
		free(s->files.v);
		free(s->folder);
	}
	free(all.v);
}
