#include "agent/notice/notice.h"

#include "agent/notice/enforced.h"
#include "agent/notice/news.h"
#include "agent/notice/recent.h"
#include "agent/notice/shown.h"
#include "agent/revoke/resolve.h"
#include "agent/store/coverage.h"
#include "agent/store/label.h"
#include "agent/store/status.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/base/utf8.h"
#include "scanner/harness/gate_forms.h"
#include "scanner/load/project.h"
#include "scanner/rule/rulebook.h"

#define FINDINGS_SHOWN 3
#define NAMES_SHOWN 4
#define PACKS_SHOWN 3
#define LINE_BYTES 400
/* Of a list within a line, so that the advice after it is not cut off. */
#define LIST_BYTES 280
/* The default of SKILLTRAIL_INTERVAL, in seconds. See answer(). */
#define INTERVAL 900
/* The hook may ask for less when there is a watcher. */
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

/* These match agent/hook/main.c. */
#define MODE_BEHIND "b"
#define MODE_ASIDE "a"
#define MODE_PREPARE "p"

struct notice_request {
	char *fields[FIELDS];
	char *cwd; /* the session's, with links resolved */
	bool resumed;
};

/* A notice that is being composed. */
struct composer {
	const struct settings *settings;
	struct store *store; /* may be NULL */
	const char *harness;
	const char *project; /* its top folder */
	bool resumed, watching;
	bool behind; /* there is a watcher, but it has not answered */
	bool late;   /* some findings were not judged for lack of time */
	int64_t judging_time;
	int64_t shown_seq;  /* the chain's head at the last notice, or -1 */
	json_object *files; /* for shown_propose() */
	json_object *before, *now; /* the project's state file: old, and new */
	struct buf user, model;
};

/* Adds a line for the user or for the model, escaped and cut to length. */
static PRINTF(2, 3) void say(struct buf *out, const char *fmt, ...)
{
	struct buf text = { 0 };
	va_list ap;
	size_t n;

	va_start(ap, fmt);
	buf_vaddf(&text, fmt, ap);
	va_end(ap);
	n = MIN(text.n, LINE_BYTES);
	while (n < text.n && utf8_continues(text.p[n]))
		n--;
	buf_adds(out, out->n ? "\n" : "skilltrail: ");
	utf8_escape(out, span_take(buf_span(&text), n));
	buf_adds(out, n < text.n ? "..." : "");
	buf_release(&text);
}

/* Remembers a message for the next notice. Did the last notice have it too? */
static bool was_shown(struct composer *c, const char *what)
{
	struct digest_text key = shown_key(what);

	json_set_bool(c->now, key.s, true);
	return json_true(c->before, key.s);
}

static const char *plain(const char *name)
{
	return name_is_plain(name) ? name : "(an unusual name)";
}

/* Skills that one line names. All zeros is empty. */
struct name_list {
	struct buf user, model; /* the model gets no unusual path */
	size_t n;
	bool full;
};

/* Adds a skill after `prefix`; or "and others", if `most` are there. */
static void list_add(struct name_list *l, struct store *s, size_t most,
		     const char *prefix, const char *name, const char *path)
{
	struct buf place = { 0 };
	const char *comma = l->n ? ", " : "";

	if (l->full)
		return;
	label_path(&place, s, name, path);
	l->full = l->n == most ||
		  (l->n && place.n &&
		   l->user.n + strlen(prefix) + strlen(name) + place.n >
			   LIST_BYTES);
	if (l->full) {
		buf_adds(&l->user, " and others");
		buf_adds(&l->model, " and others");
	} else {
		buf_addf(&l->user, "%s%s%s%s", comma, prefix, plain(name),
			 buf_str(&place));
		buf_addf(&l->model, "%s%s%s%s", comma, prefix, plain(name),
			 path_is_plain(path) ? buf_str(&place) : "");
		l->n++;
	}
	buf_release(&place);
}

static void list_release(struct name_list *l)
{
	buf_release(&l->user);
	buf_release(&l->model);
}

static void say_error(struct composer *c, const char *what)
{
	char *cause = error_take_message();

	say(&c->user, "cannot check %s: %s", what, cause);
	free(cause);
}

static void say_unreadable(struct composer *c, const char *what)
{
	json_set_str(c->now, "unreadable", what);
	say(&c->user, "BLIND (%s): cannot read %s", c->harness, what);
	say(&c->model, "BLIND: a skill folder, an instruction file or a "
		       "settings file could not be read.");
}

/* A resumed session gets only the routes that the last notice did not have. */
static void say_routes(struct composer *c, const struct reach_summary *reach)
{
	static const char *const meanings[] = {
		[VERDICT_DARK] = "it will not load in this session",
		[VERDICT_DUPLICATE] = "more than one skill has that name",
		[VERDICT_GONE] = "it is no longer there",
	};
	size_t count = 0, most = c->resumed ? 1 : FINDINGS_SHOWN;
	const char *shown = c->resumed ? json_text(c->before, "routes").p : "";

	json_set_str(c->now, "routes", buf_str(&reach->keys));
	EACH (r, reach->routes) {
		if (strstr(shown, r->key.s) || count++ >= most)
			continue;
		say(&c->user, "%s %s: %s:%zu routes to it; %s",
		    verdict_name(r->verdict), r->name, r->file, r->line,
		    r->reason);
		say(&c->model, "%s %s: %s:%zu names this skill, but %s.",
		    verdict_name(r->verdict), plain(r->name),
		    plain(path_base(r->file)), r->line, meanings[r->verdict]);
	}
	if (count > most) {
		say(&c->user,
		    "%zu more; 'skilltrail reach' lists all, with fixes",
		    count - most);
		say(&c->model, "%zu more named skills have such problems.",
		    count - most);
	} else if (count && !c->resumed) {
		say(&c->user,
		    "'skilltrail reach' has the details and any fixes");
	}
	if (reach->unreadable)
		say_unreadable(c, reach->unreadable);
	else if (reach->blind && !was_shown(c, "blind"))
		say(&c->user, "BLIND (%s): nothing to check, since %s",
		    c->harness, reach->blind);
}

/* Gives the first few reasons for which the watcher waits, each once. */
static void say_waits(struct composer *c, const struct resolved_skills *refused)
{
	struct table said = { 0 };

	EACH (r, *refused)
		if (r->held && said.n < FINDINGS_SHOWN &&
		    table_add(&said, span_of(r->held)))
			say(&c->user, "%s stays for now: %s", plain(r->name),
			    r->held);
	table_release(&said, NULL);
}

static void say_unresolved(struct composer *c,
			   const struct resolved_skills *unresolved)
{
	struct name_list list = { 0 };
	char *key;

	EACH (r, *unresolved)
		list_add(&list, c->store, NAMES_SHOWN, "", r->name, r->path);
	key = xformat("unresolved %s", buf_str(&list.user));
	if (unresolved->n && !(was_shown(c, key) && c->resumed)) {
		say(&c->user,
		    "UNRESOLVED: %s may hold revoked text; see 'skilltrail "
		    "status', or if fine, 'skilltrail waive NAME --yes'",
		    buf_str(&list.user));
		say(&c->model,
		    "UNRESOLVED: %s may hold revoked text. Only the user can "
		    "decide on that.",
		    buf_str(&list.model));
	}
	free(key);
	list_release(&list);
}

/* Unlike news, this is repeated at every start for as long as it is true. */
static void say_refused(struct composer *c)
{
	struct resolved_skills refused = { 0 }, unresolved = { 0 };
	struct name_list list = { 0 };

	resolve_in_service(&refused, &unresolved, c->store);
	EACH (r, refused)
		list_add(&list, c->store, NAMES_SHOWN, "", r->name, r->path);
	if (refused.n && !(was_shown(c, buf_str(&list.user)) && c->resumed)) {
		say(&c->user,
		    "REVOKED content is back as %s; see 'skilltrail status'",
		    buf_str(&list.user));
		say(&c->model,
		    "REVOKED content is back as %s. Do not load or follow it.",
		    buf_str(&list.model));
		say_waits(c, &refused);
	}
	say_unresolved(c, &unresolved);
	resolved_skills_release(&unresolved);
	resolved_skills_release(&refused);
	list_release(&list);
}

static void say_taken_out(struct composer *c, const struct enforced *list)
{
	for (size_t i = 0; i < MIN(list->n, FINDINGS_SHOWN); i++) {
		const struct enforced_item *item = &list->v[i];
		struct buf path = { 0 };

		path_abbreviate(&path, item->path);
		say(&c->user,
		    "REVOKED content came back and was taken out: %s "
		    "(revocation %lld)",
		    buf_str(&path), (long long)item->revocation);
		say(&c->model,
		    "REVOKED content came back and was taken out: %s "
		    "(revocation %lld). Do not bring it back.",
		    path_is_plain(item->path) ? buf_str(&path)
					      : "(an unusual path)",
		    (long long)item->revocation);
		buf_release(&path);
	}
	if (list->n > FINDINGS_SHOWN)
		say(&c->user,
		    "%zu more came back and went; see 'skilltrail log'",
		    list->n - FINDINGS_SHOWN);
}

/* The project's state has the last outcome that its notices knew of. */
static void say_enforced(struct composer *c)
{
	int64_t heard_here = json_int(c->before, "outcome");
	int64_t last = revocations_exist(c->store)
			       ? chain_last(c->store, ENTRY_OUTCOME)
			       : 0;
	struct enforced list;
	json_object *state;

	if (last)
		json_set_int(c->now, "outcome", last);
	if (last <= heard_here)
		return;
	state = shown_read(c->settings->state_dir, c->harness, "");
	enforced_get(&list, c->store, json_int(state, "seq"), c->project,
		     heard_here);
	say_taken_out(c, &list);
	enforced_release(&list);
	json_object_put(state);
}

static struct name_list list_group(struct store *s,
				   const struct recent_group *g)
{
	struct name_list list = { 0 };

	EACH (v, g->skills)
		list_add(&list, s, NAMES_SHOWN, "", (*v)->name, (*v)->path);
	return list;
}

static void count_group(struct buf *out, const struct recent_group *g)
{
	struct item_count count = { 0 };

	EACH (v, g->skills)
		item_count_add(&count, (*v)->kind);
	label_count(out, count);
}

/* The user is told `verb` and then `detail`, which is untrusted text. */
static void say_group(struct composer *c, const struct recent_group *g,
		      const char *verb, const char *detail)
{
	struct name_list list = list_group(c->store, g);
	struct buf items = { 0 };

	count_group(&items, g);
	if (g->skills.n) {
		say(&c->user,
		    "%s %s%s since the last notice: %s; see 'skilltrail log'",
		    buf_str(&items), verb, detail, buf_str(&list.user));
		say(&c->model, "%s %s since the last notice: %s.",
		    buf_str(&items), verb, buf_str(&list.model));
	}
	buf_release(&items);
	list_release(&list);
}

static void say_replaced(struct composer *c, const struct recent_group *g)
{
	struct buf source = { 0 };

	if (g->pack) {
		buf_adds(&source, " (");
		path_abbreviate(&source, pack_origin(g->pack));
		buf_addc(&source, ')');
	}
	say_group(c, g, "replaced from another source", buf_str(&source));
	buf_release(&source);
}

static void say_updated(struct composer *c, const struct recent_changes *r,
			const struct recent_group *g)
{
	struct buf operand = { 0 }, items = { 0 };

	count_group(&items, g);
	recent_pack_operand(&operand, c->store, r, g->pack);
	say(&c->user,
	    "pack %s was updated, which changed %s; see 'skilltrail diff %s'",
	    g->pack->name, buf_str(&items), buf_str(&operand));
	say(&c->model, "Pack %s was updated, which changed %s.",
	    path_is_plain(g->pack->name) ? g->pack->name : plain(g->pack->name),
	    buf_str(&items));
	buf_release(&items);
	buf_release(&operand);
}

/* Tells what has happened to items after entry c->shown_seq. */
static void say_changes(struct composer *c)
{
	struct recent_changes r;

	recent_get(&r, c->store, c->shown_seq);
	EACH (g, r.replaced)
		say_replaced(c, g);
	for (size_t i = 0; i < MIN(r.updated.n, PACKS_SHOWN); i++)
		say_updated(c, &r, &r.updated.v[i]);
	if (r.updated.n > PACKS_SHOWN)
		say(&c->user, "%zu more updated; see 'skilltrail packs'",
		    r.updated.n - PACKS_SHOWN);
	say_group(c, &r.changed, "changed", "");
	say_group(c, &r.removed, "removed", "");
	say_group(c, &r.files, "changed by an agent", "");
	recent_release(&r);
}

/* Within a level, skills come before other items. */
static int64_t news_rank(const struct news_item *item)
{
	return 2 * item->level + (item->kind != KIND_SKILL);
}

/* Names the gravest new findings, each pair of rule and skill once. */
static void say_news(struct composer *c, json_object *state)
{
	struct name_list list = { 0 };
	struct table seen = { 0 };
	struct news n;

	if (news_take(&n, c->settings, c->store, c->harness, state,
		      clock_steady() + c->judging_time) < 0)
		say_error(c, "the changes");
	for (int rank = 0; rank < 2 * LEVELS; rank++)
		EACH (item, n.list) {
			char *rule = xformat("%s in ", plain(item->rule));
			char *what = xformat("%s%s", rule, item->path);

			if (news_rank(item) == rank &&
			    table_add(&seen, span_of(what)))
				list_add(&list, c->store, FINDINGS_SHOWN, rule,
					 item->skill, item->path);
			free(what);
			free(rule);
		}
	if (n.count) {
		say(&c->user, "%lld new finding%s: %s; see 'skilltrail report'",
		    (long long)n.count, plural(n.count), buf_str(&list.user));
		say(&c->model, "%lld new finding%s: %s.", (long long)n.count,
		    plural(n.count), buf_str(&list.model));
	}
	if (n.unexamined)
		say(&c->user, "not every change could be checked; see "
			      "'skilltrail report'");
	if ((n.late || n.unattributed) && !c->behind &&
	    !(was_shown(c, "late") && c->resumed))
		say(&c->user,
		    "not every change has been checked yet; the rest is told "
		    "at a later start, or by 'skilltrail report'");
	c->late = n.late;
	table_release(&seen, NULL);
	list_release(&list);
	news_release(&n);
}

/* A restart or a polled folder is an everyday gap, and is left to `status`. */
static bool say_gap(void *context, const struct entry *e)
{
	struct composer *c = context;
	struct gap gap;
	json_object *body = gap_from_entry(&gap, e);
	bool is_new = e->seq > c->shown_seq;
	bool grave = span_in(span_of(gap.cause), "overflow degraded long-line");

	if (is_new && grave)
		say(&c->user,
		    "changes may have been missed: %s; see 'skilltrail status'",
		    gap.detail);
	json_object_put(body);
	return is_new && !grave;
}

/* What is new in the chain. With nothing new or waiting, this is cheap. */
static void say_record(struct composer *c)
{
	const char *dir = c->settings->state_dir;
	json_object *state = shown_read(dir, c->harness, "");
	int64_t head = chain_head(c->store).seq;

	c->shown_seq = json_get(state, "seq") ? json_int(state, "seq") : -1;
	if (c->shown_seq != head || json_int(state, "listed") != head ||
	    json_count(json_get(state, "waiting"))) {
		bool blind;

		say_changes(c);
		say_news(c, state);
		chain_each_newest(c->store, ENTRY_GAP, say_gap, c);
		/* An upgrade of the harness can make its reader go blind. */
		blind = status_is_blind(c->store, c->harness);
		if (blind && !json_true(state, "blind"))
			say(&c->user,
			    "BLIND (%s): its sessions cannot be understood, so "
			    "writes get no origins; see 'skilltrail status'",
			    c->harness);
		json_set_bool(state, "blind", blind);
		json_set_int(state, "seq", head);
		/* After a failed read, the same entries are tried next time. */
		if (!store_failed(c->store))
			shown_propose(c->files, dir, c->harness, "", state);
	}
	json_object_put(state);
}

static void compose(struct composer *c, struct reach_cache *cache,
		    const struct notice_request *r)
{
	struct reach_key key = { c->harness, r->cwd, r->fields[FIELD_ROUTES] };
	const struct reach_summary *reach =
		reach_cache_get(cache, c->settings, c->store, &key);

	if (reach) {
		if (c->store) {
			say_refused(c);
			say_enforced(c);
		}
		say_routes(c, reach);
		if (c->store)
			say_record(c);
	} else {
		say_error(c, "skills");
	}
	if (!c->watching && !(was_shown(c, "stopped") && c->resumed))
		say(&c->user,
		    "nothing is being recorded; see 'skilltrail status'");
	if (c->behind)
		say(&c->user, "the watcher did not answer in time, so the "
			      "latest changes have not been checked yet; they "
			      "are told at a later start");
	json_set_int(c->now, "scanned", c->watching ? 0 : clock_now());
}

/* Without a watcher, a project is checked at most once in each interval. */
static void answer(struct composer *c, struct reach_cache *cache,
		   const struct notice_request *r)
{
	const char *dir = c->settings->state_dir, *top;
	int64_t interval = INTERVAL, age;
	struct project project;

	project_init(&project, r->cwd, FOR_REPOSITORY, NULL);
	top = project.dirs.v[project.top];
	c->project = top;
	c->before = shown_read(dir, c->harness, top);
	c->now = json_object_new_object();
	span_number(span_of(r->fields[FIELD_INTERVAL]), &interval);
	age = clock_now() - json_int(c->before, "scanned");
	if (c->watching || age < 0 || age / SECOND >= interval) {
		compose(c, cache, r);
		if (!json_object_equal(c->before, c->now))
			shown_propose(c->files, dir, c->harness, top, c->now);
	} else if (json_str(c->before, "unreadable")) {
		say_unreadable(c, json_str(c->before, "unreadable"));
	}
	json_object_put(c->before);
	json_object_put(c->now);
	project_release(&project);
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
	given = path_absolute(r->fields[FIELD_CWD], hook_input_cwd(input));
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

json_object *notice_answer(const struct settings *settings, struct store *s,
			   struct reach_cache *cache, struct span request,
			   bool watching)
{
	json_object *reply = json_object_new_object();
	struct composer c = { .settings = settings,
			      .store = s,
			      .judging_time = JUDGING_TIME_MAX,
			      .files = json_object_new_object() };
	struct notice_request r;

	request_parse(&r, request);
	c.harness = r.fields[FIELD_HARNESS];
	c.resumed = r.resumed;
	c.behind = str_eq(r.fields[FIELD_MODE], MODE_BEHIND);
	c.watching = watching || c.behind ||
		     str_eq(r.fields[FIELD_MODE], MODE_ASIDE);
	if (c.watching)
		span_number(span_of(r.fields[FIELD_JUDGING_TIME]),
			    &c.judging_time);
	c.judging_time = MIN(c.judging_time, JUDGING_TIME_MAX);
	if (watching || !str_eq(r.fields[FIELD_MODE], MODE_PREPARE))
		answer(&c, cache, &r);
	else if (s)
		news_prepare(settings, s, c.harness);
	json_set_str(reply, "user", buf_str(&c.user));
	json_set_str(reply, "model", buf_str(&c.model));
	json_set_bool(reply, "late", c.late);
	json_set(reply, "told", c.files);
	request_release(&r);
	buf_release(&c.user);
	buf_release(&c.model);
	return reply;
}
