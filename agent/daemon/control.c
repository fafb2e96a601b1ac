#include "agent/daemon/control.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/daemon/requests.h"
#include "agent/daemon/socket.h"
#include "agent/notice/notice.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/harness/reader.h"

#define PEERS_MAX 256
#define HEADER_MAX 32768
#define BODY_MAX (2 * SESSION_LINE_MAX)
#define CHUNK (256 * (size_t)1024)

struct control_peer {
	int fd;
	struct buf in;
	json_object *header; /* once the first line is in */
	struct daemon_request request;
	bool waiting;	/* for the request's barrier */
	bool promised;	/* the hook has had its sign to wait */
	struct buf out; /* the reply */
	size_t sent;
	int64_t active; /* when it was last ready, by the steady clock */
};

static int listen_to(const struct control *c, int fd, struct control_peer *peer)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = peer };

	return epoll_ctl(c->poller, EPOLL_CTL_ADD, fd, &event);
}

int control_open(struct control *c, struct engine *e,
		 const struct settings *settings)
{
	const char *state_dir = settings->state_dir;

	*c = (struct control){ .engine = e,
			       .state_dir = state_dir,
			       .reach_cache.keep = true };
	c->poller = epoll_create1(EPOLL_CLOEXEC);
	rehearsal_init(&c->rehearsal, settings, &c->reach_cache, c->poller);
	c->listener = socket_listen(state_dir);
	if (c->poller < 0 || c->listener < 0 ||
	    listen_to(c, c->listener, NULL) < 0)
		return error_errno("cannot make a socket in '%s'", state_dir);
	return 0;
}

static void hang_up(struct control *c, struct control_peer *peer)
{
	for (size_t i = 0; i < c->peers.n; i++)
		if (c->peers.v[i] == peer)
			c->peers.v[i] = c->peers.v[--c->peers.n];
	engine_clear_barrier(c->engine, &peer->request.barrier);
	/* close(2) is not enough while a newly forked child has a copy. */
	epoll_ctl(c->poller, EPOLL_CTL_DEL, peer->fd, NULL);
	close(peer->fd);
	buf_release(&peer->in);
	json_object_put(peer->header);
	buf_release(&peer->out);
	free(peer);
}

void control_close(struct control *c)
{
	while (c->peers.n)
		hang_up(c, c->peers.v[0]);
	free(c->peers.v);
	reach_cache_release(&c->reach_cache);
	if (c->listener >= 0)
		socket_remove(c->state_dir);
	file_close(c->listener);
	file_close(c->poller);
}

/* Queues the reply to a request. If rc < 0, it has the pending error. */
static void reply(const struct control *c, struct control_peer *peer, int rc)
{
	const struct daemon_request *r = &peer->request;
	json_object *o = r->reply;

	if (!o) {
		char *note = watches_explain(&c->engine->watches);

		o = json_object_new_object();
		json_set_str(o, "backend",
			     watches_backend(&c->engine->watches));
		json_set_str(o, "backend_note", note);
		json_set_int(o, "pid", getpid());
		json_set_int(o, "since", c->engine->started);
		json_set(o, "result", r->result);
		free(note);
	}
	if (rc < 0) {
		struct error error = error_take();

		error_encode(o, &error);
		json_set_int(o, "line", r->bad_line);
		/* Log a fault, unless the turn that failed the barrier has. */
		if (error.kind == ERROR_FAULT &&
		    r->barrier.state != BARRIER_FAILED)
			error_raise(&error);
		error_release(&error);
	}
	error_log();
	buf_add(&peer->out, json_dump(o));
	buf_addc(&peer->out, '\n');
	json_object_put(o);
	json_object_put(peer->header);
	peer->header = NULL;
	peer->waiting = peer->promised = false;
	buf_release(&peer->in);
}

/*
 * Reads from the peer, and begins its request once that is complete. Returns
 * false if the peer has gone, or does not keep to the protocol.
 */
static bool receive(struct control *c, struct control_peer *peer)
{
	for (;;) {
		/* A request borrows `in`, which must not move until it ends. */
		bool busy = peer->waiting || peer->out.n;
		size_t bytes;
		char extra;
		ssize_t n = busy ? read(peer->fd, &extra, 1)
				 : read(peer->fd, buf_room(&peer->in, CHUNK),
					CHUNK);

		if (n <= 0 || busy)
			return n < 0 && (errno == EAGAIN || errno == EINTR);
		buf_resize(&peer->in, peer->in.n + (size_t)n);
		if (!peer->header) {
			struct buf *in = &peer->in;
			size_t end = span_find(buf_span(in), "\n");

			if (end == in->n && end > HEADER_MAX)
				return false;
			if (end == in->n)
				continue;
			peer->header =
				json_parse(span_take(buf_span(in), end), NULL);
			memmove(in->p, in->p + end + 1, in->n - end - 1);
			buf_resize(in, in->n - end - 1);
		}
		bytes = (size_t)json_int(peer->header, "bytes");
		if (!peer->header || bytes > BODY_MAX)
			return false;
		if (peer->in.n >= bytes)
			break;
	}

	peer->request = (struct daemon_request){
		.kind = request_named(json_str(peer->header, "do")),
		.body = buf_span(&peer->in),
		.cwd = json_str(peer->header, "cwd"),
		.reach_cache = &c->reach_cache,
	};
	peer->waiting = true;
	if (request_begin(c->engine, &peer->request) < 0)
		reply(c, peer, -1);
	else if (peer->request.barrier.state == BARRIER_PASSED)
		reply(c, peer, request_finish(c->engine, &peer->request));
	error_log();
	return true;
}

static void admit(struct control *c)
{
	int fd = socket_accept(c->listener);
	struct control_peer *peer, *stalled = NULL;

	if (fd < 0)
		return;
	peer = xcalloc(1, sizeof(*peer));
	peer->fd = fd;
	peer->active = clock_steady();
	PUSH(c->peers, peer);
	/* The request is most often there already. */
	if (listen_to(c, fd, peer) < 0 || !receive(c, peer)) {
		hang_up(c, peer);
	} else if (c->peers.n > PEERS_MAX) {
		/*
		 * Drop the peer that has kept us waiting the longest, or the
		 * new one if they are all waiting for us.
		 */
		EACH (it, c->peers)
			if (!(*it)->waiting &&
			    (!stalled || (*it)->active < stalled->active))
				stalled = *it;
		hang_up(c, stalled ? stalled : peer);
	}
}

void control_read(struct control *c)
{
	struct epoll_event ready[16];
	int n = epoll_wait(c->poller, ready, LEN(ready), 0);
	bool connecting = false;

	for (int i = 0; i < n; i++) {
		struct control_peer *peer = ready[i].data.ptr;

		connecting |= !peer;
		if (!peer)
			continue;
		peer->active = clock_steady();
		if (!receive(c, peer))
			hang_up(c, peer);
	}
	/* Last, since it may hang up on a peer that is in `ready`. */
	if (connecting)
		admit(c);
}

static bool has_passed(const struct control_peer *peer)
{
	return peer->waiting && peer->request.barrier.state != BARRIER_WAITING;
}

bool control_ready(const struct control *c)
{
	EACH (peer, c->peers)
		if (has_passed(*peer))
			return true;
	return false;
}

/* Sends what the socket will take. The loop wakes when it takes more. */
static bool send_reply(const struct control *c, struct control_peer *peer)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = peer };
	struct buf *out = &peer->out;
	ssize_t n = send(peer->fd, out->p + peer->sent, out->n - peer->sent,
			 MSG_NOSIGNAL);

	if (n < 0 && errno != EAGAIN && errno != EINTR)
		return false;
	peer->sent += (size_t)MAX(n, 0);
	if (peer->sent < out->n) {
		event.events |= EPOLLOUT;
	} else {
		buf_release(out);
		peer->sent = 0;
	}
	return epoll_ctl(c->poller, EPOLL_CTL_MOD, peer->fd, &event) == 0;
}

/*
 * Gives the hook its sign to wait: see agent/hook/main.c. While workers review
 * the changes, the routes are worked out.
 */
static void promise_notice(struct control *c, struct control_peer *peer)
{
	const struct recorder *r = &c->engine->recorder;

	file_send(peer->fd, span_of(" "));
	peer->promised = true;
	if (!has_passed(peer))
		notice_prepare(r->settings, r->store, &c->reach_cache,
			       peer->request.body);
}

/* After the command `sync` nothing is left to be done, unless others wait. */
static bool ends_sync(const struct control *c, const struct control_peer *peer)
{
	const struct barrier *b = &peer->request.barrier;

	EACH (other, c->peers)
		if ((*other)->waiting != (*other == peer))
			return false;
	return b->state == BARRIER_PASSED && b->wants_upkeep &&
	       c->engine->loaded;
}

void control_reply(struct control *c)
{
	for (size_t i = c->peers.n; i > 0; i--) {
		struct control_peer *peer = c->peers.v[i - 1];
		struct daemon_request *r = &peer->request;

		c->reach_cache.mirror = engine_mirror(c->engine);
		if (peer->waiting && r->kind == REQUEST_NOTICE &&
		    !peer->promised &&
		    (r->barrier.recorded || has_passed(peer)))
			promise_notice(c, peer);
		if (ends_sync(c, peer))
			rehearsal_finish(&c->rehearsal,
					 c->engine->recorder.store);
		if (has_passed(peer))
			reply(c, peer, request_finish(c->engine, r));
		if (peer->out.n && !send_reply(c, peer))
			hang_up(c, peer);
	}
}

int64_t control_rehearse(struct control *c)
{
	const struct engine *e = c->engine;

	if (!e->loaded || e->tracker.unsettled || e->barriers.n)
		return NEVER;
	c->reach_cache.mirror = engine_mirror(e);
	rehearsal_step(&c->rehearsal, e->recorder.store);
	error_log();
	return c->rehearsal.due;
}
