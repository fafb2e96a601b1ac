/* Are checkpoints getting out by checkpoint_command? */
#include "agent/daemon/delivery.h"

#include <poll.h>

#include "agent/daemon/checkpoint_send.h"
#include "agent/doctor/doctor.h"
#include "scanner/base/clock.h"

/* For a checkpoint that is on its way just now. */
#define WAIT (3 * SECOND)
#define LOOK_EVERY 50

/* It may have been delivered along with entries that came after our look. */
static bool is_delivered(const struct doctor *c, const struct delivery *d)
{
	struct head head = chain_head(c->store);

	return delivery_covers(d, &head) ||
	       (c->watcher.running && d->time >= c->watcher.since &&
		d->head.seq > head.seq);
}

/* Is a watcher that has just started, or recorded, yet to be heard from? */
static bool is_pending(const struct doctor *c, const struct delivery *d)
{
	if (!c->watcher.running)
		return false;
	if (d->failure)
		return d->tried < c->watcher.since;
	return !is_delivered(c, d) ||
	       !checkpoint_sender_running(c->settings.state_dir);
}

static void report_failure(struct doctor *c, const struct delivery *d)
{
	check_add(c, CHECK_PROBLEM,
		  "none has got out since %s; checkpoint_command %s%s",
		  clock_local(d->failing_since, "%F %R").s,
		  d->offline ? "may not use the network, and " : "",
		  d->failure);
	if (d->offline)
		check_fix(c, "skilltrail setup --yes; if that changes nothing, "
			     "allow AF_INET and AF_INET6 wherever you have set "
			     "RestrictAddressFamilies");
	else
		check_fix(c,
			  "correct the command or its receiver; it is tried "
			  "again each minute, and at once after this: %s",
			  c->restart);
}

void check_delivery(struct doctor *c)
{
	int64_t until = clock_steady() + WAIT;
	struct delivery d;

	if (!c->settings.checkpoint_command || !chain_head(c->store).seq)
		return;
	c->name = "checkpoints";
	delivery_read(&d, &c->settings);
	while (is_pending(c, &d) && clock_steady() < until) {
		poll(NULL, 0, LOOK_EVERY);
		delivery_release(&d);
		delivery_read(&d, &c->settings);
	}
	if (c->watcher.running &&
	    !checkpoint_sender_running(c->settings.state_dir)) {
		check_add(c, CHECK_PROBLEM,
			  "the watcher has no process for checkpoint_command: "
			  "that has ended, or the watcher is older than the "
			  "setting or than this release");
		check_fix(c, "%s", c->restart);
	} else if (is_delivered(c, &d)) {
		check_add(c, CHECK_OK, "entry %lld was delivered at %s",
			  (long long)d.head.seq,
			  clock_local(d.time, "%F %R").s);
	} else if (d.failure) {
		report_failure(c, &d);
	} else if (!c->watcher.running) {
		check_add(c, CHECK_PROBLEM,
			  "the latest entries have not been delivered, and "
			  "only the watcher runs checkpoint_command");
		check_fix(c, "start the watcher");
	} else {
		check_add(c, CHECK_BLIND,
			  "checkpoint_command has yet to take the latest "
			  "checkpoint, and is given a minute");
		check_fix(c,
			  "ask again in a minute; if you have changed the "
			  "command: %s",
			  c->restart);
	}
	delivery_release(&d);
}
