#include "scanner/git/base.h"

#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/client.h"
#include "scanner/git/repository.h"

#define UNSHALLOW                                                              \
	"run 'git fetch --unshallow', or give actions/checkout 'fetch-depth: " \
	"0'"

static int explain_missing(const char *name, json_object *reply, bool shallow)
{
	struct span ref = { name, strcspn(name, "~^@:") };
	int n;

	if (span_has(ref, "..") || span_starts(ref, "-"))
		return error_invalid("'%s' does not name one commit; give only "
				     "the branch that the change is for",
				     name);
	if (json_true(reply, "at origin"))
		return error_missing(
			"there is no commit '%s'; did you mean 'origin/%s'?",
			name, name);
	if (json_true(reply, "ref exists") || !ref.n)
		return error_missing(
			"there is no commit '%s'%s", name,
			shallow ? " in this shallow clone; " UNSHALLOW : "");
	if (ref.n == sizeof(struct git_id) - 1 &&
	    strspn(name, "0123456789abcdef") == ref.n)
		return error_missing("there is no commit '%s'; run 'git fetch "
				     "%sorigin %.*s'",
				     name, shallow ? "--unshallow " : "",
				     (int)ref.n, ref.p);
	n = span_starts(ref, "origin/") ? (int)strlen("origin/") : 0;
	return error_missing("there is no commit '%s'; if it is a branch of "
			     "origin, run 'git fetch %sorigin %.*s:%s%.*s'",
			     name, shallow ? "--unshallow " : "",
			     (int)ref.n - n, ref.p + n,
			     n ? "refs/remotes/" : "", (int)ref.n, ref.p);
}

static int explain(const struct git_layout *l, const char *name,
		   json_object *reply)
{
	const char *problem = json_str(reply, "problem");
	struct git_repository r;

	git_repository_of(l->top, &r);
	if (problem)
		error_fault("cannot read the repository '%s': %s", l->top,
			    r.problem && !r.shallow ? r.problem : problem);
	else if (!json_get(reply, "tip"))
		explain_missing(name, reply, r.shallow);
	else if (json_true(reply, "cut short"))
		error_missing("this clone lacks the commit where HEAD parts "
			      "from '%s'; " UNSHALLOW,
			      name);
	else
		error_invalid("HEAD and '%s' have no commit in common", name);
	git_repository_release(&r);
	return -1;
}

int git_base_find(const struct git_layout *l, const char *name,
		  const char *head, struct git_base *out)
{
	struct message request = git_question("base"), reply;
	int rc = 0;

	if (!*name) {
		message_release(&request);
		return error_invalid("the name of the base is empty");
	}
	json_set_bytes(request.head, "name", name);
	json_set_str(request.head, "head", *head ? head : NULL);
	git_ask(l->own, l->common, &request, &reply);
	out->tip = git_id_of(json_str(reply.head, "tip"));
	out->fork = git_id_of(json_str(reply.head, "fork"));
	if (json_true(reply.head, "unborn")
		    ? !*out->tip.s && !str_in(name, "HEAD @")
		    : !*out->fork.s)
		rc = explain(l, name, reply.head);
	message_release(&reply);
	return rc;
}

int git_commit_find(const struct git_layout *l, const char *name,
		    struct git_id *out)
{
	struct message request = git_question("base"), reply;
	int rc;

	json_set_bytes(request.head, "name", name);
	git_ask(l->own, l->common, &request, &reply);
	*out = git_id_of(json_str(reply.head, "tip"));
	rc = *out->s ? 0 : explain(l, name, reply.head);
	message_release(&reply);
	return rc;
}

void git_merge_heads(const struct git_layout *l, struct strings *out)
{
	char *path = path_join(l->own, "MERGE_HEAD");
	struct buf text = { 0 };
	struct span rest, line;

	file_read(path, &text, 4096);
	for (rest = buf_span(&text); span_cut(&rest, '\n', &line);)
		if (line.n == sizeof(struct git_id) - 1)
			PUSH(*out, span_dup(line));
	buf_release(&text);
	free(path);
}
