#include "agent/cli/command.h"

#include "agent/store/reviewing.h"
#include "agent/store/set_aside.h"
#include "scanner/base/error.h"
#include "scanner/base/log.h"

static const struct flag common_flags[] = {
	{ "json", NULL, "print one JSON object", 0 },
	{ "color", "auto|always|never", "auto means on a terminal", 0 },
	{ "no-pager", NULL, "do not page long output", 0 },
	{ "help", NULL, "show this help", 'h' },
};

const struct flag *flag_at(const struct command *c, int i)
{
	if (i < FLAGS_MAX)
		return c->flags[i].name ? &c->flags[i] : NULL;
	if ((i == FLAG_JSON && !c->reports) ||
	    (i == FLAG_NO_PAGER && !c->queries))
		return NULL;
	return &common_flags[i - FLAGS_MAX];
}

const char *flag(const struct invocation *in, const char *name)
{
	for (size_t i = 0; i < FLAGS_MAX; i++)
		if (str_eq(in->command->flags[i].name, name))
			return in->values[i];
	die("%s has no flag '%s'", in->command->name, name);
}

static void tell_age(const struct invocation *in)
{
	int64_t looked = store_get(in->store, META_LOOKED);
	struct clock_text age = output_age(looked);

	if (!looked)
		log_note("nothing has been recorded yet; "
			 "run 'skilltrail watch' or 'skilltrail sync'");
	else
		log_note("%s; the record is from %s",
			 in->watcher.running ? "the watcher is behind"
					     : "no watcher is running",
			 age.s);
}

static void tell_unread(const struct invocation *in)
{
	int64_t unread = store_get(in->store, META_UNREAD);

	if (unread)
		log_note("%d%% of past sessions are unread, so origins may be "
			 "missing; 'skilltrail sync' %s",
			 (int)unread,
			 in->watcher.running ? "waits for them" : "reads on");
}

static void tell_backlog(const struct invocation *in)
{
	long long n = review_backlog(in->store).versions;

	if (n)
		log_note("%lld version%s not attributed yet, so origins may be "
			 "missing; 'skilltrail sync' %s",
			 n, n == 1 ? " is" : "s are",
			 in->watcher.running ? "waits for that" : "does that");
	if (set_aside_exists(in->store))
		log_note("some work has been set aside, so versions or origins "
			 "may be missing; see 'skilltrail status'");
}

int query_begin(struct invocation *in)
{
	in->watcher = client_wait(&in->settings);
	in->store = store_open_reader(in->settings.state_dir);
	if (!in->store)
		return -1;
	if (!in->watcher.answered)
		tell_age(in);
	if (in->watcher.running && store_outdated(in->store))
		log_note("the watcher is of an earlier release; restart it, as "
			 "'skilltrail doctor' says");
	tell_unread(in);
	tell_backlog(in);
	return 0;
}
