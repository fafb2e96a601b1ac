#include "agent/upkeep/courier.h"

#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"

/* How long the command may take, and how long to wait after it has failed. */
#define PATIENCE MINUTE
#define LOOK_EVERY 250
#define NOT_RUN 127

/* It gets none of the watcher's signal settings, descriptors or privileges. */
static _Noreturn void become(const char *command, int input)
{
	sigset_t none;

	sigemptyset(&none);
	sigprocmask(SIG_SETMASK, &none, NULL);
	signal(SIGPIPE, SIG_DFL);
	signal(SIGXFSZ, SIG_DFL);
	prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);
	if (setsid() >= 0 && dup2(input, STDIN_FILENO) >= 0 &&
	    dup2(STDERR_FILENO, STDOUT_FILENO) >= 0) {
		closefrom(STDERR_FILENO + 1);
		execl("/bin/sh", "sh", "-c", command, (char *)NULL);
	}
	_exit(NOT_RUN);
}

/* A note fits in a pipe, so it is there before the command starts. */
static void start(struct courier *c)
{
	int ends[2] = { -1, -1 };
	pid_t child = -1;

	if (pipe2(ends, O_CLOEXEC) == 0 &&
	    file_write_fd(ends[1], buf_span(&c->note)) == 0)
		child = fork();
	if (child == 0)
		become(c->command, ends[0]);
	if (child < 0)
		log_errno("cannot start checkpoint_command");
	file_close(ends[0]);
	file_close(ends[1]);
	c->child = MAX(child, 0);
	c->unsent = child < 0;
	c->due = clock_steady() + PATIENCE;
}

static void reap(struct courier *c)
{
	int status = 0;

	if (waitpid(c->child, &status, WNOHANG) == 0) {
		if (clock_steady() >= c->due) {
			log_note("checkpoint_command has taken over a minute");
			kill(-c->child, SIGKILL);
			c->due = NEVER;
		}
		return;
	}
	c->child = 0;
	c->due = status && !c->unsent ? clock_steady() + PATIENCE : 0;
	c->unsent |= status != 0;
	if (status)
		log_note("checkpoint_command ended with %s %d; will try again",
			 WIFEXITED(status) ? "status" : "signal",
			 WIFEXITED(status) ? WEXITSTATUS(status)
					   : WTERMSIG(status));
}

void courier_give(struct courier *c, struct span note)
{
	buf_resize(&c->note, 0);
	buf_add(&c->note, note);
	c->unsent = c->command != NULL;
	if (!c->child)
		c->due = 0;
}

int64_t courier_tend(struct courier *c)
{
	if (c->child)
		reap(c);
	if (!c->child && c->unsent && clock_steady() >= c->due)
		start(c);
	if (c->child)
		return clock_steady() + LOOK_EVERY;
	return c->unsent ? c->due : NEVER;
}

void courier_close(struct courier *c)
{
	if (c->unsent)
		start(c);
	buf_release(&c->note);
}
