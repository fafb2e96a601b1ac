/* Open connections. When there are many, the idle ones are closed. */
#ifndef SERVE_PEERS_H
#define SERVE_PEERS_H

#include <poll.h>

#include "agent/serve/server.h"

#define PEERS_MAX 512
#define DRAINING_MAX 64

/* For MHD_OPTION_NOTIFY_CONNECTION. The context is the server. */
void peers_notify(void *context, struct MHD_Connection *c, void **slot,
		  enum MHD_ConnectionNotificationCode code);

/* Notes progress on a request or a stream, so the connection is not idle. */
void peer_mark_active(struct MHD_Connection *c);
bool peer_has_closed(struct MHD_Connection *c);

/*
 * For a request that is refused before its body has come. Closing at once would
 * reset the connection, and a client that reads only after sending would lose
 * the answer.
 */
void peer_drain_on_close(struct MHD_Connection *c);

/* Discards what refused clients still send. Returns the count put in `wait`. */
size_t peers_drain(struct server *server, struct pollfd wait[DRAINING_MAX]);

/* Returns true while there are many connections: call it again soon. */
bool peers_close_idle(struct server *server);

#endif
