#include "agent/host/hosted.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include "agent/change/folder.h"
#include "agent/lineage/version_summary.h"
#include "agent/record/client.h"
#include "agent/revoke/resolve.h"
#include "agent/store/coverage.h"
#include "agent/store/fingerprint_key.h"
#include "scanner/base/error.h"
#include "scanner/base/file.h"
#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

#define NAME_BYTES 100

struct host {
	const struct settings *settings;
	struct client client;
	struct ignore ignore;
	struct digest key; /* keys the hashes of credentials */
	int root;	   /* open, and locked against other requests */
	char *path;	   /* the skill's real path */
	char *stage;	   /* a scratch folder beside the root, not watched */
};

static int check_name(const struct host *h, const char *name)
{
	bool sound = is_alnum(*name) && strlen(name) <= NAME_BYTES;

	for (const char *c = name; *c; c++)
		sound &= is_alnum(*c) || is_one_of(*c, "._-");
	if (!sound)
		return error_invalid(
			"a hosted skill's name is up to %d letters, "
			"digits, '.', '_' and '-', and starts with a "
			"letter or digit",
			NAME_BYTES);
	if (ignore_folder(&h->ignore, name))
		return error_invalid("folders called '%s' are ignored", name);
	return 0;
}

/* Call host_close() either way. */
static int host_open(struct host *h, const struct settings *settings,
		     const char *name)
{
	const char *root = settings->hosted_root;
	struct store *s;
	char *real;

	*h = (struct host){ .settings = settings,
			    .client = { .settings = settings,
					.confined = true },
			    .root = -1 };
	if (ignore_load(&h->ignore, settings->rules_dir) < 0 ||
	    check_name(h, name) < 0)
		return -1;
	if (file_mkdirs(root, 0700) < 0 ||
	    (h->root = open(root, O_RDONLY | O_DIRECTORY | O_CLOEXEC)) < 0 ||
	    flock(h->root, LOCK_EX) < 0)
		return error_errno("cannot use '%s'", root);
	real = path_real(root);
	h->path = path_join(real, name);
	h->stage = xformat("%s.new", real);
	free(real);
	folder_remove(h->stage);

	if (!(s = store_open_reader(settings->state_dir)))
		return -1;
	/* Have the root walked while empty, so a first skill is "created". */
	if (!root_known(s, root)) {
		json_object *reply;

		store_close(s);
		reply = client_ask(&h->client, REQUEST_HOSTING,
				   json_object_new_object());
		if (!reply)
			return -1;
		json_object_put(reply);
		s = store_open_reader(settings->state_dir);
	}
	/* Without the key, a skill with a credential only seems unrecorded. */
	if (s)
		fingerprint_key_read(s, &h->key);
	store_close(s);
	return 0;
}

static void host_close(struct host *h)
{
	client_unlock(&h->client);
	if (h->stage)
		folder_remove(h->stage);
	file_close(h->root);
	ignore_release(&h->ignore);
	free(h->path);
	free(h->stage);
}

static int stage_file(const struct host *h, const struct submitted *f)
{
	char *path = path_join(h->stage, f->name), *dir = xstrdup(path);
	int rc = 0;

	path_up(dir);
	if (file_mkdirs(dir, 0700) < 0 ||
	    file_replace(path, buf_span(&f->content),
			 f->executable ? 0755 : 0644) < 0)
		rc = error_errno("cannot write '%s'", path);
	free(path);
	free(dir);
	return rc;
}

/* The tree is empty if there is no skill in `dir`. */
static struct tree read_tree(const struct host *h, const char *dir,
			     struct snapshot_extras *extras)
{
	struct snapshot_options options = { .ignore = &h->ignore,
					    .key = &h->key,
					    .extras = extras };
	struct snapshot s = { 0 };

	snapshot_take(&s, &options, dir);
	return s.tree;
}

/*
 * Writes the files to the stage. A file that the record would leave out is
 * refused, rather than lost in silence.
 */
static int stage(const struct host *h, const struct submission *s,
		 struct tree *tree, struct snapshot_extras *extras)
{
	EACH (f, s->files)
		if (stage_file(h, f) < 0)
			return -1;
	*tree = read_tree(h, h->stage, extras);
	EACH (f, s->files)
		if (!tree_find(tree, f->name) &&
		    !strings_has(&extras->runtime, f->name))
			return error_invalid(
				"'%s' would be no part of the skill: it "
				"is ignored, too deep, or in another "
				"skill",
				f->name);
	return 0;
}

/* Adds a line of the feed for each file that differs between the trees. */
static void declare_changes(const struct host *h, const struct submission *s,
			    const struct tree *before, const struct tree *after,
			    struct buf *lines)
{
	struct tree_pair at = { 0 };

	while (tree_next_pair(&at, before, after))
		if (!tree_same_file(at.a, at.b)) {
			char *path =
				path_join(h->path, (at.a ? at.a : at.b)->path);

			submission_add_write(s, path, lines);
			free(path);
		}
}

/* With `sources`, a rejected line is the client's fault and not ours. */
static int feed(struct host *h, const struct buf *lines, bool sources)
{
	int64_t bad_line;
	char *message;

	if (!lines->n ||
	    client_feed(&h->client, buf_span(lines), &bad_line) == 0)
		return 0;
	message = error_take_message();
	if (bad_line && sources)
		error_invalid("sources[%lld]: %s", (long long)bad_line - 1,
			      message);
	else
		error_fault("%s", message);
	free(message);
	return -1;
}

static int swap_in(const struct host *h)
{
	int rc = renameat2(AT_FDCWD, h->stage, AT_FDCWD, h->path,
			   RENAME_EXCHANGE);

	if (rc < 0 && errno == ENOENT)
		rc = rename(h->stage, h->path);
	if (rc < 0 || folder_sync(h->root) < 0)
		return error_errno("cannot put '%s' in place", h->path);
	return 0;
}

/* Does the record have these files as the latest version, with its writer? */
static bool is_recorded(const struct host *h, const struct tree *tree)
{
	struct store *s = store_open_reader(h->settings->state_dir);
	struct digest hash = tree_digest(tree);
	struct version v = { 0 };
	struct writer w = { 0 };
	struct tree latest = { 0 };
	struct digest described;
	bool recorded;

	if (s && version_at_path(s, h->path, &v)) {
		attribution_writer(s, v.skill, v.number, &w);
		baseline_get(s, v.skill, &v.tree, &latest);
	}
	described = tree_digest(&latest);
	recorded = digest_eq(&described, &hash) && w.session;
	tree_release(&latest);
	writer_release(&w);
	version_release(&v);
	store_close(s);
	return recorded;
}

static int describe(struct host *h, json_object *o)
{
	struct store *s = client_unlock(&h->client) < 0
				  ? NULL
				  : store_open_reader(h->settings->state_dir);
	struct version v = { 0 };
	struct resolved_skill resolved = { 0 };
	struct version_summary summary = { 0 };
	int rc = -1;

	if (s && version_at_path(s, h->path, &v)) {
		struct tenures tenures;

		tenures_get(s, &tenures);
		version_summary_init(&summary, s, &tenures, &v);
		tenures_release(&tenures);
		version_summary_encode(o, &summary);
		rc = resolve_named(&resolved, s, NULL, h->path);
		resolved_skill_encode(json_set_object(o, "resolution"),
				      &resolved);
	} else if (s) {
		error_fault("'%s' was not recorded; see 'skilltrail status'",
			    h->path);
	}
	version_summary_release(&summary);
	resolved_skill_release(&resolved);
	version_release(&v);
	store_close(s);
	return rc < 0 ? -1 : 0;
}

/* The sources go first: only what was read before a write counts for it. */
static int put(struct host *h, const struct submission *s, json_object *answer)
{
	struct tree before = read_tree(h, h->path, NULL), after = { 0 };
	struct snapshot_extras extras = { 0 };
	struct buf writes = { 0 };
	int rc = -1;

	if (feed(h, &s->sources, true) < 0 || stage(h, s, &after, &extras) < 0)
		goto out;
	declare_changes(h, s, &before, &after, &writes);
	if ((writes.n || extras.runtime.n) && swap_in(h) < 0)
		goto out;
	/* An earlier attempt may have swapped, and not declared its writes. */
	if (!writes.n && !is_recorded(h, &after))
		declare_changes(h, s, &(struct tree){ 0 }, &after, &writes);
	/* A watcher that polls may need a rescan to find a new folder. */
	if (feed(h, &writes, false) < 0 ||
	    (!is_recorded(h, &after) && client_sync(&h->client) < 0) ||
	    describe(h, answer) < 0)
		goto out;
	json_set_bool(answer, "fresh", writes.n);
	rc = 0;
out:
	tree_release(&before);
	tree_release(&after);
	snapshot_extras_release(&extras);
	buf_release(&writes);
	return rc;
}

int hosted_put(const struct settings *settings, const char *name,
	       const struct submission *s, json_object *answer)
{
	struct host h;
	int rc = host_open(&h, settings, name) < 0 ? -1 : put(&h, s, answer);

	host_close(&h);
	return rc;
}

int hosted_remove(const struct settings *settings, const char *name,
		  json_object *answer)
{
	struct host h;
	int rc = host_open(&h, settings, name);

	if (rc == 0 && (rename(h.path, h.stage) < 0 || folder_sync(h.root) < 0))
		rc = errno == ENOENT
			     ? error_missing("no skill '%s' is hosted", name)
			     : error_errno("cannot remove '%s'", h.path);
	if (rc == 0)
		rc = client_sync(&h.client) < 0 ? -1 : describe(&h, answer);
	host_close(&h);
	return rc;
}
