#include "agent/notice/report.h"

#include "scanner/base/path.h"

static json_object *new_item(json_object *list)
{
	return json_add(list, json_object_new_object());
}

static json_object *new_member(json_object *o, const char *key)
{
	return json_set(o, key, json_object_new_object());
}

static json_object *new_list(json_object *o, const char *key)
{
	return json_set(o, key, json_object_new_array());
}

static void add_skills(json_object *list, const struct catalog *c)
{
	EACH (offer, c->offers) {
		json_object *o;

		if (!catalog_is_best(c, offer))
			continue;
		o = new_item(list);
		json_set_str(o, "name", offer->name);
		json_set_str(o, "file", offer->item->file->path);
		json_set_bool(o, "offered",
			      offer->standing == STANDING_OFFERED ||
				      offer->standing == STANDING_REFUSED);
		json_set_str(o, "reason", offer->reason);
	}
}

void report_json(json_object *o, const struct reach_report *report)
{
	const struct profile *p = report->catalog->setting->profile;
	json_object *list;

	json_set_str(o, "harness", p->name);
	json_set_str(o, "checked", p->checked);
	json_set_bool(o, "blind", report->blind);
	json_set_str(o, "cause", report->blind);
	list = new_list(o, "unreadable");
	EACH (what, report->unreadable)
		json_add(list, json_string(span_of(*what)));
	add_skills(new_list(o, "skills"), report->catalog);
	list = new_list(o, "routes");
	EACH (route, report->routes) {
		json_object *item = new_item(list);

		json_set_str(item, "name", route->ruling->name);
		json_set_str(item, "file", route->file);
		json_set_int(item, "line", (int64_t)route->line);
		json_set_str(item, "verdict",
			     verdict_name(route->ruling->verdict));
		json_set_str(item, "reason", route->ruling->reason);
		json_set_str(item, "fix", route->ruling->fix);
		json_set_str(item, "compare", route->ruling->compare);
	}
	json_set_int(o, "not_a_skill", (int64_t)report->not_skills);
	list = new_list(o, "notes");
	EACH (remark, report->remarks) {
		json_object *item = new_item(list);

		json_set_str(item, "kind", remark->kind);
		json_set_str(item, "text", remark->text);
	}
}

json_object *report_sarif_new(void)
{
	static const char *const rules[][2] = {
		{ "DARK",
		  "A skill that instructions name exists, but will not load" },
		{ "DUPLICATE",
		  "Distinct skills claim a name that instructions use" },
		{ "GONE", "A skill that instructions name is no longer there" },
	};
	json_object *log = json_object_new_object(), *run, *driver, *list,
		    *invocation;

	json_set_str(log, "$schema",
		     "https://json.schemastore.org/sarif-2.1.0.json");
	json_set_str(log, "version", "2.1.0");
	run = new_item(new_list(log, "runs"));
	driver = new_member(new_member(run, "tool"), "driver");
	json_set_str(driver, "name", "skilltrail");
	list = new_list(driver, "rules");
	for (size_t i = 0; i < LEN(rules); i++) {
		json_object *rule = new_item(list);

		json_set_str(rule, "id", rules[i][0]);
		json_set_str(new_member(rule, "shortDescription"), "text",
			     rules[i][1]);
	}
	invocation = new_item(new_list(run, "invocations"));
	json_set_bool(invocation, "executionSuccessful", true);
	new_list(invocation, "toolExecutionNotifications");
	new_list(run, "results");
	return log;
}

void report_sarif_blind(json_object *log, const char *why)
{
	json_object *run = json_at(json_get(log, "runs"), 0);
	json_object *invocation = json_at(json_get(run, "invocations"), 0);
	json_object *note =
		new_item(json_get(invocation, "toolExecutionNotifications"));

	json_set_bool(invocation, "executionSuccessful", false);
	json_set_str(note, "level", "error");
	json_set_str(new_member(note, "message"), "text", why);
}

/* Relative to the top of the repository, if it is in there. */
static char *uri_of(const struct site *site, const char *path)
{
	const char *below = path_below(
		path, site->dirs.v[site->top < site->dirs.n ? site->top : 0]);
	struct buf uri = { 0 };

	buf_adds(&uri, below ? "" : "file://");
	for (const char *at = below ? below : path; *at; at++)
		if (is_alnum(*at) || is_one_of(*at, "/._-~"))
			buf_addc(&uri, *at);
		else
			buf_addf(&uri, "%%%02X", (unsigned char)*at);
	return buf_detach(&uri);
}

static void add_result(json_object *o, const struct site *site,
		       const char *harness, const struct route *route)
{
	const struct ruling *r = route->ruling;
	json_object *place = new_member(new_item(new_list(o, "locations")),
					"physicalLocation");
	char *uri = uri_of(site, route->file);
	char *text = xformat("%s (%s): %s%s%s", r->name, harness, r->reason,
			     r->fix ? ". Fix: " : "", r->fix ? r->fix : "");

	json_set_str(o, "ruleId", verdict_name(r->verdict));
	json_set_str(o, "level",
		     r->verdict == VERDICT_DUPLICATE ? "warning" : "error");
	json_set_str(new_member(o, "message"), "text", text);
	json_set_str(new_member(place, "artifactLocation"), "uri", uri);
	json_set_int(new_member(place, "region"), "startLine",
		     (int64_t)route->line);
	free(uri);
	free(text);
}

void report_sarif_add(json_object *log, const struct site *site,
		      const struct reach_report *report)
{
	json_object *results =
		json_get(json_at(json_get(log, "runs"), 0), "results");
	const char *harness = report->catalog->setting->profile->name;

	EACH (route, report->routes)
		if (route->ruling->verdict != VERDICT_REACHABLE)
			add_result(new_item(results), site, harness, route);
	if (report->blind) {
		char *why = xformat(
			"BLIND (%s): %s%s%s", harness, report->blind,
			report->unreadable.n ? ": " : "",
			report->unreadable.n ? report->unreadable.v[0] : "");

		report_sarif_blind(log, why);
		free(why);
	}
}
