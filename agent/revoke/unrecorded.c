#include "agent/revoke/unrecorded.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/blob.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/overlay.h"
#include "agent/store/version.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

/* The number of a skill that is not on record, and the seq of its version. */
#define UNRECORDED INT64_MAX

/* How far a file's time can lag, on coarse and on fine file systems. */
#define COARSE_GRAIN (2 * SECOND)
#define FINE_GRAIN 20

struct disk_check {
	struct store *store;
	struct digest key;
	struct overlay overlay;
	struct version latest; /* of the skill, or all zeros if it is new */
};

static void keep_content(void *context, const struct tree_file *f,
			 struct span content)
{
	struct disk_check *d = context;

	if (!blob_exists(d->store, &f->hash))
		overlay_put(&d->overlay, &f->hash, content);
}

static bool changed_before(const struct stat *st, int64_t time)
{
	bool fine = st->st_ctim.tv_nsec % 10000000;

	return clock_ms(st->st_ctim) + (fine ? FINE_GRAIN : COARSE_GRAIN) <
	       time;
}

/* Did the file, and its target if it is a link, last change before `time`? */
static bool file_is_older(const char *dir, const char *name, int64_t time)
{
	char *path = path_join(dir, name);
	struct stat st;
	bool older = lstat(path, &st) == 0 && changed_before(&st, time);

	if (older && S_ISLNK(st.st_mode) && stat(path, &st) == 0)
		older = changed_before(&st, time);
	free(path);
	return older;
}

/*
 * Did all in a folder last change before `time`? The recorded tree will not do
 * for this, since it lacks empty folders.
 */
static bool folder_is_older(const struct ignore *ignore, char *dir,
			    int64_t time)
{
	FTS *walk = fts_open((char *[]){ dir, NULL },
			     FTS_PHYSICAL | FTS_NOCHDIR, NULL);
	bool older = walk;

	for (FTSENT *e; older && (e = fts_read(walk));)
		if (e->fts_info == FTS_D && e->fts_level &&
		    ignore_folder(ignore, e->fts_name))
			fts_set(walk, e, FTS_SKIP);
		else if (e->fts_info != FTS_DP)
			older = !e->fts_errno &&
				changed_before(e->fts_statp, time);
	if (walk)
		fts_close(walk);
	return older;
}

/*
 * Is this the recorded folder, unchanged since the engine last had the whole
 * disk on record? That spares reading a large skill at every call.
 */
static bool is_unchanged(struct disk_check *d, const struct ignore *ignore)
{
	const struct version *v = &d->latest;
	int64_t time = store_get(d->store, META_LAST_SCAN);
	struct tree tree = { 0 };
	struct stat st;
	bool unchanged;

	if (!v->inode || v->partial || time > clock_now() ||
	    stat(v->path, &st) < 0 || st.st_ino != strtoull(v->inode, NULL, 10))
		return false;
	baseline_get(d->store, v->skill, &v->tree, &tree);
	unchanged = tree.n && folder_is_older(ignore, v->path, time);
	EACH (file, tree)
		unchanged =
			unchanged && file_is_older(v->path, file->path, time);
	tree_release(&tree);
	return unchanged;
}

/*
 * Is `hash` the latest version's tree? After an upgrade or with a new key, the
 * same files make another tree, which is then the baseline.
 */
static bool is_recorded(struct disk_check *d, const struct digest *hash)
{
	struct tree tree = { 0 };
	struct digest baseline;

	if (!d->latest.skill || d->latest.change == CHANGE_REMOVED)
		return false;
	if (digest_eq(hash, &d->latest.tree))
		return true;
	baseline_get(d->store, d->latest.skill, &d->latest.tree, &tree);
	baseline = tree_digest(&tree);
	tree_release(&tree);
	return digest_eq(hash, &baseline);
}

/* Makes the overlay the skill's next version, with its lines carried over. */
static int make_overlay(struct disk_check *d, const struct tree *tree)
{
	struct version *v = &d->overlay.version;
	struct digest hash = tree_digest(tree);
	struct hasher hasher;
	int64_t earlier;
	int rc;

	v->seq = UNRECORDED;
	if (d->latest.skill)
		v->skill = d->latest.skill;
	v->previous = d->latest.number;
	v->number = v->previous + 1;
	v->change = d->latest.skill ? CHANGE_MODIFIED : CHANGE_CREATED;
	earlier = version_with_tree(d->store, v->skill, &hash);
	if (!earlier)
		earlier = version_last_with_files(&d->latest);
	hasher_init(&hasher, &d->key);
	rc = overlay_set_files(&d->overlay, d->store, &hasher, tree, earlier,
			       false);
	hasher_release(&hasher);
	return rc;
}

static int resolve_tree(struct disk_check *d, const struct revocations *list,
			const struct tree *tree, struct resolution *out)
{
	struct digest hash = tree_digest(tree);
	struct versions tainted = { 0 };
	int rc;

	/* A skill that has been moved keeps its taints and its waiver. */
	if (!d->latest.skill || d->latest.change == CHANGE_REMOVED)
		taints_latest(d->store, &tainted);
	EACH (v, tainted)
		if (digest_eq(&v->tree, &hash) && access(v->path, F_OK) < 0) {
			version_release(&d->latest);
			d->latest = *v;
			*v = (struct version){ 0 };
			break;
		}
	versions_release(&tainted);
	if (is_recorded(d, &hash)) {
		*out = resolve_latest(d->store, list, &d->latest);
		return 0;
	}
	overlay_attach(d->store, &d->overlay);
	rc = make_overlay(d, tree);
	rc |= resolve_version(d->store, list, &d->overlay.version, out);
	overlay_attach(d->store, NULL);
	return rc;
}

static void disk_check_init(struct disk_check *d, struct store *s,
			    const char *path)
{
	struct version there;

	*d = (struct disk_check){ .store = s };
	d->overlay.version = (struct version){ .skill = UNRECORDED,
					       .name = xstrdup(path_base(path)),
					       .path = xstrdup(path),
					       .logical_path = xstrdup(path) };
	fingerprint_key_read(s, &d->key);
	/* The last skill at this path counts only if it has not moved on. */
	if (version_at_path(s, path, &there) &&
	    version_latest(s, there.skill, &d->latest) &&
	    d->latest.seq != there.seq)
		version_release(&d->latest);
	version_release(&there);
}

int unrecorded_resolve(struct store *s, const struct revocations *list,
		       const struct ignore *ignore, const char *path,
		       struct resolution *out)
{
	struct disk_check d;
	struct snapshot_options options = { .ignore = ignore,
					    .keep = keep_content,
					    .context = &d,
					    .key = &d.key };
	struct snapshot snapshot = { 0 };
	int rc = 0;

	*out = (struct resolution){ .ground = GROUND_NONE };
	disk_check_init(&d, s, path);
	if (is_unchanged(&d, ignore))
		*out = resolve_latest(s, list, &d.latest);
	else if (snapshot_take(&snapshot, &options, path) < 0)
		rc = errno == ENOENT ? 0
				     : error_errno("cannot read '%s'", path);
	else
		rc = resolve_tree(&d, list, &snapshot.tree, out);
	if (rc < 0 && out->state != RESOLVE_REFUSED && d.latest.skill) {
		struct version last = { .skill = d.latest.skill,
					.number = version_last_with_files(
						&d.latest) };
		struct resolution was = resolve_latest(s, list, &last);

		if (was.state == RESOLVE_REFUSED)
			*out = was;
	}
	tree_release(&snapshot.tree);
	overlay_release(&d.overlay);
	version_release(&d.latest);
	return rc;
}

static struct taint taint_tree(struct disk_check *d, struct revoke_check *c,
			       const struct tree *tree)
{
	struct taint t;
	bool damaged;

	/* The lineage keeps its view of each earlier overlay, by number. */
	d->overlay.version.skill -= (int64_t)c->lineage.views.n;
	overlay_attach(d->store, &d->overlay);
	damaged = make_overlay(d, tree) < 0;
	t = revoke_check_taint(c, &d->overlay.version, true);
	t.unchecked |= damaged;
	overlay_attach(d->store, NULL);
	return t;
}

int unrecorded_read(struct unrecorded_item *out, struct revoke_check *c,
		    const struct ignore *ignore, enum item_kind kind,
		    const char *path)
{
	struct disk_check d;
	struct snapshot_options options = { .kind = kind,
					    .ignore = ignore,
					    .keep = keep_content,
					    .context = &d,
					    .key = &d.key };
	struct snapshot snapshot = { 0 };
	int error = 0;

	*out = (struct unrecorded_item){ 0 };
	disk_check_init(&d, c->lineage.store, path);
	d.overlay.version.kind = kind;
	if (d.latest.change != CHANGE_REMOVED && is_unchanged(&d, ignore)) {
		out->recorded = true;
		baseline_get(d.store, d.latest.skill, &d.latest.tree,
			     &snapshot.tree);
	} else if (snapshot_take(&snapshot, &options, path) < 0) {
		error = errno;
	} else {
		struct digest hash = tree_digest(&snapshot.tree);

		if (!(out->recorded = is_recorded(&d, &hash)))
			out->taint = taint_tree(&d, c, &snapshot.tree);
	}
	out->latest = d.latest;
	out->tree = snapshot.tree;
	out->partial = snapshot.partial;
	overlay_release(&d.overlay);
	errno = error;
	return error ? -1 : 0;
}

void unrecorded_item_release(struct unrecorded_item *item)
{
	version_release(&item->latest);
	tree_release(&item->tree);
}
