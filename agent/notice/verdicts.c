#include "agent/notice/verdicts.h"

static void add_skills(json_object *list, const struct catalog *c)
{
	EACH (offer, c->skills) {
		json_object *o;

		if (!catalog_is_best(c, offer))
			continue;
		o = json_add_object(list);
		json_set_str(o, "name", offer->name);
		json_set_str(o, "file", offer->item->file->path);
		json_set_bool(o, "offered",
			      offer->state == LOAD_OFFERED ||
				      offer->state == LOAD_REFUSED);
		json_set_str(o, "reason", offer->reason);
	}
}

void verdicts_json(json_object *o, const struct reach_report *report)
{
	const struct profile *p = report->catalog->config->profile;
	json_object *list;

	json_set_str(o, "harness", p->name);
	json_set_str(o, "checked", p->checked);
	json_set_bool(o, "blind", report->blind);
	json_set_str(o, "cause", report->blind);
	list = json_set_array(o, "unreadable");
	EACH (what, report->unreadable)
		json_add(list, json_string(span_of(*what)));
	add_skills(json_set_array(o, "skills"), report->catalog);
	list = json_set_array(o, "routes");
	EACH (route, report->routes) {
		json_object *item = json_add_object(list);

		json_set_str(item, "name", route->verdict->name);
		json_set_str(item, "file", route->file);
		json_set_int(item, "line", (int64_t)route->line);
		json_set_str(item, "verdict",
			     verdict_name(route->verdict->kind));
		json_set_str(item, "reason", route->verdict->reason);
		json_set_str(item, "fix", route->verdict->fix);
		json_set_str(item, "compare", route->verdict->compare);
	}
	json_set_int(o, "not_a_skill", (int64_t)report->not_skills);
	list = json_set_array(o, "notes");
	EACH (remark, report->remarks) {
		json_object *item = json_add_object(list);

		json_set_str(item, "kind", remark->kind);
		json_set_str(item, "text", remark->text);
	}
}

json_object *verdicts_sarif_new(void)
{
	json_object *log = sarif_new();

	sarif_add_rule(
		log, "DARK",
		"A skill that instructions name exists, but will not load");
	sarif_add_rule(log, "DUPLICATE",
		       "Distinct skills claim a name that instructions use");
	sarif_add_rule(log, "GONE",
		       "A skill that instructions name is no longer there");
	return log;
}

static void add_result(json_object *log, const struct project *site,
		       const char *harness, const struct route *route)
{
	const struct route_verdict *r = route->verdict;
	char *text = xformat("%s (%s): %s%s%s", r->name, harness, r->reason,
			     r->fix ? ". Fix: " : "", r->fix ? r->fix : "");
	struct sarif_result result = {
		.rule = verdict_name(r->kind),
		.level = r->kind == VERDICT_DUPLICATE ? "warning" : "error",
		.message = text,
		.path = route->file,
		.base = site->dirs.v[site->top < site->dirs.n ? site->top : 0],
		.line = (int64_t)route->line,
	};

	sarif_add_result(log, &result);
	free(text);
}

void verdicts_sarif_add(json_object *log, const struct project *site,
			const struct reach_report *report)
{
	const char *harness = report->catalog->config->profile->name;

	EACH (route, report->routes)
		if (route->verdict->kind != VERDICT_REACHABLE)
			add_result(log, site, harness, route);
	if (report->blind) {
		char *why = xformat(
			"BLIND (%s): %s%s%s", harness, report->blind,
			report->unreadable.n ? ": " : "",
			report->unreadable.n ? report->unreadable.v[0] : "");

		sarif_add_failure(log, why);
		free(why);
	}
}
