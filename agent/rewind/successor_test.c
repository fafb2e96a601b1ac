/* successor_test(), of successor.h. */
#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "agent/rewind/folder.h"
#include "agent/rewind/sandbox.h"
#include "agent/rewind/successor.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

/* Returns a wait status. What the command prints goes to standard error. */
static int run_in(const char *dir, const char *command)
{
	const char *argv[] = { "sh", "-c", command, NULL };
	posix_spawn_file_actions_t actions;
	int error, status = -1;
	pid_t pid;

	posix_spawn_file_actions_init(&actions);
	posix_spawn_file_actions_addchdir_np(&actions, dir);
	posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null",
					 O_RDONLY, 0);
	posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO,
					 STDOUT_FILENO);
	error = posix_spawn(&pid, "/bin/sh", &actions, NULL, (char **)argv,
			    environ);
	posix_spawn_file_actions_destroy(&actions);
	while (!error && waitpid(pid, &status, 0) < 0 && errno == EINTR)
		continue;
	return status;
}

static bool run_openly(const char *dir, const char *command, char **detail)
{
	int status = run_in(dir, command);

	if (status != -1 && WIFEXITED(status))
		*detail = xformat("it exited with %d", WEXITSTATUS(status));
	else if (status != -1)
		*detail =
			xformat("it was ended by signal %d", WTERMSIG(status));
	return status == 0;
}

/* The network and the variables that a replay may have are for its model. */
static bool run_sandboxed(const struct runner *replay, const char *dir,
			  const char *command, char **detail)
{
	struct runner runner = {
		.command = xformat("cp -pPR \"$SUCCESSOR\" skill && cd skill "
				   "|| exit\n%s",
				   command),
		.timeout = replay->timeout,
		.memory = replay->memory,
	};
	struct sandbox box = { .runner = &runner,
			       .harvest = SANDBOX_HOME "/nothing" };
	bool passed;

	EACH (path, replay->mounts)
		strings_add(&runner.mounts, *path);
	strings_add(&runner.mounts, dir);
	PUSH(box.variables, xformat("SUCCESSOR=%s", dir));
	passed = sandbox_run(&box) == 0;
	*detail = xstrdup(passed ? "it exited with 0" : box.failure);
	if (!passed && box.log.n)
		log_note("the test said: %s", buf_str(&box.log));
	sandbox_release(&box);
	strings_release(&runner.mounts);
	free(runner.command);
	return passed;
}

/* The folder has one name, so that what a crash leaves goes the next time. */
bool successor_test(const struct successor *s, const struct settings *settings,
		    const struct successor_test *test, char **detail)
{
	char *dir = path_join(settings->state_dir, "trial");
	bool passed = false;

	folder_remove(dir);
	if (successor_write(s, dir) == 0)
		passed = test->sandboxed
				 ? run_sandboxed(&settings->runner, dir,
						 test->command, detail)
				 : run_openly(dir, test->command, detail);
	folder_remove(dir);
	free(dir);
	return passed;
}
