#include "agent/serve/request.h"

#include "agent/serve/routes.h"
#include "scanner/base/percent.h"

#define ARGUMENT_MAX 8192

void request_release(struct request *r)
{
	EACH (a, r->arguments) {
		free(a->name);
		free(a->value);
	}
	free(r->arguments.v);
	buf_release(&r->body);
	free(r->token);
	free(r->retry_key);
}

const char *request_get(const struct request *r, const char *name)
{
	EACH (a, r->arguments)
		if (str_eq(a->name, name))
			return a->value;
	return NULL;
}

static int add_argument(struct request *r, const char *name, struct span value,
			struct reply *refusal)
{
	const struct parameter *p = route_parameter(r->route, name);

	if (!p)
		return reply_refuse(refusal, 400,
				    "this route has no parameter '%.100s'",
				    name);
	if (request_get(r, name))
		return reply_refuse(refusal, 400, "'%s' is given twice", name);
	if (value.n && memchr(value.p, '\0', value.n))
		return reply_refuse(refusal, 400, "'%s' holds a NUL", name);
	if (value.n > ARGUMENT_MAX && p->use != USE_TEXT)
		return reply_refuse(refusal, 400,
				    "'%s' is longer than %d bytes", name,
				    ARGUMENT_MAX);
	PUSH(r->arguments, (struct argument){ xstrdup(name), span_dup(value) });
	return 0;
}

int request_add(struct request *r, struct span name, struct span value,
		struct reply *refusal)
{
	struct buf key = { 0 }, text = { 0 };
	int rc;

	if (percent_decode(&key, name) && percent_decode(&text, value))
		rc = add_argument(r, buf_str(&key), buf_span(&text), refusal);
	else
		rc = reply_refuse(refusal, 400,
				  "a %% in the URL lacks its two digits");
	buf_release(&key);
	buf_release(&text);
	return rc;
}

/* Adds a JSON value as a query would spell it. False if it has no such form. */
static bool flatten(struct buf *out, const struct parameter *p,
		    json_object *value)
{
	if (json_str(value, "")) {
		buf_add(out, json_text(value, ""));
	} else if (json_object_is_type(value, json_type_array)) {
		if (p && p->use != USE_LIST)
			return false;
		JSON_EACH (it, value) {
			if (!json_str(it.v, ""))
				return false;
			buf_adds(out, it.i ? "," : "");
			buf_add(out, json_text(it.v, ""));
		}
	} else {
		buf_add(out, json_dump(value));
	}
	return !json_object_is_type(value, json_type_object);
}

int request_add_body(struct request *r, struct reply *refusal)
{
	const char *cause = NULL;
	json_object *o;
	int rc = 0;

	if (!r->body.n)
		return 0;
	o = json_parse(buf_span(&r->body), &cause);
	if (!o)
		return reply_refuse(refusal, 400,
				    "the body is not a JSON object: %s", cause);
	JSON_FIELDS (it, o) {
		struct buf text = { 0 };

		if (rc < 0 || !it.val)
			continue;
		rc = flatten(&text, route_parameter(r->route, it.key), it.val)
			     ? add_argument(r, it.key, buf_span(&text), refusal)
			     : reply_refuse(refusal, 400,
					    "'%.100s' has the wrong type",
					    it.key);
		buf_release(&text);
	}
	json_object_put(o);
	return rc;
}

int request_number(const struct request *r, const char *name, int64_t *value,
		   struct reply *refusal)
{
	const char *text = request_get(r, name);

	if (!text || span_number(span_of(text), value))
		return 0;
	return reply_refuse(refusal, 400, "'%s' takes a number, not '%.100s'",
			    name, text);
}

struct digest request_digest(const struct request *r)
{
	struct buf all = { 0 };
	struct digest d;

	buf_addf(&all, "%s %s\n", r->route->method, r->route->path);
	for (const struct parameter *p = r->route->parameters; p->name; p++) {
		const char *value = request_get(r, p->name);

		if (value)
			buf_addf(&all, "%s=%s%c", p->name, value, '\0');
	}
	if (r->route->reads_body)
		buf_add(&all, buf_span(&r->body));
	d = digest_of(buf_span(&all));
	buf_release(&all);
	return d;
}
