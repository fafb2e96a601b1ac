#include "scanner/git/repository.h"

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/git/blob_id.h"
#include "scanner/git/client.h"
#include "scanner/git/remote.h"

#define CACHED_MAX 1024
#define FOLDERS_CHECKED 20

/* How many local clones of clones are followed. */
#define HOPS_MAX 8

struct description {
	uint64_t stamp;
	bool lasting; /* it holds until the stamp changes */
	json_object *facts;
};

static struct table descriptions; /* by the work tree's own git folder */

static void description_free(void *p)
{
	struct description *d = p;

	json_object_put(d->facts);
	free(d);
}

/* What answer_describe() says. Borrowed until the next call. */
static json_object *describe(const struct git_layout *l)
{
	struct description *d = table_get(&descriptions, span_of(l->own));
	uint64_t stamp = git_layout_stamp(l->own, l->common);
	struct message request, reply;

	if (d && d->lasting && d->stamp == stamp)
		return d->facts;
	if (!d) {
		if (descriptions.n >= CACHED_MAX)
			table_release(&descriptions, description_free);
		d = xcalloc(1, sizeof(*d));
		table_put(&descriptions, span_of(l->own), d);
	}
	request = git_question("describe");
	d->lasting = git_ask(l->own, l->common, &request, &reply);
	d->stamp = stamp;
	/* A repository that stops answering keeps its remotes and identity. */
	if (!d->lasting && json_get(d->facts, "remotes"))
		json_set(reply.head, "remotes",
			 json_object_get(json_get(d->facts, "remotes")));
	json_object_put(d->facts);
	d->facts = json_object_get(reply.head);
	message_release(&reply);
	return d->facts;
}

/* A relative path starts where git runs: at the top of the main work tree. */
static char *absolute_remote(const struct git_layout *l, char *url)
{
	char *path = git_remote_path(url), *base, *whole;

	if (path && (*path != '/' || span_ends(span_of(path), "/."))) {
		base = xstrdup(l->top ? l->top : l->common);
		if (str_eq(path_base(l->common), ".git")) {
			str_set(&base, l->common);
			path_up(base);
		}
		if ((whole = path_absolute(base, path))) {
			free(url);
			url = path_real(whole);
		}
		free(whole);
		free(base);
	}
	free(path);
	return url;
}

/* The URL of the remote of this name, or with NULL of the first; or NULL. */
static char *remote_named(const struct git_layout *l, json_object *facts,
			  const char *name)
{
	JSON_EACH (it, json_get(facts, "remotes"))
		if (!name || json_is(it.v, "name", name))
			return absolute_remote(l, json_bytes(it.v, "url"));
	return NULL;
}

static char *main_remote(const struct git_layout *l, json_object *facts)
{
	char *url = remote_named(l, facts, "origin");

	return url ? url : remote_named(l, facts, NULL);
}

/* A branch may follow a URL that has no name. */
static char *branch_remote(const struct git_layout *l, json_object *facts)
{
	const char *name = json_str(facts, "followed");
	char *url = name ? remote_named(l, facts, name) : NULL;

	if (!url && name && strpbrk(name, ":/"))
		url = absolute_remote(l, json_bytes(facts, "followed"));
	return url ? url : main_remote(l, facts);
}

/* Repositories that are each other's remotes share the least of their paths. */
static char *least_from(const struct strings *seen, const char *first)
{
	const char *least = first;

	for (size_t i = seen->n; i-- && !str_eq(seen->v[i], first);)
		if (strcmp(seen->v[i], least) < 0)
			least = seen->v[i];
	return xstrdup(least);
}

/* `seen` has the shared git folders of the clones that led here. */
static char *identity_of(const struct git_layout *l, struct strings *seen)
{
	struct git_layout source = { 0 };
	char *url, *path, *identity;

	if (strings_has(seen, l->common))
		return least_from(seen, l->common);
	strings_add(seen, l->common);
	url = seen->n > HOPS_MAX ? NULL : main_remote(l, describe(l));
	if (!url)
		return xstrdup(l->common);
	path = git_remote_path(url);
	if (!path)
		identity = git_remote_key(url);
	else if (git_layout_at(path, &source))
		identity = identity_of(&source, seen);
	/* The source is gone. This is what its shared git folder was. */
	else if (span_ends(span_of(path), ".git"))
		identity = xstrdup(path);
	else
		identity = path_join(path, ".git");
	git_layout_release(&source);
	free(path);
	free(url);
	return identity;
}

bool git_repository_of(const char *dir, struct git_repository *out)
{
	struct strings seen = { 0 };
	struct git_layout l;
	json_object *facts;

	*out = (struct git_repository){ 0 };
	if (!git_layout_around(dir, &l))
		return false;
	facts = describe(&l);
	out->remote = branch_remote(&l, facts);
	out->upstream = remote_named(&l, facts, "upstream");
	str_set(&out->head, json_str(facts, "head"));
	str_set(&out->problem, json_str(facts, "problem"));
	out->shallow = json_true(facts, "shallow");
	JSON_EACH (it, json_get(facts, "remotes")) {
		char *url = json_bytes(it.v, "url"),
		     *path = git_remote_path(url);

		if (!path)
			PUSH(out->remote_keys, git_remote_key(url));
		free(path);
		free(url);
	}
	/* This asks again, and so may free `facts`. */
	out->identity = identity_of(&l, &seen);
	out->linked = !str_eq(l.own, l.common);
	out->top = l.top;
	out->own = l.own;
	out->common = l.common;
	strings_release(&seen);
	return true;
}

void git_repository_release(struct git_repository *r)
{
	free(r->top);
	free(r->own);
	free(r->common);
	free(r->remote);
	free(r->upstream);
	free(r->identity);
	strings_release(&r->remote_keys);
	free(r->head);
	free(r->problem);
	*r = (struct git_repository){ 0 };
}

char *git_remote_of(const struct git_layout *l, const char *name)
{
	return name ? remote_named(l, describe(l), name)
		    : branch_remote(l, describe(l));
}

char *git_problem_of(const struct git_layout *l, const struct strings *folders)
{
	struct message request, reply;
	char *problem = NULL;
	json_object *list;

	str_set(&problem, json_str(describe(l), "problem"));
	if (problem)
		return problem;
	request = git_question("check");
	list = json_set_array(request.head, "folders");
	for (size_t i = 0; i < MIN(folders->n, FOLDERS_CHECKED); i++)
		json_add(list, json_escaped(span_of(folders->v[i])));
	git_ask(l->own, l->common, &request, &reply);
	str_set(&problem, json_str(reply.head, "problem"));
	message_release(&reply);
	return problem;
}

static bool answers_yes(const char *own, const char *common,
			struct message *request)
{
	struct message reply;
	bool yes;

	git_ask(own, common, request, &reply);
	yes = json_true(reply.head, "yes");
	message_release(&reply);
	return yes;
}

/* The reflog's entries have whole seconds, and its file a finer time. */
static bool head_moved_since(const struct git_repository *r, int64_t time)
{
	char *log = path_join(r->own, "logs/HEAD");
	struct stat st;
	bool moved = file_stat(log, &st) == 0 && clock_ms(st.st_ctim) >= time;

	free(log);
	return moved;
}

bool git_switched(const struct git_repository *r, const char *dir,
		  int64_t written)
{
	const char *folder = r->head ? path_below(dir, r->top) : NULL;
	struct message request;
	struct stat st;
	char *file;

	if (!folder || !head_moved_since(r, written))
		return false;
	request = git_question("switched");
	json_set_int(request.head, "since", written / SECOND);
	file = path_join(dir, SKILL_FILE);
	json_set_bytes(request.head, "folder", folder);
	json_set_bool(
		request.head, "on disk",
		file_lstat(file, &st) == 0 ||
			(file_lstat(dir, &st) == 0 && S_ISREG(st.st_mode)));
	free(file);
	return answers_yes(r->own, r->common, &request);
}

bool git_has_content(const char *common, struct span bytes)
{
	struct message request = git_question("has content");

	json_set(request.head, "ids", git_blob_ids(bytes));
	return answers_yes(common, common, &request);
}
