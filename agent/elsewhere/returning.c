#include "agent/elsewhere/returning.h"

#include "scanner/base/path.h"
#include "scanner/text/plain.h"

/* The number of a skill that is not on record, and the seq of its version. */
#define UNRECORDED INT64_MAX

/* Above any recorded version's number. */
#define FIRST_NUMBER (INT64_C(1) << 30)

/* How many of an item's newest versions are compared with the files. */
#define VERSIONS_MAX 100

/* A file is matched this many lines at a time. */
#define PART_LINES 65536

enum line_copy returning_match(struct revoke_check *c, struct span content)
{
	enum line_copy best = COPY_NONE;
	struct lines lines = { 0 };
	struct span rest, line;
	struct digest hash;

	if (revoke_check_is_containing(c))
		return c->source.containing.content &&
				       containing_in(&c->source.containing,
						     content)
			       ? COPY_SENTENCE
			       : COPY_NONE;
	hash = digest_of(content);
	if (revoked_text_has_file(&c->text, &hash))
		return COPY_SENTENCE;
	plain_text(content, &lines.converted, &rest);
	while (rest.n && best != COPY_SENTENCE) {
		uint8_t *copies;

		for (lines.n = 0;
		     lines.n < PART_LINES && span_line(&rest, &line);)
			PUSH(lines, line);
		copies = revoked_text_match(&c->text, &c->hasher, lines.v,
					    lines.n);
		for (size_t i = 0; i < lines.n; i++)
			best = MAX(best, (enum line_copy)copies[i]);
		free(copies);
	}
	lines_release(&lines);
	return best;
}

void returning_add(struct returning *item, const char *name,
		   struct span content)
{
	tree_add(&item->tree,
		 &(struct tree_file){
			 .path = (char *)name,
			 .type = TREE_FILE,
			 .mode = 0644,
			 .size = (int64_t)content.n,
			 .hash = overlay_add(&item->overlay, content) });
}

static bool has_files(const struct tree *tree, const struct tree *files)
{
	EACH (f, *files) {
		const struct tree_file *same = tree_find(tree, f->path);

		if (!same || !digest_eq(&same->hash, &f->hash))
			return false;
	}
	return true;
}

/* The newest version that has these files, or 0. */
static int64_t find_recorded(const struct returning *item, struct lineage *l)
{
	int64_t skill = item->latest->skill;
	int64_t n = version_last_with_files(item->latest);

	for (int i = 0; n && i < VERSIONS_MAX; i++) {
		if (has_files(&lineage_view(l, skill, n)->files.tree,
			      &item->tree))
			return n;
		n = version_floor(l->store, skill, n - 1);
	}
	return 0;
}

static void name_version(struct returning *item)
{
	const struct version *latest = item->latest;
	const char *path = latest ? latest->path : item->path;

	item->overlay.version = (struct version){
		.seq = UNRECORDED,
		.skill = latest ? latest->skill : UNRECORDED,
		.previous = latest ? latest->number : 0,
		.change = latest ? CHANGE_MODIFIED : CHANGE_CREATED,
		.kind = latest ? latest->kind : item->kind,
		.name = xstrdup(path_base(path)),
		.path = xstrdup(path),
		.logical_path = xstrdup(latest ? latest->logical_path : path),
	};
}

/* `earlier` and `restoring` are as for overlay_set_files(). */
static enum resolve_state judge(struct returning *item, struct revoke_check *c,
				const struct revocation *r, int64_t earlier,
				bool restoring)
{
	/* The check keeps what it has read by number, so none is used twice. */
	static int64_t judged;
	struct store *s = c->lineage.store;
	enum resolve_state state = RESOLVE_UNKNOWN;
	int64_t id = c->revocation;

	item->overlay.version.number = FIRST_NUMBER + judged++;
	/* In a preview, the revocation comes between the record and this. */
	c->revocation = id ? id : UNRECORDED - 1;
	overlay_attach(s, &item->overlay);
	if (overlay_set_files(&item->overlay, s, &c->hasher, &item->tree,
			      earlier, restoring) == 0) {
		struct taint t =
			revoke_check_taint(c, &item->overlay.version, true);

		state = resolve_taint(r, &t, &(struct waiver){ 0 }).state;
	}
	overlay_attach(s, NULL);
	c->revocation = id;
	return state;
}

/*
 * A checkout of a recorded version keeps its lines' origins, which may clear
 * it. If they leave it in doubt, a merge would still write the lines anew.
 */
enum resolve_state returning_resolve(struct returning *item,
				     struct revoke_check *c,
				     const struct revocation *r)
{
	enum resolve_state state = RESOLVE_UNRESOLVED;
	int64_t earlier = 0;

	tree_sort(&item->tree);
	name_version(item);
	item->overlay.excerpt = true;
	if (item->latest && (earlier = find_recorded(item, &c->lineage)))
		state = judge(item, c, r, earlier, true);
	else if (item->latest)
		earlier = version_last_with_files(item->latest);
	if (state == RESOLVE_UNRESOLVED)
		state = judge(item, c, r, earlier, false);
	overlay_release(&item->overlay);
	tree_release(&item->tree);
	return state;
}
