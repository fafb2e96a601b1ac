/* The API's lists of its own routes, and of the skills. */
#include "agent/cli/version_log.h"
#include "agent/revoke/resolve.h"
#include "agent/serve/routes.h"

static enum status list_routes(struct invocation *in)
{
	json_object *list = json_set_array(in->json, "routes");

	for (const struct api_route *r = routes; r->method; r++) {
		json_object *o = json_add_object(list), *names;
		char *path = xformat("/%s", r->path);

		json_set_str(o, "method", r->method);
		json_set_str(o, "path", path);
		json_set_str(o, "scope", access_scope_name(r->scope));
		names = json_set_array(o, "parameters");
		for (const struct parameter *p = r->parameters; p->name; p++)
			json_add(names, json_object_new_string(p->name));
		free(path);
	}
	return STATUS_FINE;
}

const struct command index_command = { .name = "routes", .run = list_routes };

/* In the order of first sight, so that a new skill moves no page's start. */
static enum status list_skills(struct invocation *in)
{
	json_object *list = json_set_array(in->json, "skills");
	struct revocations revocations = { 0 };
	struct versions all = { 0 };

	revocations_get(in->store, &revocations);
	versions_latest(in->store, &all);
	EACH (v, all) {
		enum resolve_state state =
			resolve_state_of(in->store, &revocations, v);
		json_object *o = json_add_object(list);
		struct writer writer = { 0 };

		attribution_writer(in->store, v->skill, v->number, &writer);
		version_describe(o, v, &writer);
		json_set_str(o, "state", service_name(state));
		writer_release(&writer);
	}
	versions_release(&all);
	revocations_release(&revocations);
	return STATUS_FINE;
}

const struct command skills_command = {
	.name = "skills",
	.run = list_skills,
	.queries = true,
};
