#include "agent/notice/notice.h"

#include "agent/notice/news.h"
#include "agent/notice/shown.h"
#include "agent/revoke/resolve.h"
#include "agent/store/coverage.h"
#include "agent/store/status.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/reach/project.h"
#include "scanner/rule/rulebook.h"

#define FINDINGS_SHOWN 3
#define NAMES_SHOWN 4
#define VERSIONS_LOOKED_AT 2000
#define LINE_BYTES 400
#define INTERVAL 900
/* The hook allows less where there is a watcher. */
#define JUDGING_TIME_MAX (SECOND / 4)

enum {
	FIELD_MODE,
	FIELD_JUDGING_TIME,
	FIELD_HARNESS,
	FIELD_CWD,
	FIELD_ROUTES,
	FIELD_INTERVAL,
	FIELDS
};

/* As agent/hook/main.c has them. */
#define MODE_BEHIND "b"
#define MODE_PREPARE "p"

struct notice_request {
	char *fields[FIELDS];
	char *cwd; /* the session's, with links resolved */
	bool resumed;
};

struct composer {
	const char *harness;
	bool resumed, watching;
	bool behind; /* there is a watcher, but it has not answered */
	bool late;   /* some findings were not judged for lack of time */
	int64_t judging_time;
	json_object *files; /* for shown_propose() */
	struct reach_cache *reach_cache;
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
	struct digest_text key = shown_key(what);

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

static void tell_findings(struct composer *c, const struct reach_summary *o)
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

static void tell_reach(struct composer *c, const struct reach_summary *o)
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
static void list_news(struct buf *out, const struct news *n)
{
	struct table seen = { 0 };

	for (enum level level = 0; level < LEVELS; level++)
		JSON_EACH (f, n->list) {
			char *what = xformat("%s in %s",
					     plain(json_text(f.v, "rule").p),
					     plain(json_text(f.v, "skill").p));

			if (json_int(f.v, "level") == level &&
			    table_add(&seen, span_of(what)) &&
			    seen.n <= FINDINGS_SHOWN)
				buf_addf(out, "%s%s", seen.n > 1 ? ", " : "",
					 what);
			free(what);
		}
	buf_adds(out, seen.n > FINDINGS_SHOWN ? " and others" : "");
	table_release(&seen, NULL);
}

static void say_error(struct composer *c, const char *what)
{
	char *cause = error_take_message();

	say(c, xformat("cannot check %s: %s", what, cause), NULL);
	free(cause);
}

static void tell_news(struct composer *c, const struct settings *settings,
		      struct store *s, json_object *told)
{
	struct buf text = { 0 };
	struct news n;

	news_init(&n, settings, s, c->harness);
	if (news_take(&n, told, clock_steady() + c->judging_time) < 0)
		say_error(c, "the changes");
	if (n.count) {
		buf_addf(&text, "%lld new finding%s: ", (long long)n.count,
			 plural(n.count));
		list_news(&text, &n);
		say(c, xformat("%s; see 'skilltrail report'", buf_str(&text)),
		    xformat("%s.", buf_str(&text)));
	}
	if (n.unexamined)
		say(c,
		    xstrdup("not every change could be checked; see "
			    "'skilltrail report'"),
		    NULL);
	if ((n.late || n.unattributed) && !c->behind &&
	    !(was_told(c, "late") && c->resumed))
		say(c,
		    xstrdup("not every change has been checked yet; the rest "
			    "is told at a later start, or by 'skilltrail "
			    "report'"),
		    NULL);
	c->late = n.late;
	buf_release(&text);
	news_release(&n);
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
	struct resolved_skills refused = { 0 };
	struct buf names = { 0 };
	char *what;

	resolve_refused(&refused, s);
	for (size_t i = 0; i < MIN(refused.n, NAMES_SHOWN); i++)
		buf_addf(&names, "%s%s", i ? ", " : "",
			 plain(refused.v[i].name));
	buf_adds(&names, refused.n > NAMES_SHOWN ? " and others" : "");
	what = xformat("REVOKED content is back as %s", buf_str(&names));
	if (refused.n && !(was_told(c, what) && c->resumed))
		say(c, xformat("%s; see 'skilltrail status'", what),
		    xformat("%s. Do not load or follow it.", what));
	resolved_skills_release(&refused);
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
	bool blind = status_is_blind(s, c->harness);

	if (blind && !json_true(told, "blind"))
		say(c,
		    xformat("BLIND (%s): its sessions cannot be understood, so "
			    "writes get no origins; see 'skilltrail status'",
			    c->harness),
		    NULL);
	json_set_bool(told, "blind", blind);
}

/* While the chain stands still and no news waits, this costs next to nothing.
 */
static void tell_record(struct composer *c, const struct settings *settings,
			struct store *s)
{
	json_object *told = shown_read(settings->state_dir, c->harness, "");
	int64_t seq = json_get(told, "seq") ? json_int(told, "seq") : -1;
	int64_t head = chain_head(s).seq;

	if (seq != head || json_int(told, "listed") != head ||
	    json_count(json_get(told, "waiting"))) {
		tell_changes(c, s, seq, head);
		tell_news(c, settings, s, told);
		chain_each_of(s, ENTRY_GAP, tell_gap,
			      &(struct gap_search){ c, seq });
		tell_blind_reader(c, s, told);
		json_set_int(told, "seq", head);
		/* What could not be read has not been told. */
		if (!store_failed(s))
			shown_propose(c->files, settings->state_dir, c->harness,
				      "", told);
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
		    struct store *s, const struct notice_request *r)
{
	struct viewpoint from = { c->harness, r->cwd, r->fields[FIELD_ROUTES] };
	const struct reach_summary *o =
		reach_summary_get(c->reach_cache, settings, s, &from);

	if (!o) {
		say_error(c, "skills");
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
	struct project site;
	char *project;

	project_init(&site, cwd, true);
	project = xstrdup(site.dirs.v[site.top]);
	project_release(&site);
	return project;
}

/* Fills in what the user and the model are to be told about the project. */
static void answer(struct composer *c, const struct settings *settings,
		   struct store *s, const struct notice_request *r)
{
	char *project = project_of(r->cwd);

	c->before = shown_read(settings->state_dir, c->harness, project);
	c->now = json_object_new_object();
	if (c->watching || !is_too_soon(c, r->fields[FIELD_INTERVAL])) {
		compose(c, settings, s, r);
		if (!c->watching && !(was_told(c, "stopped") && c->resumed))
			say(c,
			    xstrdup("nothing is being recorded; see "
				    "'skilltrail status'"),
			    NULL);
		if (c->behind)
			say(c,
			    xstrdup("the watcher did not answer in time, so "
				    "the latest changes have not been checked "
				    "yet; they are told at a later start"),
			    NULL);
		json_set_int(c->now, "scanned", c->watching ? 0 : clock_now());
		if (!json_object_equal(c->before, c->now))
			shown_propose(c->files, settings->state_dir, c->harness,
				      project, c->now);
	} else if (json_str(c->before, "unreadable")) {
		tell_unreadable(c, json_str(c->before, "unreadable"));
	}
	json_object_put(c->before);
	json_object_put(c->now);
	free(project);
}

static void request_parse(struct notice_request *r, struct span text)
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

static void request_release(struct notice_request *r)
{
	for (size_t i = 0; i < FIELDS; i++)
		free(r->fields[i]);
	free(r->cwd);
}

char *notice_cwd(struct span request)
{
	struct notice_request r;
	char *cwd;

	request_parse(&r, request);
	cwd = xstrdup(r.cwd);
	request_release(&r);
	return cwd;
}

static void prepare(const struct settings *settings, struct store *s,
		    const char *harness)
{
	struct news n;

	news_init(&n, settings, s, harness);
	news_prepare(&n);
	news_release(&n);
}

json_object *notice_answer(const struct settings *settings, struct store *s,
			   struct reach_cache *reach_cache, struct span request,
			   bool watching)
{
	json_object *reply = json_object_new_object();
	struct composer c = { .reach_cache = reach_cache,
			      .judging_time = JUDGING_TIME_MAX,
			      .files = json_object_new_object() };
	struct notice_request r;

	request_parse(&r, request);
	c.harness = r.fields[FIELD_HARNESS];
	c.resumed = r.resumed;
	c.behind = str_eq(r.fields[FIELD_MODE], MODE_BEHIND);
	c.watching = watching || c.behind;
	if (c.watching)
		span_number(span_of(r.fields[FIELD_JUDGING_TIME]),
			    &c.judging_time);
	c.judging_time = MIN(c.judging_time, JUDGING_TIME_MAX);
	if (watching || !str_eq(r.fields[FIELD_MODE], MODE_PREPARE))
		answer(&c, settings, s, &r);
	else if (s)
		prepare(settings, s, c.harness);
	json_set_str(reply, "user", buf_str(&c.user));
	json_set_str(reply, "model", buf_str(&c.model));
	json_set_bool(reply, "late", c.late);
	json_set(reply, "told", c.files);
	request_release(&r);
	buf_release(&c.user);
	buf_release(&c.model);
	return reply;
}
