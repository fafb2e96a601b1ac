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

#include "agent/store/checkpoint.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/json.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"
#include "scanner/os/child.h"

#define LOCK_FILE "delivery.lock"
#define DELIVERY_FILE "delivery.json"
#define DELIVERY_MAX 65536

/* Limits on one command, and on the sender once the watcher has stopped. */
#define TIMEOUT MINUTE
#define GRACE (5 * SECOND)

/* The pause after a failure doubles, between these. */
#define RETRY_MIN (2 * SECOND)
#define RETRY_MAX MINUTE

#define CHECK_EVERY 50	/* milliseconds, whether the command has ended */
#define OUTPUT_KEPT 300 /* bytes, for the message about a failure */

struct sender {
	const struct settings *settings;
	struct delivery delivery;
	int watcher;	 /* its socket, or -1 once it has stopped */
	bool woken;	 /* since the head was last read */
	int64_t stop_at; /* by the steady clock */
};

/* Only a hash of the command is stored, since it may hold a password. */
static struct digest_text command_digest(const struct settings *s)
{
	struct digest hash = digest_of(span_of(s->checkpoint_command));

	return digest_hex(&hash);
}

void delivery_read(struct delivery *d, const struct settings *s)
{
	char *path = path_join(s->state_dir, DELIVERY_FILE);
	struct buf text = { 0 };
	json_object *o = NULL;

	*d = (struct delivery){ 0 };
	if (file_read(path, &text, DELIVERY_MAX) == 0)
		o = json_parse(buf_span(&text), NULL);
	if (span_is(json_text(o, "command"), command_digest(s).s)) {
		d->head.seq = json_int(o, "seq");
		digest_from_hex(json_text(o, "hash"), &d->head.hash);
		d->time = json_int(o, "time");
		d->tried = json_int(o, "tried");
		if (json_text(o, "failure").n)
			d->failure = span_dup(json_text(o, "failure"));
		d->failing_since = json_int(o, "failing_since");
		d->offline = json_true(o, "offline");
	}
	json_object_put(o);
	buf_release(&text);
	free(path);
}

static void delivery_write(const struct delivery *d, const struct settings *s)
{
	char *path = path_join(s->state_dir, DELIVERY_FILE);
	json_object *o = json_object_new_object();

	json_set_str(o, "command", command_digest(s).s);
	json_set_int(o, "seq", d->head.seq);
	json_set_str(o, "hash", digest_hex(&d->head.hash).s);
	json_set_int(o, "time", d->time);
	json_set_int(o, "tried", d->tried);
	json_set_str(o, "failure", d->failure);
	json_set_int(o, "failing_since", d->failing_since);
	json_set_bool(o, "offline", d->offline);
	if (file_replace(path, json_dump(o), 0600) < 0)
		error_errno("cannot write '%s'", path);
	json_object_put(o);
	free(path);
}

void delivery_release(struct delivery *d)
{
	free(d->failure);
	*d = (struct delivery){ 0 };
}

bool delivery_covers(const struct delivery *d, const struct head *head)
{
	return !head->seq || digest_eq(&d->head.hash, &head->hash);
}

/* Waits for the watcher or `other`. Returns whether `other` is readable. */
static bool wait_for(struct sender *s, int other, int64_t timeout)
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
static void forward_output(int *output, struct buf *tail)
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
		} else if (wait_for(s, c.out, CHECK_EVERY)) {
			forward_output(&c.out, tail);
		}
	}
	if (wait_for(s, c.out, 0))
		forward_output(&c.out, tail);
	file_close(c.out);
	if (!failure && status)
		failure = xformat("ended with %s %d",
				  WIFEXITED(status) ? "status" : "signal",
				  WIFEXITED(status) ? WEXITSTATUS(status)
						    : WTERMSIG(status));
	return failure;
}

/* Returns whether the head is now delivered. */
static bool deliver(struct sender *s)
{
	struct delivery *d = &s->delivery;
	struct buf note = { 0 }, tail = { 0 };
	struct store *store = store_open_reader(s->settings->state_dir);
	bool covered = false, made = false;
	struct checkpoint c;
	char *failure;

	if (store) {
		struct head head = chain_head(store);

		covered = !store_failed(store) && delivery_covers(d, &head);
		made = !store_failed(store) && !covered &&
		       checkpoint_make(store, &c) >= 0;
		store_close(store);
	}
	if (covered || made)
		error_log();
	if (covered)
		return true;
	if (made) {
		checkpoint_note(&note, &c);
		failure = run_command(s, buf_span(&note), &tail);
	} else {
		char *cause = error_take_message();

		failure = xformat("was not run: %s", cause);
		free(cause);
	}
	if (failure) {
		struct span output = span_trim(buf_span(&tail));
		int probe = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);

		/* As under a unit that has RestrictAddressFamilies=AF_UNIX. */
		d->offline = probe < 0 && errno == EAFNOSUPPORT;
		file_close(probe);
		for (size_t i = 0; i < tail.n; i++)
			if (is_one_of(tail.p[i], "\r\n") || !tail.p[i])
				tail.p[i] = ' ';
		if (!d->failure)
			d->failing_since = clock_now();
		free(d->failure);
		d->failure = xformat("%s%s%.*s", failure, output.n ? ": " : "",
				     (int)output.n, output.p);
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

	/* A watcher that fails to start never wakes the sender. */
	while (!s->woken && s->watcher >= 0)
		wait_for(s, -1, -1);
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
			wait_for(s, -1, retry_at == NEVER ? -1 : left);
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
		/* Reap any command that was slow to die when killed. */
		while (waitpid(-1, NULL, WNOHANG) > 0)
			continue;
	}
}

/* The sender ends when its socket closes, and ignores the watcher's signals. */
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
	bool locked = lock >= 0 && flock(lock, LOCK_SH | LOCK_NB) < 0 &&
		      errno == EWOULDBLOCK;

	file_close(lock);
	return locked;
}
