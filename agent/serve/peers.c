#include "agent/serve/peers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/clock.h"

#define PEERS_CROWDED (PEERS_MAX / 2)
#define CROWDED_IDLE_MAX SECOND
#define DRAIN_TIME (10 * SECOND)

struct peer {
	struct MHD_Connection *connection;
	int64_t active; /* by the steady clock */
	bool refused;
};

static int socket_of(struct MHD_Connection *c)
{
	return MHD_get_connection_info(c, MHD_CONNECTION_INFO_CONNECTION_FD)
		->connect_fd;
}

static struct peer *peer_of(struct MHD_Connection *c)
{
	return MHD_get_connection_info(c, MHD_CONNECTION_INFO_SOCKET_CONTEXT)
		->socket_context;
}

void peers_notify(void *context, struct MHD_Connection *c, void **slot,
		  enum MHD_ConnectionNotificationCode code)
{
	struct server *server = context;
	struct peer *peer = *slot;
	int fd;

	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		*slot = peer = xmalloc(sizeof(*peer));
		*peer = (struct peer){ c, .active = clock_steady() };
		PUSH(server->peers, peer);
		return;
	}
	for (size_t i = 0; i < server->peers.n; i++)
		if (server->peers.v[i] == peer)
			server->peers.v[i] = server->peers.v[--server->peers.n];
	if (peer->refused && server->draining.n < DRAINING_MAX &&
	    (fd = fcntl(socket_of(c), F_DUPFD_CLOEXEC, 0)) >= 0)
		PUSH(server->draining,
		     (struct draining_socket){ fd,
					       clock_steady() + DRAIN_TIME });
	free(peer);
	/* A full libmicrohttpd starts listening again only in its next run. */
	server->pending = true;
}

void peer_mark_active(struct MHD_Connection *c)
{
	peer_of(c)->active = clock_steady();
}

void peer_drain_on_close(struct MHD_Connection *c)
{
	peer_of(c)->refused = true;
}

size_t peers_drain(struct server *server, struct pollfd wait[DRAINING_MAX])
{
	static char discarded[256 * 1024];
	size_t n = 0;

	EACH (it, server->draining) {
		ssize_t got = recv(it->fd, discarded, sizeof(discarded),
				   MSG_DONTWAIT);

		if (!got || (got < 0 && errno != EAGAIN) ||
		    clock_steady() > it->until) {
			close(it->fd);
			continue;
		}
		wait[n] = (struct pollfd){ .fd = it->fd, .events = POLLIN };
		server->draining.v[n++] = *it;
	}
	return server->draining.n = n;
}

bool peer_has_closed(struct MHD_Connection *c)
{
	struct pollfd end = { .fd = socket_of(c), .events = POLLRDHUP };

	return poll(&end, 1, 0) > 0;
}

static bool is_suspended(struct MHD_Connection *c)
{
	return MHD_get_connection_info(c,
				       MHD_CONNECTION_INFO_CONNECTION_SUSPENDED)
		       ->suspended == MHD_YES;
}

bool peers_close_idle(struct server *server)
{
	int64_t now = clock_steady();

	if (server->peers.n <= PEERS_CROWDED)
		return false;
	EACH (peer, server->peers) {
		struct MHD_Connection *c = (*peer)->connection;

		if (is_suspended(c))
			(*peer)->active = now;
		else if (now - (*peer)->active > CROWDED_IDLE_MAX)
			shutdown(socket_of(c), SHUT_RDWR);
	}
	return true;
}
