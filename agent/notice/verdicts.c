#include "agent/notice/verdicts.h"

#include "scanner/rule/routes.h"

void verdicts_encode(json_object *o, const struct reach_report *report)
{
	const struct profile *p = report->catalog->config->profile;
	json_object *list, *item;

	json_set_str(o, "harness", p->name);
	json_set_str(o, "checked", p->checked);
	json_set_bool(o, "blind", report->blind);
	json_set_str(o, "cause", report->blind);
	json_set_strings(o, "unreadable", &report->unreadable);
	list = json_set_array(o, "skills");
	EACH (skill, report->catalog->skills) {
		if (!catalog_is_best(report->catalog, skill))
			continue;
		item = json_add_object(list);
		json_set_str(item, "name", skill->name);
		json_set_str(item, "file", skill->item->file->path);
		json_set_bool(item, "offered",
			      skill->state == LOAD_OFFERED ||
				      skill->state == LOAD_REFUSED);
		json_set_str(item, "reason", skill->reason);
	}
	list = json_set_array(o, "routes");
	EACH (route, report->routes) {
		item = json_add_object(list);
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
		item = json_add_object(list);
		json_set_str(item, "kind", remark->kind);
		json_set_str(item, "text", remark->text);
		if (!remark->route)
			continue;
		json_set_str(item, "name", remark->route->name);
		json_set_str(item, "file", remark->route->file);
		json_set_int(item, "line", (int64_t)remark->route->line);
	}
}

json_object *verdicts_sarif_new(void)
{
	json_object *log = sarif_new();

	routes_add_sarif_rules(log);
	return log;
}

void verdicts_sarif_add(json_object *log, const struct project *project,
			const struct reach_report *report)
{
	const char *harness = report->catalog->config->profile->name;
	size_t top = project->top < project->dirs.n ? project->top : 0;
	char *text;

	EACH (route, report->routes) {
		const struct route_verdict *r = route->verdict;
		struct sarif_result result = {
			.rule = verdict_name(r->kind),
			.level = r->kind == VERDICT_DUPLICATE ? "warning"
							      : "error",
			.key = r->name,
			.path = route->file,
			.base = project->dirs.v[top],
			.line = (int64_t)route->line,
		};

		if (r->kind == VERDICT_REACHABLE)
			continue;
		result.message = text =
			xformat("%s (%s): %s%s%s", r->name, harness, r->reason,
				r->fix ? ". Fix: " : "", r->fix ? r->fix : "");
		sarif_add_result(log, &result);
		free(text);
	}
	EACH (route, report->missing) {
		struct sarif_result result = { .rule = "MISSING",
					       .level = "note",
					       .key = route->name,
					       .path = route->file,
					       .base = project->dirs.v[top],
					       .line = (int64_t)route->line };

		result.message = text =
			xformat("%s (%s): no root has this skill", route->name,
				harness);
		sarif_add_result(log, &result);
		free(text);
	}
	if (report->blind) {
		text = xformat("BLIND (%s): %s%s%s", harness, report->blind,
			       report->unreadable.n ? ": " : "",
			       report->unreadable.n ? report->unreadable.v[0]
						    : "");
		sarif_add_failure(log, text);
		free(text);
	}
}
