#include "scanner/git/answer_base.h"

#include "scanner/base/table.h"

struct ancestry {
	VEC(struct commit_node) list;
	struct table ids;
	bool cut_short; /* some parent is missing */
};

static bool find_commit(git_repository *repo, const char *name,
			struct commit_node *out)
{
	git_object *named = NULL, *commit = NULL;
	bool found = git.revparse_single(&named, repo, name) == 0 &&
		     git.object_peel(&commit, named, GIT_OBJECT_COMMIT) == 0 &&
		     node_read(repo, git.object_id(commit), out);

	git.object_free(commit);
	git.object_free(named);
	return found;
}

/* Takes over `name`. */
static bool has_commit(git_repository *repo, char *name)
{
	struct commit_node node;
	bool found = find_commit(repo, name, &node);

	free(name);
	return found;
}

/* Adds a commit and all that it descends from, as far as they can be read. */
static void ancestry_add(struct ancestry *a, git_repository *repo,
			 const struct commit_node *from)
{
	size_t next = a->list.n;

	if (table_add(&a->ids, KEY(from->id)))
		PUSH(a->list, *from);
	for (; next < a->list.n; next++) {
		struct commit_parents parents;

		node_parents(repo, &a->list.v[next], &parents);
		a->cut_short |= parents.incomplete;
		for (size_t i = 0; i < parents.n; i++)
			if (table_add(&a->ids, KEY(parents.v[i].id)))
				PUSH(a->list, parents.v[i]);
	}
}

static void ancestry_release(struct ancestry *a)
{
	free(a->list.v);
	table_release(&a->ids, NULL);
}

/*
 * Before 1.7, libgit2 gives up at the edge of a shallow clone. Such a history
 * is short, so all of it is read. A shared commit that no earlier one descends
 * from replaces them, and so the last is the ancestor of none.
 */
static void search_shallow(git_repository *repo, const struct commit_node *head,
			   const struct commit_node *tip, json_object *reply)
{
	struct ancestry ours = { 0 }, theirs = { 0 }, shared = { 0 };

	ancestry_add(&ours, repo, head);
	ancestry_add(&theirs, repo, tip);
	EACH (c, theirs.list)
		if (table_get(&ours.ids, KEY(c->id)) &&
		    !table_get(&shared.ids, KEY(c->id))) {
			json_set_str(reply, "fork", git.oid_tostr_s(&c->id));
			ancestry_add(&shared, repo, c);
		}
	json_set_bool(reply, "cut short", ours.cut_short || theirs.cut_short);
	ancestry_release(&ours);
	ancestry_release(&theirs);
	ancestry_release(&shared);
}

void answer_base(struct open_repo *r, const struct message *request,
		 struct message *reply)
{
	char *name = json_bytes(request->head, "name");
	const char *given = json_str(request->head, "head");
	struct commit_node head, tip;
	git_oid id;
	bool unborn = !given && git.reference_name_to_id(
					&id, r->repo, "HEAD") == GIT_ENOTFOUND;

	json_set_bool(reply->head, "unborn", unborn);
	if (!unborn && !(given ? find_commit(r->repo, given, &head)
			       : node_named(r->repo, "HEAD", &head))) {
		json_set_str(reply->head, "problem", "HEAD cannot be read");
	} else if (!find_commit(r->repo, name, &tip)) {
		struct span ref = { name, strcspn(name, "~^@:") };

		json_set_bool(reply->head, "ref exists",
			      has_commit(r->repo, span_dup(ref)));
		json_set_bool(reply->head, "at origin",
			      has_commit(r->repo, xformat("origin/%s", name)));
	} else {
		json_set_str(reply->head, "tip", git.oid_tostr_s(&tip.id));
		if (!unborn &&
		    git.merge_base(&id, r->repo, &head.id, &tip.id) == 0)
			json_set_str(reply->head, "fork", git.oid_tostr_s(&id));
		else if (!unborn)
			search_shallow(r->repo, &head, &tip, reply->head);
	}
	free(name);
}
