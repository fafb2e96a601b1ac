#include "agent/attribute/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <unistd.h>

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

	/* If the other end has gone, the next read tells. */
	for (size_t i = 0; i < LEN(parts); i++)
		while (parts[i].n) {
			ssize_t n =
				send(fd, parts[i].p, parts[i].n, MSG_NOSIGNAL);

			if (n < 0 && errno != EINTR)
				return;
			parts[i] = span_skip(parts[i], (size_t)MAX(n, 0));
		}
}

/* Moves a message out of `in`, if all of one has come. */
static bool take_message(struct buf *in, struct message *m)
{
	struct span rest = span_skip(buf_span(in), sizeof(struct frame));
	struct frame frame;

	if (in->n < sizeof(frame))
		return false;
	memcpy(&frame, in->p, sizeof(frame));
	if (rest.n < frame.head + frame.bytes)
		return false;
	*m = (struct message){ .head = json_parse(span_take(rest, frame.head),
						  NULL) };
	buf_add(&m->bytes, span_skip(rest, frame.head));
	buf_release(in);
	return true;
}

static int receive_message(int fd, int flags, struct buf *in, struct message *m)
{
	while (!take_message(in, m)) {
		ssize_t n = recv(fd, buf_room(in, CHUNK), CHUNK, flags);

		if (n < 0 && errno == EAGAIN)
			return 0;
		if (n == 0 || (n < 0 && errno != EINTR))
			return -1;
		buf_resize(in, in->n + (size_t)MAX(n, 0));
	}
	return 1;
}

/* A signal to the whole group is for the parent, which then ends the worker. */
static pid_t spawn(int socket)
{
	struct child c;
	sigset_t blocked;

	sigemptyset(&blocked);
	sigaddset(&blocked, SIGHUP);
	sigaddset(&blocked, SIGINT);
	sigaddset(&blocked, SIGTERM);
	child_init(&c, ARGV(WORKER_NAME));
	c.program = "/proc/self/exe";
	c.in = c.out = socket;
	c.blocked = &blocked;
	return child_start(&c) < 0 ? -1 : c.pid;
}

static int start(struct review_worker *w, int poller)
{
	struct epoll_event event = { .events = EPOLLIN };
	pid_t pid = -1;
	int fds[2];

	if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, fds) < 0)
		return -1;
	if (epoll_ctl(poller, EPOLL_CTL_ADD, fds[0], &event) == 0)
		pid = spawn(fds[1]);
	file_close(fds[1]);
	if (pid < 0)
		file_close(fds[0]);
	else
		*w = (struct review_worker){ pid, fds[0], poller, { 0 } };
	return pid < 0 ? -1 : 0;
}

int worker_send(struct review_worker *w, int poller, const struct message *m)
{
	if (!w->pid && start(w, poller) < 0)
		return -1;
	send_message(w->fd, m);
	return 0;
}

int worker_receive(struct review_worker *w, struct message *m)
{
	return receive_message(w->fd, MSG_DONTWAIT, &w->in, m);
}

int worker_stop(struct review_worker *w, bool kill_it)
{
	int status;

	if (!w->pid)
		return 0;
	if (kill_it)
		kill(w->pid, SIGKILL);
	/* Closing would not do while a child that was just forked has it. */
	epoll_ctl(w->poller, EPOLL_CTL_DEL, w->fd, NULL);
	shutdown(w->fd, SHUT_RDWR);
	close(w->fd);
	status = child_wait(w->pid);
	buf_release(&w->in);
	*w = (struct review_worker){ 0 };
	return status;
}

/* Where memory runs out, the kernel should take the worker and no other. */
static void volunteer(void)
{
	int fd = open("/proc/self/oom_score_adj", O_WRONLY | O_CLOEXEC);

	if (fd >= 0)
		file_write_fd(fd, span_of("1000"));
	file_close(fd);
}

void worker_serve(worker_fn *fn, void *context)
{
	struct message request;
	struct buf in = { 0 };

	prctl(PR_SET_NAME, WORKER_NAME);
	prctl(PR_SET_PDEATHSIG, SIGKILL);
	volunteer();
	while (receive_message(STDIN_FILENO, 0, &in, &request) > 0) {
		struct message reply = { json_object_new_object(), { 0 } };

		fn(context, &request, &reply);
		send_message(STDOUT_FILENO, &reply);
		message_release(&request);
		message_release(&reply);
	}
	buf_release(&in);
}
