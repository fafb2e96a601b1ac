#include "agent/serve/worker.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/serve/call.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"

#define ANSWER_FD 3
#define ANSWER_MAX (512 * MIB)

/* It must hold no client's socket, and ^C must not cut a change short. */
static bool detach(int answer)
{
	int null = open("/dev/null", O_RDWR);
	sigset_t none;

	sigemptyset(&none);
	if (null < 0 || dup2(null, STDIN_FILENO) < 0 ||
	    dup2(null, STDOUT_FILENO) < 0 || dup2(answer, ANSWER_FD) < 0 ||
	    fcntl(ANSWER_FD, F_SETFD, FD_CLOEXEC) < 0)
		return false;
	closefrom(ANSWER_FD + 1);
	return setsid() >= 0 && sigprocmask(SIG_SETMASK, &none, NULL) == 0;
}

static _Noreturn void work(int answer, struct request *r)
{
	struct reply reply = { 0 };
	struct buf bytes = { 0 };

	if (!detach(answer))
		_exit(2);
	call_run(r, &reply);
	reply_pack(&reply, &bytes);
	_exit(file_write_fd(ANSWER_FD, buf_span(&bytes)) < 0 ? 2 : 0);
}

int worker_start(struct worker *w, struct request *r, struct reply *refusal)
{
	int answer = memfd_create("answer", MFD_CLOEXEC);
	pid_t pid = answer < 0 ? -1 : fork();

	if (pid == 0)
		work(answer, r);
	if (pid > 0) {
		*w = (struct worker){ pid, answer };
		return 0;
	}
	file_close(answer);
	return reply_refuse(refusal, 503, "cannot start a worker: %s",
			    strerror(errno));
}

bool worker_reap(struct worker *w, struct reply *reply)
{
	struct buf bytes = { 0 };
	int status = 0;

	if (waitpid(w->pid, &status, WNOHANG) == 0)
		return false;
	if (lseek(w->answer, 0, SEEK_SET) < 0 ||
	    file_read_fd(w->answer, &bytes, ANSWER_MAX) < 0)
		reply_refuse(reply, 500, "cannot take the answer: %s",
			     strerror(errno));
	else if (!reply_unpack(reply, buf_span(&bytes)))
		reply_refuse(reply, 500, "the worker gave no answer: %s",
			     WIFSIGNALED(status)
				     ? strsignal(WTERMSIG(status))
				     : "see the server's standard error");
	buf_release(&bytes);
	close(w->answer);
	w->pid = 0;
	return true;
}
