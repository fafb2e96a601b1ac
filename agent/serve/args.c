#include "agent/serve/args.h"

#include <errno.h>
#include <sys/mman.h>
#include <unistd.h>

#include "scanner/base/error.h"
#include "scanner/base/file.h"

#define LIMIT_DEFAULT 1000
#define LIMIT_MAX 10000

static size_t flag_index(const struct command *c, const char *name)
{
	for (size_t i = 0; i < FLAGS_MAX; i++)
		if (str_eq(c->flags[i].name, name))
			return i;
	die("%s has no flag '%s'", c->name, name);
}

/* Takes over `value`. */
static void set_flag(struct args *b, const char *name, char *value)
{
	PUSH(b->values, value);
	b->in.values[flag_index(b->in.command, name)] = value;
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

/* Returns 1, 0 or -1. */
static int truth(const char *name, const char *value, struct reply *refusal)
{
	if (!value || str_in(value, "false 0"))
		return 0;
	if (!*value || str_in(value, "true 1"))
		return 1;
	return reply_refuse(refusal, 400, "'%s' takes true or false", name);
}

static int bind_flag(struct args *b, const struct parameter *p,
		     const char *value, struct reply *refusal)
{
	const struct command *c = b->in.command;
	int rc;

	if (p->use == USE_TEXT) {
		rc = memory_file(span_of(value), refusal);
		if (rc >= 0)
			set_flag(b, p->flag, xformat("/proc/self/fd/%d", rc));
	} else if (c->flags[flag_index(c, p->flag)].value) {
		set_flag(b, p->flag, xstrdup(value));
		rc = 0;
	} else if ((rc = truth(p->name, value, refusal)) > 0) {
		set_flag(b, p->flag, xstrdup(""));
	}
	return MIN(rc, 0);
}

/* The skill, with this number in the place of any that it has. */
static char *numbered(const char *skill, const char *number)
{
	struct span name = span_of(skill);
	size_t at = span_find_last(name, "@");

	if (span_number(span_skip(name, at + 1), &(int64_t){ 0 }))
		name.n = at;
	return xformat("%.*s@%s", (int)name.n, name.p, number);
}

static int bind_version(struct args *b, const struct parameter *p,
			const char *value, struct reply *refusal)
{
	bool is_number = span_number(span_of(value), &(int64_t){ 0 });
	char *skill = b->operands.v[0];

	if (p->use == USE_VERSION && !is_number)
		return reply_refuse(refusal, 400, "'%s' takes a number",
				    p->name);
	b->operands.v[0] = is_number ? numbered(skill, value) : xstrdup(value);
	if (p->use == USE_AGAINST)
		PUSH(b->operands, skill);
	else
		free(skill);
	return 0;
}

static int bind_one(struct args *b, const struct parameter *p,
		    const char *value, struct reply *refusal)
{
	if (p->required && !span_of(value).n)
		return reply_refuse(refusal, 400, "'%s' is missing", p->name);
	if (p->use == USE_PREVIEW) {
		int rc = truth(p->name, value, refusal);

		b->preview = rc != 0;
		if (!b->preview)
			set_flag(b, p->flag, xstrdup(""));
		return MIN(rc, 0);
	}
	if (!value || p->use == USE_OWN)
		return 0;
	if (p->use == USE_VERSION || p->use == USE_AGAINST)
		return bind_version(b, p, value, refusal);
	if (p->use != USE_OPERAND)
		return bind_flag(b, p, value, refusal);
	strings_add(&b->operands, value);
	return 0;
}

static int bind_page(struct args *b, const struct request *r,
		     struct reply *refusal)
{
	if (request_number(r, "limit", &b->limit, refusal) < 0 ||
	    request_number(r, "cursor", &b->cursor, refusal) < 0)
		return -1;
	if (b->limit < 1 || b->limit > LIMIT_MAX)
		return reply_refuse(refusal, 400, "'limit' is from 1 to %d",
				    LIMIT_MAX);
	if (!r->route->by_seq)
		return 0;
	/* The one more tells whether there is another page. */
	set_flag(b, "max-count", xformat("%lld", (long long)b->limit + 1));
	if (b->cursor)
		set_flag(b, "before", xformat("%lld", (long long)b->cursor));
	return 0;
}

static int bind_body(const struct request *r, struct reply *refusal)
{
	int fd = memory_file(buf_span(&r->body), refusal);

	if (fd < 0)
		return -1;
	dup2(fd, STDIN_FILENO);
	close(fd);
	return 0;
}

int args_make(struct args *b, const struct request *r, struct reply *refusal)
{
	const struct api_route *route = r->route;

	*b = (struct args){ .in = { .command = route->command,
				    .json = json_object_new_object(),
				    .confined = true },
			    .limit = LIMIT_DEFAULT };
	if (route->verb)
		strings_add(&b->operands, route->verb);
	if (route->with)
		set_flag(b, route->with, xstrdup(""));
	for (const struct parameter *p = route->parameters; p->name; p++)
		if (bind_one(b, p, request_get(r, p->name), refusal) < 0)
			return -1;
	b->in.operands = b->operands.v;
	b->in.count = b->operands.n;
	if (route->list && bind_page(b, r, refusal) < 0)
		return -1;
	return route->reads_body ? bind_body(r, refusal) : 0;
}

void args_release(struct args *b)
{
	strings_release(&b->operands);
	strings_release(&b->values);
	json_object_put(b->in.json);
	buf_release(&b->in.out.text);
	settings_release(&b->in.settings);
}

void args_page(const struct args *b, const struct api_route *route)
{
	json_object *list = json_get(b->in.json, route->list);
	size_t count = json_count(list), limit = (size_t)b->limit;
	size_t start = route->by_seq ? 0 : MIN((uint64_t)b->cursor, count);
	char *next;

	if (start)
		json_object_array_del_idx(list, 0, start);
	if (count - start <= limit)
		return;
	json_object_array_del_idx(list, limit, count - start - limit);
	next = xformat("%lld",
		       route->by_seq ? (long long)json_int(
					       json_at(list, limit - 1), "seq")
				     : (long long)start + b->limit);
	json_set_str(b->in.json, "next", next);
	free(next);
}
