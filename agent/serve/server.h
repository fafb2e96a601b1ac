/* What the parts of the server share. They all run in one thread. */
#ifndef SERVE_SERVER_H
#define SERVE_SERVER_H

#include <microhttpd.h>

#include "agent/serve/request.h"

struct server {
	const char *state_dir;
	struct digest link; /* the hash of the token in the printed link */
	VEC(struct peer *) peers;
	VEC(struct draining_socket {
		int fd;
		int64_t until; /* by the steady clock */
	}) draining;
	/* Requests that wait for a worker or have one, oldest first. */
	VEC(struct http_exchange *) calls;
	VEC(struct stream *) streams;
	size_t buffered; /* bytes of bodies */
	int64_t polled;	 /* when streams_poll() last read the chain */
	bool pending;	 /* libmicrohttpd has work that epoll does not show */
	bool stopping;
};

#endif
