/* In the reader: a repository's remotes, HEAD and health. */
#include "scanner/git/answer.h"

#include <sys/stat.h>
#include <unistd.h>

#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/git/layout.h"
#include "scanner/git/remote.h"

#define REMOTES_MAX 100

/* How many moves of HEAD are searched for one that changed a folder. */
#define MOVES_MAX 200

#define COMMITS_CHECKED 50

struct config_facts {
	/* "branch.NAME.remote" for HEAD's branch, or NULL. */
	char *followed_key;
	json_object *reply, *remotes;
	const char *format; /* says which newer format it has, or NULL */
	bool partial;
};

static bool is_true(const char *value)
{
	int truth;

	return git.config_parse_bool(&truth, value) == 0 && truth;
}

/* Credentials go no further than this process. */
static void set_remote(json_object *o, const char *key, const char *url)
{
	char *clean = git_remote_clean(url);

	json_set_bytes(o, key, clean);
	free(clean);
}

static int note_setting(const git_config_entry *e, void *context)
{
	struct config_facts *f = context;
	struct span key = span_of(e->name);
	bool of_remote = span_starts(key, "remote.");

	if (of_remote && span_ends(key, ".url") && e->value && *e->value &&
	    key.n > strlen("remote..url") &&
	    json_count(f->remotes) < REMOTES_MAX) {
		json_object *o = json_add_object(f->remotes);

		key = span_skip(key, strlen("remote."));
		json_set(o, "name",
			 json_string(span_take(key, key.n - strlen(".url"))));
		set_remote(o, "url", e->value);
	} else if (str_eq(e->name, f->followed_key) && e->value) {
		set_remote(f->reply, "followed", e->value);
	} else if (span_is(key, "extensions.partialclone") ||
		   (of_remote && span_ends(key, ".promisor") &&
		    is_true(e->value))) {
		f->partial = true;
	} else if (span_is(key, "extensions.objectformat") &&
		   str_eq(e->value, "sha256")) {
		f->format = "it has a newer format (sha256) than libgit2 reads";
	} else if (span_is(key, "extensions.refstorage") &&
		   str_eq(e->value, "reftable")) {
		f->format =
			"it has a newer format (reftable) than libgit2 reads";
	} else if (!f->format && span_is(key, "core.repositoryformatversion") &&
		   !str_eq(e->value, "0")) {
		f->format = "it has a newer format than libgit2 reads";
	}
	return 0;
}

static char *followed_key(const struct open_repo *r)
{
	char *branch = git_layout_branch(r->own), *key = NULL;

	if (span_starts(span_of(branch), "refs/heads/"))
		key = xformat("branch.%s.remote",
			      branch + strlen("refs/heads/"));
	free(branch);
	return key;
}

/* The config of a repository that cannot be opened may still be readable. */
static bool read_config(const struct open_repo *r, struct config_facts *f)
{
	char *file = path_join(r->common, "config");
	git_config *config = NULL;
	bool ok = (r->repo ? git.repository_config(&config, r->repo)
			   : git.config_open_ondisk(&config, file)) == 0 &&
		  git.config_foreach(config, note_setting, f) == 0;

	git.config_free(config);
	free(file);
	return ok;
}

static bool can_read(const char *dir, const char *name)
{
	char *path = path_join(dir, name);
	bool readable = access(path, R_OK) == 0;

	free(path);
	return readable;
}

/* Sets "head". Returns false if it, or its tree, is damaged. */
static bool read_head(struct open_repo *r, json_object *reply)
{
	struct commit_node node;
	git_oid head;
	git_tree *tree;
	int rc = git.reference_name_to_id(&head, r->repo, "HEAD");

	/* A branch does not exist until its first commit. */
	if (rc < 0)
		return rc == GIT_ENOTFOUND;
	json_set_str(reply, "head", git.oid_tostr_s(&head));
	if (!node_read(r->repo, &head, &node) ||
	    git.tree_lookup(&tree, r->repo, &node.tree) < 0)
		return false;
	git.tree_free(tree);
	return true;
}

/* libgit2's own messages are not passed on: they may quote the config. */
void answer_describe(struct open_repo *r, const struct message *request,
		     struct message *reply)
{
	struct config_facts f = {
		.followed_key = followed_key(r),
		.reply = reply->head,
		.remotes = json_set_array(reply->head, "remotes"),
	};
	bool sound = r->repo && read_head(r, reply->head);
	bool shallow = false;
	const char *problem = NULL;

	(void)request;
	if (!read_config(r, &f))
		problem = "its config is damaged or cannot be read";
	else if (!r->repo && !can_read(r->own, "HEAD"))
		problem = "its git folder is missing, damaged or closed to us";
	else if (!r->repo)
		problem = f.format ? f.format : "it is damaged";
	else if (f.partial)
		problem = "it is a partial clone, and nothing is fetched";
	else if (!sound)
		problem = "it is damaged: the commit of HEAD cannot be read";
	else if ((shallow = can_read(r->common, "shallow")))
		problem = "it is a shallow clone, without its older history";
	json_set_bool(reply->head, "shallow", shallow);
	json_set_str(reply->head, "problem", problem);
	free(f.followed_key);
}

/* `git pull --rebase` also starts with a checkout, but of new commits. */
static bool is_checkout(const char *message)
{
	struct span text = span_of(message);
	struct span action = span_take(text, span_find(text, ":"));

	return span_in(action, "checkout reset") ||
	       (span_starts(action, "rebase") &&
		(span_ends(action, "(start)") || span_ends(action, "(abort)") ||
		 span_starts(text, "rebase: checkout ")));
}

static bool entry_in_commit(git_repository *repo, const git_oid *commit,
			    const char *path, struct git_path_entry *out)
{
	struct commit_node node;

	*out = (struct git_path_entry){ 0 };
	return id_is_zero(commit) ||
	       (node_read(repo, commit, &node) &&
		entry_at(repo, &node.tree, span_of(path), out));
}

static bool last_move_was_checkout(struct open_repo *r, const char *folder,
				   int64_t since)
{
	git_reflog *log = repo_reflog(r);
	size_t n = log ? MIN(git.reflog_entrycount(log), MOVES_MAX) : 0;

	for (size_t i = 0; i < n; i++) {
		const git_reflog_entry *e = git.reflog_entry_byindex(log, i);
		struct git_path_entry before, after;

		if (!entry_in_commit(r->repo, git.reflog_entry_id_old(e),
				     folder, &before) ||
		    !entry_in_commit(r->repo, git.reflog_entry_id_new(e),
				     folder, &after))
			return false;
		if (!entry_eq(&before, &after))
			return is_checkout(git.reflog_entry_message(e)) &&
			       git.reflog_entry_committer(e)->when.time >=
				       since;
	}
	return false;
}

static bool find_main_file(git_repository *repo, const struct commit_node *node,
			   const char *folder, struct git_path_entry *out)
{
	struct git_path_entry dir;

	return entry_at(repo, &node->tree, span_of(folder), &dir) &&
	       entry_main(repo, &dir, out);
}

void answer_switched(struct open_repo *r, const struct message *request,
		     struct message *reply)
{
	char *folder = json_bytes(request->head, "folder");
	struct git_path_entry file;
	struct commit_node head;

	json_set_bool(
		reply->head, "yes",
		node_named(r->repo, "HEAD", &head) &&
			find_main_file(r->repo, &head, folder, &file) &&
			!file.mode != json_true(request->head, "on disk") &&
			last_move_was_checkout(
				r, folder, json_int(request->head, "since")));
	free(folder);
}

void answer_has_content(struct open_repo *r, const struct message *request,
			struct message *reply)
{
	json_set_bool(reply->head, "yes",
		      has_any_object(r->repo, json_get(request->head, "ids")));
}

/* Can the commit's SKILL.md files be read? `seen` has those that could. */
static bool has_sound_skills(git_repository *repo,
			     const struct commit_node *node,
			     json_object *folders, struct table *seen)
{
	bool sound = true;

	if (!table_add(seen, KEY(node->tree)))
		return true;
	JSON_EACH (it, folders) {
		char *folder = json_bytes(it.v, "");
		struct git_path_entry file;
		git_blob *blob = NULL;

		sound = sound && find_main_file(repo, node, folder, &file) &&
			(!S_ISREG(file.mode) ||
			 !table_add(seen, KEY(file.id)) ||
			 git.blob_lookup(&blob, repo, &file.id) == 0);
		git.blob_free(blob);
		free(folder);
	}
	return sound;
}

/* A sample: only `git fsck` would find all damage, and it takes minutes. */
void answer_check(struct open_repo *r, const struct message *request,
		  struct message *reply)
{
	json_object *folders = json_get(request->head, "folders");
	struct commit_parents parents = { 0 };
	struct table seen = { 0 };
	bool sound = true;

	parents.n = node_named(r->repo, "HEAD", &parents.v[0]);
	for (int i = 0; sound && parents.n && i < COMMITS_CHECKED; i++) {
		struct commit_node node = parents.v[0];

		node_parents(r->repo, &node, &parents);
		sound = !parents.incomplete &&
			has_sound_skills(r->repo, &node, folders, &seen);
	}
	if (!sound)
		json_set_str(
			reply->head, "problem",
			"it is damaged: a part of its history cannot be read");
	table_release(&seen, NULL);
}
