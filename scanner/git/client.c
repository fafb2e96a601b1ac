#include "scanner/git/client.h"

#include <errno.h>
#include <sys/wait.h>
#include <unistd.h>

#include "scanner/base/clock.h"
#include "scanner/base/table.h"
#include "scanner/git/layout.h"
#include "scanner/git/reader.h"

/* Milliseconds. */
#define DEADLINE SECOND /* for a question that the watcher's loop may ask */
#define WALK_DEADLINE (5 * SECOND) /* for one that walks the history */
#define LINGER 500		   /* an idle reader stays this long */
#define SHUN_FOR MINUTE /* after a repository hung or killed the reader */

struct shunned {
	int64_t until;
	const char *problem;
};

static bool may_start;
static struct worker_process reader;
static int64_t last_asked;
static struct table shunned; /* by the shared git folder */

static void stop(void)
{
	worker_stop(&reader, true);
}

void git_client_init(const char *argv0)
{
	if (str_eq(argv0, READER_NAME)) {
		reader_serve();
		_exit(0);
	}
	may_start = true;
	atexit(stop);
}

int64_t git_client_tidy(void)
{
	int64_t left = last_asked + LINGER - clock_steady();

	if (left <= 0)
		stop();
	return reader.pid ? left : NEVER;
}

struct message git_question(const char *name)
{
	struct message m = { .head = json_object_new_object() };

	json_set_str(m.head, "question", name);
	return m;
}

static const char *shun(const char *common, const char *problem)
{
	struct shunned *s = table_get(&shunned, span_of(common));

	if (!s)
		table_put(&shunned, span_of(common), s = xmalloc(sizeof(*s)));
	*s = (struct shunned){ clock_steady() + SHUN_FOR, problem };
	return problem;
}

/* Returns NULL, or why there is no reply. */
static const char *exchange(const char *common, const struct message *request,
			    struct message *reply)
{
	const struct shunned *s = table_get(&shunned, span_of(common));
	int rc;

	if (s && clock_steady() < s->until)
		return s->problem;
	/* A reader that died while idle says nothing about this repository. */
	if (reader.pid && worker_receive(&reader, reply) < 0)
		stop();
	if (!may_start || worker_send(&reader, READER_NAME, -1, request) < 0)
		return "no process could be started to read it";
	rc = worker_await(&reader, reply,
			  str_in(json_str(request->head, "question"),
				 "base blame blob check commits listing tips")
				  ? WALK_DEADLINE
				  : DEADLINE);
	last_asked = clock_steady();
	if (rc > 0 && reply->head && !json_true(reply->head, "blocked"))
		return NULL;
	message_release(reply);
	stop();
	return shun(common,
		    rc < 0 ? "reading it crashed, or took too much memory"
			   : "reading it timed out");
}

bool git_ask(const char *own, const char *common, struct message *request,
	     struct message *reply)
{
	const char *problem;

	*reply = (struct message){ 0 };
	json_set_bytes(request->head, "own", own);
	json_set_bytes(request->head, "common", common);
	json_set_int(request->head, "stamp",
		     (int64_t)git_layout_stamp(own, common));
	problem = exchange(common, request, reply);
	if (problem) {
		reply->head = json_object_new_object();
		json_set_str(reply->head, "problem", problem);
	}
	message_release(request);
	return !problem;
}
