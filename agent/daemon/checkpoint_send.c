#include "agent/daemon/checkpoint_send.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/file.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/daemon/delivery.h"
#include "agent/store/checkpoint.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/os/child.h"

#define LOCK_FILE "delivery.lock"

/* How long the command may take; and once the watcher has stopped, in all. */
#define TIMEOUT MINUTE
#define GRACE (5 * SECOND)

/* The pause after a failure doubles, between these. */
#define RETRY_MIN (2 * SECOND)
#define RETRY_MAX MINUTE

#define LOOK_EVERY 50
#define OUTPUT_KEPT 300

struct sender {
	const struct settings *settings;
	struct delivery delivery;
	int watcher;	 /* its socket, or -1 once it has stopped */
	bool woken;	 /* since the head was last read */
	int64_t stop_at; /* by the steady clock */
};

/* Waits for the watcher, or for `other`. Returns whether that can be read. */
static bool await(struct sender *s, int other, int64_t timeout)
{
	struct pollfd fds[] = { { .fd = s->watcher, .events = POLLIN },
				{ .fd = other, .events = POLLIN } };
	char bytes[4096];

	if (poll(fds, LEN(fds), (int)timeout) > 0 && fds[0].revents) {
		if (read(s->watcher, bytes, sizeof(bytes)) > 0) {
			s->woken = true;
		} else {
			s->watcher = -1;
			s->stop_at = clock_steady() + GRACE;
		}
	}
	return fds[1].revents;
}

/* Passes on what the command has printed, and keeps the end of it. */
static void relay(int *output, struct buf *tail)
{
	char bytes[65536];
	ssize_t n = read(*output, bytes, sizeof(bytes));

	if (n <= 0) {
		close(*output);
		*output = -1;
		return;
	}
	file_write_fd(STDERR_FILENO, (struct span){ bytes, (size_t)n });
	buf_add(tail, (struct span){ bytes, (size_t)n });
	if (tail->n > OUTPUT_KEPT) {
		memmove(tail->p, tail->p + tail->n - OUTPUT_KEPT, OUTPUT_KEPT);
		buf_resize(tail, OUTPUT_KEPT);
	}
}

/* Returns how the command failed, or NULL. Its last output is in `tail`. */
static char *run_command(struct sender *s, struct span note, struct buf *tail)
{
	int64_t began = clock_steady();
	const char *argv[] = { "sh", "-c", s->settings->checkpoint_command,
			       NULL };
	char *failure = NULL;
	struct child c;
	int status = 0;

	child_init(&c, argv);
	c.program = "/bin/sh";
	c.in = c.out = CHILD_PIPE;
	c.err = CHILD_STDOUT;
	c.detached = true;
	if (child_start(&c) < 0)
		return xformat("could not be started (%s)", strerror(errno));
	/* A note fits in a pipe, so this never waits for the command. */
	file_write_fd(c.in, note);
	close(c.in);
	while (!failure && waitpid(c.pid, &status, WNOHANG) == 0) {
		if (clock_steady() >= MIN(began + TIMEOUT, s->stop_at)) {
			kill(-c.pid, SIGKILL);
			waitpid(c.pid, NULL, WNOHANG);
			failure = xformat(
				"was ended after %lld seconds",
				(long long)((clock_steady() - began) / SECOND));
		} else if (await(s, c.out, LOOK_EVERY)) {
			relay(&c.out, tail);
		}
	}
	if (await(s, c.out, 0))
		relay(&c.out, tail);
	file_close(c.out);
	if (!failure && status)
		failure = xformat("ended with %s %d",
				  WIFEXITED(status) ? "status" : "signal",
				  WIFEXITED(status) ? WEXITSTATUS(status)
						    : WTERMSIG(status));
	return failure;
}

/* As under a unit that has RestrictAddressFamilies=AF_UNIX. */
static bool network_forbidden(void)
{
	int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

	file_close(fd);
	return fd < 0 && errno == EAFNOSUPPORT;
}

/* Returns 1 with a checkpoint, 0 if the head has been delivered, or -1. */
static int next_checkpoint(const struct sender *s, struct checkpoint *c)
{
	struct store *store = store_open_reader(s->settings->state_dir);
	struct head head;
	int rc;

	if (!store)
		return -1;
	head = chain_head(store);
	if (store_failed(store))
		rc = -1;
	else if (delivery_covers(&s->delivery, &head))
		rc = 0;
	else
		rc = checkpoint_make(store, c) < 0 ? -1 : 1;
	store_close(store);
	return rc;
}

/* Returns whether the head is now delivered. */
static bool deliver(struct sender *s)
{
	struct delivery *d = &s->delivery;
	struct buf note = { 0 }, tail = { 0 };
	struct checkpoint c;
	int rc = next_checkpoint(s, &c);
	char *failure;

	if (rc >= 0)
		error_log();
	if (rc == 0)
		return true;
	if (rc < 0) {
		char *cause = error_take_message();

		failure = xformat("was not run: %s", cause);
		free(cause);
	} else {
		checkpoint_note(&note, &c);
		failure = run_command(s, buf_span(&note), &tail);
	}
	if (failure) {
		struct span said = span_trim(buf_span(&tail));

		for (size_t i = 0; i < tail.n; i++)
			if (is_one_of(tail.p[i], "\r\n") || !tail.p[i])
				tail.p[i] = ' ';
		if (!d->failure)
			d->failing_since = clock_now();
		free(d->failure);
		d->failure = xformat("%s%s%.*s", failure, said.n ? ": " : "",
				     (int)said.n, said.p);
		d->offline = network_forbidden();
	} else {
		delivery_release(d);
		*d = (struct delivery){ .head = c.head, .time = clock_now() };
	}
	d->tried = clock_now();
	delivery_write(d, s->settings);
	if (failure)
		log_note("checkpoint_command %s; will try again", failure);
	free(failure);
	buf_release(&note);
	buf_release(&tail);
	return !d->failure;
}

static int open_lock(const char *state_dir, int flags)
{
	char *path = path_join(state_dir, LOCK_FILE);
	int fd = open(path, flags | O_NONBLOCK | O_CLOEXEC, 0600);

	free(path);
	return fd;
}

static void serve(struct sender *s)
{
	int64_t retry_at = NEVER, pause = RETRY_MIN;
	int lock;

	/* A watcher that fails to start never wakes it. */
	while (!s->woken && s->watcher >= 0)
		await(s, -1, -1);
	if (!s->woken)
		return;
	/* The previous watcher's sender may still be delivering. */
	lock = open_lock(s->settings->state_dir, O_RDWR | O_CREAT);
	if (lock < 0 || flock(lock, LOCK_EX) < 0)
		error_errno("cannot lock '%s/" LOCK_FILE "'",
			    s->settings->state_dir);
	delivery_read(&s->delivery, s->settings);
	while (clock_steady() < s->stop_at) {
		bool last = s->watcher < 0;
		int64_t left = retry_at - clock_steady();

		if (!s->woken && !last && left > 0) {
			await(s, -1, retry_at == NEVER ? -1 : left);
			continue;
		}
		s->woken = false;
		if (deliver(s)) {
			retry_at = NEVER;
			pause = RETRY_MIN;
		} else {
			retry_at = clock_steady() + pause;
			pause = MIN(2 * pause, RETRY_MAX);
		}
		if (last)
			break;
		/* Any command that outlived being killed. */
		while (waitpid(-1, NULL, WNOHANG) > 0)
			continue;
	}
}

/* It ends with the watcher, and not by the signals that are meant for that. */
static _Noreturn void become_sender(const struct settings *settings, int socket)
{
	static const int ignored[] = { SIGHUP, SIGINT, SIGPIPE, SIGTERM,
				       SIGXFSZ };
	struct sender s = { .settings = settings,
			    .watcher = STDIN_FILENO,
			    .stop_at = NEVER };

	for (size_t i = 0; i < LEN(ignored); i++)
		signal(ignored[i], SIG_IGN);
	signal(SIGCHLD, SIG_DFL);
	prctl(PR_SET_NAME, "skilltrail-send");
	/* The command is to get none of the watcher's privileges. */
	prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);
	dup2(socket, STDIN_FILENO);
	dup2(STDERR_FILENO, STDOUT_FILENO);
	/* The watcher's descriptors include its fanotify group. */
	closefrom(STDERR_FILENO + 1);
	serve(&s);
	_exit(0);
}

int checkpoint_sender_start(struct checkpoint_sender *c,
			    const struct settings *s)
{
	int ends[2] = { -1, -1 };
	pid_t child = -1;

	c->socket = -1;
	if (!s->checkpoint_command)
		return 0;
	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) == 0)
		child = fork();
	if (child == 0)
		become_sender(s, ends[1]);
	file_close(ends[1]);
	if (child < 0) {
		file_close(ends[0]);
		return error_errno("cannot start a process for "
				   "checkpoint_command");
	}
	c->socket = ends[0];
	return 0;
}

/* If the socket is full, the process has been woken already. */
void checkpoint_sender_wake(struct checkpoint_sender *c)
{
	if (c->socket < 0 ||
	    send(c->socket, "", 1, MSG_DONTWAIT | MSG_NOSIGNAL) > 0 ||
	    errno == EAGAIN)
		return;
	log_note("the process that runs checkpoint_command has ended; restart "
		 "the watcher");
	checkpoint_sender_close(c);
}

void checkpoint_sender_close(struct checkpoint_sender *c)
{
	file_close(c->socket);
	c->socket = -1;
}

bool checkpoint_sender_running(const char *state_dir)
{
	int lock = open_lock(state_dir, O_RDONLY);
	bool held = lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) < 0 &&
		    errno == EWOULDBLOCK;

	file_close(lock);
	return held;
}
