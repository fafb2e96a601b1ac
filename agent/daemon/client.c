#include "agent/record/client.h"

#include <errno.h>
#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/daemon/requests.h"
#include "agent/daemon/socket.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"

/* Milliseconds. */
#define QUERY_TIMEOUT (10 * SECOND)
#define NOTE_AFTER (3 * SECOND)
#define PROGRESS_EVERY 250
#define LOCK_PAUSE 10

/* A request is sent this many times to a watcher that hangs up. */
#define TRIES 3

/*
 * Returns the reply, or NULL if the watcher went away or the time ran out. With
 * a negative `timeout` it waits for ever, and shows the watcher's progress.
 */
static json_object *ask(int fd, const char *state_dir, enum request_kind kind,
			struct span body, int64_t timeout)
{
	struct pollfd reply = { .fd = fd, .events = POLLIN };
	json_object *o = json_object_new_object();
	char *cwd = getcwd(NULL, 0);
	int64_t note_at;
	struct buf line = { 0 };
	bool open;

	json_set_str(o, "do", request_name(kind));
	json_set_int(o, "bytes", (int64_t)body.n);
	json_set_str(o, "cwd", cwd);
	open = file_send(fd, json_dump(o)) && file_send(fd, span_of("\n")) &&
	       file_send(fd, body);
	json_object_put(o);
	note_at = clock_steady() + NOTE_AFTER;
	while (open && timeout < 0 && poll(&reply, 1, PROGRESS_EVERY) == 0) {
		struct store *s = store_open_reader(state_dir);
		int64_t unread = s ? store_get(s, META_UNREAD) : 0;

		store_close(s);
		progress_show(READING_HISTORY, 100 - (int)unread);
		if (clock_steady() >= note_at) {
			log_note("waiting for the watcher to catch up");
			note_at = NEVER;
		}
	}
	progress_clear();
	while (open && !span_ends(buf_span(&line), "\n") &&
	       poll(&reply, 1, (int)timeout) > 0) {
		ssize_t n = read(fd, buf_room(&line, 4096), 4096);

		open = n > 0;
		buf_resize(&line, line.n + (size_t)MAX(n, 0));
	}
	o = json_parse(buf_span(&line), NULL);
	buf_release(&line);
	free(cwd);
	return o;
}

static struct watcher wait_with(const struct settings *settings,
				const char *body)
{
	int fd = socket_connect(settings->state_dir);
	json_object *reply = fd < 0 ? NULL
				    : ask(fd, settings->state_dir, REQUEST_WAIT,
					  span_of(body),
					  QUERY_TIMEOUT + settings->max_delay);
	struct watcher w = { .running = fd >= 0,
			     .answered = reply && !json_get(reply, "error"),
			     .pid = json_int(reply, "pid"),
			     .since = json_int(reply, "since") };

	snprintf(w.backend, sizeof(w.backend), "%s",
		 json_text(reply, "backend").p);
	snprintf(w.backend_note, sizeof(w.backend_note), "%s",
		 json_text(reply, "backend_note").p);
	if (reply && !w.answered)
		log_note("the watcher cannot record: %s",
			 json_text(reply, "error").p);
	json_object_put(reply);
	file_close(fd);
	return w;
}

struct watcher client_wait(const struct settings *settings)
{
	return wait_with(settings, "");
}

struct watcher client_wait_here(const struct settings *settings)
{
	return wait_with(settings, WAIT_HERE);
}

static void unlock(struct client *c)
{
	engine_close(c->engine);
	free(c->engine);
	c->engine = NULL;
	close(c->lock);
}

/*
 * Returns the watcher's reply. If there is no watcher, takes the lock and opens
 * c->engine instead. If both are NULL, it has failed. A request may be sent
 * more than once, which does no harm.
 */
static json_object *delegate(struct client *c, enum request_kind kind,
			     struct span body)
{
	int64_t note_at = clock_steady() + NOTE_AFTER;

	for (int tries = 0; !c->engine;) {
		int fd = socket_connect(c->settings->state_dir);
		json_object *reply = fd < 0 ? NULL
					    : ask(fd, c->settings->state_dir,
						  kind, body, -1);

		file_close(fd);
		if (reply)
			return reply;
		if (fd >= 0 && ++tries > TRIES) {
			error_fault("the watcher hung up without an answer");
			break;
		}
		c->lock = store_lock(c->settings->state_dir);
		if (c->lock >= 0) {
			c->engine = xmalloc(sizeof(*c->engine));
			if (engine_open(c->engine, c->settings, false) < 0)
				unlock(c);
		}
		if (c->lock != STORE_BUSY)
			break;
		if (clock_steady() >= note_at) {
			log_note("waiting for another skilltrail to finish");
			note_at = NEVER;
		}
		poll(NULL, 0, LOCK_PAUSE);
	}
	return NULL;
}

/* Has the request carried out, by the watcher or here, and fills in `r`. */
static int submit(struct client *c, struct daemon_request *r)
{
	json_object *reply = delegate(c, r->kind, r->body);
	char *cwd;
	int rc;

	if (reply) {
		rc = error_raise_encoded(reply);
		r->result = json_object_get(json_get(reply, "result"));
		r->bad_line = json_int(reply, "line");
		json_object_put(reply);
		return rc;
	}
	if (!c->engine)
		return -1;
	r->cwd = cwd = getcwd(NULL, 0);
	rc = request_begin(c->engine, r);
	if (rc == 0)
		rc = engine_pass(c->engine, &r->barrier);
	if (rc == 0)
		rc = request_finish(c->engine, r);
	free(cwd);
	return rc;
}

int client_sync(struct client *c)
{
	struct daemon_request r = { .kind = REQUEST_SYNC,
				    .body = span_of(c->enforced ? SYNC_ENFORCED
								: "") };
	int rc = submit(c, &r);

	if (c->engine) {
		unlock(c);
	} else if (rc == 0 && c->settings->roots.n) {
		struct store *s = store_open_reader(c->settings->state_dir);

		/* The watcher has its own environment and older settings. */
		EACH (root, c->settings->roots)
			if (s && !root_known(s, *root))
				log_note("the watcher does not cover '%s'; "
					 "restart it "
					 "with that root",
					 *root);
		store_close(s);
	}
	json_object_put(r.result);
	return rc;
}

int client_feed(struct client *c, struct span lines, int64_t *bad_line)
{
	struct daemon_request r = { .kind = c->confined ? REQUEST_FEED_CONFINED
							: REQUEST_FEED,
				    .body = lines };
	int rc = submit(c, &r);

	*bad_line = r.bad_line;
	json_object_put(r.result);
	return rc;
}

json_object *client_ask(struct client *c, enum request_kind job,
			json_object *args)
{
	struct daemon_request r = { .kind = job, .body = json_dump(args) };

	submit(c, &r);
	json_object_put(args);
	return r.result;
}

int client_unlock(struct client *c)
{
	int rc = 0;

	if (!c->engine)
		return 0;
	/* A walk marks its roots as seen, so their skills must be recorded. */
	if (c->engine->loaded && c->engine->tracker.walks)
		rc = engine_finish(c->engine);
	unlock(c);
	return rc;
}

int client_run(const struct settings *settings, enum request_kind job,
	       json_object *args, json_object **result)
{
	struct client client = { .settings = settings };
	json_object *o = client_ask(&client, job, args);
	int rc = client_unlock(&client) < 0 || !o ? -1 : 0;

	if (rc == 0 && result)
		*result = o;
	else
		json_object_put(o);
	return rc;
}
