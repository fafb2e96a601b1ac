#include "scanner/git/answer_tips.h"

#include <errno.h>
#include <fts.h>
#include <limits.h>

#include "scanner/base/clock.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/git/tips.h"

#define BRANCHES "refs/heads/"
#define REMOTES "refs/remotes/"
#define STASH "refs/stash"

/* Bytes. A few small trees can stand for billions of files. */
#define LISTING_MAX (128 * MIB)

#define BAD_REF "a ref is damaged or cannot be read"
#define BAD_OBJECT "an object is missing or damaged"

struct tip_list {
	struct open_repo *r;
	json_object *reply, *tips;
	struct table seen; /* the refs' full names */
	int64_t deadline;
};

static void fall_short(json_object *reply, const char *problem)
{
	if (!json_get(reply, "problem"))
		json_set_str(reply, "problem", problem);
}

static bool is_late(struct tip_list *l)
{
	bool late = clock_steady() > l->deadline;

	if (late)
		fall_short(l->reply, "it has too many refs");
	return late;
}

static json_object *add_tip(struct tip_list *l, enum git_tip_kind kind,
			    const char *name, const git_oid *commit)
{
	json_object *o = json_add_object(l->tips);

	json_set_int(o, "kind", kind);
	json_set_bytes(o, "name", name);
	json_add_str(json_set_array(o, "commits"), git.oid_tostr_s(commit));
	return o;
}

static void set_upstream(struct tip_list *l, json_object *o, const char *branch)
{
	git_buf name = { 0 };

	if (git.branch_upstream_name(&name, l->r->repo, branch) == 0 &&
	    span_starts(span_of(name.ptr), REMOTES))
		json_set_bytes(o, "follows", name.ptr + strlen(REMOTES));
	git.buf_dispose(&name);
}

/* The parents are the base, the index and perhaps the untracked files. */
static void add_stash(struct tip_list *l, size_t number, const git_oid *id)
{
	char *name = xformat("stash@{%zu}", number);
	json_object *o = add_tip(l, GIT_TIP_STASH, name, id);
	git_commit *c = NULL;

	git.commit_lookup(&c, l->r->repo, id);
	for (unsigned i = 0;
	     c && i < MIN(git.commit_parentcount(c), GIT_TIP_PARTS); i++) {
		const char *hex = git.oid_tostr_s(git.commit_parent_id(c, i));

		if (i)
			json_add_str(json_get(o, "commits"), hex);
		else
			json_set_str(o, "base", hex);
	}
	git.commit_free(c);
	free(name);
}

static void add_stashes(struct tip_list *l, const git_oid *newest)
{
	git_reflog *log = NULL;

	add_stash(l, 0, newest);
	/* git_reflog_read() would create a reflog that is missing. */
	if (git.reference_has_log(l->r->repo, STASH) != 1)
		return;
	if (git.reflog_read(&log, l->r->repo, STASH) < 0 ||
	    !git.reflog_entrycount(log))
		fall_short(l->reply, "the list of its stashes cannot be read");
	for (size_t i = 1; log && i < git.reflog_entrycount(log) && !is_late(l);
	     i++)
		add_stash(l, i,
			  git.reflog_entry_id_new(
				  git.reflog_entry_byindex(log, i)));
	git.reflog_free(log);
}

/* A symbolic ref, such as origin/HEAD, has no target of its own. */
static int add_ref(git_reference *ref, void *context)
{
	struct tip_list *l = context;
	const char *name = git.reference_name(ref);
	const git_oid *id = git.reference_target(ref);

	table_add(&l->seen, span_of(name));
	if (id && span_starts(span_of(name), BRANCHES))
		set_upstream(
			l,
			add_tip(l, GIT_TIP_BRANCH, name + strlen(BRANCHES), id),
			name);
	else if (id && span_starts(span_of(name), REMOTES))
		add_tip(l, GIT_TIP_REMOTE, name + strlen(REMOTES), id);
	else if (id && str_eq(name, STASH))
		add_stashes(l, id);
	git.reference_free(ref);
	return is_late(l);
}

/* libgit2 passes over a loose ref that it cannot read, without a word. */
static bool saw_all(const struct tip_list *l, const char *refs)
{
	char *path = path_join(l->r->common, refs);
	FTS *walk = fts_open((char *[]){ path, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	bool all = walk;

	for (FTSENT *e; all && (e = fts_read(walk));)
		if (e->fts_errno)
			all = e->fts_errno == ENOENT;
		else if (e->fts_info != FTS_D && e->fts_info != FTS_DP &&
			 *e->fts_name != '.' &&
			 !span_ends(span_of(e->fts_name), ".lock"))
			all = table_get(
				&l->seen,
				span_of(path_below(e->fts_path, l->r->common)));
	if (walk)
		fts_close(walk);
	free(path);
	return all;
}

void answer_tips(struct open_repo *r, const struct message *request,
		 struct message *reply)
{
	struct tip_list l = { .r = r,
			      .reply = reply->head,
			      .tips = json_set_array(reply->head, "tips"),
			      .deadline = clock_steady() + WALK_FOR };

	(void)request;
	if (git.reference_foreach(r->repo, add_ref, &l) ||
	    !saw_all(&l, "refs/heads") || !saw_all(&l, "refs/remotes") ||
	    !saw_all(&l, STASH))
		fall_short(reply->head, BAD_REF);
	table_release(&l.seen, NULL);
}

static bool read_id(const struct message *request, git_oid *id)
{
	return git.oid_fromstrp(id, json_text(request->head, "id").p) == 0;
}

/* With a `path`, also lists each folder's entries, straight after it. */
static void list_tree(git_repository *repo, const git_oid *id, struct buf *path,
		      struct message *reply)
{
	size_t above = path ? path->n : 0;
	git_tree *tree;

	if (above > PATH_MAX || reply->bytes.n > LISTING_MAX) {
		fall_short(reply->head, "a tree is too large or too deep");
		return;
	}
	if (git.tree_lookup(&tree, repo, id) < 0) {
		fall_short(reply->head, BAD_OBJECT);
		return;
	}
	for (size_t i = 0; i < git.tree_entrycount(tree); i++) {
		const git_tree_entry *e = git.tree_entry_byindex(tree, i);
		git_filemode_t mode = git.tree_entry_filemode(e);

		buf_addf(&reply->bytes, "%u %s %s%s%c", (unsigned)mode,
			 git.oid_tostr_s(git.tree_entry_id(e)),
			 path ? buf_str(path) : "", git.tree_entry_name(e),
			 '\0');
		if (!path || mode != GIT_FILEMODE_TREE)
			continue;
		buf_addf(path, "%s/", git.tree_entry_name(e));
		list_tree(repo, git.tree_entry_id(e), path, reply);
		buf_resize(path, above);
	}
	git.tree_free(tree);
}

void answer_listing(struct open_repo *r, const struct message *request,
		    struct message *reply)
{
	struct commit_node commit;
	struct buf path = { 0 };
	git_oid id;

	if (!read_id(request, &id)) {
		fall_short(reply->head, BAD_OBJECT);
		return;
	}
	list_tree(r->repo,
		  node_read(r->repo, &id, &commit) ? &commit.tree : &id,
		  json_true(request->head, "deep") ? &path : NULL, reply);
	buf_release(&path);
}

void answer_blob(struct open_repo *r, const struct message *request,
		 struct message *reply)
{
	git_oid id;

	if (!read_id(request, &id) ||
	    !blob_content(r->repo, &id, (size_t)json_int(request->head, "max"),
			  &reply->bytes))
		fall_short(reply->head,
			   "a file is missing, damaged or too large");
}
