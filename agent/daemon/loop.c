#include "agent/daemon/loop.h"

#include <errno.h>
#include <poll.h>
#include <signal.h>
#include <sys/epoll.h>
#include <sys/signalfd.h>
#include <unistd.h>

#include "agent/daemon/checkpoint_send.h"
#include "agent/daemon/control.h"
#include "agent/daemon/socket.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"
#include "scanner/git/client.h"
#include "scanner/os/privilege.h"

/*
 * A change is shown after a pause, so that its line can name a writer whose
 * record comes late, and so that a burst is shown in one piece.
 */
#define SHOW_PAUSE 750
#define SHOW_WITHIN (5 * SECOND)

#define LOCK_PAUSE 20
#define ROUND_GRACE (5 * SECOND) /* for enforcement, when told to stop */

/* Milliseconds of work after which there may be memory to give back. */
#define TRIM_AFTER 20

struct loop {
	const struct loop_output *output;
	struct engine engine;
	struct control control;
	struct checkpoint_sender sender;
	struct barrier start;
	bool ready;
	int lock, signals, poller;
	int64_t shown, head;	  /* the last entry shown, and the last seen */
	int64_t show_at, show_by; /* by the steady clock */
	int64_t worked; /* milliseconds, since memory was last given back */
};

/* A command that holds the lock will be done soon. A watcher will not. */
static int take_lock(const char *dir)
{
	for (;;) {
		int lock = store_lock(dir), other;

		if (lock != STORE_BUSY)
			return lock;
		other = socket_connect(dir);
		if (other >= 0) {
			close(other);
			return error_invalid(
				"a watcher is already running for '%s'", dir);
		}
		poll(NULL, 0, LOCK_PAUSE);
	}
}

static int catch_signals(void)
{
	struct sigaction hangup;
	sigset_t set;

	signal(SIGPIPE, SIG_IGN);
	sigemptyset(&set);
	sigaddset(&set, SIGINT);
	sigaddset(&set, SIGTERM);
	sigaddset(&set, SIGCONT);
	/* Under nohup it is ignored, and blocking it would undo that. */
	if (sigaction(SIGHUP, NULL, &hangup) == 0 &&
	    hangup.sa_handler != SIG_IGN)
		sigaddset(&set, SIGHUP);
	sigprocmask(SIG_BLOCK, &set, NULL);
	return signalfd(-1, &set, SFD_NONBLOCK | SFD_CLOEXEC);
}

/* Signs, shows and sends off what is new, once its time has come. */
static void publish(struct loop *l, bool now)
{
	struct store *s = l->engine.recorder.store;
	int64_t head = chain_head(s).seq, time = clock_steady();

	if (head > l->head) {
		l->head = head;
		l->show_by = MIN(l->show_by, time + SHOW_WITHIN);
		l->show_at = MIN(l->show_by, time + SHOW_PAUSE);
	}
	if (l->shown < l->head && (now || time >= l->show_at)) {
		struct checkpoint c;
		bool made =
			l->output->checkpoints && checkpoint_make(s, &c) == 0;

		checkpoint_sender_wake(&l->sender);
		progress_clear();
		l->output->entries(l->output->context, s, l->shown,
				   made ? &c : NULL);
		l->shown = l->head;
		l->show_at = l->show_by = NEVER;
	}
}

static void count_item(void *count, void *item)
{
	item_count_add(count, ((const struct skill *)item)->latest.kind);
}

static int turn(struct loop *l)
{
	struct stat lock;
	bool started;
	int rc;

	/* Otherwise a second engine could take a new lock. */
	if ((fstat(l->lock, &lock) == 0 && !lock.st_nlink) ||
	    store_removed(l->engine.recorder.store))
		return error_fault("the store in '%s' has been removed",
				   l->control.state_dir);
	control_read(&l->control);
	rc = engine_turn(&l->engine);
	error_log();
	if (rc < 0)
		log_note("will rescan and try again");
	started = !l->ready && l->engine.loaded &&
		  l->start.state != BARRIER_WAITING;
	if (l->engine.loaded)
		publish(l, started || control_ready(&l->control));
	if (started) {
		struct item_count items = { 0 };

		table_each(&l->engine.recorder.skills, count_item, &items);
		l->output->ready(items);
		/* The last watcher, or `sync`, may have left a head unsent. */
		checkpoint_sender_wake(&l->sender);
	}
	l->ready |= started;
	error_log();
	control_reply(&l->control);
	return 0;
}

/* Returns false once the watcher has been told to stop. */
static bool read_signals(struct loop *l)
{
	struct signalfd_siginfo info;
	bool go_on = true;

	while (read(l->signals, &info, sizeof(info)) > 0)
		if (info.ssi_signo == SIGCONT)
			l->engine.paused = true;
		else
			go_on = false;
	return go_on;
}

/* Goes on answering the enforcer's child, so that its operation can end. */
static void finish_round(struct loop *l)
{
	struct engine *e = &l->engine;
	int64_t until = clock_steady() + ROUND_GRACE;

	e->enforcer.stopping = true;
	while (e->enforcer.running && clock_steady() < until && turn(l) == 0 &&
	       e->enforcer.running)
		engine_wait(e, l->control.poller,
			    MIN(engine_timeout(e), (int)SECOND));
}

static int run(struct loop *l)
{
	int fds[] = { l->signals, l->control.poller }, rc;

	l->poller = epoll_create1(EPOLL_CLOEXEC);
	for (size_t i = 0; i < LEN(fds); i++) {
		struct epoll_event event = { .events = EPOLLIN };

		if (epoll_ctl(l->poller, EPOLL_CTL_ADD, fds[i], &event) < 0)
			return error_errno("cannot wait for events");
	}
	l->shown = l->head = chain_head(l->engine.recorder.store).seq;
	engine_set_barrier(&l->engine, &l->start, UPTO_SESSIONS);
	while (read_signals(l)) {
		int64_t began = clock_steady(), timeout, reader_due;
		int64_t rehearsal_due;

		if (turn(l) < 0)
			return -1;
		rehearsal_due = control_rehearse(&l->control);
		rehearsal_due -= clock_steady();
		timeout = engine_timeout(&l->engine);
		timeout = MIN(timeout, MAX(0, rehearsal_due));
		reader_due = git_client_tidy();
		timeout = MIN(timeout, reader_due);
		if (l->engine.loaded)
			timeout = MIN(timeout,
				      MAX(0, l->show_at - clock_steady()));
		/* Trim seldom: it takes longer than answering a hook. */
		l->worked += clock_steady() - began;
		if (l->worked >= TRIM_AFTER && timeout >= SECOND) {
			recorder_trim_memory();
			l->worked = 0;
		}
		engine_wait(&l->engine, l->poller, (int)timeout);
	}
	finish_round(l);
	rc = engine_finish(&l->engine);
	publish(l, true);
	return rc;
}

int loop_run(const struct settings *settings, const struct loop_output *output)
{
	struct loop l = { .output = output,
			  .poller = -1,
			  .show_at = NEVER,
			  .show_by = NEVER };
	int rc = -1;

	/* In this order, so that only the sender keeps the network. */
	if (checkpoint_sender_start(&l.sender, settings) < 0)
		return -1;
	if (confine_to_unix_sockets() < 0)
		log_note("cannot give up the network: %s", strerror(errno));
	l.lock = take_lock(settings->state_dir);
	if (l.lock < 0)
		goto out;
	l.signals = catch_signals();
	/* Listen before anything slow, so that commands wait for us. */
	if (control_open(&l.control, &l.engine, settings) == 0 &&
	    engine_open(&l.engine, settings, true) == 0)
		rc = run(&l);
	control_close(&l.control);
	engine_close(&l.engine);
	file_close(l.poller);
	file_close(l.signals);
	close(l.lock);
out:
	checkpoint_sender_close(&l.sender);
	return rc;
}
