#include "agent/serve/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/restore/recover.h"
#include "agent/serve/retry.h"
#include "agent/serve/routes.h"
#include "scanner/base/actor.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"

#define ANSWER_FD 3
#define ANSWER_MAX (512 * MIB)
#define LIMIT_DEFAULT 1000
#define LIMIT_MAX 10000

/* A request, as the arguments of its command. */
struct args {
	struct invocation in;
	struct strings operands, values;
	bool preview;
	int64_t limit, cursor; /* of a list */
};

static size_t flag_index(const struct command *c, const char *name)
{
	for (size_t i = 0; i < FLAGS_MAX; i++)
		if (str_eq(c->flags[i].name, name))
			return i;
	die("%s has no flag '%s'", c->name, name);
}

/* Takes over `value`. */
static void set_flag(struct args *a, const char *name, char *value)
{
	PUSH(a->values, value);
	a->in.values[flag_index(a->in.command, name)] = value;
}

/* A file that is only in memory, and lasts as long as the worker. */
static int memory_file(struct span content, struct reply *refusal)
{
	int fd = memfd_create("request", MFD_CLOEXEC);

	if (fd >= 0 && file_write_fd(fd, content) == 0 &&
	    lseek(fd, 0, SEEK_SET) == 0)
		return fd;
	file_close(fd);
	return reply_refuse(refusal, 503, "cannot hold the request: %s",
			    strerror(errno));
}

/* Parses a boolean parameter. Returns 1, 0, or -1 with the refusal. */
static int parse_bool(const char *name, const char *value,
		      struct reply *refusal)
{
	if (!value || str_in(value, "false 0"))
		return 0;
	if (!*value || str_in(value, "true 1"))
		return 1;
	return reply_refuse(refusal, 400, "'%s' takes true or false", name);
}

static int bind_flag(struct args *a, const struct parameter *p,
		     const char *value, struct reply *refusal)
{
	const struct command *c = a->in.command;
	int rc;

	if (p->use == USE_TEXT) {
		rc = memory_file(span_of(value), refusal);
		if (rc >= 0)
			set_flag(a, p->flag, xformat("/proc/self/fd/%d", rc));
	} else if (c->flags[flag_index(c, p->flag)].value) {
		set_flag(a, p->flag, xstrdup(value));
		rc = 0;
	} else if ((rc = parse_bool(p->name, value, refusal)) > 0) {
		set_flag(a, p->flag, xstrdup(""));
	}
	return MIN(rc, 0);
}

/* The skill with this version number, in the place of any that it has. */
static char *numbered(const char *skill, const char *number)
{
	struct span name = span_of(skill);
	size_t at = span_find_last(name, "@");

	if (span_number(span_skip(name, at + 1), &(int64_t){ 0 }))
		name.n = at;
	return xformat("%.*s@%s", (int)name.n, name.p, number);
}

static int bind_version(struct args *a, const struct parameter *p,
			const char *value, struct reply *refusal)
{
	bool is_number = span_number(span_of(value), &(int64_t){ 0 });
	char *skill;

	if (!a->operands.n)
		die("the parameter '%s' follows no skill", p->name);
	skill = a->operands.v[0];
	if (p->use == USE_VERSION && !is_number)
		return reply_refuse(refusal, 400, "'%s' takes a number",
				    p->name);
	a->operands.v[0] = is_number ? numbered(skill, value) : xstrdup(value);
	if (p->use == USE_AGAINST)
		PUSH(a->operands, skill);
	else
		free(skill);
	return 0;
}

static int bind_one(struct args *a, const struct parameter *p,
		    const char *value, struct reply *refusal)
{
	if (p->required && !span_of(value).n)
		return reply_refuse(refusal, 400, "'%s' is missing", p->name);
	if (p->use == USE_PREVIEW) {
		int rc = parse_bool(p->name, value, refusal);

		a->preview = rc != 0;
		if (!a->preview)
			set_flag(a, p->flag, xstrdup(""));
		return MIN(rc, 0);
	}
	if (!value || p->use == USE_OWN)
		return 0;
	if (p->use == USE_VERSION || p->use == USE_AGAINST)
		return bind_version(a, p, value, refusal);
	if (p->use != USE_OPERAND)
		return bind_flag(a, p, value, refusal);
	strings_add(&a->operands, value);
	return 0;
}

static int bind_page(struct args *a, const struct request *r,
		     struct reply *refusal)
{
	if (request_number(r, "limit", &a->limit, refusal) < 0 ||
	    request_number(r, "cursor", &a->cursor, refusal) < 0)
		return -1;
	if (a->limit < 1 || a->limit > LIMIT_MAX)
		return reply_refuse(refusal, 400, "'limit' is from 1 to %d",
				    LIMIT_MAX);
	if (!r->route->by_seq)
		return 0;
	/* One extra version shows whether there is another page. */
	set_flag(a, "max-count", xformat("%lld", (long long)a->limit + 1));
	if (a->cursor)
		set_flag(a, "before", xformat("%lld", (long long)a->cursor));
	return 0;
}

/* Turns a request's arguments into its command's operands, flags and input. */
static int args_make(struct args *a, const struct request *r,
		     struct reply *refusal)
{
	const struct api_route *route = r->route;

	*a = (struct args){ .in = { .command = route->command,
				    .json = json_object_new_object(),
				    .confined = true },
			    .limit = LIMIT_DEFAULT };
	if (route->verb)
		strings_add(&a->operands, route->verb);
	if (route->with)
		set_flag(a, route->with, xstrdup(""));
	for (const struct parameter *p = route->parameters; p->name; p++) {
		const char *value = request_get(r, p->name);

		if (!value && p->instead && request_get(r, p->instead))
			continue;
		if (bind_one(a, p, value, refusal) < 0)
			return -1;
	}
	a->in.operands = a->operands.v;
	a->in.count = a->operands.n;
	if (route->list && bind_page(a, r, refusal) < 0)
		return -1;
	if (route->reads_body) {
		int fd = memory_file(buf_span(&r->body), refusal);

		if (fd < 0)
			return -1;
		dup2(fd, STDIN_FILENO);
		close(fd);
	}
	return 0;
}

/* Cuts the command's list down to the page, and says where the next starts. */
static void args_page(const struct args *a, const struct api_route *route)
{
	json_object *list = json_get(a->in.json, route->list);
	size_t count = json_count(list), limit = (size_t)a->limit;
	size_t start = route->by_seq ? 0 : MIN((uint64_t)a->cursor, count);
	char *next;

	if (start)
		json_object_array_del_idx(list, 0, start);
	if (count - start <= limit)
		return;
	json_object_array_del_idx(list, limit, count - start - limit);
	next = xformat("%lld",
		       route->by_seq ? (long long)json_int(
					       json_at(list, limit - 1), "seq")
				     : (long long)start + a->limit);
	json_set_str(a->in.json, "next", next);
	free(next);
}

static enum status run(struct args *a, const struct api_route *route,
		       struct reply *reply)
{
	enum status status;

	/* A key that may only read must not resume an unfinished change. */
	if (route->recovers && change_unfinished(&a->in.settings)) {
		reply_refuse(reply, 409,
			     "a change to skills is under way, or was "
			     "cut short; 'skilltrail sync' takes it up");
		return STATUS_FAILED;
	}
	status = invoke_ready(&a->in);
	if (status == STATUS_FAILED)
		return status;
	if (route->list)
		args_page(a, route);
	reply_json(reply, 200, a->in.json);
	reply_header(reply, "Skilltrail-Status",
		     (const char[]){ (char)('0' + status), '\0' });
	return status;
}

/* Runs a write, unless an earlier attempt has left its answer. */
static void run_once(struct args *a, const struct request *r,
		     struct reply *reply)
{
	struct retry retry;

	if (retry_open(&retry, &a->in.settings, r, reply) == 0 &&
	    !reply->code) {
		enum status status = run(a, r->route, reply);

		/* Without an Idempotency-Key, only a full success is kept. */
		if (r->retry_key ? status != STATUS_FAILED
				 : status == STATUS_FINE)
			retry_keep(&retry, reply);
	}
	retry_close(&retry);
}

/* A worker must hold no client's socket, and ^C must not cut a change short. */
static bool detach(int answer)
{
	int null = open("/dev/null", O_RDWR);
	sigset_t none;

	sigemptyset(&none);
	if (null < 0 || dup2(null, STDIN_FILENO) < 0 ||
	    dup2(null, STDOUT_FILENO) < 0 || dup2(answer, ANSWER_FD) < 0 ||
	    fcntl(ANSWER_FD, F_SETFD, FD_CLOEXEC) < 0)
		return false;
	closefrom(ANSWER_FD + 1);
	return setsid() >= 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

/*
 * Carries out the request and exits, freeing nothing. Commands expect a process
 * each.
 */
static _Noreturn void work(int answer, struct request *r)
{
	const struct api_route *route = r->route;
	struct strings notes = { 0 };
	struct reply reply = { 0 };
	struct buf bytes = { 0 };
	struct args a;

	if (!detach(answer))
		_exit(2);
	log_to_list(&notes);
	actor_set_key(r->key);
	if ((route->reads_body || request_add_body(r, &reply) == 0) &&
	    args_make(&a, r, &reply) == 0) {
		/* Bad settings are no fault of the request, so always 500. */
		if (settings_load(&a.in.settings) < 0)
			reply_refuse(&reply, 500, "%s", error_take_message());
		else if (route_writes(route) && !a.preview &&
			 (r->retry_key || route->repeats))
			run_once(&a, r, &reply);
		else
			run(&a, route, &reply);
	}
	log_to_list(NULL);
	if (!reply.code)
		reply_error(&reply);
	EACH (note, notes)
		reply_header(&reply, "Skilltrail-Note", *note);
	reply_pack(&reply, &bytes);
	_exit(file_write_fd(ANSWER_FD, buf_span(&bytes)) < 0 ? 2 : 0);
}

int worker_start(struct worker *w, struct request *r, struct reply *refusal)
{
	int answer = memfd_create("answer", MFD_CLOEXEC);
	pid_t pid = answer < 0 ? -1 : fork();

	if (pid == 0)
		work(answer, r);
	if (pid > 0) {
		*w = (struct worker){ pid, answer };
		return 0;
	}
	file_close(answer);
	return reply_refuse(refusal, 503, "cannot start a worker: %s",
			    strerror(errno));
}

bool worker_reap(struct worker *w, struct reply *reply)
{
	struct buf bytes = { 0 };
	int status = 0;

	if (waitpid(w->pid, &status, WNOHANG) == 0)
		return false;
	if (lseek(w->answer, 0, SEEK_SET) < 0 ||
	    file_read_fd(w->answer, &bytes, ANSWER_MAX) < 0)
		reply_refuse(reply, 500, "cannot take the answer: %s",
			     strerror(errno));
	else if (!reply_unpack(reply, buf_span(&bytes)))
		reply_refuse(reply, 500, "the worker gave no answer: %s",
			     WIFSIGNALED(status)
				     ? strsignal(WTERMSIG(status))
				     : "see the server's standard error");
	buf_release(&bytes);
	close(w->answer);
	w->pid = 0;
	return true;
}
