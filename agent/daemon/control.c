#include "agent/daemon/control.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/daemon/feeder.h"
#include "agent/daemon/jobs.h"
#include "agent/daemon/socket.h"
#include "agent/notice/notice.h"
#include "agent/revoke/gate.h"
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
	json_object *request; /* once its first line is in */
	bool waiting;	      /* for the barrier */
	struct barrier barrier;
	struct buf out; /* the reply */
	size_t sent;
	int64_t active; /* when it was last ready, by the steady clock */
};

static int listen_to(const struct control *c, int fd, struct control_peer *peer)
{
	struct epoll_event event = { .events = EPOLLIN, .data.ptr = peer };

	return epoll_ctl(c->poller, EPOLL_CTL_ADD, fd, &event);
}

int control_open(struct control *c, struct engine *e, const char *state_dir)
{
	*c = (struct control){ .engine = e,
			       .state_dir = state_dir,
			       .reach_cache.keep = true };
	c->poller = epoll_create1(EPOLL_CLOEXEC);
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
	engine_clear_barrier(c->engine, &peer->barrier);
	/* Closing would not do while a child that was just forked has it. */
	epoll_ctl(c->poller, EPOLL_CTL_DEL, peer->fd, NULL);
	close(peer->fd);
	buf_release(&peer->in);
	json_object_put(peer->request);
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

/*
 * Of the peers that we are waiting for, the one that has been still the
 * longest. If they are all waiting for us, the newest.
 */
static struct control_peer *most_stalled(const struct control *c,
					 struct control_peer *newest)
{
	struct control_peer *found = NULL;

	EACH (peer, c->peers)
		if (!(*peer)->waiting &&
		    (!found || (*peer)->active < found->active))
			found = *peer;
	return found ? found : newest;
}

static bool receive(struct control *c, struct control_peer *peer);

/* The request is most often there already. */
static void admit(struct control *c)
{
	int fd = socket_accept(c->listener);
	struct control_peer *peer;

	if (fd < 0)
		return;
	peer = xcalloc(1, sizeof(*peer));
	peer->fd = fd;
	peer->active = clock_steady();
	PUSH(c->peers, peer);
	if (listen_to(c, fd, peer) < 0 || !receive(c, peer))
		hang_up(c, peer);
	else if (c->peers.n > PEERS_MAX)
		hang_up(c, most_stalled(c, peer));
}

static json_object *answer(const struct control *c, const char *error,
			   int64_t line)
{
	char *note = watches_explain(&c->engine->watches);
	json_object *o = json_object_new_object();

	json_set_str(o, "backend", watches_backend(&c->engine->watches));
	json_set_str(o, "backend_note", note);
	free(note);
	json_set_int(o, "pid", getpid());
	json_set_int(o, "since", c->engine->started);
	if (error) {
		json_set_str(o, "error", error);
		json_set_int(o, "line", line);
	}
	return o;
}

/* Takes over `o`, and ends the request. */
static void reply(struct control_peer *peer, json_object *o)
{
	buf_add(&peer->out, json_dump(o));
	buf_addc(&peer->out, '\n');
	json_object_put(o);
	json_object_put(peer->request);
	peer->request = NULL;
	peer->waiting = false;
	buf_release(&peer->in);
}

/* For an agent whose transcripts are not read, this is all that tells. */
static void learn_project(struct engine *e, struct span request)
{
	char *cwd = notice_cwd(request);

	if (!e->loaded || !roots_visited(&e->recorder.roots, cwd)) {
		engine_begin(e);
		roots_learn_dir(&e->recorder.roots, cwd);
		engine_commit(e);
	}
	free(cwd);
}

static void take_feed(struct control *c, struct control_peer *peer,
		      bool confined)
{
	struct feed_input input = { buf_span(&peer->in),
				    json_str(peer->request, "cwd"), confined };
	struct feed_fault fault = { 0 };
	int rc = feeder_run(c->engine, input, &fault);

	if (rc < 0) {
		reply(peer, answer(c, buf_str(&fault.why), fault.line));
	} else if (rc > 0) {
		engine_set_barrier(c->engine, &peer->barrier, UPTO_FED);
		peer->waiting = true;
	} else {
		reply(peer, answer(c, NULL, 0));
	}
	buf_release(&fault.why);
}

/* A hook is in too much haste to wait for transcripts. */
static enum extent extent_of(const char *verb)
{
	const struct job *job = jobs_find(verb);

	if (str_eq(verb, "notice"))
		return UPTO_NEWS;
	if (str_eq(verb, "gate") || (job && job->skip_sessions))
		return UPTO_SKILLS;
	return str_eq(verb, "wait") ? UPTO_SESSIONS : UPTO_ALL;
}

static void serve(struct control *c, struct control_peer *peer)
{
	const char *verb = json_str(peer->request, "do");

	if (str_eq(verb, "notice"))
		learn_project(c->engine, buf_span(&peer->in));
	if (str_in(verb, "feed feed-confined")) {
		take_feed(c, peer, !str_eq(verb, "feed"));
	} else {
		engine_set_barrier(c->engine, &peer->barrier, extent_of(verb));
		peer->waiting = true;
	}
}

static bool take_header(struct control_peer *peer)
{
	size_t end = span_find(buf_span(&peer->in), "\n");

	if (end == peer->in.n)
		return end <= HEADER_MAX;
	peer->request = json_parse(span_take(buf_span(&peer->in), end), NULL);
	memmove(peer->in.p, peer->in.p + end + 1, peer->in.n - end - 1);
	buf_resize(&peer->in, peer->in.n - end - 1);
	return peer->request &&
	       (size_t)json_int(peer->request, "bytes") <= BODY_MAX;
}

/* Returns false if the peer has gone, or does not keep to the protocol. */
static bool receive(struct control *c, struct control_peer *peer)
{
	for (;;) {
		ssize_t n = read(peer->fd, buf_room(&peer->in, CHUNK), CHUNK);

		if (n <= 0 || peer->waiting || peer->out.n)
			return n < 0 && (errno == EAGAIN || errno == EINTR);
		buf_resize(&peer->in, peer->in.n + (size_t)n);
		if (!peer->request && !take_header(peer))
			return false;
		if (peer->request &&
		    peer->in.n >= (size_t)json_int(peer->request, "bytes")) {
			serve(c, peer);
			return true;
		}
	}
}

void control_read(struct control *c)
{
	struct epoll_event ready[16];
	int n = epoll_wait(c->poller, ready, LEN(ready), 0);
	bool knocked = false;

	for (int i = 0; i < n; i++) {
		struct control_peer *peer = ready[i].data.ptr;

		knocked |= !peer;
		if (!peer)
			continue;
		peer->active = clock_steady();
		if (!receive(c, peer))
			hang_up(c, peer);
	}
	/* Last, since it may hang up on one of those. */
	if (knocked)
		admit(c);
}

static bool has_passed(const struct control_peer *peer)
{
	return peer->waiting && peer->barrier.state != BARRIER_WAITING;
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

static void answer_waiter(struct control *c, struct control_peer *peer)
{
	const struct recorder *r = &c->engine->recorder;
	const char *verb = json_str(peer->request, "do");
	bool recording = peer->barrier.state == BARRIER_PASSED;
	json_object *o, *result = NULL;

	if (str_eq(verb, "notice")) {
		c->reach_cache.mirror = engine_mirror(c->engine);
		o = notice_answer(r->settings, recording ? r->store : NULL,
				  &c->reach_cache, buf_span(&peer->in),
				  recording);
	} else if (recording && str_eq(verb, "gate")) {
		o = gate_by_record(r->store, buf_span(&peer->in));
		if (!o)
			o = answer(c, "it cannot be checked", 0);
	} else if (str_in(verb, "feed feed-confined") ||
		   (recording && str_in(verb, "sync wait"))) {
		o = answer(c, NULL, 0);
	} else if (!recording) {
		o = answer(c, NULL, 0);
		error_encode(o, &c->engine->failure);
	} else {
		result = jobs_answer(c->engine, verb, buf_span(&peer->in));
		o = answer(c, NULL, 0);
		json_set(o, "result", result);
		if (!result) {
			struct error refusal = error_take();

			error_encode(o, &refusal);
			error_release(&refusal);
		}
	}
	error_log();
	reply(peer, o);
}

void control_reply(struct control *c)
{
	for (size_t i = c->peers.n; i > 0; i--) {
		struct control_peer *peer = c->peers.v[i - 1];

		if (has_passed(peer))
			answer_waiter(c, peer);
		if (peer->out.n && !send_reply(c, peer))
			hang_up(c, peer);
	}
}
