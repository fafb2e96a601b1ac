#include "scanner/git/tips.h"

#include "scanner/git/client.h"

struct git_id git_id_of(const char *hex)
{
	struct git_id id = { 0 };

	snprintf(id.s, sizeof(id.s), "%s", hex ? hex : "");
	return id;
}

static char *ask(const char *common, struct message *request,
		 struct message *reply)
{
	char *problem = NULL;

	git_ask(common, common, request, reply);
	str_set(&problem, json_str(reply->head, "problem"));
	return problem;
}

char *git_tips_read(const char *common, struct git_tips *out)
{
	struct message request = git_question("tips"), reply;
	char *problem = ask(common, &request, &reply);

	*out = (struct git_tips){ 0 };
	JSON_EACH (it, json_get(reply.head, "tips")) {
		json_object *commits = json_get(it.v, "commits");
		struct git_tip tip = {
			.kind = (enum git_tip_kind)json_int(it.v, "kind"),
			.name = json_bytes(it.v, "name"),
			.follows = json_bytes(it.v, "follows"),
			.base = git_id_of(json_str(it.v, "base")),
		};

		for (size_t i = 0; i < GIT_TIP_PARTS; i++)
			tip.commits[i] =
				git_id_of(json_str(json_at(commits, i), ""));
		PUSH(*out, tip);
	}
	message_release(&reply);
	return problem;
}

void git_tips_release(struct git_tips *list)
{
	EACH (tip, *list) {
		free(tip->name);
		free(tip->follows);
	}
	free(list->v);
}

/* The reply has "MODE ID NAME" and a NUL for each entry. */
static char *list(const char *common, const struct git_id *id, bool deep,
		  struct git_listing *out)
{
	struct message request = git_question("listing"), reply;
	struct span rest, name, mode, hex;
	int64_t number;
	char *problem;

	*out = (struct git_listing){ 0 };
	json_set_str(request.head, "id", id->s);
	json_set_bool(request.head, "deep", deep);
	problem = ask(common, &request, &reply);
	rest = buf_span(&reply.bytes);
	while (span_cut(&rest, '\0', &name) && span_cut(&name, ' ', &mode) &&
	       span_cut(&name, ' ', &hex) && span_number(mode, &number)) {
		struct git_listed entry = { .name = span_dup(name),
					    .mode = (unsigned)number };

		memcpy(entry.id.s, hex.p, MIN(hex.n, sizeof(entry.id.s) - 1));
		PUSH(*out, entry);
	}
	message_release(&reply);
	return problem;
}

char *git_listing_read(const char *common, const struct git_id *id,
		       struct git_listing *out)
{
	return list(common, id, false, out);
}

char *git_listing_read_deep(const char *common, const struct git_id *id,
			    struct git_listing *out)
{
	return list(common, id, true, out);
}

void git_listing_release(struct git_listing *list)
{
	EACH (entry, *list)
		free(entry->name);
	free(list->v);
}

char *git_blob_read(const char *common, const struct git_id *id, size_t max,
		    struct buf *out)
{
	struct message request = git_question("blob"), reply;
	char *problem;

	json_set_str(request.head, "id", id->s);
	json_set_int(request.head, "max", (int64_t)max);
	problem = ask(common, &request, &reply);
	*out = reply.bytes;
	json_object_put(reply.head);
	return problem;
}
