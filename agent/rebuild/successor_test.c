/* successor_test(), of successor.h. */
#include "agent/change/folder.h"
#include "agent/change/sandbox.h"
#include "agent/rebuild/successor.h"
#include "scanner/base/log.h"
#include "scanner/base/path.h"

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
	*detail = box.status < 0 ? xstrdup(box.failure)
				 : xformat("it exited with %d", box.status);
	if (!passed && box.log.n)
		log_note("%s said: %s",
			 box.result.n ? "the test" : "bubblewrap",
			 buf_str(&box.log));
	if (box.fix)
		log_note("the test runs only in a sandbox; to get one: %s",
			 box.fix);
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
		passed = run_sandboxed(&settings->runner, dir, test->command,
				       detail);
	folder_remove(dir);
	free(dir);
	return passed;
}
