#include "agent/serve/stream.h"

#include "agent/cli/output.h"
#include "agent/serve/guard.h"
#include "agent/serve/peers.h"
#include "agent/store/version.h"
#include "scanner/base/error.h"

#define STREAMS_MAX 64
#define BATCH (32 * (size_t)1024)
#define POLL_INTERVAL 100
#define HEARTBEAT (15 * SECOND)

struct stream {
	struct server *server;
	struct MHD_Connection *connection;
	struct request *request;
	struct store *store; /* while it is being filled */
	int64_t seq;	     /* of the last event in `out` */
	struct output out;
	size_t sent;
	int64_t last_sent; /* by the steady clock */
	bool suspended, ended;
};

static bool add_event(void *context, const struct entry *e)
{
	struct stream *s = context;
	json_object *o = json_object_new_object();
	struct version v = { 0 };

	json_set_int(o, "seq", e->seq);
	json_set(o, "type", json_string(e->type));
	json_set_time(o, "time", e->time);
	json_set_digest(o, "hash", &e->hash);
	if (e->skill && version_get(s->store, e->skill, e->version, &v))
		version_describe_name(o, &v);
	if (v.seq == e->seq)
		json_set_str(o, "change", version_change_name(&v));
	buf_addf(&s->out.text, "id: %lld\ndata: ", (long long)e->seq);
	output_json(&s->out, o);
	buf_addc(&s->out.text, '\n');
	s->seq = e->seq;
	version_release(&v);
	json_object_put(o);
	return s->out.text.n < BATCH;
}

/*
 * The key and the entries are read at one moment, so a key never sees what came
 * after its revocation.
 */
static void fill(struct stream *s)
{
	struct reply refusal = { 0 };

	s->store = store_open_reader(s->server->state_dir);
	if (s->store &&
	    guard_key(s->server, s->store, s->request, &refusal) == 0) {
		if (chain_head(s->store).seq < s->seq)
			reply_refuse(&refusal, 409, "the chain has shrunk");
		else
			chain_each(s->store, s->seq, add_event, s);
	}
	if (!refusal.code && (!s->store || store_failed(s->store)))
		reply_error(&refusal);
	if (refusal.code)
		buf_addf(&s->out.text, "event: error\ndata: %s\n",
			 buf_str(&refusal.body));
	else if (!s->out.text.n && clock_steady() - s->last_sent >= HEARTBEAT)
		buf_adds(&s->out.text, ": still here\n\n");
	s->ended = refusal.code;
	reply_release(&refusal);
	store_close(s->store);
}

static ssize_t read_events(void *context, uint64_t position, char *to,
			   size_t room)
{
	struct stream *s = context;
	struct buf *text = &s->out.text;
	size_t n;

	(void)position;
	s->ended |= s->server->stopping;
	if (s->sent == text->n) {
		buf_release(text);
		s->sent = 0;
		if (!s->ended)
			fill(s);
	}
	n = MIN(room, text->n - s->sent);
	if (n) {
		memcpy(to, text->p + s->sent, n);
		s->sent += n;
		s->last_sent = clock_steady();
		peer_mark_active(s->connection);
	} else if (s->ended) {
		return MHD_CONTENT_READER_END_OF_STREAM;
	} else {
		s->suspended = true;
		MHD_suspend_connection(s->connection);
	}
	return (ssize_t)n;
}

static void stream_free(void *context)
{
	struct stream *s = context;
	struct server *server = s->server;

	for (size_t i = 0; i < server->streams.n; i++)
		if (server->streams.v[i] == s)
			server->streams.v[i] =
				server->streams.v[--server->streams.n];
	buf_release(&s->out.text);
	free(s);
}

struct MHD_Response *stream_open(struct server *server,
				 struct MHD_Connection *c, struct request *r,
				 struct reply *refusal)
{
	const char *last = MHD_lookup_connection_value(c, MHD_HEADER_KIND,
						       "Last-Event-ID");
	struct MHD_Response *response;
	struct stream *s;
	int64_t head, seq;

	if (server->streams.n >= STREAMS_MAX) {
		reply_refuse(refusal, 503, "%d streams are open already",
			     STREAMS_MAX);
		return NULL;
	}
	seq = head = chain_length(server->state_dir);
	if (head < 0)
		reply_error(refusal);
	else if (request_number(r, "after", &seq, refusal) < 0)
		return NULL;
	else if (last && *last && !span_number(span_of(last), &seq))
		reply_refuse(refusal, 400, "Last-Event-ID takes a number");
	else if (seq > head)
		reply_refuse(refusal, 409,
			     "the chain ends at entry %lld, before %lld",
			     (long long)head, (long long)seq);
	if (refusal->code)
		return NULL;
	s = xmalloc(sizeof(*s));
	*s = (struct stream){ server, c, r, .seq = seq };
	buf_addf(&s->out.text, ": after %lld\n\n", (long long)seq);
	PUSH(server->streams, s);
	response = MHD_create_response_from_callback(
		MHD_SIZE_UNKNOWN, BATCH, read_events, s, stream_free);
	if (!response)
		die("out of memory");
	return response;
}

void streams_poll(struct server *server)
{
	int64_t now = clock_steady(), head;

	if (!server->streams.n ||
	    (!server->stopping && now - server->polled < POLL_INTERVAL))
		return;
	server->polled = now;
	head = chain_length(server->state_dir);
	EACH (it, server->streams) {
		struct stream *s = *it;

		if (!s->suspended)
			continue;
		s->ended = server->stopping || peer_has_closed(s->connection);
		if (s->ended || s->seq != head ||
		    now - s->last_sent >= HEARTBEAT) {
			s->suspended = false;
			server->pending = true;
			MHD_resume_connection(s->connection);
		}
	}
}
