#include "agent/notice/notice.h"

#include "agent/notice/changes.h"
#include "agent/notice/findings.h"
#include "agent/notice/judging.h"
#include "agent/notice/revoked.h"
#include "agent/notice/routes.h"
#include "agent/store/coverage.h"
#include "agent/store/status.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/git/layout.h"
#include "scanner/harness/gate_forms.h"
#include "scanner/load/project.h"

/* The default of SKILLTRAIL_INTERVAL, in seconds. See answer(). */
#define INTERVAL 900
/* How far back a project's first notice goes. */
#define FIRST_NOTICE_AGE DAY

enum {
	FIELD_MODE,
	FIELD_HARNESS,
	FIELD_CWD,
	FIELD_ROUTES,
	FIELD_INTERVAL,
	FIELDS
};

/* These match agent/hook/main.c. */
#define MODE_BEHIND 'b'
#define MODE_ASIDE 'a'
#define MODE_PREPARE 'p'
#define RUN_HEADLESS 'h'

struct notice_request {
	char *fields[FIELDS];
	char *cwd; /* the session's, with links resolved */
	char mode;
	bool resumed, headless;
	bool rehearsed; /* no session has asked */
};

/* A restart or a polled folder is an everyday gap, and is left to `status`. */
static bool say_gap(void *context, const struct entry *e)
{
	struct composer *c = context;
	struct gap gap;
	json_object *body = gap_from_entry(&gap, e);
	bool is_new = e->seq > c->since;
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
	int64_t head = chain_head(c->store).seq;
	bool blind = json_true(c->before, "blind");

	if (MIN(c->since, c->since_here) < head)
		say_changes(c);
	if (c->since < head || !json_get(c->before, "seq")) {
		chain_each_newest(c->store, ENTRY_GAP, say_gap, c);
		/* An upgrade of the harness can make its reader go blind. */
		blind = status_is_blind(c->store, c->harness);
	}
	if (blind && !json_true(c->before, "blind"))
		say(&c->user,
		    "BLIND (%s): its sessions cannot be understood, so "
		    "writes get no origins; see 'skilltrail status'",
		    c->harness);
	json_set_bool(c->now, "blind", blind);
	json_set_int(c->now, "seq", head);
	json_set_int(c->here, "seq", head);
}

static void keep_fields(json_object *now, json_object *before)
{
	json_object_object_del(now, "seq");
	JSON_FIELDS (it, before)
		if (!span_in(span_of(it.key), "worktrees unreadable routes"))
			json_set(now, it.key, json_object_get(it.val));
}

static struct reach_key key_of(const struct notice_request *r)
{
	return (struct reach_key){ r->fields[FIELD_HARNESS], r->cwd,
				   r->fields[FIELD_ROUTES] };
}

static void compose(struct composer *c, struct reach_cache *cache,
		    const struct notice_request *r)
{
	struct reach_key key = key_of(r);
	const struct reach_summary *reach =
		reach_cache_get(cache, c->settings, c->store, &key);

	if (reach) {
		c->scope = reach->scope;
		c->loads = reach->loads;
	} else {
		say_error(c, "skills");
	}
	if (reach && !r->rehearsed)
		reach_cache_touch(cache, reach);
	/* What stands on record is told even if `reach` has failed. */
	if (c->store) {
		say_refused(c);
		if (reach)
			say_enforced(c);
		say_findings(c);
	}
	if (reach)
		say_routes(c, reach);
	if (reach && c->store)
		say_record(c);
	/* After a failed read, the same entries are tried next time. */
	if (!reach || !c->store || store_failed(c->store)) {
		keep_fields(c->now, c->before);
		keep_fields(c->here, c->here_before);
	}
	if (!c->watching && !(was_shown(c, "stopped") && c->resumed))
		say(&c->user,
		    "nothing is being recorded; see 'skilltrail status'");
	if (c->behind)
		say(&c->user, "the watcher did not answer in time, so the "
			      "latest changes have not been checked yet; they "
			      "are told at a later start");
	json_set_int(c->here, "scanned", c->watching ? 0 : clock_now());
}

static void add_missing_fields(json_object *now, json_object *before)
{
	JSON_FIELDS (it, before)
		if (!json_member(now, it.key))
			json_set(now, it.key, json_object_get(it.val));
}

/* Tells what needs no scan. The rest of the state stays as it was. */
static void compose_from_record(struct composer *c)
{
	say_enforced(c);
	say_findings(c);
	say_record(c);
	add_missing_fields(c->now, c->before);
	add_missing_fields(c->here, c->here_before);
}

/* Without a watcher, a worktree is scanned at most once in each interval. */
static void answer(struct composer *c, struct reach_cache *cache,
		   const struct notice_request *r)
{
	const char *dir = c->settings->state_dir;
	const char *unreadable = json_str(c->here_before, "unreadable");
	int64_t age = clock_now() - json_int(c->here_before, "scanned");
	int64_t interval = INTERVAL;

	span_number(span_of(r->fields[FIELD_INTERVAL]), &interval);
	if (!c->watching && age >= 0 && age / SECOND < interval) {
		if (c->store)
			compose_from_record(c);
		if (unreadable)
			say_unreadable(c, unreadable);
		if (!c->store || store_failed(c->store))
			return;
	} else {
		compose(c, cache, r);
	}
	if (!json_get(c->before, "project") && !c->headless)
		shown_prune(dir);
	if (!json_object_equal(c->before, c->now))
		shown_propose(c->files, dir, c->harness, c->project, c->now);
}

/* A number beyond the head is from a store that has been replaced. */
static int64_t last_told(struct store *s, json_object *state, int64_t otherwise)
{
	return json_get(state, "seq") &&
			       json_int(state, "seq") <= chain_head(s).seq
		       ? json_int(state, "seq")
		       : otherwise;
}

/* Reads the project's state, and forgets the worktrees that have gone. */
static void state_open(struct composer *c)
{
	struct digest_text key = shown_key(c->top);
	json_object *worktrees;

	c->before = shown_read(c->settings->state_dir, c->harness, c->project);
	c->now = json_object_new_object();
	json_set_bytes(c->now, "project", c->project);
	worktrees = json_set_object(c->now, "worktrees");
	JSON_FIELDS (it, json_get(c->before, "worktrees"))
		if (!shown_is_gone(it.val, "top"))
			json_set(worktrees, it.key, json_object_get(it.val));
	c->here_before = json_get(json_get(c->before, "worktrees"), key.s);
	c->here = json_set_object(worktrees, key.s);
	json_set_bytes(c->here, "top", c->top);
	if (!c->store)
		return;
	c->since = last_told(c->store, c->before, -1);
	c->since_here = last_told(c->store, c->here_before, -1);
	if (c->since_here < 0)
		c->since_here =
			chain_seq_at(c->store, clock_now() - FIRST_NOTICE_AGE);
	if (c->since < 0)
		c->since = c->since_here;
	c->since_here = MIN(c->since_here, c->since);
}

/* A repository of dotfiles does not make the whole home one project. */
static char *top_of(const char *cwd)
{
	struct project project;
	char *top;

	project_init(&project, cwd, FOR_REPOSITORY, NULL);
	top = project.dirs.v[project.top];
	top = xstrdup(path_holds_home(top) ? cwd : top);
	project_release(&project);
	return top;
}

/* The worktrees of a repository are one project. */
static char *project_of(const char *top)
{
	struct git_layout git;
	bool found = git_layout_around(top, &git) && str_eq(git.top, top);
	char *project = xstrdup(found ? git.common : top);

	if (str_eq(path_base(project), ".git"))
		path_up(project);
	git_layout_release(&git);
	return project;
}

static void request_parse(struct notice_request *r, struct span text)
{
	json_object *input;
	char *given;

	*r = (struct notice_request){ 0 };
	for (size_t i = 0; i < FIELDS; i++) {
		struct span field = { 0 };

		span_cut(&text, '\0', &field);
		r->fields[i] = span_dup(field);
	}
	r->mode = r->fields[FIELD_MODE][0];
	r->headless = r->mode && r->fields[FIELD_MODE][1] == RUN_HEADLESS;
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

static json_object *reply_to(const struct settings *settings, struct store *s,
			     struct reach_cache *cache,
			     const struct notice_request *r, bool watching)
{
	json_object *reply = json_object_new_object();
	struct composer c = { .settings = settings,
			      .store = s,
			      .files = json_object_new_object() };
	struct load_scope *scope;
	char *top, *project;

	c.top = top = top_of(r->cwd);
	c.project = project = project_of(top);
	c.harness = r->fields[FIELD_HARNESS];
	c.scope = scope = scope_new(settings, c.harness, r->cwd);
	c.resumed = r->resumed;
	c.headless = r->headless;
	c.behind = r->mode == MODE_BEHIND;
	c.watching = watching || c.behind || r->mode == MODE_ASIDE;
	state_open(&c);
	if (watching || r->mode != MODE_PREPARE)
		answer(&c, cache, r);
	else if (s)
		judging_finish(settings);
	json_set_str(reply, "user", buf_str(&c.user));
	json_set_str(reply, "model", buf_str(&c.model));
	json_set_bool(reply, "late", c.late);
	json_set_bool(reply, "unchecked", c.unchecked);
	json_set(reply, "told",
		 c.headless ? json_object_new_object()
			    : json_object_get(c.files));
	json_object_put(c.files);
	json_object_put(c.before);
	json_object_put(c.now);
	scope_free(scope);
	free(top);
	free(project);
	buf_release(&c.user);
	buf_release(&c.model);
	return reply;
}

json_object *notice_answer(const struct settings *settings, struct store *s,
			   struct reach_cache *cache, struct span request,
			   bool watching)
{
	struct notice_request r;
	json_object *reply;

	request_parse(&r, request);
	reply = reply_to(settings, s, cache, &r, watching);
	request_release(&r);
	return reply;
}

void notice_prepare(const struct settings *settings, struct store *s,
		    struct reach_cache *cache, struct span request)
{
	struct notice_request r;
	struct reach_key key;

	request_parse(&r, request);
	key = key_of(&r);
	if (!reach_cache_get(cache, settings, s, &key))
		error_clear();
	request_release(&r);
}

void notice_rehearse(const struct settings *settings, struct store *s,
		     struct reach_cache *cache, const struct reach_key *key,
		     int interrupt)
{
	struct notice_request r = {
		.fields = { [FIELD_HARNESS] = xstrdup(key->harness),
			    [FIELD_ROUTES] = xstrdup(key->routes) },
		.cwd = xstrdup(key->cwd),
		.headless = true,
		.rehearsed = true,
	};
	struct reach_key own = key_of(&r);
	struct stat st;

	if (file_stat(r.cwd, &st) == 0 &&
	    reach_cache_refresh(cache, settings, s, &own, interrupt))
		json_object_put(reply_to(settings, s, cache, &r, true));
	request_release(&r);
}
