#include "agent/daemon/socket.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define SOCKET_FILE "control"

/* Goes through the folder's descriptor, since its path may not fit sun_path. */
static int attach(const char *state_dir, bool listening)
{
	struct sockaddr_un address = { .sun_family = AF_UNIX };
	const struct sockaddr *generic = (const struct sockaddr *)&address;
	int dir = open(state_dir, O_PATH | O_DIRECTORY | O_CLOEXEC);
	int flags =
		SOCK_STREAM | SOCK_CLOEXEC | (listening ? SOCK_NONBLOCK : 0);
	int fd = dir < 0 ? -1 : socket(AF_UNIX, flags, 0);

	snprintf(address.sun_path, sizeof(address.sun_path),
		 "/proc/self/fd/%d/" SOCKET_FILE, dir);
	if (fd >= 0 &&
	    (listening ? fchmod(fd, 0600) < 0 ||
				 bind(fd, generic, sizeof(address)) < 0 ||
				 listen(fd, SOMAXCONN) < 0
		       : connect(fd, generic, sizeof(address)) < 0)) {
		file_close(fd);
		fd = -1;
	}
	file_close(dir);
	return fd;
}

int socket_listen(const char *state_dir)
{
	socket_remove(state_dir);
	return attach(state_dir, true);
}

int socket_accept(int listener)
{
	int fd = accept4(listener, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
	struct ucred peer = { 0 };
	socklen_t size = sizeof(peer);

	if (fd < 0 ||
	    (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
	     (peer.uid == geteuid() || peer.uid == 0)))
		return fd;
	close(fd);
	errno = EACCES;
	return -1;
}

int socket_connect(const char *state_dir)
{
	return attach(state_dir, false);
}

void socket_remove(const char *state_dir)
{
	char *path = path_join(state_dir, SOCKET_FILE);

	unlink(path);
	free(path);
}
