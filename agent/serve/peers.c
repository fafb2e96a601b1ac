#include "agent/serve/peers.h"

#include <poll.h>

#include "scanner/base/clock.h"

#define CROWD (PEERS_MAX / 2)
#define CROWD_PATIENCE SECOND

struct peer {
	struct MHD_Connection *connection;
	int64_t active; /* by the steady clock */
};

void peers_notify(void *context, struct MHD_Connection *c, void **slot,
		  enum MHD_ConnectionNotificationCode code)
{
	struct server *server = context;
	struct peer *peer = *slot;

	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		*slot = peer = xmalloc(sizeof(*peer));
		*peer = (struct peer){ c, clock_steady() };
		PUSH(server->peers, peer);
		return;
	}
	for (size_t i = 0; i < server->peers.n; i++)
		if (server->peers.v[i] == peer)
			server->peers.v[i] = server->peers.v[--server->peers.n];
	free(peer);
}

void peer_touch(struct MHD_Connection *c)
{
	struct peer *peer =
		MHD_get_connection_info(c, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
			->socket_context;

	peer->active = clock_steady();
}

static int socket_of(struct MHD_Connection *c)
{
	return MHD_get_connection_info(c, MHD_CONNECTION_INFO_CONNECTION_FD)
		->connect_fd;
}

bool peer_has_left(struct MHD_Connection *c)
{
	struct pollfd end = { .fd = socket_of(c), .events = POLLRDHUP };

	return poll(&end, 1, 0) > 0;
}

static bool waits_for_us(struct MHD_Connection *c)
{
	return MHD_get_connection_info(c,
				       MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)
		       ->suspended == MHD_YES;
}

bool peers_thin(struct server *server)
{
	int64_t now = clock_steady();

	if (server->peers.n <= CROWD)
		return false;
	EACH (peer, server->peers) {
		struct MHD_Connection *c = (*peer)->connection;

		if (waits_for_us(c))
			(*peer)->active = now;
		else if (now - (*peer)->active > CROWD_PATIENCE)
			shutdown(socket_of(c), SHUT_RDWR);
	}
	return true;
}
