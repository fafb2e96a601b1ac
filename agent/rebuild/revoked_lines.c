#include "agent/rebuild/revoked_lines.h"

#include "agent/store/blob.h"
#include "scanner/base/error.h"

static int add_revocation(struct revoked_lines *rl, const struct revocation *r)
{
	const struct version *v = &rl->view->version;
	struct active_revocation *active = xcalloc(1, sizeof(*active));
	struct revoke_check *c = &active->check;
	int rc = revoke_check_open(c, rl->lineage.store, r);
	struct taint t = revoke_check_taint(c, v, true);
	bool tainted = taint_best_match(&t).ground != GROUND_NONE;

	active->copied = revoke_check_text(c, v).ground != GROUND_NONE;
	if (rc == 0 && tainted && t.unchecked && !active->copied &&
	    revoke_check_lineage(c, v).ground == GROUND_NONE)
		rc = error_invalid(
			"'%s' holds lines of %s that can no longer be told "
			"from the rest; see 'skilltrail resolve'",
			v->name, revocation_label(r));
	if (rc == 0 && tainted) {
		PUSH(rl->revocations, active);
	} else {
		revoke_check_close(c);
		free(active);
	}
	return rc;
}

int revoked_lines_open(struct revoked_lines *rl, struct store *s, int64_t skill,
		       int64_t version)
{
	struct revocations list = { 0 };
	int rc = 0;

	*rl = (struct revoked_lines){ 0 };
	lineage_init(&rl->lineage, s);
	rl->view = lineage_view(&rl->lineage, skill, version);
	revocations_get(s, &list);
	EACH (r, list)
		if (revocation_in_force(r) && !rl->lineage.damaged)
			rc |= add_revocation(rl, r);
	revocations_release(&list);
	return rl->lineage.damaged ? -1 : rc;
}

static void file_view_free(void *value)
{
	struct file_view *fv = value;

	lines_release(&fv->lines);
	buf_release(&fv->bytes);
	free(fv->revoked);
	free(fv);
}

void revoked_lines_close(struct revoked_lines *rl)
{
	EACH (active, rl->revocations) {
		revoke_check_close(&(*active)->check);
		free(*active);
	}
	free(rl->revocations.v);
	table_release(&rl->files, file_view_free);
	lineage_release(&rl->lineage);
}

/* A short line is revoked only in a copy for which there is no lineage. */
static void mark_lines(struct file_view *fv, struct active_revocation *active)
{
	struct revoke_check *c = &active->check;
	int64_t skill = fv->view->version.skill;
	struct line_id at = { fv->view->version.number, fv->file, 0 };
	bool short_too = active->copied && !revoke_check_descendant(c, skill);
	uint8_t *copies = revoke_check_match(c, skill, at, &fv->lines);

	fv->revoked_whole |= revoke_check_whole_file(c, fv->view, fv->file);
	for (; at.line < fv->lines.n; at.line++)
		if (copies[at.line] == COPY_SENTENCE ||
		    (copies[at.line] == COPY_SHORT && short_too) ||
		    descendants_path(&c->descendants, skill, at))
			fv->any_revoked = fv->revoked[at.line] = true;
	free(copies);
}

const struct file_view *revoked_lines_view_at(struct revoked_lines *rl,
					      int64_t skill, struct line_id at)
{
	const int64_t key[] = { skill, at.version, (int64_t)at.file };
	struct file_view *fv = table_get(&rl->files, KEY(key));
	const struct version_view *view;
	const struct tree_file *f;

	if (fv)
		return fv;
	view = lineage_view(&rl->lineage, skill, at.version);
	if (at.file >= view->files.tree.n)
		return NULL;
	f = &view->files.tree.v[at.file];
	fv = xcalloc(1, sizeof(*fv));
	*fv = (struct file_view){ .view = view, .file = at.file };
	/* An older version may have been forgotten, and then has no lines. */
	if (tree_has_content(f) && view == rl->view)
		rl->failed |=
			blob_get(rl->lineage.store, &f->hash, &fv->bytes) < 0;
	else if (tree_has_content(f))
		blob_read(rl->lineage.store, &f->hash, &fv->bytes);
	lines_init(&fv->lines, buf_span(&fv->bytes));
	fv->revoked = xcalloc(fv->lines.n, sizeof(*fv->revoked));
	EACH (active, rl->revocations)
		mark_lines(fv, *active);
	table_put(&rl->files, KEY(key), fv);
	return fv;
}

const struct file_view *revoked_lines_view(struct revoked_lines *rl,
					   int64_t skill, int64_t version,
					   const char *path)
{
	struct line_id at = { .version = version_floor(rl->lineage.store, skill,
						       version) };
	const struct version_view *view;
	const struct tree_file *f;

	if (!at.version)
		return NULL;
	view = lineage_view(&rl->lineage, skill, at.version);
	if (!(f = tree_find(&view->files.tree, path)))
		return NULL;
	at.file = (size_t)(f - view->files.tree.v);
	return revoked_lines_view_at(rl, skill, at);
}

const struct tree_file *file_view_file(const struct file_view *fv)
{
	return &fv->view->files.tree.v[fv->file];
}

struct line_id file_view_first_written(const struct file_view *fv, size_t line)
{
	struct line_id at = { fv->view->version.number, fv->file, line };

	return linemap_first_written(&fv->view->files.map, at);
}
