#include "agent/serve/routes.h"

#include <unistd.h>

#include "agent/host/hosted.h"
#include "agent/lineage/version_summary.h"
#include "agent/revoke/resolve.h"
#include "scanner/base/file.h"

/* First, the commands that only the API has. They have no text output. */

static enum status list_routes(struct invocation *in)
{
	json_object *list = json_set_array(in->json, "routes");

	for (const struct api_route *r = routes; r->method; r++) {
		json_object *o = json_add_object(list), *names;
		char *path = xformat("/%s", r->path);

		json_set_str(o, "method", r->method);
		json_set_str(o, "path", path);
		json_set_str(o, "scope", api_scope_name(r->scope));
		names = json_set_array(o, "parameters");
		for (const struct parameter *p = r->parameters; p->name; p++)
			json_add(names, json_object_new_string(p->name));
		free(path);
	}
	return STATUS_FINE;
}

static const struct command index_command = { .name = "routes",
					      .run = list_routes };

struct skills_result {
	struct skill_row {
		struct version_summary latest;
		enum resolve_state state;
	} * v;
	size_t n, cap;
};

static void encode_skills(json_object *o, const struct skills_result *r)
{
	json_object *list = json_set_array(o, "skills");

	EACH (skill, *r) {
		o = json_add_object(list);
		version_summary_encode(o, &skill->latest);
		json_set_str(o, "state", resolve_state_name(skill->state));
	}
}

/* In the order of recording, so that a new skill moves no page's start. */
static enum status list_skills(struct invocation *in)
{
	struct revocations revocations = { 0 };
	struct skills_result r = { 0 };
	struct tenures tenures;
	struct versions all = { 0 };
	const char *kind = flag(in, "kind");

	if (kind && item_kind_named(kind) == KINDS) {
		error_invalid("there is no kind '%s'; there are: " KIND_NAMES,
			      kind);
		return STATUS_FAILED;
	}
	revocations_get(in->store, &revocations);
	tenures_get(in->store, &tenures);
	versions_latest(in->store, &all);
	EACH (v, all) {
		struct skill_row skill;

		if (kind && v->kind != item_kind_named(kind))
			continue;
		skill.state = resolve_state_of(in->store, &revocations, v);
		version_summary_init(&skill.latest, in->store, &tenures, v);
		PUSH(r, skill);
	}
	encode_skills(in->json, &r);
	EACH (skill, r)
		version_summary_release(&skill->latest);
	free(r.v);
	tenures_release(&tenures);
	versions_release(&all);
	revocations_release(&revocations);
	return STATUS_FINE;
}

static const struct command skills_command = {
	.name = "skills",
	.run = list_skills,
	.flags = { { "kind", "KIND", "only items of this kind", 0 } },
	.queries = true
};

/* Records a version of a skill that is not on this disk. */
static enum status submit(struct invocation *in)
{
	struct submission s = { 0 };
	struct buf body = { 0 };
	int rc = file_read_fd(STDIN_FILENO, &body, BODY_MAX) < 0
			 ? error_errno("cannot read the body")
			 : submission_parse(&s, buf_span(&body));

	if (rc == 0)
		rc = hosted_put(&in->settings, in->operands[0], &s, in->json);
	submission_release(&s);
	buf_release(&body);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

static const struct command submit_command = { .name = "submit",
					       .run = submit };

static enum status withdraw(struct invocation *in)
{
	return hosted_remove(&in->settings, in->operands[0], in->json) < 0
		       ? STATUS_FAILED
		       : STATUS_FINE;
}

static const struct command withdraw_command = { .name = "withdraw",
						 .run = withdraw };

/* clang-format off */
#define NEEDED(name) { name, USE_OPERAND, true, NULL, NULL }
#define OPERAND(name) { name, USE_OPERAND, false, NULL, NULL }
#define FLAG(name) { name, USE_FLAG, false, name, NULL }
#define TEXT(name, flag) { name, USE_TEXT, false, flag, NULL }
#define OWN(name) { name, USE_OWN, false, NULL, NULL }
#define SKILL NEEDED("skill"), { "version", USE_VERSION, false, NULL, NULL }
#define SOURCE { "source", USE_OPERAND, true, NULL, "containing" }, \
	FLAG("containing"), { "ignore_case", USE_FLAG, false, "ignore-case", NULL }
#define UNDO { "id", USE_FLAG, true, "undo", NULL }
#define CHANGE FLAG("reason"), { "preview", USE_PREVIEW, false, "yes", NULL }
#define PAGE OWN("limit"), OWN("cursor")

const struct api_route routes[] = {
	{ "GET", "routes", &index_command, .scope = API_SCOPE_READ },
	{ "GET", "status", &status_command, .scope = API_SCOPE_READ },
	{ "GET", "head", &head_command, .scope = API_SCOPE_READ },
	{ "GET", "verify", &verify_command, .scope = API_SCOPE_READ,
	  .parameters = { FLAG("head") } },
	{ "GET", "events", NULL, .scope = API_SCOPE_READ,
	  .parameters = { OWN("after") } },
	{ "GET", "skills", &skills_command, .scope = API_SCOPE_READ,
	  .parameters = { FLAG("kind"), PAGE }, .list = "skills" },
	{ "GET", "packs", &packs_command, .scope = API_SCOPE_READ,
	  .parameters = { PAGE }, .list = "packs" },
	{ "GET", "log", &log_command, .scope = API_SCOPE_READ,
	  .parameters = { FLAG("since"), PAGE },
	  .list = "versions", .by_seq = true },
	{ "GET", "skills/{skill}/log", &log_command, .scope = API_SCOPE_READ,
	  .parameters = { SKILL, FLAG("since"), PAGE },
	  .list = "versions", .by_seq = true },
	{ "GET", "skills/{skill}/files", &show_command, .scope = API_SCOPE_READ,
	  .parameters = { SKILL, PAGE }, .with = "files", .list = "files" },
	{ "GET", "skills/{skill}/show", &show_command, .scope = API_SCOPE_READ,
	  .parameters = { SKILL, OPERAND("file") } },
	{ "GET", "skills/{skill}/diff", &diff_command, .scope = API_SCOPE_READ,
	  .parameters = { SKILL, { "against", USE_AGAINST, false, NULL, NULL },
			  FLAG("mask") } },
	{ "GET", "skills/{skill}/blame", &blame_command, .scope = API_SCOPE_READ,
	  .parameters = { SKILL, OPERAND("file"), FLAG("weak"), FLAG("mask"),
			  PAGE },
	  .list = "lines" },
	{ "GET", "skills/{skill}/trace", &trace_command, .scope = API_SCOPE_READ,
	  .parameters = { SKILL, FLAG("weak"), PAGE }, .list = "sources" },
	{ "GET", "skills/{skill}/uses", &uses_command, .scope = API_SCOPE_READ,
	  .parameters = { SKILL, FLAG("since"), PAGE }, .list = "uses" },
	{ "GET", "skills/{skill}/resolve", &resolve_command,
	  .scope = API_SCOPE_READ, .parameters = { SKILL } },
	{ "GET", "descendants", &descendants_command, .scope = API_SCOPE_READ,
	  .parameters = { SOURCE, FLAG("weak"), FLAG("search"), PAGE },
	  .list = "descendants" },
	{ "GET", "grep", &grep_command, .scope = API_SCOPE_READ,
	  .parameters = { NEEDED("text"),
			  { "ignore_case", USE_FLAG, false, "ignore-case" },
			  FLAG("regex"), FLAG("history"), PAGE },
	  .list = "matches" },
	{ "GET", "graph", &graph_command, .scope = API_SCOPE_READ,
	  .parameters = { OPERAND("source"), FLAG("weak") } },
	{ "GET", "reach", &reach_command, .scope = API_SCOPE_READ,
	  .parameters = { FLAG("harness"), FLAG("all"), FLAG("repo") } },
	{ "GET", "report", &report_command, .scope = API_SCOPE_READ,
	  .parameters = { OPERAND("skill"), FLAG("all"), FLAG("level"),
			  FLAG("rule"), PAGE },
	  .list = "findings" },
	{ "GET", "revocations/preview", &revoke_command, .scope = API_SCOPE_READ,
	  .parameters = { SOURCE, FLAG("mode") }, .recovers = true },

	{ "POST", "feed", &feed_command, .scope = API_SCOPE_INGEST,
	  .reads_body = true },
	{ "POST", "skills/{skill}/versions", &submit_command,
	  .scope = API_SCOPE_INGEST, .parameters = { NEEDED("skill") },
	  .reads_body = true },
	{ "DELETE", "skills/{skill}", &withdraw_command, .scope = API_SCOPE_INGEST,
	  .parameters = { NEEDED("skill") }, .repeats = true },

	{ "POST", "revocations", &revoke_command, .scope = API_SCOPE_REVOKE,
	  .parameters = { SOURCE, FLAG("mode"),
			  TEXT("source_text", "text"), CHANGE },
	  .repeats = true },
	{ "DELETE", "revocations/{id}", &revoke_command, .scope = API_SCOPE_REVOKE,
	  .parameters = { UNDO, CHANGE }, .repeats = true },
	{ "POST", "rebuild", &rebuild_command, .scope = API_SCOPE_REVOKE,
	  .parameters = { NEEDED("skill"), CHANGE }, .repeats = true },
	{ "DELETE", "rebuild/{id}", &rebuild_command, .scope = API_SCOPE_REVOKE,
	  .parameters = { UNDO, CHANGE }, .repeats = true },
	{ "POST", "attestations", &attest_command, .scope = API_SCOPE_REVOKE,
	  .parameters = { NEEDED("revocation") } },

	{ "POST", "waivers", &waive_command, .scope = API_SCOPE_WAIVE,
	  .parameters = { NEEDED("skill"), FLAG("expires"), CHANGE },
	  .repeats = true },
	{ "DELETE", "waivers/{skill}", &waive_command, .scope = API_SCOPE_WAIVE,
	  .parameters = { NEEDED("skill"), CHANGE }, .with = "undo",
	  .repeats = true },

	{ "POST", "replay", &replay_command, .scope = API_SCOPE_REPLAY,
	  .parameters = { OPERAND("skill"), FLAG("source"), FLAG("revocation"),
			  FLAG("again"), FLAG("undo"),
			  TEXT("task_text", "task"),
			  TEXT("source_text", "text"), CHANGE },
	  .repeats = true },

	{ "GET", "keys", &key_command, .scope = API_SCOPE_ADMIN, .verb = "list",
	  .parameters = { PAGE }, .list = "keys" },
	{ "POST", "keys", &key_command, .scope = API_SCOPE_ADMIN, .verb = "create",
	  .parameters = { { "scopes", USE_LIST, true, "scope", NULL }, FLAG("name") } },
	{ "DELETE", "keys/{id}", &key_command, .scope = API_SCOPE_ADMIN,
	  .verb = "revoke", .parameters = { NEEDED("id") } },
	{ 0 },
};
/* clang-format on */

/* A route has at most one {NAME}. Both spans stay empty if it has none. */
static bool route_matches(const struct api_route *route, const char *path,
			  struct span *name, struct span *value)
{
	struct span pattern = span_of(route->path), rest = span_of(path);
	struct span want, have;

	*name = *value = span_of("");
	while (span_cut(&pattern, '/', &want)) {
		if (!span_cut(&rest, '/', &have) || !have.n)
			return false;
		if (span_starts(want, "{")) {
			*name = span_between(want, "{", "}");
			*value = have;
		} else if (!span_eq(want, have)) {
			return false;
		}
	}
	return !rest.n;
}

int route_find(struct request *r, const char *method, const char *path,
	       struct reply *refusal)
{
	struct buf allowed = { 0 };
	struct span name, value;

	for (const struct api_route *route = routes; route->method; route++) {
		if (!route_matches(route, path, &name, &value))
			continue;
		if (str_eq(route->method, method)) {
			buf_release(&allowed);
			r->route = route;
			return name.n ? request_add(r, name, value, refusal)
				      : 0;
		}
		buf_addf(&allowed, "%s%s", allowed.n ? ", " : "",
			 route->method);
	}
	if (!allowed.n)
		return reply_refuse(refusal, 404,
				    "there is no route '%.200s'; " API
				    "routes lists them, and a / in a skill's "
				    "path is written %%2F",
				    path);
	reply_header(refusal, "Allow", buf_str(&allowed));
	reply_refuse(refusal, 405, "this route takes %s", buf_str(&allowed));
	buf_release(&allowed);
	return -1;
}

const struct parameter *route_parameter(const struct api_route *route,
					const char *name)
{
	for (const struct parameter *p = route->parameters; p->name; p++)
		if (str_eq(p->name, name))
			return p;
	return NULL;
}

bool route_writes(const struct api_route *route)
{
	return !str_eq(route->method, "GET");
}
