#include "agent/report/report.h"

#include "agent/store/label.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/rule/sarif.h"

void report_init(struct report *r, struct store *s, const char *rules_dir)
{
	*r = (struct report){ .store = s,
			      .rules_dir = rules_dir,
			      .level = LEVEL_NOTE };
}

static int load_rules(struct report *r)
{
	struct buf names = { 0 };
	bool known = !r->rule;

	if (rulebook_load(&r->book, r->rules_dir) < 0)
		return -1;
	EACH (rule, r->book.rules) {
		bool named = str_eq(rule->name, r->rule);

		known |= named;
		buf_addf(&names, "%s%s", names.n ? ", " : "", rule->name);
		if (rule->level > r->level || (r->rule && !named))
			rule->level = LEVEL_OFF;
	}
	if (!known)
		error_invalid("no rule '%s' is in force; there are %s", r->rule,
			      buf_str(&names));
	rulebook_prune(&r->book);
	buf_release(&names);
	return known ? 0 : -1;
}

static int by_name(const void *pa, const void *pb)
{
	const struct version *a = pa, *b = pb;
	int order = strcmp(a->name, b->name);

	return order ? order : strcmp(a->path, b->path);
}

int report_make(struct report *r)
{
	struct findings *f = &r->findings;
	size_t n = 0;

	r->named = r->skills.n > 0;
	if (!r->named) {
		versions_latest(r->store, &r->skills);
		EACH (v, r->skills)
			if (v->change == CHANGE_REMOVED)
				version_release(v);
			else
				r->skills.v[n++] = *v;
		r->skills.n = n;
	}
	if (load_rules(r) < 0)
		return -1;
	findings_init(f, r->store, &r->book);
	SORT(r->skills, by_name);
	EACH (v, r->skills) {
		findings_add(f, v);
		item_count_add(&r->count, v->kind);
	}
	acknowledgements_get(r->store, &r->acknowledgements);
	n = 0;
	EACH (it, f->list) {
		it->acknowledgement =
			acknowledgement_find(&r->acknowledgements, it->id);
		if (it->acknowledgement)
			r->acknowledged++;
		else
			r->open++;
		if (!it->acknowledgement || r->all)
			f->list.v[n++] = *it;
		else
			finding_release(it);
	}
	f->list.n = n;
	return 0;
}

void report_release(struct report *r)
{
	findings_release(&r->findings);
	rulebook_release(&r->book);
	versions_release(&r->skills);
	acknowledgements_release(&r->acknowledgements);
}

void finding_format(struct buf *out, const struct finding *f)
{
	if (f->origin.locator) {
		buf_addf(out, "from %s %s", source_kind_name(f->origin.kind),
			 f->origin.label);
		buf_addf(out, " (%s, %s)%s", link_name(f->origin.link),
			 evidence_name(f->origin.evidence),
			 f->detail ? "; " : "");
	}
	buf_adds(out, f->detail ? f->detail : "");
}

static void encode_finding(json_object *o, struct store *s,
			   const struct finding *f)
{
	json_object *origin =
		f->origin.locator ? json_object_new_object() : NULL;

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
	json_set(o, "origin", origin);
	if (origin) {
		json_set_str(origin, "kind", source_kind_name(f->origin.kind));
		json_set_str(origin, "locator", f->origin.locator);
		describe_source_path(origin, s, f->origin.skill);
		json_set_str(origin, "link", link_name(f->origin.link));
		json_set_str(origin, "evidence",
			     evidence_name(f->origin.evidence));
		json_set_str(origin, "via", f->origin.via);
	}
	if (f->acknowledgement)
		acknowledgement_describe(json_set_object(o, "acknowledgement"),
					 f->acknowledgement);
	else
		json_set(o, "acknowledgement", NULL);
}

void report_encode(json_object *o, const struct report *r)
{
	json_object *list = json_set_array(o, "findings");

	EACH (f, r->findings.list)
		encode_finding(json_add_object(list), r->findings.store, f);
	json_set_int(o, "skills", r->count.skills);
	json_set_int(o, "other_items", r->count.others);
	json_set_int(o, "acknowledged", (int64_t)r->acknowledged);
	json_set_strings(o, "unexamined", &r->findings.unexamined);
}

json_object *report_sarif(const struct report *r, const char *base)
{
	json_object *log = sarif_new();

	EACH (rule, r->book.rules)
		sarif_add_rule(log, rule->name, rule->summary, NULL);
	EACH (f, r->findings.list) {
		char *path = version_file_path(f->skill, f->file);
		struct sarif_result result = {
			.rule = f->rule->name,
			.level = level_name(f->rule->level),
			.key = f->id,
			.path = path,
			.base = base,
			.line = (int64_t)f->line,
		};
		struct buf message = { 0 };
		json_object *o;

		buf_addf(&message, "%s: %s%s", f->skill->name, f->rule->summary,
			 f->origin.locator || f->detail ? "; " : "");
		finding_format(&message, f);
		result.message = buf_str(&message);
		o = sarif_add_result(log, &result);
		json_set_str(json_get(o, "partialFingerprints"),
			     "skilltrail/v1", f->id);
		if (f->acknowledgement) {
			o = json_add_object(json_set_array(o, "suppressions"));
			json_set_str(o, "kind", "external");
			json_set_str(o, "justification",
				     f->acknowledgement->why);
		}
		buf_release(&message);
		free(path);
	}
	EACH (what, r->findings.unexamined)
		sarif_add_failure(log, *what);
	if (!r->skills.n)
		sarif_add_failure(log, "no skill is in the record");
	return log;
}
