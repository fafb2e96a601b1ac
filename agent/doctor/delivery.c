/* Are checkpoints getting out by checkpoint_command? */
#include "agent/doctor/check.h"

#include <poll.h>

#include "agent/daemon/checkpoint_send.h"
#include "scanner/base/clock.h"

/* How long to wait for a checkpoint that is being delivered just now. */
#define DELIVERY_WAIT (3 * SECOND)
#define DELIVERY_POLL 50

/* The head may have gone out with entries newer than our view of the store. */
static bool is_delivered(const struct doctor *d, const struct delivery *last)
{
	struct head head = chain_head(d->store);

	return delivery_covers(last, &head) ||
	       (d->watcher.running && last->time >= d->watcher.since &&
		last->head.seq > head.seq);
}

/* Has a running watcher yet to try delivering the latest checkpoint? */
static bool delivery_pending(const struct doctor *d,
			     const struct delivery *last)
{
	if (!d->watcher.running)
		return false;
	if (last->failure)
		return last->tried < d->watcher.since;
	return !is_delivered(d, last) ||
	       !checkpoint_sender_running(d->settings.state_dir);
}

void check_delivery(struct doctor *d)
{
	int64_t until = clock_steady() + DELIVERY_WAIT;
	struct delivery last;

	if (!d->settings.checkpoint_command || !chain_head(d->store).seq)
		return;
	d->name = "checkpoints";
	delivery_read(&last, &d->settings);
	while (delivery_pending(d, &last) && clock_steady() < until) {
		poll(NULL, 0, DELIVERY_POLL);
		delivery_release(&last);
		delivery_read(&last, &d->settings);
	}
	if (d->watcher.running &&
	    !checkpoint_sender_running(d->settings.state_dir)) {
		check_add(d, CHECK_PROBLEM,
			  "the watcher has no process for checkpoint_command: "
			  "that has ended, or the watcher is older than the "
			  "setting or than this release");
		check_fix(d, "%s", d->restart);
	} else if (is_delivered(d, &last)) {
		check_add(d, CHECK_OK, "entry %lld was delivered at %s",
			  (long long)last.head.seq,
			  clock_local(last.time, "%F %R").s);
	} else if (last.failure) {
		check_add(d, CHECK_PROBLEM,
			  "none has got out since %s; checkpoint_command %s%s",
			  clock_local(last.failing_since, "%F %R").s,
			  last.offline ? "may not use the network, and " : "",
			  last.failure);
		if (last.offline)
			check_fix(
				d,
				"skilltrail setup --yes; if that changes "
				"nothing, allow AF_INET and AF_INET6 wherever "
				"you have set RestrictAddressFamilies");
		else
			check_fix(d,
				  "correct the command or its receiver; it is "
				  "tried again each minute, and at once after "
				  "this: %s",
				  d->restart);
	} else if (!d->watcher.running) {
		check_add(d, CHECK_PROBLEM,
			  "the latest entries have not been delivered, and "
			  "only the watcher runs checkpoint_command");
		check_fix(d, "start the watcher");
	} else {
		check_add(d, CHECK_BLIND,
			  "checkpoint_command has yet to take the latest "
			  "checkpoint, and is given a minute");
		check_fix(d,
			  "ask again in a minute; if you have changed the "
			  "command: %s",
			  d->restart);
	}
	delivery_release(&last);
}
