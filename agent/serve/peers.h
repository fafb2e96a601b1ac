/* Open connections. When there are many, the idle ones make room. */
#ifndef SERVE_PEERS_H
#define SERVE_PEERS_H

#include "agent/serve/server.h"

#define PEERS_MAX 512

/* For MHD_OPTION_NOTIFY_CONNECTION. The context is the server. */
void peers_notify(void *context, struct MHD_Connection *c, void **slot,
		  enum MHD_ConnectionNotificationCode code);

/* It has just sent or been sent something that counts. */
void peer_touch(struct MHD_Connection *c);
bool peer_has_left(struct MHD_Connection *c);

/* Returns true if it should be called again soon. */
bool peers_thin(struct server *server);

#endif
