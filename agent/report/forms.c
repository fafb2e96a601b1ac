/* A report in words, as JSON and as SARIF. */
#include "agent/report/report.h"
#include "scanner/base/path.h"
#include "scanner/rule/sarif.h"

void report_describe(struct buf *out, const struct finding *f)
{
	if (f->origin.locator) {
		buf_addf(out, "from %s ", source_kind_name(f->origin.kind));
		path_abbreviate(out, f->origin.locator);
		if (f->origin.via)
			buf_addf(out, " through %s", f->origin.via);
		buf_addf(out, " (%s, %s)%s", link_name(f->origin.link),
			 evidence_name(f->origin.evidence),
			 f->detail ? "; " : "");
	}
	buf_adds(out, f->detail ? f->detail : "");
}

static void add_origin(json_object *o, const struct finding *f)
{
	json_set_str(o, "kind", source_kind_name(f->origin.kind));
	json_set_str(o, "locator", f->origin.locator);
	json_set_str(o, "link", link_name(f->origin.link));
	json_set_str(o, "evidence", evidence_name(f->origin.evidence));
	json_set_str(o, "via", f->origin.via);
}

static void add_finding(json_object *o, const struct report *r,
			const struct finding *f)
{
	json_set_str(o, "id", f->id);
	json_set_str(o, "rule", f->rule->name);
	json_set_str(o, "level", level_name(f->rule->level));
	json_set_str(o, "summary", f->rule->summary);
	version_describe_name(o, f->skill);
	json_set_str(o, "file", f->file);
	json_set_int(o, "line", (int64_t)f->line);
	json_set_str(o, "text", f->text);
	json_set_str(o, "detail", f->detail);
	json_set_bool(o, "undecided", f->undecided);
	json_set_int(o, "first", f->written);
	writer_encode(json_set_object(o, "writer"), &f->writer);
	if (f->origin.locator)
		add_origin(json_set_object(o, "origin"), f);
	else
		json_set(o, "origin", NULL);
	json_set(o, "acknowledgement",
		 json_object_get(report_acknowledgement(r, f)));
}

void report_json(json_object *o, const struct report *r)
{
	json_object *list = json_set_array(o, "findings");

	EACH (f, r->findings.list)
		add_finding(json_add_object(list), r, f);
	json_set_int(o, "skills", (int64_t)r->skills.n);
	json_set_int(o, "acknowledged", (int64_t)r->acknowledged);
	list = json_set_array(o, "unexamined");
	EACH (what, r->findings.unexamined)
		json_add(list, json_string(span_of(*what)));
}

static void add_result(json_object *log, const struct report *r,
		       const struct finding *f, const char *base)
{
	json_object *seen = report_acknowledgement(r, f), *o;
	char *path = path_join(f->skill->path, f->file);
	struct buf message = { 0 };

	buf_addf(&message, "%s: %s%s", f->skill->name, f->rule->summary,
		 f->origin.locator || f->detail ? "; " : "");
	report_describe(&message, f);
	o = sarif_add_result(log, &(struct sarif_result){
					  .rule = f->rule->name,
					  .level = level_name(f->rule->level),
					  .message = buf_str(&message),
					  .path = path,
					  .base = base,
					  .line = (int64_t)f->line });
	json_set_str(json_set_object(o, "partialFingerprints"), "skilltrail/v1",
		     f->id);
	if (seen) {
		o = json_add_object(json_set_array(o, "suppressions"));
		json_set_str(o, "kind", "external");
		json_set_str(o, "justification", json_str(seen, "reason"));
	}
	buf_release(&message);
	free(path);
}

json_object *report_sarif(const struct report *r, const char *base)
{
	json_object *log = sarif_new();

	EACH (rule, r->book.rules)
		sarif_add_rule(log, rule->name, rule->summary);
	EACH (f, r->findings.list)
		add_result(log, r, f, base);
	EACH (what, r->findings.unexamined)
		sarif_add_failure(log, *what);
	if (!r->skills.n)
		sarif_add_failure(log, "no skill is in the record");
	return log;
}
