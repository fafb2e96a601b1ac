#include "scanner/os/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/table.h"
#include "scanner/os/child.h"

#define CHUNK (256 * (size_t)1024)

/* The lengths of the two parts that follow. Both ends are one program. */
struct frame {
	size_t head, bytes;
};

void message_release(struct message *m)
{
	json_object_put(m->head);
	buf_release(&m->bytes);
	m->head = NULL;
}

static void send_message(int fd, const struct message *m)
{
	struct span head = json_dump(m->head);
	struct frame frame = { head.n, m->bytes.n };
	struct span parts[] = { KEY(frame), head, buf_span(&m->bytes) };

	/* If the other end has gone, the next read shows it. */
	for (size_t i = 0; i < LEN(parts); i++)
		if (!file_send(fd, parts[i]))
			return;
}

static int receive_message(int fd, int flags, struct buf *in, struct message *m)
{
	struct frame frame = { 0 };
	struct span rest;

	for (;;) {
		ssize_t n;

		if (in->n >= sizeof(frame))
			memcpy(&frame, in->p, sizeof(frame));
		if (in->n >= sizeof(frame) + frame.head + frame.bytes)
			break;
		n = recv(fd, buf_room(in, CHUNK), CHUNK, flags);
		if (n < 0 && errno == EAGAIN)
			return 0;
		if (n == 0 || (n < 0 && errno != EINTR))
			return -1;
		buf_resize(in, in->n + (size_t)MAX(n, 0));
	}
	rest = span_skip(buf_span(in), sizeof(frame));
	*m = (struct message){ .head = json_parse(span_take(rest, frame.head),
						  NULL) };
	buf_add(&m->bytes, span_skip(rest, frame.head));
	buf_release(in);
	return 1;
}

static int start(struct worker_process *w, const char *name, int poller)
{
	struct epoll_event event = { .events = EPOLLIN };
	struct child c;
	sigset_t blocked;
	int fds[2], rc = -1;

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
		return -1;
	/* A signal to the group is for the parent, which ends the worker. */
	sigemptyset(&blocked);
	sigaddset(&blocked, SIGHUP);
	sigaddset(&blocked, SIGINT);
	sigaddset(&blocked, SIGTERM);
	child_init(&c, ARGV(name));
	c.program = "/proc/self/exe";
	c.in = c.out = fds[1];
	c.blocked = &blocked;
	if (poller < 0 || epoll_ctl(poller, EPOLL_CTL_ADD, fds[0], &event) == 0)
		rc = child_start(&c);
	file_close(fds[1]);
	if (rc < 0)
		file_close(fds[0]);
	else
		*w = (struct worker_process){ c.pid, fds[0], poller, { 0 } };
	return rc;
}

int worker_send(struct worker_process *w, const char *name, int poller,
		const struct message *m)
{
	if (!w->pid && start(w, name, poller) < 0)
		return -1;
	send_message(w->fd, m);
	return 0;
}

int worker_receive(struct worker_process *w, struct message *m)
{
	return receive_message(w->fd, MSG_DONTWAIT, &w->in, m);
}

int worker_await(struct worker_process *w, struct message *m, int64_t timeout)
{
	struct pollfd reply = { w->fd, POLLIN, 0 };
	int64_t deadline = clock_steady() + timeout;
	int rc = 0;

	for (; !rc && timeout > 0; timeout = deadline - clock_steady()) {
		poll(&reply, 1, (int)timeout);
		rc = worker_receive(w, m);
	}
	return rc;
}

int worker_stop(struct worker_process *w, bool kill_it)
{
	int status;

	if (!w->pid)
		return 0;
	if (kill_it)
		kill(w->pid, SIGKILL);
	/* close(2) is not enough while a newly forked child has a copy. */
	if (w->poller >= 0)
		epoll_ctl(w->poller, EPOLL_CTL_DEL, w->fd, NULL);
	shutdown(w->fd, SHUT_RDWR);
	close(w->fd);
	status = child_wait(w->pid);
	buf_release(&w->in);
	*w = (struct worker_process){ 0 };
	return status;
}

void worker_serve(const char *name, worker_fn *fn, void *context)
{
	int oom = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);
	struct message request;
	struct buf in = { 0 };

	prctl(PR_SET_NAME, name);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	/* If memory runs out, the kernel should kill the worker first. */
	if (oom >= 0)
		file_write_fd(oom, span_of("1000"));
	file_close(oom);
	while (receive_message(STDIN_FILENO, 0, &in, &request) > 0) {
		struct message reply = { json_object_new_object(), { 0 } };

		fn(context, &request, &reply);
		send_message(STDOUT_FILENO, &reply);
		message_release(&request);
		message_release(&reply);
	}
	buf_release(&in);
}
