#include "agent/revoke/unrecorded.h"

#include <errno.h>
#include <fts.h>
#include <sys/stat.h>
#include <unistd.h>

#include "agent/store/baseline.h"
#include "agent/store/blob.h"
#include "agent/store/fingerprint_key.h"
#include "agent/store/overlay.h"
#include "scanner/base/clock.h"
#include "scanner/base/error.h"
#include "scanner/base/path.h"
#include "scanner/tree/snapshot.h"

/* The number of a skill that is not on record, and the place of its entry. */
#define UNRECORDED INT64_MAX

/* How far a file's time can lag: on the coarsest file systems, and by a tick.
 */
#define COARSE_GRAIN (2 * SECOND)
#define FINE_GRAIN 20

struct disk_check {
	struct store *store;
	struct digest key;
	struct overlay overlay;
	struct version latest; /* of the skill, or all zeros if it is new */
};

static void keep_content(void *context, const struct digest *hash,
			 struct span content)
{
	struct disk_check *k = context;

	if (!blob_exists(k->store, hash))
		overlay_put(&k->overlay, hash, content);
}

static void load_content(void *store, const struct digest *hash,
			 struct buf *out)
{
	blob_read(store, hash, out);
}

/* The skill that is at a path, or was removed from there and has not moved. */
static void find_at(struct disk_check *k, const char *path)
{
	struct version there;

	if (version_at_path(k->store, path, &there) &&
	    version_latest(k->store, there.skill, &k->latest) &&
	    k->latest.seq != there.seq)
		version_release(&k->latest);
	version_release(&there);
}

static bool changed_before(const struct stat *st, int64_t time)
{
	bool fine = st->st_ctim.tv_nsec % 10000000;

	return clock_ms(st->st_ctim) + (fine ? FINE_GRAIN : COARSE_GRAIN) <
	       time;
}

/* Was a file last changed before a time, and so was what it leads to? */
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

/* The same of all in a folder. A tree will not do: it lacks empty folders. */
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
 * Is this the recorded folder, with nothing touched since the writer last had
 * the whole disk on record? That spares reading a large skill at every call.
 */
static bool is_untouched(struct disk_check *k, const struct ignore *ignore)
{
	const struct version *v = &k->latest;
	int64_t time = store_get(k->store, META_LOOKED);
	struct tree tree = { 0 };
	struct stat st;
	bool untouched;

	if (!v->inode || v->partial || time > clock_now() ||
	    stat(v->path, &st) < 0 || st.st_ino != strtoull(v->inode, NULL, 10))
		return false;
	baseline_get(k->store, v->skill, &v->tree, &tree);
	untouched = tree.n && folder_is_older(ignore, v->path, time);
	EACH (file, tree)
		untouched =
			untouched && file_is_older(v->path, file->path, time);
	tree_release(&tree);
	return untouched;
}

/* After an upgrade or with a new key, the same files make another tree. */
static bool is_recorded(struct disk_check *k, const struct digest *hash)
{
	struct tree tree = { 0 };
	struct digest baseline;

	if (!k->latest.skill || k->latest.change == CHANGE_REMOVED)
		return false;
	if (digest_eq(hash, &k->latest.tree))
		return true;
	baseline_get(k->store, k->latest.skill, &k->latest.tree, &tree);
	baseline = tree_digest(&tree);
	tree_release(&tree);
	return digest_eq(hash, &baseline);
}

/* A skill that is moved keeps its taints, and its waiver. */
static void find_moved(struct disk_check *k, const struct digest *tree)
{
	struct versions tainted = { 0 };

	taints_latest(k->store, &tainted);
	EACH (v, tainted)
		if (digest_eq(&v->tree, tree) && access(v->path, F_OK) < 0) {
			version_release(&k->latest);
			k->latest = *v;
			*v = (struct version){ 0 };
			break;
		}
	versions_release(&tainted);
}

static int64_t last_with_files(const struct version *latest)
{
	return latest->number - (latest->change == CHANGE_REMOVED);
}

static int load_state(struct disk_check *k, int64_t number,
		      struct version_files *out)
{
	struct version v;
	int rc = version_get(k->store, k->latest.skill, number, &v)
			 ? version_read_files(k->store, &v, out)
			 : 0;

	version_release(&v);
	return rc;
}

/* Makes the overlay the skill's next version, with its lines carried over. */
static int lay_version(struct disk_check *k, const struct tree *tree)
{
	struct version_files before = { 0 }, earlier = { 0 },
			     after = { .tree = *tree };
	struct version *v = &k->overlay.version;
	struct buf bytes = { 0 };
	struct hasher hasher;
	struct linemap_diff carry = { .hasher = &hasher,
				      .load = load_content,
				      .context = k->store,
				      .before = &before,
				      .earlier = &earlier };
	int64_t returning;
	int rc;

	v->seq = UNRECORDED;
	v->skill = k->latest.skill ? k->latest.skill : UNRECORDED;
	after.version = v->number = k->latest.number + 1;
	v->change = k->latest.skill ? CHANGE_MODIFIED : CHANGE_CREATED;
	tree_encode(tree, &bytes);
	v->tree = overlay_add(&k->overlay, buf_span(&bytes));

	returning = version_with_tree(k->store, v->skill, &v->tree);
	if (!returning)
		returning = last_with_files(&k->latest);
	rc = load_state(k, k->latest.number, &before);
	if (returning != k->latest.number)
		rc |= load_state(k, returning, &earlier);
	hasher_init(&hasher, &k->key);
	linemap_diff(&carry, &after);
	buf_resize(&bytes, 0);
	linemap_encode(&after.map, &bytes);
	v->lines = overlay_add(&k->overlay, buf_span(&bytes));

	buf_release(&bytes);
	free(carry.changes.v);
	hasher_release(&hasher);
	linemap_release(&after.map);
	version_files_release(&before);
	version_files_release(&earlier);
	return rc;
}

static int resolve_tree(struct disk_check *k, const struct revocations *list,
			const struct tree *tree, struct resolution *out)
{
	struct digest hash = tree_digest(tree);
	int rc;

	if (!k->latest.skill || k->latest.change == CHANGE_REMOVED)
		find_moved(k, &hash);
	if (is_recorded(k, &hash)) {
		*out = resolve_latest(k->store, list, &k->latest);
		return 0;
	}
	overlay_attach(k->store, &k->overlay);
	rc = lay_version(k, tree);
	rc |= resolve_version(k->store, list, &k->overlay.version, out);
	overlay_attach(k->store, NULL);
	return rc;
}

int unrecorded_resolve(struct store *s, const struct revocations *list,
		       const struct ignore *ignore, const char *path,
		       struct resolution *out)
{
	static const struct tree nothing;
	struct disk_check k = { .store = s };
	struct snapshot shot = { .ignore = ignore,
				 .known = &nothing,
				 .keep = keep_content,
				 .context = &k,
				 .key = &k.key };
	int rc = 0;

	*out = (struct resolution){ .ground = GROUND_NONE };
	k.overlay.version = (struct version){ .name = xstrdup(path_base(path)),
					      .path = xstrdup(path),
					      .route = xstrdup(path) };
	key_read(s, &k.key);
	find_at(&k, path);
	if (is_untouched(&k, ignore))
		*out = resolve_latest(s, list, &k.latest);
	else if (snapshot_take(&shot, path) < 0)
		rc = errno == ENOENT ? 0
				     : error_errno("cannot read '%s'", path);
	else
		rc = resolve_tree(&k, list, &shot.tree, out);
	if (rc < 0 && out->service != RESOLVE_REFUSED && k.latest.skill) {
		struct version last = { .skill = k.latest.skill,
					.number = last_with_files(&k.latest) };
		struct resolution was = resolve_latest(s, list, &last);

		if (was.service == RESOLVE_REFUSED)
			*out = was;
	}
	tree_release(&shot.tree);
	overlay_release(&k.overlay);
	version_release(&k.latest);
	return rc;
}
