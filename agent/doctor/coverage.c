/* Is anything being missed: a root, a harness's sessions, or events? */
#include <errno.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "agent/doctor/doctor.h"
#include "scanner/base/file.h"

#define WATCHES "max_user_watches"
#define INSTANCES "max_user_instances"

/* What to do about each gap that lasts, but for `degraded`. */
static const struct remedy {
	const char *cause;
	enum check_state state;
	const char *fix;
} remedies[] = {
	{ "unreadable", CHECK_PROBLEM, "make it readable, or move it away" },
	{ "not-walked", CHECK_PROBLEM,
	  "raise the depth setting, or add the folder to roots, or to "
	  "rules/ignore.yaml if it has no skills" },
	{ "partial", CHECK_PROBLEM,
	  "make all of it readable, and list its bulky folders in "
	  "rules/ignore.yaml" },
	{ "set-aside", CHECK_PROBLEM,
	  "give it more memory, then: skilltrail sync --retry" },
	{ "stalled", CHECK_PROBLEM,
	  "remove that cause, then: skilltrail sync" },
	{ "polling", CHECK_NOTE, NULL },
};

static void check_notice(struct doctor *c, const struct notice *n)
{
	for (const struct remedy *r = remedies; r < remedies + LEN(remedies);
	     r++) {
		if (!str_eq(n->cause, r->cause))
			continue;
		check_add(c, r->state, "%s: %s%s%s", r->cause, n->path,
			  *n->path ? ": " : "", n->detail);
		if (r->fix)
			check_fix(c, "%s", r->fix);
	}
}

static void check_covered(struct doctor *c, const char *root)
{
	if (!c->watcher.answered || root_known(c->store, root) ||
	    access(root, F_OK) < 0)
		return;
	check_add(c, CHECK_PROBLEM, "the watcher does not cover '%s'", root);
	check_fix(c, "add it to the roots setting, then %s", c->restart);
}

void check_roots(struct doctor *c)
{
	long long skills = c->status.skills, roots = 0;
	long long uncovered = c->status.uncovered;

	c->name = "roots";
	if (!store_exists(c->store))
		return;
	EACH (profile, c->profiles)
		EACH (root, profile->roots)
			check_covered(c, *root);
	EACH (root, c->settings.roots) {
		check_covered(c, *root);
		if (!strchr(*root, '*') && access(*root, F_OK) < 0)
			check_add(c, CHECK_NOTE, "'%s' is not there", *root);
	}
	EACH (notice, c->status.notices)
		check_notice(c, notice);
	EACH (root, c->status.roots)
		roots += root->skills > 0;
	if (uncovered) {
		check_add(c, CHECK_NOTE,
			  "skills under a root that is no longer set: %lld",
			  uncovered);
		check_fix(c,
			  "to watch them again, add it to the roots setting");
	}
	if (skills == uncovered) {
		check_add(c, CHECK_BLIND, "no root has a skill");
		check_fix(c, "if yours are not where 'skilltrail status --all' "
			     "looks, add their folder to the roots setting");
	}
	check_pass(c, "%lld skill%s in %lld root%s", skills - uncovered,
		   plural(skills - uncovered), roots, plural(roots));
}

static const struct reader_status *reader_of(const struct doctor *c,
					     const char *harness)
{
	EACH (reader, c->status.readers)
		if (str_eq(reader->harness, harness))
			return reader;
	return NULL;
}

void check_readers(struct doctor *c)
{
	c->name = "reader";
	EACH (p, c->profiles) {
		const struct reader_status *reader = reader_of(c, p->name);
		long long n = reader ? reader->transcripts : 0;

		c->harness = p->name;
		if (reader && reader->blind_on) {
			check_add(c, CHECK_PROBLEM, "cannot make sense of '%s'",
				  reader->blind_on);
			check_fix(c, "upgrade skilltrail; until then this "
				     "harness's writes have no writer");
		} else if (reader) {
			check_add(c, CHECK_OK, "%lld transcript%s", n,
				  plural(n));
		} else if (store_exists(c->store) && p->transcripts.n &&
			   p->home && access(p->home, F_OK) == 0) {
			check_add(c, CHECK_NOTE, "no transcript found yet");
		}
	}
	c->harness = NULL;
}

/* 0 if it cannot be read. */
static long long kernel_limit(const char *name)
{
	char *path = xformat("/proc/sys/fs/inotify/%s", name);
	struct buf text = { 0 };
	int64_t value = 0;

	if (file_read(path, &text, 64) == 0)
		span_number(span_trim(buf_span(&text)), &value);
	buf_release(&text);
	free(path);
	return value;
}

static void fix_limit(struct doctor *c, const char *name)
{
	check_fix(c,
		  "echo fs.inotify.%s=%lld | sudo tee -a "
		  "/etc/sysctl.d/60-inotify.conf && sudo sysctl --system",
		  name, MIN(MAX(4 * kernel_limit(name), 512), INT32_MAX));
}

static void check_degraded(struct doctor *c, struct span detail)
{
	check_add(c, CHECK_PROBLEM, "%s", detail.p);
	if (span_has(detail, WATCHES))
		fix_limit(c, WATCHES);
	else if (span_has(detail, INSTANCES))
		fix_limit(c, INSTANCES);
	else if (span_has(detail, "max_watches"))
		check_fix(c, "raise the max_watches setting, then %s",
			  c->restart);
	else if (span_has(detail, "fanotify"))
		check_fix(c, "skilltrail setup --fanotify --yes");
	else
		check_fix(c, "%s", c->restart);
}

/* The limits are shared with the user's other programs, so only a try tells. */
static void try_inotify(struct doctor *c)
{
	int fd = inotify_init1(IN_CLOEXEC);

	if (fd < 0 || (inotify_add_watch(fd, "/", IN_DELETE_SELF) < 0 &&
		       errno == ENOSPC)) {
		const char *name = fd < 0 ? INSTANCES : WATCHES;

		check_add(c, CHECK_PROBLEM,
			  "a watcher would have to poll: fs.inotify.%s reached",
			  name);
		fix_limit(c, name);
	}
	file_close(fd);
}

void check_watches(struct doctor *c)
{
	c->name = "watches";
	if (c->settings.backend == BACKEND_POLL) {
		check_add(c, CHECK_NOTE, "all is polled, as the settings ask");
		return;
	}
	EACH (notice, c->status.notices)
		if (c->watcher.running && str_eq(notice->cause, "degraded"))
			check_degraded(c, span_of(notice->detail));
	if (!c->watcher.running)
		try_inotify(c);
	check_pass(c, "no limit is reached");
}
