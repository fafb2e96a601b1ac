/* In the reader: a repository's remotes, HEAD and health. */
#include "scanner/git/answer.h"

#include <unistd.h>

#include "scanner/base/path.h"
#include "scanner/git/remote.h"

#define REMOTES_MAX 100

/* How many moves of HEAD are searched for one that changed a folder. */
#define MOVES_MAX 200

struct config_facts {
	char *followed_key; /* "branch.NAME.remote" for HEAD's branch, or NULL
			     */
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

static char *followed_key(git_repository *repo)
{
	git_reference *head;
	struct span branch;
	char *key = NULL;

	if (!repo || git.reference_lookup(&head, repo, "HEAD") < 0)
		return NULL;
	branch = span_of(git.reference_symbolic_target(head));
	if (span_starts(branch, "refs/heads/"))
		key = xformat("branch.%s.remote",
			      branch.p + strlen("refs/heads/"));
	git.reference_free(head);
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
	git_oid head, root;
	git_tree *tree;
	int rc = git.reference_name_to_id(&head, r->repo, "HEAD");

	/* A branch does not exist until its first commit. */
	if (rc < 0)
		return rc == GIT_ENOTFOUND;
	json_set_str(reply, "head", git.oid_tostr_s(&head));
	if (!repo_id_at(r, &head, "", &root) ||
	    git.tree_lookup(&tree, r->repo, &root) < 0)
		return false;
	git.tree_free(tree);
	return true;
}

/* libgit2's own messages are not passed on: they may quote the config. */
void answer_describe(struct open_repo *r, const struct message *request,
		     struct message *reply)
{
	struct config_facts f = {
		.followed_key = followed_key(r->repo),
		.reply = reply->head,
		.remotes = json_set_array(reply->head, "remotes"),
	};
	bool sound = r->repo && read_head(r, reply->head);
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
	else if (can_read(r->common, "shallow"))
		problem = "it is a shallow clone, without its older history";
	json_set_str(reply->head, "problem", problem);
	free(f.followed_key);
}

/* `git pull --rebase` also starts with a checkout, but of new commits. */
static bool is_checkout(const char *message)
{
	struct span text = span_of(message);
	struct span action = span_take(text, span_find(text, ":"));

	return span_is(action, "checkout") ||
	       (span_starts(action, "rebase") &&
		(span_ends(action, "(start)") || span_ends(action, "(abort)") ||
		 span_starts(text, "rebase: checkout ")));
}

static bool last_move_was_checkout(struct open_repo *r, const char *folder)
{
	git_reflog *log = repo_reflog(r);
	size_t n = log ? MIN(git.reflog_entrycount(log), MOVES_MAX) : 0;

	for (size_t i = 0; i < n; i++) {
		const git_reflog_entry *e = git.reflog_entry_byindex(log, i);
		const git_oid *from = git.reflog_entry_id_old(e);
		git_oid before = { 0 }, after;

		if ((!id_is_zero(from) &&
		     !repo_id_at(r, from, folder, &before)) ||
		    !repo_id_at(r, git.reflog_entry_id_new(e), folder, &after))
			return false;
		if (!id_eq(&before, &after))
			return is_checkout(git.reflog_entry_message(e));
	}
	return false;
}

void answer_switched(struct open_repo *r, const struct message *request,
		     struct message *reply)
{
	char *folder = json_bytes(request->head, "folder");
	char *file = xformat("%s%s" SKILL_FILE, folder, *folder ? "/" : "");
	git_oid head, id;

	json_set_bool(reply->head, "yes",
		      git.reference_name_to_id(&head, r->repo, "HEAD") == 0 &&
			      repo_id_at(r, &head, file, &id) &&
			      id_is_zero(&id) !=
				      json_true(request->head, "on disk") &&
			      last_move_was_checkout(r, folder));
	free(file);
	free(folder);
}

void answer_has_content(struct open_repo *r, const struct message *request,
			struct message *reply)
{
	struct span bytes = buf_span(&request->bytes);
	git_odb *odb;
	git_oid id;

	if (git.repository_odb(&odb, r->repo) < 0)
		return;
	json_set_bool(reply->head, "yes",
		      git.odb_hash(&id, bytes.p, bytes.n, GIT_OBJECT_BLOB) ==
				      0 &&
			      git.odb_exists(odb, &id) == 1);
	git.odb_free(odb);
}
