#include "agent/notice/judger.h"

#include <errno.h>
#include <sys/epoll.h>
#include <sys/resource.h>

#include "agent/notice/finding_cache.h"
#include "agent/notice/judging.h"
#include "agent/store/review_queue.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/log.h"

/* Milliseconds. */
#define GATHER_FOR 250		   /* changes gather, unless awaited */
#define REVIEWS_FIRST (3 * SECOND) /* the same, during reviews */
#define BEHIND_AFTER (2 * SECOND)  /* work that lasts longer is a backlog */
#define LINGER 500		   /* an idle worker stays for more */
#define RETRY (5 * SECOND)	   /* for each failure in a row */
#define OVERDUE_AFTER MINUTE	   /* nobody waits longer for one round */
#define HUNG_AFTER (JUDGING_ITEM_TIME + MINUTE)

/* So many deaths in a row may be the fault of single items. */
#define DEATHS_MAX 8
#define BACKLOG_NICENESS 10

int judger_open(struct judger *j, const struct settings *settings,
		bool watching)
{
	*j = (struct judger){ .settings = settings,
			      .watching = watching,
			      .poller = epoll_create1(EPOLL_CLOEXEC),
			      .look_at = NEVER,
			      .busy_since = NEVER };
	return j->poller < 0 ? error_errno("cannot wait for events") : 0;
}

void judger_close(struct judger *j)
{
	if (!j->settings)
		return;
	judger_halt(j);
	file_close(j->poller);
}

void judger_halt(struct judger *j)
{
	worker_stop(&j->worker, j->running);
	if (j->running)
		j->look_at = clock_steady() + GATHER_FOR;
	j->running = false;
}

static void put_off(struct judger *j, const char *cause)
{
	log_note("cannot judge findings for the notice: %s", cause);
	j->failures++;
	j->retry_at = clock_steady() + MIN(j->failures * RETRY, HOUR);
	j->look_at = 0;
	j->busy_since = NEVER;
}

/* Returns -1 if the worker must be taken for dead, or else 0. */
static int check_pace(struct judger *j)
{
	int64_t taken = clock_steady() - j->began;

	if (!j->overdue && taken >= OVERDUE_AFTER) {
		log_note("judging findings for the notice is taking long");
		j->overdue = true;
	}
	return taken >= HUNG_AFTER ? -1 : 0;
}

void judger_collect(struct judger *j)
{
	struct message reply = { 0 };
	int rc = j->worker.pid ? worker_receive(&j->worker, &reply) : 0;

	if (!rc && j->running)
		rc = check_pace(j);
	if (!rc)
		return;
	j->died = rc < 0 && j->running;
	j->running = false;
	j->idle_until = clock_steady() + LINGER;
	j->look_at = 0;
	if (rc < 0) {
		worker_stop(&j->worker, true);
		if (++j->failures >= DEATHS_MAX)
			put_off(j, "its process keeps dying");
	} else if (json_get(reply.head, "error")) {
		put_off(j, json_text(reply.head, "error").p);
	} else {
		j->failures = 0;
	}
	message_release(&reply);
}

bool judger_catch_up(struct judger *j, struct store *s, int64_t seq)
{
	struct finding_cache cache;
	bool has_work;

	if (j->running)
		return j->overdue;
	if (clock_steady() < j->retry_at)
		return true;
	finding_cache_read(&cache, j->settings, s, false);
	has_work = finding_cache_has_work(&cache, s, seq);
	finding_cache_release(&cache);
	j->wanted |= has_work;
	return !has_work;
}

void judger_step(struct judger *j, struct store *s)
{
	int64_t head, reviews, now;

	judger_collect(j);
	if (!j->watching) {
		j->look_at = NEVER;
		return;
	}
	head = chain_head(s).seq;
	reviews = review_backlog(s).versions;
	now = clock_steady();
	if (head != j->head || reviews != j->reviews)
		j->look_at = MIN(j->look_at,
				 now + (reviews ? REVIEWS_FIRST : GATHER_FOR));
	j->head = head;
	j->reviews = reviews;
	if (j->running || now < j->look_at)
		return;
	j->look_at = now < j->retry_at ? j->retry_at : NEVER;
	if (judger_catch_up(j, s, NEVER))
		j->busy_since = NEVER;
}

void judger_warm(struct judger *j)
{
	j->wanted |= !j->worker.pid && !j->failures;
	j->idle_until = clock_steady() + LINGER;
}

void judger_hurry(struct judger *j)
{
	j->look_at = 0;
	judger_warm(j);
}

void judger_send(struct judger *j, bool awaited)
{
	struct message request = { 0 };
	int64_t now = clock_steady();

	if (j->running)
		return;
	if (!j->wanted) {
		if (now >= j->idle_until)
			worker_stop(&j->worker, false);
		return;
	}
	request.head = judging_request(j->settings, j->died);
	j->wanted = j->died = j->overdue = false;
	j->began = now;
	j->busy_since = MIN(j->busy_since, now);
	j->running = worker_send(&j->worker, JUDGING_WORKER_NAME, j->poller,
				 &request) == 0;
	if (!j->running)
		put_off(j, strerror(errno));
	else if (!awaited && now - j->busy_since >= BEHIND_AFTER)
		setpriority(PRIO_PROCESS, (id_t)j->worker.pid,
			    BACKLOG_NICENESS);
	message_release(&request);
}

int64_t judger_due(const struct judger *j)
{
	if (j->running)
		return j->began + (j->overdue ? HUNG_AFTER : OVERDUE_AFTER);
	return MIN(j->look_at, j->worker.pid ? j->idle_until : NEVER);
}
