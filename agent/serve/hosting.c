/* The API's commands for skills that are not on this disk. */
#include <unistd.h>

#include "agent/host/hosted.h"
#include "agent/serve/routes.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"

static enum status submit(struct invocation *in)
{
	struct submission s = { 0 };
	struct buf body = { 0 };
	int rc = file_read_fd(STDIN_FILENO, &body, BODY_MAX) < 0
			 ? error_errno("cannot read the body")
			 : submission_parse(&s, buf_span(&body));

	if (rc == 0)
		rc = hosted_put(&in->settings, in->operands[0], &s, in->json);
	submission_release(&s);
	buf_release(&body);
	return rc < 0 ? STATUS_FAILED : STATUS_FINE;
}

const struct command submit_command = { .name = "submit", .run = submit };

static enum status withdraw(struct invocation *in)
{
	return hosted_remove(&in->settings, in->operands[0], in->json) < 0
		       ? STATUS_FAILED
		       : STATUS_FINE;
}

const struct command withdraw_command = { .name = "withdraw", .run = withdraw };
