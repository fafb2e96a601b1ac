#include "agent/doctor/sandbox.h"

#include "agent/change/sandbox.h"
#include "scanner/base/clock.h"

void check_sandbox(struct doctor *c)
{
	const struct runner *configured = &c->settings.runner;
	struct runner runner = { .command = (char *)"true",
				 .timeout = 10 * SECOND,
				 .memory = configured->memory,
				 .mounts = configured->mounts };
	struct sandbox box = { .runner = &runner,
			       .harvest = SANDBOX_HOME "/nothing" };
	bool needed = configured->command || c->settings.rebuild_test;

	c->name = "sandbox";
	if (sandbox_run(&box) == 0) {
		check_add(c, CHECK_OK, "bubblewrap can make one");
	} else {
		struct span said = span_trim(buf_span(&box.log));

		check_add(
			c, needed ? CHECK_PROBLEM : CHECK_NOTE,
			"no replay and no test of a rebuild can run: %s%s%.*s",
			box.failure, said.n ? "; it said: " : "", (int)said.n,
			said.p);
		check_fix(c, "%s",
			  box.fix ? box.fix
				  : "see \"The sandbox\" in skilltrail(7)");
	}
	sandbox_release(&box);
}
