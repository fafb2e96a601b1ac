/*
 * The watcher's socket, with a real engine and store behind it. A request can
 * name any file, so fuzz only in the sandbox that run.sh makes.
 */
#include "agent/daemon/socket.h"

#include <errno.h>
#include <sys/socket.h>
#include <unistd.h>

#include "agent/daemon/control.h"
#include "scanner/base/file.h"
#include "tests/fuzz/fuzz.h"

/* The socket takes this much without a reader. */
#define REQUEST_MAX 65536

static struct settings settings;
static struct engine engine;
static struct control control;

static void start(void)
{
	REQUIRE(settings_load(&settings) == 0);
	REQUIRE(store_lock(settings.state_dir) >= 0);
	REQUIRE(control_open(&control, &engine, &settings) == 0);
	REQUIRE(engine_open(&engine, &settings, false) == 0);
	REQUIRE(engine_finish(&engine) == 0);
}

/* Returns the reply, or NULL if the watcher hung up without one. */
static json_object *converse(struct span request)
{
	int fd = socket_connect(settings.state_dir);
	struct buf reply = { 0 };
	json_object *o;
	ssize_t n;

	REQUIRE(fd >= 0 && file_write_fd(fd, request) == 0);
	control_read(&control);
	control_read(&control);
	/* End the input, so that an incomplete request is hung up on. */
	if (!engine.barriers.n)
		shutdown(fd, SHUT_WR);
	do {
		if (engine.barriers.n || !engine.loaded)
			engine_turn(&engine);
		control_reply(&control);
		control_read(&control);
		n = recv(fd, buf_room(&reply, 4096), 4096, MSG_DONTWAIT);
		buf_resize(&reply, reply.n + (size_t)MAX(n, 0));
	} while ((n > 0 || (n < 0 && errno == EAGAIN)) &&
		 !span_ends(buf_span(&reply), "\n"));
	close(fd);
	control_read(&control);
	REQUIRE(!control.peers.n);
	o = json_parse(buf_span(&reply), NULL);
	REQUIRE(o || !reply.n);
	buf_release(&reply);
	return o;
}

/* Whatever one client sends, the next is served. */
void fuzz_socket(struct span in)
{
	json_object *reply;

	if (!control.engine)
		start();
	json_object_put(converse(span_take(in, REQUEST_MAX)));
	reply = converse(span_of("{\"do\":\"wait\"}\n"));
	REQUIRE(reply && !json_get(reply, "error"));
	json_object_put(reply);
}
