#include "agent/serve/reply.h"

#include "agent/cli/output.h"
#include "scanner/base/error.h"
#include "scanner/base/percent.h"

#define HEADERS_MAX 16
#define HEADER_MAX 1024

void reply_release(struct reply *r)
{
	buf_release(&r->body);
	strings_release(&r->headers);
	*r = (struct reply){ 0 };
}

void reply_json(struct reply *r, unsigned code, json_object *o)
{
	struct output out = { 0 };

	output_json(&out, o);
	buf_release(&r->body);
	r->body = out.text;
	r->code = code;
}

int reply_refuse(struct reply *r, unsigned code, const char *fmt, ...)
{
	json_object *o = json_object_new_object();
	struct buf cause = { 0 };
	va_list ap;

	va_start(ap, fmt);
	buf_vaddf(&cause, fmt, ap);
	va_end(ap);
	json_set_str(o, "error", buf_str(&cause));
	reply_json(r, code, o);
	json_object_put(o);
	buf_release(&cause);
	return -1;
}

void reply_header(struct reply *r, const char *name, const char *value)
{
	struct buf line = { 0 };

	if (r->headers.n >= HEADERS_MAX)
		return;
	buf_addf(&line, "%s: ", name);
	for (; *value && line.n < HEADER_MAX; value++)
		percent_encode(&line, (struct span){ value, 1 }, "");
	PUSH(r->headers, buf_detach(&line));
}

void reply_pack(const struct reply *r, struct buf *out)
{
	json_object *o = json_object_new_object();
	json_object *headers = json_set_array(o, "headers");

	EACH (line, r->headers)
		json_add(headers, json_object_new_string(*line));
	json_set_int(o, "code", r->code);
	json_set_int(o, "bytes", (int64_t)r->body.n);
	buf_add(out, json_dump(o));
	buf_addc(out, '\n');
	buf_add(out, buf_span(&r->body));
	json_object_put(o);
}

bool reply_unpack(struct reply *r, struct span bytes)
{
	struct span line;
	json_object *o =
		span_line(&bytes, &line) ? json_parse(line, NULL) : NULL;
	bool complete = o && json_int(o, "bytes") == (int64_t)bytes.n;

	if (complete) {
		reply_release(r);
		r->code = (unsigned)json_int(o, "code");
		JSON_EACH (it, json_get(o, "headers"))
			PUSH(r->headers, span_dup(json_text(it.v, "")));
		buf_add(&r->body, bytes);
	}
	json_object_put(o);
	return complete;
}

int reply_error(struct reply *r)
{
	static const unsigned codes[] = {
		[ERROR_NONE] = 500,
		[ERROR_INVALID] = 400,
		[ERROR_MISSING] = 404,
		[ERROR_FAULT] = 500,
	};
	struct error e = error_take();

	reply_refuse(r, codes[e.kind], "%s",
		     e.kind ? e.message : "the command failed");
	error_release(&e);
	return -1;
}
