#include "scanner/rule/sarif.h"

#include "scanner/base/path.h"
#include "scanner/base/percent.h"

static json_object *run_of(json_object *log)
{
	return json_at(json_get(log, "runs"), 0);
}

json_object *sarif_new(void)
{
	json_object *log = json_object_new_object(), *run, *driver, *invocation;

	json_set_str(log, "$schema",
		     "https://json.schemastore.org/sarif-2.1.0.json");
	json_set_str(log, "version", "2.1.0");
	run = json_add_object(json_set_array(log, "runs"));
	driver = json_set_object(json_set_object(run, "tool"), "driver");
	json_set_str(driver, "name", "skilltrail");
	json_set_array(driver, "rules");
	invocation = json_add_object(json_set_array(run, "invocations"));
	json_set_bool(invocation, "executionSuccessful", true);
	json_set_array(invocation, "toolExecutionNotifications");
	json_set_array(run, "results");
	return log;
}

void sarif_add_rule(json_object *log, const char *id, const char *summary)
{
	json_object *rule =
		json_add_object(json_get(run_of(log), "tool.driver.rules"));

	json_set_str(rule, "id", id);
	json_set_str(json_set_object(rule, "shortDescription"), "text",
		     summary);
}

json_object *sarif_add_result(json_object *log, const struct sarif_result *r)
{
	json_object *o = json_add_object(json_get(run_of(log), "results"));
	json_object *place =
		json_set_object(json_add_object(json_set_array(o, "locations")),
				"physicalLocation");
	const char *below = r->base ? path_below(r->path, r->base) : NULL;
	struct buf uri = { 0 };

	buf_adds(&uri, below ? "" : "file://");
	percent_encode(&uri, span_of(below ? below : r->path),
		       " !\"#$&'()*+,:;<=>?@[\\]^`{|}");
	json_set_str(o, "ruleId", r->rule);
	json_set_str(o, "level", r->level);
	json_set_str(json_set_object(o, "message"), "text", r->message);
	json_set_str(json_set_object(place, "artifactLocation"), "uri",
		     buf_str(&uri));
	if (r->line)
		json_set_int(json_set_object(place, "region"), "startLine",
			     r->line);
	buf_release(&uri);
	return o;
}

void sarif_add_failure(json_object *log, const char *message)
{
	json_object *invocation =
		json_at(json_get(run_of(log), "invocations"), 0);
	json_object *note = json_add_object(
		json_get(invocation, "toolExecutionNotifications"));

	json_set_bool(invocation, "executionSuccessful", false);
	json_set_str(note, "level", "error");
	json_set_str(json_set_object(note, "message"), "text", message);
}
