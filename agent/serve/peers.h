/* Open connections. When there are many, the idle ones make room. */
#ifndef SERVE_PEERS_H
#define SERVE_PEERS_H

#include <poll.h>

#include "agent/serve/server.h"

#define PEERS_MAX 512
#define DRAINING_MAX 64

/* For MHD_OPTION_NOTIFY_CONNECTION. The context is the server. */
void peers_notify(void *context, struct MHD_Connection *c, void **slot,
		  enum MHD_ConnectionNotificationCode code);

/* It has just sent or been sent something that counts. */
void peer_touch(struct MHD_Connection *c);
bool peer_has_left(struct MHD_Connection *c);

/*
 * It is answered before its body has come. To close on it would reset the
 * connection, and a client that reads only after sending would lose the answer.
 */
void peer_see_out(struct MHD_Connection *c);

/* Discards what those are still sending. Returns how many are put in `wait`. */
size_t peers_drain(struct server *server, struct pollfd wait[DRAINING_MAX]);

/* Returns true if it should be called again soon. */
bool peers_thin(struct server *server);

#endif
