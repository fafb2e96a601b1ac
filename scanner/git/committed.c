#include "scanner/git/committed.h"

#include "scanner/git/client.h"

static json_object *ask(const struct git_repository *r, struct message *request,
			const char *field)
{
	struct message reply;
	json_object *answer;

	git_ask(r->own, r->common, request, &reply);
	answer = json_object_get(json_get(reply.head, field));
	message_release(&reply);
	return answer;
}

json_object *git_skill_trees(const struct git_repository *r,
			     const struct strings *folders)
{
	struct message request = git_question("skill trees");
	json_object *list = json_set_array(request.head, "folders");

	json_set_str(request.head, "commit", r->head);
	EACH (folder, *folders)
		json_add(list, json_escaped(span_of(*folder)));
	return ask(r, &request, "trees");
}

json_object *git_tree_files(const struct git_repository *r, const char *tree)
{
	struct message request = git_question("tree files");

	json_set_str(request.head, "tree", tree);
	return ask(r, &request, "files");
}
