#include "scanner/git/answer_committed.h"

#define FILES_MAX 20000

void answer_skill_trees(struct open_repo *r, const struct message *request,
			struct message *reply)
{
	json_object *trees = json_object_new_array();
	const char *commit = json_str(request->head, "commit");
	struct commit_node head;
	bool ok = commit && node_named(r->repo, commit, &head);

	JSON_EACH (it, json_get(request->head, "folders")) {
		char *path = json_bytes(it.v, "");
		struct git_path_entry folder, file;

		ok = ok &&
		     entry_at(r->repo, &head.tree, span_of(path), &folder) &&
		     entry_main(r->repo, &folder, &file);
		if (ok && file.mode)
			json_add_str(trees, git.oid_tostr_s(&folder.id));
		else
			json_object_array_add(trees, NULL);
		free(path);
	}
	if (ok)
		json_set(reply->head, "trees", trees);
	else
		json_object_put(trees);
}

static void add_file(json_object *files, const git_diff_file *f)
{
	json_object *key = json_escaped(span_of(f->path));

	json_set_str(files, json_str(key, ""),
		     f->mode == GIT_FILEMODE_COMMIT ? ""
						    : git.oid_tostr_s(&f->id));
	json_object_put(key);
}

/* A tree's files are what it adds to no tree. */
void answer_tree_files(struct open_repo *r, const struct message *request,
		       struct message *reply)
{
	const char *hex = json_str(request->head, "tree");
	git_tree *tree = NULL;
	git_diff *diff = NULL;
	git_oid id;

	if (hex && git.oid_fromstrp(&id, hex) == 0 &&
	    git.tree_lookup(&tree, r->repo, &id) == 0 &&
	    git.diff_tree_to_tree(&diff, r->repo, NULL, tree, NULL) == 0 &&
	    git.diff_num_deltas(diff) <= FILES_MAX) {
		json_object *files = json_set_object(reply->head, "files");

		for (size_t i = 0; i < git.diff_num_deltas(diff); i++)
			add_file(files, &git.diff_get_delta(diff, i)->new_file);
	}
	git.diff_free(diff);
	git.tree_free(tree);
}
