#include "agent/notice/notice.h"

#include "agent/lineage/summary.h"
#include "agent/notice/told.h"
#include "agent/report/report.h"
#include "agent/rewind/resolve.h"
#include "agent/store/coverage.h"
#include "scanner/base/clock.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/reach/site.h"

#define FINDINGS_SHOWN 3
#define NAMES_SHOWN 4
#define VERSIONS_LOOKED_AT 2000
#define LINE_BYTES 400
#define INTERVAL 900
/* The hook waits 1.5 s, and the watcher records nothing meanwhile. */
#define JUDGING_TIME (SECOND / 4)

enum { FIELD_HARNESS, FIELD_CWD, FIELD_ROUTES, FIELD_INTERVAL, FIELDS };

struct request {
	char *fields[FIELDS];
	char *cwd; /* the session's, with links resolved */
	bool resumed;
};

struct composer {
	const char *harness;
	bool resumed, watching;
	struct outlooks *outlooks;
	json_object *before, *now; /* what was told, and what is true */
	struct buf user, model;
};

static void add_line(struct buf *out, const char *text)
{
	struct span s = span_of(text);
	size_t n = MIN(s.n, LINE_BYTES);

	while (n < s.n && utf8_continues(s.p[n]))
		n--;
	buf_adds(out, out->n ? "\n" : "skilltrail: ");
	utf8_escape(out, span_take(s, n));
	buf_adds(out, n < s.n ? "..." : "");
}

/* Takes over both. There may be nothing for the model. */
static void say(struct composer *c, char *user, char *model)
{
	add_line(&c->user, user);
	if (model)
		add_line(&c->model, model);
	free(user);
	free(model);
}

/* Notes that something is so, and returns whether it was at the last notice. */
static bool was_told(struct composer *c, const char *what)
{
	struct digest_text key = told_key(what);

	json_set_bool(c->now, key.s, true);
	return json_true(c->before, key.s);
}

/* A folder's name is a stranger's text too, and the model would read it. */
static const char *plain(const char *name)
{
	size_t n = 0;

	while (is_alnum(name[n]) || is_one_of(name[n], "-_.:"))
		n++;
	return name[n] || n > 64 ? "(an unusual name)" : name;
}

static void tell_finding(struct composer *c, const struct lost_route *r)
{
	static const char *const meanings[] = {
		[VERDICT_DARK] = "it will not load in this session",
		[VERDICT_DUPLICATE] = "more than one skill has that name",
		[VERDICT_GONE] = "it is no longer there",
	};

	say(c,
	    xformat("%s %s: %s:%zu routes to it; %s", verdict_name(r->verdict),
		    r->name, r->file, r->line, r->reason),
	    xformat("%s %s: %s:%zu names this skill, but %s.",
		    verdict_name(r->verdict), plain(r->name),
		    plain(path_base(r->file)), r->line, meanings[r->verdict]));
}

static void tell_findings(struct composer *c, const struct outlook *o)
{
	size_t count = 0, most = c->resumed ? 1 : FINDINGS_SHOWN;
	const char *told = c->resumed ? json_text(c->before, "routes").p : "";

	json_set_str(c->now, "routes", buf_str(&o->keys));
	if (str_eq(told, buf_str(&o->keys)))
		return;
	EACH (route, o->lost)
		if (!strstr(told, route->key.s) && count++ < most)
			tell_finding(c, route);
	if (count > most)
		say(c,
		    xformat("%zu more; 'skilltrail reach' lists all, with "
			    "fixes",
			    count - most),
		    xformat("%zu more named skills have such problems.",
			    count - most));
	else if (count && !c->resumed)
		say(c,
		    xstrdup("'skilltrail reach' has the details and any fixes"),
		    NULL);
}

static void tell_unreadable(struct composer *c, const char *what)
{
	json_set_str(c->now, "unreadable", what);
	say(c, xformat("BLIND (%s): cannot read %s", c->harness, what),
	    xstrdup("BLIND: a skill folder or an instruction file could not be "
		    "read."));
}

static void tell_reach(struct composer *c, const struct outlook *o)
{
	tell_findings(c, o);
	if (o->unreadable)
		tell_unreadable(c, o->unreadable);
	else if (o->blind && !was_told(c, "blind"))
		say(c,
		    xformat("BLIND (%s): nothing to check, since %s",
			    c->harness, o->blind),
		    NULL);
}

static void tell_names(struct composer *c, const struct strings *names,
		       const char *how)
{
	struct buf list = { 0 };

	if (!names->n)
		return;
	buf_addf(&list, "%zu skill%s %s since the last notice: ", names->n,
		 plural((int64_t)names->n), how);
	for (size_t i = 0; i < MIN(names->n, NAMES_SHOWN); i++)
		buf_addf(&list, "%s%s", i ? ", " : "", plain(names->v[i]));
	buf_adds(&list, names->n > NAMES_SHOWN ? " and others" : "");
	say(c, xformat("%s; see 'skilltrail log'", buf_str(&list)),
	    xformat("%s.", buf_str(&list)));
	buf_release(&list);
}

/* Names the gravest, each rule and skill once. */
static void list_news(struct buf *out, const struct report *r)
{
	struct table seen = { 0 };

	for (enum level level = 0; level < LEVELS; level++)
		EACH (f, r->findings.list) {
			const void *key[] = { f->rule, f->skill };

			if (f->rule->level == level &&
			    table_add(&seen, KEY(key)) &&
			    seen.n <= FINDINGS_SHOWN)
				buf_addf(out, "%s%s in %s",
					 seen.n > 1 ? ", " : "",
					 plain(f->rule->name),
					 plain(f->skill->name));
		}
	buf_adds(out, seen.n > FINDINGS_SHOWN ? " and others" : "");
	table_release(&seen, NULL);
}

/* Tells of the findings in what was written after entry `seq`. */
static void tell_news(struct composer *c, const struct settings *settings,
		      struct store *s, int64_t seq)
{
	struct report r = { .store = s,
			    .rules_dir = settings->rules_dir,
			    .level = LEVEL_NOTE };
	struct buf text = { 0 };

	if (report_news(&r, seq, clock_steady() + JUDGING_TIME) < 0)
		say(c,
		    xformat("cannot check the changes: %s", log_last_error()),
		    NULL);
	if (r.open) {
		buf_addf(&text, "%zu new finding%s: ", r.open,
			 plural((int64_t)r.open));
		list_news(&text, &r);
		say(c, xformat("%s; see 'skilltrail report'", buf_str(&text)),
		    xformat("%s.", buf_str(&text)));
	}
	if (r.findings.late || r.findings.unexamined.n)
		say(c,
		    xstrdup("not every change could be checked; see "
			    "'skilltrail report'"),
		    NULL);
	buf_release(&text);
	report_release(&r);
}

/* Tells of the versions after entry `seq`, which is -1 at the first notice. */
static void tell_changes(struct composer *c, struct store *s, int64_t seq,
			 int64_t head)
{
	struct strings changed = { 0 }, removed = { 0 };
	struct versions list = { 0 };
	struct map seen = { 0 };
	/* At the first notice, every skill would count as new. */
	enum change least = seq < 0 ? CHANGE_MODIFIED : CHANGE_CREATED;

	versions_list(s, NULL, INT64_MIN,
		      MIN(llabs(head - seq), VERSIONS_LOOKED_AT), &list);
	EACH (v, list) {
		bool newest = (*map_at(&seen, (uint64_t)v->skill))++ == 0;

		if (v->seq > seq && newest && v->change >= least)
			strings_add(v->change == CHANGE_REMOVED ? &removed
								: &changed,
				    v->name);
	}
	tell_names(c, &changed, "changed");
	tell_names(c, &removed, "removed");
	strings_release(&changed);
	strings_release(&removed);
	versions_release(&list);
	map_release(&seen);
}

/* Unlike news, this is told at every start for as long as it is so. */
static void tell_refused(struct composer *c, struct store *s)
{
	json_object *list = json_object_new_array();
	struct buf names = { 0 };
	char *what;

	answer_refused(list, s);
	JSON_EACH (skill, list)
		if (skill.i < NAMES_SHOWN)
			buf_addf(&names, "%s%s", skill.i ? ", " : "",
				 plain(json_text(skill.v, "skill").p));
	buf_adds(&names, json_count(list) > NAMES_SHOWN ? " and others" : "");
	what = xformat("REVOKED content is back as %s", buf_str(&names));
	if (json_count(list) && !(was_told(c, what) && c->resumed))
		say(c, xformat("%s; see 'skilltrail status'", what),
		    xformat("%s. Do not load or follow it.", what));
	json_object_put(list);
	buf_release(&names);
	free(what);
}

struct gap_search {
	struct composer *c;
	int64_t after;
};

/* A restart or a polled folder is everyday, and is left to `status`. */
static bool tell_gap(void *context, const struct entry *e)
{
	const struct gap_search *k = context;
	struct gap gap;
	json_object *body = gap_from_entry(&gap, e);
	bool news = e->seq > k->after;
	bool grave = span_in(span_of(gap.cause), "overflow degraded long-line");

	if (news && grave)
		say(k->c,
		    xformat("changes may have been missed: %s; see "
			    "'skilltrail status'",
			    gap.detail),
		    NULL);
	json_object_put(body);
	return news && !grave;
}

/* Once each time that it goes blind, as an upgrade of the harness can cause. */
static void tell_blind_reader(struct composer *c, struct store *s,
			      json_object *told)
{
	bool blind = summary_is_blind(s, c->harness);

	if (blind && !json_true(told, "blind"))
		say(c,
		    xformat("BLIND (%s): its sessions cannot be understood, so "
			    "writes get no origins; see 'skilltrail status'",
			    c->harness),
		    NULL);
	json_set_bool(told, "blind", blind);
}

/* While the chain stands still, this costs one look at its head. */
static void tell_record(struct composer *c, const struct settings *settings,
			struct store *s)
{
	json_object *told = told_read(settings->state_dir, c->harness, "");
	int64_t seq = json_get(told, "seq") ? json_int(told, "seq") : -1;
	int64_t head = chain_head(s).seq;

	if (seq != head) {
		tell_changes(c, s, seq, head);
		tell_news(c, settings, s, MAX(seq, 0));
		chain_each_of(s, ENTRY_GAP, tell_gap,
			      &(struct gap_search){ c, seq });
		tell_blind_reader(c, s, told);
		json_set_int(told, "seq", head);
		told_write(settings->state_dir, c->harness, "",
			   json_object_get(told));
	}
	json_object_put(told);
}

static bool is_too_soon(const struct composer *c, const char *setting)
{
	int64_t seconds = INTERVAL,
		age = clock_now() - json_int(c->before, "scanned");

	span_number(span_of(setting), &seconds);
	return age >= 0 && age / SECOND < seconds;
}

static void compose(struct composer *c, const struct settings *settings,
		    struct store *s, const struct request *r)
{
	struct viewpoint from = { c->harness, r->cwd, r->fields[FIELD_ROUTES] };
	const struct outlook *o = outlook_get(c->outlooks, settings, s, &from);

	if (!o) {
		say(c, xformat("cannot check skills: %s", log_last_error()),
		    NULL);
		return;
	}
	if (s)
		tell_refused(c, s);
	tell_reach(c, o);
	if (s)
		tell_record(c, settings, s);
}

static char *project_of(const char *cwd)
{
	struct site site;
	char *project;

	site_init(&site, cwd, true);
	project = xstrdup(site.dirs.v[site.top]);
	site_release(&site);
	return project;
}

/* Fills in what the user and the model are to be told about the project. */
static void answer(struct composer *c, const struct settings *settings,
		   struct store *s, const struct request *r)
{
	char *project = project_of(r->cwd);

	c->before = told_read(settings->state_dir, c->harness, project);
	c->now = json_object_new_object();
	if (c->watching || !is_too_soon(c, r->fields[FIELD_INTERVAL])) {
		compose(c, settings, s, r);
		if (!c->watching && !(was_told(c, "stopped") && c->resumed))
			say(c,
			    xstrdup("nothing is being recorded; see "
				    "'skilltrail status'"),
			    NULL);
		json_set_int(c->now, "scanned", c->watching ? 0 : clock_now());
		if (!json_object_equal(c->before, c->now))
			told_write(settings->state_dir, c->harness, project,
				   json_object_get(c->now));
	} else if (json_str(c->before, "unreadable")) {
		tell_unreadable(c, json_str(c->before, "unreadable"));
	}
	json_object_put(c->before);
	json_object_put(c->now);
	free(project);
}

static void request_parse(struct request *r, struct span text)
{
	json_object *input;
	char *given;

	for (size_t i = 0; i < FIELDS; i++) {
		struct span field = { 0 };

		span_cut(&text, '\0', &field);
		r->fields[i] = span_dup(field);
	}
	input = json_parse(text, NULL);
	given = path_absolute(r->fields[FIELD_CWD], json_text(input, "cwd").p);
	r->cwd = path_real(given ? given : "/");
	r->resumed = span_in(json_text(input, "source"), "resume compact");
	json_object_put(input);
	free(given);
}

static void request_release(struct request *r)
{
	for (size_t i = 0; i < FIELDS; i++)
		free(r->fields[i]);
	free(r->cwd);
}

char *notice_cwd(struct span request)
{
	struct request r;
	char *cwd;

	request_parse(&r, request);
	cwd = xstrdup(r.cwd);
	request_release(&r);
	return cwd;
}

json_object *notice_answer(const struct settings *settings, struct store *s,
			   struct outlooks *outlooks, struct span request,
			   bool watching)
{
	json_object *reply = json_object_new_object();
	struct composer c = { .watching = watching, .outlooks = outlooks };
	struct request r;

	request_parse(&r, request);
	c.harness = r.fields[FIELD_HARNESS];
	c.resumed = r.resumed;
	answer(&c, settings, s, &r);
	json_set_str(reply, "user", buf_str(&c.user));
	json_set_str(reply, "model", buf_str(&c.model));
	request_release(&r);
	buf_release(&c.user);
	buf_release(&c.model);
	return reply;
}
