#include "agent/report/report.h"

#include "agent/pack/update.h"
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

void report_add_pack(struct report *r, const struct pack *p, bool installed)
{
	r->named = true;
	EACH (m, p->members) {
		struct version v = { 0 };

		if ((installed ? member_version(r->store, m, &v)
			       : version_latest(r->store, m->skill, &v)) &&
		    v.change != CHANGE_REMOVED)
			PUSH(r->skills, v);
		else
			version_release(&v);
	}
	if (p->record && p->folder && !installed)
		PUSH(r->plugins, (struct pack){ .install = p->install,
						.folder = xstrdup(p->folder) });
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
		if ((rule->level > r->level && !rule->raise) ||
		    (r->rule && !named))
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

/* Counts the findings that were asked for, and drops those not to be listed. */
static void keep_listed(struct report *r)
{
	size_t n = 0;

	EACH (f, r->findings.list) {
		bool wanted = f->level <= r->level && (!f->stale || r->quiet);

		r->acknowledged += wanted && f->acknowledgement;
		r->open += wanted && !f->acknowledgement;
		if (wanted && (!f->acknowledgement || r->all))
			r->findings.list.v[n++] = *f;
		else
			finding_release(f);
	}
	r->findings.list.n = n;
}

int report_make(struct report *r)
{
	struct findings *f = &r->findings;
	size_t n = 0;

	r->named |= r->skills.n > 0;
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
	f->rules_dir = r->rules_dir;
	f->quiet_rules = r->quiet || r->rule;
	f->excused = r->quiet;
	f->any_folder = r->named;
	f->confined = r->confined;
	SORT(r->skills, by_name);
	EACH (v, r->skills) {
		findings_add(f, v);
		item_count_add(&r->count, v->kind);
	}
	EACH (p, r->plugins)
		findings_add_plugins(f, p);
	if (!r->named)
		findings_add_plugins(f, NULL);
	findings_merge(f);
	keep_listed(r);
	return 0;
}

bool report_is_empty(const struct report *r)
{
	return !r->skills.n && !r->plugins.n;
}

void report_release(struct report *r)
{
	findings_release(&r->findings);
	rulebook_release(&r->book);
	versions_release(&r->skills);
	packs_release(&r->plugins);
}

void finding_format(struct buf *out, const struct finding *f)
{
	if (f->stale)
		buf_adds(out, "only in a folder that is no longer loaded; ");
	else if (f->excuse)
		buf_addf(out, "part of a %s; ", excuse_name(f->excuse));
	if (f->detail)
		buf_addf(out, "%s; ", f->detail);
	provenance_format(out, &f->from);
}

static void encode_place(json_object *o, const struct finding_copy *place)
{
	version_describe_name(o, place->skill);
	if (version_is_plugin(place->skill))
		json_set_str(o, "kind", "plugin");
	json_set_str(o, "file", place->file);
	json_set_int(o, "line", (int64_t)place->line);
	json_set_bool(o, "stale", place->stale);
}

static void encode_finding(json_object *o, struct store *s,
			   const struct finding *f)
{
	json_object *copies;

	json_set_str(o, "id", f->id);
	json_set_str(o, "rule", f->rule->name);
	json_set_str(o, "level", level_name(f->level));
	json_set_bool(o, "quiet", f->quiet);
	json_set_str(o, "excuse", excuse_name(f->excuse));
	json_set_str(o, "summary", f->rule->summary);
	encode_place(o, f->copies.v);
	json_set_str(o, "text", f->text);
	json_set_str(o, "detail", f->detail);
	json_set_bool(o, "undecided", f->undecided);
	json_set_int(o, "first", f->written);
	provenance_describe(o, s, &f->from);
	copies = json_set_array(o, "copies");
	EACH (copy, f->copies)
		encode_place(json_add_object(copies), copy);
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
		sarif_add_rule(log, rule->name, rule->summary, rule->help);
	EACH (f, r->findings.list) {
		char *path = version_file_path(f->skill, f->file);
		struct sarif_result result = {
			.rule = f->rule->name,
			.level = level_name(f->level),
			.key = f->id,
			.path = path,
			.base = base,
			.line = (int64_t)f->line,
		};
		struct buf message = { 0 };
		json_object *o;

		buf_addf(&message, "%s: %s; ", f->skill->name,
			 f->rule->summary);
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
	if (report_is_empty(r))
		sarif_add_failure(log, "no skill is in the record");
	return log;
}
