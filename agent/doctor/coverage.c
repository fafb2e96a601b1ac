/* Is every root watched, and every transcript understood? */
#include "agent/doctor/check.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/inotify.h>
#include <unistd.h>

#include "agent/lineage/repositories.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/load/load_places.h"

#define WATCHES "max_user_watches"
#define INSTANCES "max_user_instances"

/* What to do about each lasting gap. check_watches() handles `degraded`. */
static const struct gap_fix {
	const char *cause;
	enum check_state state;
	const char *fix;
} gap_fixes[] = {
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

static void check_covered(struct doctor *d, const char *root)
{
	if (!d->watcher.answered || root_known(d->store, root) ||
	    access(root, F_OK) < 0)
		return;
	check_add(d, CHECK_PROBLEM, "the watcher does not cover '%s'", root);
	check_fix(d, "add it to the roots setting, then %s", d->restart);
}

static bool is_in_known_root(const struct doctor *d, const char *path)
{
	bool inside = false;

	EACH (root, d->status.roots) {
		char *start = path_match_start(root->path, path);

		inside |= start != NULL;
		free(start);
	}
	return inside;
}

/*
 * The watcher has its own environment, which may move a harness's folders.
 * Settings that cannot be read, the user's or this project's, may name others.
 */
static void check_harness_roots(struct doctor *d)
{
	struct documents documents = { 0 };
	struct load_places places = { 0 };
	char *cwd = getcwd(NULL, 0);

	load_places_find(&places, &d->profiles, NULL, &documents);
	EACH (root, places.roots)
		if (!is_in_known_root(d, *root))
			check_covered(d, *root);
	if (cwd)
		load_places_find(&places, &d->profiles, cwd, &documents);
	EACH (error, places.errors) {
		check_add(d, CHECK_PROBLEM, "some may be missed: %s", *error);
		check_fix(d, "mend that harness's settings");
	}
	load_places_release(&places);
	documents_release(&documents);
	free(cwd);
}

void check_roots(struct doctor *d)
{
	long long skills = d->status.skills, roots = 0;
	long long uncovered = d->status.uncovered;

	d->name = "roots";
	if (!store_exists(d->store))
		return;
	check_harness_roots(d);
	EACH (root, d->settings.roots) {
		check_covered(d, *root);
		if (!strchr(*root, '*') && access(*root, F_OK) < 0)
			check_add(d, CHECK_NOTE, "'%s' is not there", *root);
	}
	EACH (gap, d->status.coverage)
		for (const struct gap_fix *f = gap_fixes;
		     f < gap_fixes + LEN(gap_fixes); f++) {
			if (!str_eq(gap->cause, f->cause))
				continue;
			check_add(d, f->state, "%s: %s%s%s", f->cause,
				  gap->path, *gap->path ? ": " : "",
				  gap->detail);
			if (f->fix)
				check_fix(d, "%s", f->fix);
		}
	EACH (root, d->status.roots)
		roots += root->skills > 0;
	if (uncovered) {
		check_add(d, CHECK_NOTE,
			  "skills under a root that is no longer set: %lld",
			  uncovered);
		check_fix(d,
			  "to watch them again, add it to the roots setting");
	}
	if (skills == uncovered) {
		check_add(d, CHECK_BLIND, "no root has a skill");
		check_fix(d, "if yours are not where 'skilltrail status --all' "
			     "looks, add their folder to the roots setting");
	}
	check_pass(d, "%lld skill%s in %lld root%s", skills - uncovered,
		   plural(skills - uncovered), roots, plural(roots));
}

void check_repositories(struct doctor *d)
{
	struct repository_problems problems;

	d->name = "git";
	repository_problems_get(d->store, &problems);
	EACH (p, problems)
		check_add(d, CHECK_NOTE,
			  "cannot fully read '%s': %s; " REPOSITORY_LOSS,
			  p->path, p->problem);
	repository_problems_release(&problems);
}

void check_readers(struct doctor *d)
{
	d->name = "reader";
	EACH (p, d->profiles) {
		const struct reader_status *reader = NULL;

		EACH (status, d->status.readers)
			if (!reader && str_eq(status->harness, p->name))
				reader = status;
		d->harness = p->name;
		if (reader && reader->blind_on) {
			check_add(d, CHECK_PROBLEM, "cannot make sense of '%s'",
				  reader->blind_on);
			check_fix(d, "upgrade skilltrail; until then this "
				     "harness's writes have no writer");
		} else if (reader) {
			check_add(d, CHECK_OK, "%lld transcript%s",
				  (long long)reader->transcripts,
				  plural(reader->transcripts));
		} else if (store_exists(d->store) && p->transcripts.n &&
			   p->home && access(p->home, F_OK) == 0) {
			check_add(d, CHECK_NOTE, "no transcript found yet");
		}
	}
	d->harness = NULL;
}

/* Sets a fix that multiplies one of the kernel's inotify limits by four. */
static void fix_limit(struct doctor *d, const char *name)
{
	char *path = xformat("/proc/sys/fs/inotify/%s", name);
	struct buf text = { 0 };
	int64_t limit = 0;

	if (file_read(path, &text, 64) == 0)
		span_number(span_trim(buf_span(&text)), &limit);
	check_fix(d,
		  "echo fs.inotify.%s=%lld | sudo tee -a "
		  "/etc/sysctl.d/60-inotify.conf && sudo sysctl --system",
		  name, (long long)MIN(MAX(4 * limit, 512), INT32_MAX));
	buf_release(&text);
	free(path);
}

static void check_degraded(struct doctor *d, struct span detail)
{
	check_add(d, CHECK_PROBLEM, "%s", detail.p);
	if (span_has(detail, WATCHES))
		fix_limit(d, WATCHES);
	else if (span_has(detail, INSTANCES))
		fix_limit(d, INSTANCES);
	else if (span_has(detail, "max_watches"))
		check_fix(d, "raise the max_watches setting, then %s",
			  d->restart);
	else if (span_has(detail, "fanotify"))
		check_fix(d, "skilltrail setup --fanotify --yes");
	else
		check_fix(d, "%s", d->restart);
}

void check_watches(struct doctor *d)
{
	d->name = "watches";
	if (d->settings.backend == BACKEND_POLL) {
		check_add(d, CHECK_NOTE, "all is polled, as the settings ask");
		return;
	}
	EACH (note, d->status.coverage)
		if (d->watcher.running && str_eq(note->cause, "degraded"))
			check_degraded(d, span_of(note->detail));
	/* Other programs count towards the limits, so only a try tells. */
	if (!d->watcher.running) {
		int fd = inotify_init1(IN_CLOEXEC);

		if (fd < 0 || (inotify_add_watch(fd, "/", IN_DELETE_SELF) < 0 &&
			       errno == ENOSPC)) {
			const char *name = fd < 0 ? INSTANCES : WATCHES;

			check_add(d, CHECK_PROBLEM,
				  "a watcher would have to poll: fs.inotify.%s "
				  "reached",
				  name);
			fix_limit(d, name);
		}
		file_close(fd);
	}
	check_pass(d, "no limit is reached");
}
