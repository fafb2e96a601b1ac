#include "agent/serve/peers.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "scanner/base/clock.h"

#define CROWD (PEERS_MAX / 2)
#define CROWD_PATIENCE SECOND
#define DRAINING_SOCKET_PATIENCE (10 * SECOND)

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

static void keep_open(struct server *server, struct MHD_Connection *c)
{
	int fd = fcntl(socket_of(c), F_DUPFD_CLOEXEC, 0);

	if (fd >= 0)
		PUSH(server->draining,
		     (struct draining_socket){
			     fd, clock_steady() + DRAINING_SOCKET_PATIENCE });
}

void peers_notify(void *context, struct MHD_Connection *c, void **slot,
		  enum MHD_ConnectionNotificationCode code)
{
	struct server *server = context;
	struct peer *peer = *slot;

	if (code == MHD_CONNECTION_NOTIFY_STARTED) {
		*slot = peer = xmalloc(sizeof(*peer));
		*peer = (struct peer){ c, .active = clock_steady() };
		PUSH(server->peers, peer);
		return;
	}
	for (size_t i = 0; i < server->peers.n; i++)
		if (server->peers.v[i] == peer)
			server->peers.v[i] = server->peers.v[--server->peers.n];
	if (peer->refused && server->draining.n < DRAINING_MAX)
		keep_open(server, c);
	free(peer);
	/* If it was full, it listens again only in its next run. */
	server->pending = true;
}

void peer_touch(struct MHD_Connection *c)
{
	peer_of(c)->active = clock_steady();
}

void peer_see_out(struct MHD_Connection *c)
{
	peer_of(c)->refused = true;
}

size_t peers_drain(struct server *server, struct pollfd wait[DRAINING_MAX])
{
	static char waste[256 * 1024];
	size_t n = 0;

	EACH (it, server->draining) {
		ssize_t got = recv(it->fd, waste, sizeof(waste), MSG_DONTWAIT);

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
