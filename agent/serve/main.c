/* skilltrail-serve, which `skilltrail serve` runs. See skilltrail-api(7). */
#include <fcntl.h>
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "agent/attribute/task.h"
#include "agent/config/settings.h"
#include "agent/serve/http.h"
#include "agent/serve/peers.h"
#include "agent/serve/stream.h"
#include "agent/store/api_key.h"
#include "agent/store/verify_worker.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/git/client.h"

#define PORT 7483
#define IDLE_SECONDS 30
#define HEADERS_BYTES (64 * (size_t)1024)
/* Milliseconds between turns, while something needs polling. */
#define TICK 200

static int parse_port(int argc, char **argv, int64_t *port)
{
	if (argc == 1)
		return 0;
	if (argc != 3 || !str_eq(argv[1], "--port"))
		return error_invalid("usage: skilltrail serve [--port N]");
	if (!span_number(span_of(argv[2]), port) || *port > UINT16_MAX)
		return error_invalid(
			"--port takes a number up to 65535, not '%s'", argv[2]);
	return 0;
}

/* Sets `port` to the port in use, which the kernel picks if it was 0. */
static int listen_on(int64_t *port)
{
	struct sockaddr_in at = { .sin_family = AF_INET,
				  .sin_port = htons((uint16_t)*port),
				  .sin_addr.s_addr = htonl(INADDR_LOOPBACK) };
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	socklen_t size = sizeof(at);
	int on = 1;

	if (fd < 0 ||
	    setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on)) < 0 ||
	    bind(fd, (struct sockaddr *)&at, size) < 0 ||
	    listen(fd, SOMAXCONN) < 0 ||
	    getsockname(fd, (struct sockaddr *)&at, &size) < 0) {
		file_close(fd);
		return error_errno("cannot listen on 127.0.0.1:%d", (int)*port);
	}
	*port = ntohs(at.sin_port);
	return fd;
}

static int catch_signals(void)
{
	struct sigaction hangup;
	sigset_t set;
	int fd;

	/* If the parent left SIGCHLD ignored, it would never arrive. */
	signal(SIGCHLD, SIG_DFL);
	sigemptyset(&set);
	sigaddset(&set, SIGCHLD);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	/* Not ignored, since the workers' children would inherit that. */
	sigaddset(&set, SIGPIPE);
	/* Under nohup SIGHUP is ignored, and blocking it would undo that. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 &&
	    hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK);
	return fd < 0 ? error_errno("cannot catch signals") : fd;
}

/* A %2F in a skill's path is no slash, so decoding comes after routing. */
static size_t keep_escapes(void *context, struct MHD_Connection *c, char *text)
{
	(void)context;
	(void)c;
	return strlen(text);
}

static void read_signals(struct server *server, int fd)
{
	struct signalfd_siginfo info;

	while (read(fd, &info, sizeof(info)) == sizeof(info)) {
		if (info.ssi_signo == SIGCHLD || info.ssi_signo == SIGPIPE)
			continue;
		/* The workers have their own sessions, and outlive us. */
		if (server->stopping)
			_exit(2);
		server->stopping = true;
		if (server->calls.n)
			log_note("finishing the requests that are under way");
	}
}

static int poll_timeout(struct MHD_Daemon *daemon, bool ticking)
{
	MHD_UNSIGNED_LONG_LONG due;

	if (MHD_get_timeout(daemon, &due) != MHD_YES)
		return ticking ? TICK : -1;
	return (int)MIN(due, ticking ? TICK : IDLE_SECONDS * 1000U);
}

static void loop(struct server *server, struct MHD_Daemon *daemon, int signals)
{
	struct pollfd ready[2 + DRAINING_MAX] = {
		{ MHD_get_daemon_info(daemon, MHD_DAEMON_INFO_EPOLL_FD)
			  ->epoll_fd,
		  POLLIN, 0 },
		{ signals, POLLIN, 0 },
	};

	do {
		size_t draining = peers_drain(server, ready + 2);
		bool ticking = peers_close_idle(server) || draining ||
			       server->streams.n;

		poll(ready, 2 + draining,
		     server->pending ? 0 : poll_timeout(daemon, ticking));
		server->pending = false;
		read_signals(server, signals);
		MHD_run(daemon);
		http_poll_workers(server);
		error_log();
		streams_poll(server);
	} while (!server->stopping || server->calls.n);
	/* Sends the last answers. Any new request is refused. */
	MHD_run(daemon);
	http_poll_workers(server);
	error_log();
}

static int serve(const struct settings *settings, int64_t port)
{
	struct server server = { .state_dir = settings->state_dir };
	struct MHD_Daemon *daemon;
	int signals, listener;
	char *token;

	if ((signals = catch_signals()) < 0 ||
	    (listener = listen_on(&port)) < 0)
		return -1;
	daemon = MHD_start_daemon(
		MHD_USE_EPOLL | MHD_ALLOW_SUSPEND_RESUME, 0, NULL, NULL,
		http_step, &server, MHD_OPTION_LISTEN_SOCKET, listener,
		MHD_OPTION_CONNECTION_LIMIT, (unsigned)PEERS_MAX,
		MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
		MHD_OPTION_CONNECTION_MEMORY_LIMIT, HEADERS_BYTES,
		MHD_OPTION_UNESCAPE_CALLBACK, keep_escapes, NULL,
		MHD_OPTION_NOTIFY_CONNECTION, peers_notify, &server,
		MHD_OPTION_NOTIFY_COMPLETED, http_end, &server, MHD_OPTION_END);
	if (!daemon)
		return error_errno("cannot start the server");
	token = api_token_make();
	server.link = digest_of(span_of(token));
	if (isatty(STDERR_FILENO))
		log_note("this link opens the dashboard, with read access, "
			 "until you stop the server");
	printf("http://127.0.0.1:%d/#token=%s\n", (int)port, token);
	fflush(stdout);
	free(token);
	loop(&server, daemon, signals);
	MHD_stop_daemon(daemon);
	free(server.peers.v);
	free(server.draining.v);
	free(server.calls.v);
	free(server.streams.v);
	return 0;
}

int main(int argc, char **argv)
{
	struct settings settings = { 0 };
	int64_t port = PORT;
	bool failed;

	git_client_init(argv[0]);
	if (str_eq(argv[0], WORKER_NAME))
		return task_main();
	if (str_eq(argv[0], VERIFY_WORKER_NAME))
		return verify_worker_main();
	/* A worker redirects descriptors 0 and 1, so 0 to 2 must be taken. */
	for (int fd = 0; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_RDWR) < 0)
			return 2;
	failed = parse_port(argc, argv, &port) < 0 ||
		 settings_load(&settings) < 0 || serve(&settings, port) < 0;
	error_log();
	settings_release(&settings);
	return failed ? 2 : 0;
}
