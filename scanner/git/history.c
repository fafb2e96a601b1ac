#include "scanner/git/history.h"

#include "scanner/git/blob_id.h"
#include "scanner/git/client.h"

json_object *git_change_add(json_object *changes, const char *folder,
			    int64_t time, bool whole)
{
	json_object *o = json_add_object(changes);

	json_set_bytes(o, "folder", folder);
	json_set_int(o, "time", time);
	json_set_bool(o, "whole", whole);
	json_set_array(o, "files");
	return o;
}

void git_change_add_file(json_object *change, const char *path,
			 enum git_file_change how, struct span content,
			 bool required)
{
	json_object *o = json_add_object(json_get(change, "files"));

	json_set_bytes(o, "path", path);
	json_set_int(o, "how", how);
	json_set(o, "ids", git_blob_ids(content));
	if (required)
		json_set_bool(o, "required", true);
}

json_object *git_find_commits(const struct git_layout *l, json_object *changes)
{
	struct message request = git_question("commits"), reply;
	json_object *commits;

	json_set(request.head, "changes", json_object_get(changes));
	git_ask(l->own, l->common, &request, &reply);
	commits = json_object_get(json_get(reply.head, "commits"));
	message_release(&reply);
	return commits;
}

bool git_blame_lines(const struct git_layout *l, const struct strings *starts,
		     const char *path, struct span content,
		     struct git_blame_result *out)
{
	struct message request = git_question("blame"), reply;

	json_set_strings(request.head, "starts", starts);
	json_set_bytes(request.head, "path", path);
	json_set(request.head, "ids", git_blob_ids(content));
	buf_add(&request.bytes, content);
	git_ask(l->own, l->common, &request, &reply);
	*out = (struct git_blame_result){ .commits = json_object_get(json_get(
						  reply.head, "commits")) };
	/* The reply has a number for each line: its commit's index plus one. */
	for (size_t at = 0; at + sizeof(uint32_t) <= reply.bytes.n;
	     at += sizeof(uint32_t)) {
		uint32_t number;

		memcpy(&number, reply.bytes.p + at, sizeof(number));
		PUSH(out->lines,
		     number ? json_at(out->commits, number - 1) : NULL);
	}
	message_release(&reply);
	return out->commits;
}

void git_blame_release(struct git_blame_result *b)
{
	json_object_put(b->commits);
	free(b->lines.v);
	*b = (struct git_blame_result){ 0 };
}
