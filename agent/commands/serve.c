#include <fcntl.h>
#include <unistd.h>

#include "agent/cli/command.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"

#define SERVER "skilltrail-serve"

/* The server is another program, so that this one loads no HTTP library. */
static enum status run(struct invocation *in)
{
	const char *port = flag(in, "port");
	const char *argv[] = { SERVER, port ? "--port" : NULL, port, NULL };
	char *self = file_link(AT_FDCWD, "/proc/self/exe");

	if (self && path_up(self)) {
		char *beside = path_join(self, SERVER);

		execv(beside, (char **)argv);
		free(beside);
	}
	free(self);
	execvp(SERVER, (char **)argv);
	error_errno("cannot run " SERVER ", beside this program or from PATH");
	return STATUS_FAILED;
}

const struct command serve_command = {
	.name = "serve",
	.operands = "",
	.summary = "serve the dashboard and the HTTP API on 127.0.0.1",
	.run = run,
	.flags = { { "port", "N", "listen there, not on 7483; 0 for any", 0 } },
};
