#include "agent/serve/http.h"

#include <signal.h>

#include "agent/serve/guard.h"
#include "agent/serve/peers.h"
#include "agent/serve/routes.h"
#include "agent/serve/stream.h"
#include "agent/serve/worker.h"
#include "scanner/base/path.h"
#include "scanner/base/rules.h"

#define BODIES_MAX (256 * MIB)
#define RETRY_KEY_MAX 255
#define OPENAPI "openapi.json"
#define STOPPING "the server is stopping"

/* Reads and writes each have this many, so neither holds up the other. */
#define WORKERS_MAX 16

#define POLICY                                                         \
	"default-src 'none'; script-src 'self'; style-src 'self'; "    \
	"connect-src 'self'; img-src 'self'; "                         \
	"require-trusted-types-for 'script'; frame-ancestors 'none'; " \
	"base-uri 'none'; form-action 'none'"

struct http_exchange {
	struct MHD_Connection *connection;
	struct request request;
	struct reply reply;
	struct worker worker;
	struct span file;
	const char *file_type; /* NULL unless a file is asked for */
	size_t received;
};

/* The dashboard and OPENAPI, from scripts/embed.sh. The last has no name. */
extern const struct rule_file builtin_pages[];

/* Sets the exchange's file and its type, if a file is served at this path. */
static void find_file(struct http_exchange *x, const char *path)
{
	static const char *const types[][2] = {
		{ ".html", "text/html; charset=utf-8" },
		{ ".js", "text/javascript; charset=utf-8" },
		{ ".css", "text/css; charset=utf-8" },
		{ ".svg", "image/svg+xml" },
		{ ".json", "application/json" },
	};
	const char *name = str_eq(path, "/")	       ? "index.html"
			   : str_eq(path, API OPENAPI) ? OPENAPI
						       : path + (*path == '/');
	const struct rule_file *f = builtin_pages;

	while (f->name && !str_eq(path_base(f->name), name))
		f++;
	if (!f->name)
		return;
	x->file = (struct span){ (const char *)f->bytes, f->size };
	x->file_type = "application/octet-stream";
	for (size_t i = 0; i < LEN(types); i++)
		if (span_ends(span_of(name), types[i][0]))
			x->file_type = types[i][1];
}

static const char *header(const struct http_exchange *x, const char *name)
{
	return MHD_lookup_connection_value(x->connection, MHD_HEADER_KIND,
					   name);
}

/* Takes over the response. */
static enum MHD_Result send_response(const struct http_exchange *x,
				     unsigned code, const char *type,
				     struct MHD_Response *response)
{
	static const char *const always[][2] = {
		{ "Content-Security-Policy", POLICY },
		{ "X-Content-Type-Options", "nosniff" },
		{ "Referrer-Policy", "no-referrer" },
		{ "Cross-Origin-Resource-Policy", "same-origin" },
		{ "Cross-Origin-Opener-Policy", "same-origin" },
		{ "Cache-Control", "no-store" },
	};
	enum MHD_Result result;

	if (!response)
		return MHD_NO;
	MHD_add_response_header(response, "Content-Type", type);
	for (size_t i = 0; i < LEN(always); i++)
		MHD_add_response_header(response, always[i][0], always[i][1]);
	if (code == 503)
		MHD_add_response_header(response, "Retry-After", "1");
	EACH (line, x->reply.headers) {
		size_t n = strcspn(*line, ":");
		char *name = span_dup((struct span){ *line, n });

		MHD_add_response_header(response, name,
					span_skip(span_of(*line), n + 2).p);
		free(name);
	}
	result = MHD_queue_response(x->connection, code, response);
	MHD_destroy_response(response);
	return result;
}

/* The bytes must last as long as the exchange. */
static struct MHD_Response *response_of(struct span bytes)
{
	return MHD_create_response_from_buffer(bytes.n, (void *)bytes.p,
					       MHD_RESPMEM_PERSISTENT);
}

static enum MHD_Result send_reply(const struct http_exchange *x)
{
	return send_response(x, x->reply.code, "application/json",
			     response_of(buf_span(&x->reply.body)));
}

static enum MHD_Result take_argument(void *context, enum MHD_ValueKind kind,
				     const char *name, const char *value)
{
	struct http_exchange *x = context;

	(void)kind;
	return *name && request_add(&x->request, span_of(name), span_of(value),
				    &x->reply) < 0
		       ? MHD_NO
		       : MHD_YES;
}

static int refuse_size(struct http_exchange *x)
{
	return reply_refuse(&x->reply, 413,
			    "the body is over the limit of 16 MiB");
}

static int admit_call(struct server *server, struct http_exchange *x,
		      const char *method, const char *path)
{
	const char *retry_key = header(x, "Idempotency-Key");
	struct request *r = &x->request;
	struct reply no_route = { 0 };

	/* A client without a key learns nothing, not even of a 404. */
	route_find(r, method, path, &no_route);
	if (guard_token(r, header(x, "Authorization"), &x->reply) < 0 ||
	    guard_key(server, NULL, r, &x->reply) < 0) {
		reply_release(&no_route);
		return -1;
	}
	x->reply = no_route;
	if (x->reply.code)
		return -1;
	if (retry_key && (!*retry_key || strlen(retry_key) > RETRY_KEY_MAX))
		return reply_refuse(&x->reply, 400,
				    "an Idempotency-Key has 1 to %d bytes",
				    RETRY_KEY_MAX);
	str_set(&r->retry_key, retry_key);
	MHD_get_connection_values(x->connection, MHD_GET_ARGUMENT_KIND,
				  take_argument, x);
	return x->reply.code ? -1 : 0;
}

/* Decides on the headers alone, so that no body is read without a valid key. */
static int admit(struct server *server, struct http_exchange *x,
		 const char *method, const char *path)
{
	int64_t length = 0;

	/* For HEAD, libmicrohttpd leaves the body out. */
	if (str_eq(method, "HEAD"))
		method = "GET";
	if (guard_origin(header(x, "Host"), header(x, "Origin"), &x->reply) < 0)
		return -1;
	find_file(x, path);
	if (x->file_type && str_eq(method, "GET"))
		return 0;
	if (x->file_type) {
		reply_header(&x->reply, "Allow", "GET, HEAD");
		return reply_refuse(&x->reply, 405,
				    "this is a file, and takes GET");
	}
	if (!span_starts(span_of(path), API))
		return reply_refuse(&x->reply, 404,
				    "there is no such file; the API is "
				    "under " API);
	if (admit_call(server, x, method, path + strlen(API)) < 0)
		return -1;
	span_number(span_of(header(x, "Content-Length")), &length);
	return (uint64_t)length > BODY_MAX ? refuse_size(x) : 0;
}

static void drop_body(struct server *server, struct http_exchange *x)
{
	server->buffered -= x->request.body.n;
	buf_release(&x->request.body);
}

/* No answer can be sent in the middle of a body, so a refused one drains. */
static enum MHD_Result receive(struct server *server, struct http_exchange *x,
			       struct span data)
{
	x->received += data.n;
	if (x->received > 4 * BODY_MAX)
		return MHD_NO;
	if (x->received > BODY_MAX)
		refuse_size(x);
	else if (server->buffered + data.n > BODIES_MAX)
		reply_refuse(&x->reply, 503,
			     "256 MiB of other requests are waiting");
	if (x->reply.code || x->file_type) {
		drop_body(server, x);
	} else {
		buf_add(&x->request.body, data);
		server->buffered += data.n;
	}
	return MHD_YES;
}

static enum MHD_Result answer(struct server *server, struct http_exchange *x)
{
	struct MHD_Response *events;

	if (x->reply.code)
		return send_reply(x);
	if (x->file_type)
		return send_response(x, 200, x->file_type,
				     response_of(x->file));
	if (x->request.route->command) {
		PUSH(server->calls, x);
		MHD_suspend_connection(x->connection);
		return MHD_YES;
	}
	events = stream_open(server, x->connection, &x->request, &x->reply);
	return events ? send_response(x, 200, "text/event-stream", events)
		      : send_reply(x);
}

enum MHD_Result http_step(void *server, struct MHD_Connection *c,
			  const char *path, const char *method,
			  const char *version, const char *data, size_t *size,
			  void **slot)
{
	struct span piece = { data, *size };
	struct http_exchange *x = *slot;

	(void)version;
	peer_mark_active(c);
	if (!x) {
		*slot = x = xcalloc(1, sizeof(*x));
		x->connection = c;
		if (admit(server, x, method, path) == 0)
			return MHD_YES;
		peer_drain_on_close(c);
		return send_reply(x);
	}
	*size = 0;
	return piece.n ? receive(server, x, piece) : answer(server, x);
}

void http_end(void *server, struct MHD_Connection *c, void **slot,
	      enum MHD_RequestTerminationCode code)
{
	struct http_exchange *x = *slot;

	(void)c;
	(void)code;
	if (!x)
		return;
	drop_body(server, x);
	request_release(&x->request);
	reply_release(&x->reply);
	free(x);
	*slot = NULL;
}

/* Reaps the worker if it has ended. A stopping server waits only for writes. */
static bool is_running(const struct server *server, struct http_exchange *x)
{
	bool dropped = server->stopping && !route_writes(x->request.route);

	if (dropped)
		kill(x->worker.pid, SIGTERM);
	if (!worker_reap(&x->worker, &x->reply))
		return true;
	if (dropped && x->reply.code == 500)
		reply_refuse(&x->reply, 503, STOPPING);
	return false;
}

void http_poll_workers(struct server *server)
{
	size_t running[2] = { 0 }, n = 0;

	EACH (it, server->calls)
		if ((*it)->worker.pid && is_running(server, *it))
			running[route_writes((*it)->request.route)]++;
	EACH (it, server->calls) {
		struct http_exchange *x = *it;
		bool writes = route_writes(x->request.route);

		if (!x->reply.code && !x->worker.pid &&
		    (running[writes] < WORKERS_MAX || server->stopping)) {
			/* The key may have been revoked during the wait. */
			if (server->stopping)
				reply_refuse(&x->reply, 503, STOPPING);
			else if (guard_key(server, NULL, &x->request,
					   &x->reply) == 0)
				worker_start(&x->worker, &x->request,
					     &x->reply);
			drop_body(server, x);
			running[writes] += x->worker.pid != 0;
		}
		server->pending |= x->reply.code != 0;
		if (x->reply.code)
			MHD_resume_connection(x->connection);
		else
			server->calls.v[n++] = x;
	}
	server->calls.n = n;
}
