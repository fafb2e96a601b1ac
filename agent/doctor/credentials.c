/* Credential files whose content was stored while the store had format 1. */
#include "agent/doctor/doctor.h"
#include "agent/store/blob.h"
#include "agent/store/version.h"
#include "scanner/base/path.h"
#include "scanner/base/table.h"
#include "scanner/shell/shell.h"
#include "scanner/tree/ignore.h"

struct credential_search {
	struct doctor *doctor;
	struct ignore ignore;
	struct table seen; /* a hash and a path, or a skill and a path */
	struct buf content;
	bool unread;
};

static bool is_new(struct credential_search *k, struct span id,
		   const char *path)
{
	struct buf key = { 0 };
	bool added;

	buf_add(&key, id);
	buf_adds(&key, path);
	added = table_add(&k->seen, buf_span(&key));
	buf_release(&key);
	return added;
}

/* By its path, unless another skill has lain there since. */
static void add_subject(struct buf *out, struct store *s, int64_t skill)
{
	struct version latest, there;

	version_latest(s, skill, &latest);
	version_at_path(s, latest.path, &there);
	buf_adds(out, there.skill == skill ? latest.path : latest.name);
	version_release(&latest);
	version_release(&there);
}

static void advise(struct credential_search *k, const struct version *v,
		   const char *file)
{
	/* Other versions of a file such as .npmrc may have no secret. */
	bool always =
		ignore_credential(&k->ignore, path_base(file), span_of(""));
	struct buf subject = { 0 }, words = { 0 };

	if (always && !is_new(k, KEY(v->skill), file))
		return;
	add_subject(&subject, k->doctor->store, v->skill);
	if (!always)
		buf_addf(&subject, "@%lld", (long long)v->number);
	shell_quote(&words, buf_span(&subject));
	buf_adds(&words, *file == '-' ? " ./" : " ");
	shell_quote(&words, span_of(file));
	check_add(k->doctor, CHECK_PROBLEM,
		  "an earlier release stored the content of '%s' in %s@%lld",
		  file, v->name, (long long)v->number);
	check_fix(k->doctor, "skilltrail forget %s --yes", buf_str(&words));
	buf_release(&subject);
	buf_release(&words);
}

static void check_file(struct credential_search *k, const struct version *v,
		       const struct tree_file *f)
{
	const char *fault;

	if (f->type != TREE_FILE || !f->size ||
	    !is_new(k, digest_span(&f->hash), f->path))
		return;
	fault = blob_read(k->doctor->store, &f->hash, &k->content);
	if (fault)
		k->unread |= !str_eq(fault, BLOB_FORGOTTEN);
	else if (ignore_credential(&k->ignore, path_base(f->path),
				   buf_span(&k->content)))
		advise(k, v, f->path);
}

/* Stops at the first tree of format 2, as no older one comes after that. */
static bool check_entry(void *context, const struct entry *e)
{
	struct credential_search *k = context;
	struct version_files state = { 0 };
	struct version v;
	bool older;

	if (version_from_entry(&v, e))
		k->unread |=
			version_read_files(k->doctor->store, &v, &state) < 0;
	older = !state.tree.folders.n;
	for (size_t i = 0; older && i < state.tree.n; i++)
		check_file(k, &v, &state.tree.v[i]);
	version_files_release(&state);
	version_release(&v);
	return older;
}

void check_credentials(struct doctor *c)
{
	struct credential_search k = { .doctor = c };

	c->name = "credentials";
	if (ignore_load(&k.ignore, c->settings.rules_dir) == 0)
		chain_each(c->store, 0, check_entry, &k);
	else
		k.unread = true;
	if (k.unread || store_failed(c->store))
		check_add(c, CHECK_BLIND,
			  "not every stored file could be searched for "
			  "credentials");
	check_pass(c, "the record holds no credential file");
	ignore_release(&k.ignore);
	table_release(&k.seen, NULL);
	buf_release(&k.content);
}
